"""What only a whole process shows."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

BAYES = [sys.executable, "-m", "bayes"]


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stdout[-50:] + done.stderr
    return done


def test_fuzzing_with_bounds_checks(tmp_path):
    script = Path(__file__).with_name("fuzz.py")
    done = python(script, 150, NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(tmp_path))
    assert done.stdout.split()[-1] == "149"
    assert done.stderr.count("is compiling") == 1


def test_other_code_can_use_numba_beside_ours():
    code = """if True:
        import numba, bayes
        from numba.experimental import jitclass
        bayes.Classifier().fit(["好", "差"], [1, 0])
        exec("def twice(x): return 2 * x", made := {})
        @jitclass([("x", numba.int64)])
        class Box:
            def __init__(self, x): self.x = x
        print(numba.njit(made["twice"])(2), Box(3).x)
    """
    assert python("-c", code).stdout.split() == ["4", "3"]


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_cut_off_cache_file_is_compiled_again_once(suffix, tmp_path):
    code = """if True:
        import numpy as np
        from bayes.kernels.sparse import tally
        print(tally(np.array([1, 1, 2], np.uint64), np.zeros(3, np.int32)))
    """
    python("-c", code, NUMBA_CACHE_DIR=str(tmp_path))
    (path,) = tmp_path.rglob(f"*{suffix}")
    path.write_bytes(path.read_bytes()[:100])
    runs = [python("-c", code, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)]
    assert [(run.stdout, "is compiling" in run.stderr) for run in runs] == [
        ("2\n", True),
        ("2\n", False),
    ]


def test_only_what_is_needed_is_imported():
    code = """if True:
        import sys, bayes
        assert not {"numba", "numpy", "pyarrow"} & set(sys.modules)
        print(bayes.sentiment("很好").label)
        assert not {"numba", "bayes.training"} & set(sys.modules)
        bayes.Classifier().fit(["好", "差"], [1, 0]).predict(["好"])
        print(*{"pyarrow", "pandas", "sklearn", "rjieba", "rich"} & set(sys.modules))
    """
    assert python("-c", code).stdout.split() == ["positive"]


@pytest.mark.parametrize("command", ["classify 很好", "explain good", "info", "predict {file}"])
def test_small_jobs_need_no_numba(command, model, phones, tmp_path):
    model.save(single := tmp_path / "single.bayes")
    lists = [[label, "x"][: 1 + row % 2] for row, label in enumerate(phones[1])]
    model.fit(phones[0], lists).save(several := tmp_path / "several.bayes")
    (file := tmp_path / "new.csv").write_text("text\n很好用\n太差了\n", "utf-8")
    code = """if True:
        import sys
        from bayes.cli import run
        for model in [], ["-m", sys.argv[1]], ["-m", sys.argv[2]]:
            assert run(sys.argv[3:] + model) == 0
        assert not {"numba", "pandas", "bayes.training"} & set(sys.modules)
    """
    python("-c", code, single, several, *(word.format(file=file) for word in command.split()))


def test_a_loop_of_single_texts_comes_to_run_compiled():
    code = """if True:
        import sys, bayes
        first = bayes.sentiment("这手机真不错")
        *_, last = (bayes.sentiment("这手机真不错") for _ in range(200))
        assert "numba" in sys.modules and abs(first.confidence - last.confidence) < 1e-6
    """
    python("-W", "error::RuntimeWarning", "-c", code)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_while_a_kernel_loads_can_use_it():
    code = """if True:
        import os, signal, sys, threading, time, numpy as np
        from bayes.kernels.sparse import tally
        def count(): return tally(np.array([1, 1, 2], np.uint64), np.zeros(3, np.int32))
        signal.alarm(120)
        threading.Thread(target=count).start()
        while "numba" not in sys.modules:
            time.sleep(0.001)
        if os.fork() == 0:
            signal.alarm(60)
            print(count(), flush=True)
            os._exit(0)
        os.wait()
    """
    assert python("-c", code).stdout == "2\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_train_and_predict():
    code = """if True:
        import os, signal, bayes
        texts, labels = ["很好用" * 50, "太差了" * 50] * 3000, [1, 0] * 3000
        model = bayes.Classifier(threads=2).fit(texts, labels)
        assert model.score(texts, labels) == 1
        if os.fork() == 0:
            signal.alarm(60)
            print(model.score(texts, labels))
            print(model.fit(texts, labels).score(texts, labels), flush=True)
            os._exit(0)
        os.wait()
    """
    assert python("-c", code).stdout.split() == ["1.0", "1.0"]


def test_a_console_that_cannot_show_chinese():
    done = python("-m", "bayes", "classify", "很好", PYTHONIOENCODING="ascii")
    assert done.stdout.startswith("positive")


@pytest.fixture
def big(tmp_path, generate):
    texts, labels = generate(20_000, length=60)
    rows = "".join(f"{label},{text}\n" for text, label in zip(texts, labels, strict=True))
    (tmp_path / "big.csv").write_text("label,text\n" + rows * 4, "utf-8")
    return tmp_path / "big.csv"


def test_a_closed_pipe_ends_quietly(big):
    with subprocess.Popen(
        [*BAYES, "predict", big], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("verb", ["train", "predict"])
def test_a_killed_command_leaves_the_old_file_whole(verb, how, big):
    output = big.with_name("out.csv")
    output.write_text("old")
    with subprocess.Popen([*BAYES, verb, big, "-o", output], stderr=subprocess.PIPE) as child:
        while not list(big.parent.glob(".*.part")) and child.poll() is None:
            time.sleep(0.001)
        child.send_signal(getattr(signal, how))
        assert b"Traceback" not in child.stderr.read()
    assert child.returncode != 0
    assert output.read_text() == "old"
    assert how == "SIGKILL" or not list(big.parent.glob(".*.part"))


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_hang_up_under_nohup_changes_nothing(big):
    command = ["nohup", *BAYES, "predict", big, "-o", output := big.with_name("out.csv")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while not list(big.parent.glob(".*.part")) and child.poll() is None:
            time.sleep(0.001)
        child.send_signal(signal.SIGHUP)
    assert child.returncode == 0
    assert len(output.read_bytes().splitlines()) == 80_001
