"""A real cluster of two worker processes on 127.0.0.1 must give what one machine gives."""

import os
import random
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import bayes
from bayes.cli import run
from bayes.cluster import connection, prediction
from bayes.labelling import Labeller

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")

ROOT = Path(__file__).parents[1]
CASES = sorted(ROOT.glob("tests/data/cases/*/*"))
KINDS = sorted({path.stem for path in ROOT.glob("tests/data/format-2/*.bayes")} - {"tokens"})
WORDS = {"bad": "差烂破慢坏假", "good": "好棒快美赞值", "so-so": "还行凑合般平"}


def start(workers):
    return LocalCluster(
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
    )


@pytest.fixture(scope="module")
def client():
    with start(2) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def rows():
    """Sorted by label, with untidy labels, repeats and blanks."""
    chance, found = random.Random(0), []
    for label, own in WORDS.items():
        letters = own * 2 + "".join(WORDS.values()) + "手机屏幕电池物流"
        for number in range(400):
            text = "".join(chance.choices(letters, k=chance.randint(2, 12)))
            found.append((text, label.upper() if number < 150 else label))
    found[10], found[500], found[900] = ("", "bad"), ("没有标签", None), found[901]
    return pd.DataFrame(found, columns=["text", "label"])


@pytest.fixture(scope="module")
def alone(rows):
    return bayes.Classifier(method="nb").fit(rows.text, rows.label)


@pytest.fixture
def files(rows, tmp_path, monkeypatch):
    """Parts in several forms, in a current folder that is not the workers'."""
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    rows[:200].to_csv("in/part-1.csv", index=False, encoding="gb18030")
    rows[:0].to_csv("in/part-2.csv", index=False)
    rows[200:900].to_parquet("in/part-3.parquet", index=False, row_group_size=100)
    rows[900:1000].to_json("in/part-4.jsonl", orient="records", lines=True)
    rows[1000:1100].to_excel("in/part-5.xlsx", index=False)
    header = "text,label\n"
    Path("in/part-6.csv").write_text(header + rows[1100:].to_csv(index=False), encoding="utf-8")


@pytest.fixture
def command(capsys):
    def command(line, client=None):
        more = ["--cluster", client.scheduler.address] if client else []
        return run([*line.split(), *more]), *capsys.readouterr()

    return command


def assert_same(model, other):
    one, two = model.model_, other.model_
    assert (one.labels, model.estimate_) == (two.labels, other.estimate_)
    assert one.fillers == two.fillers
    assert np.array_equal(one.counts.rows, two.counts.rows)
    assert np.array_equal(one.counts.table.entries, two.counts.table.entries)
    assert np.array_equal(one.counts.table.values, two.counts.table.values)
    texts = ["手机好棒", "电池差", "还行吧"]
    assert np.array_equal(model.predict_proba(texts), other.predict_proba(texts))
    assert model.info() == other.info()


@pytest.mark.parametrize("partitions", [1, 5, 21])
def test_the_model_is_one_machines_however_the_rows_are_split(client, rows, alone, partitions):
    model = bayes.cluster.fit(dd.from_pandas(rows, npartitions=partitions), client=client)
    assert_same(model, alone)
    assert set(model.notes_) - set(alone.notes_) == {
        "Trained with method nb: a cluster cannot train nbsvm."
    }


def test_several_labels_and_other_are_one_machines_too(client, rows):
    rows = rows.dropna()
    rows = rows.assign(
        label=[
            [label, "long"][: len(text) % 3]
            for text, label in zip(rows.text, rows.label, strict=True)
        ]
    )
    with pytest.raises(bayes.BayesError, match="have become strings"):
        bayes.cluster.fit(dd.from_pandas(rows, npartitions=3), client=client)
    rows = rows.astype({"label": pd.ArrowDtype(pa.list_(pa.string()))})
    frame = dd.from_pandas(rows, npartitions=3)
    model = bayes.cluster.fit(frame, client=client, other="none")
    assert model.multi_label_
    assert_same(model, bayes.Classifier(method="nb", other="none").fit(rows.text, rows.label))


def test_empty_partitions_usual_names_settings_and_the_current_client(client, rows):
    rows = rows.dropna().assign(label=lambda rows: rows.label.str.len())
    settings = {"stopwords": ["手机"], "class_weight": "balanced"}
    named = rows.set_axis(["评论", "星级"], axis=1)
    frame = dd.from_map(lambda cut: named[cut], [slice(0), slice(700), slice(0), slice(700, None)])
    with client.as_current():
        model = bayes.cluster.fit(frame, **settings)
    assert model.classes_.tolist() == [3, 4, 5]
    assert_same(model, bayes.Classifier(method="nb", **settings).fit(rows.text, rows.label))


def test_samples_that_were_cut_merge_into_one_machines(client):
    chance = random.Random(1)
    texts = [f"{'ab'[n % 2]} {''.join(chance.choices('abcdefgh', k=7))}" for n in range(100_000)]
    rows = pd.DataFrame(
        {"text": texts, "label": [chance.random() < 0.2 + (t < "b") / 2 for t in texts]}
    )
    model = bayes.cluster.fit(dd.from_pandas(rows, npartitions=2), client=client)
    assert_same(model, bayes.Classifier(method="nb").fit(rows.text, rows.label))


def test_past_the_budget_the_model_says_so(client, rows):
    model = bayes.cluster.fit(dd.from_pandas(rows, npartitions=3), client=client, max_features=200)
    assert not model.model_.exact
    assert len(model.model_.counts.table.keys) <= 200


def test_predict_is_lazy_and_keeps_the_users_columns(client, rows):
    model = bayes.Classifier().fit(rows.text, rows.label)
    rows = rows.assign(predicted="mine").set_axis(rows.index * 2)
    frame = dd.from_pandas(rows, npartitions=3)
    lazy = bayes.cluster.predict(model, frame, client=client)
    expected = model.classify_many(rows.text)
    model.min_confidence = 1  # too late to matter
    result = client.compute(lazy).result()
    assert list(result) == [*rows, "predicted_2", "confidence", "note"]
    assert result.dtypes.equals(lazy.dtypes)
    assert result.index.equals(rows.index) and set(result.predicted) == {"mine"}
    assert result.predicted_2.to_numpy(object, na_value=None).tolist() == expected.labels
    assert result.note[20] == "the text is blank"
    bayes.cluster.predict(model, frame.map_partitions(lambda _: 1 / 0, meta=rows), client=client)


def test_bad_input_in_python(client, rows):
    frame = dd.from_pandas(rows, npartitions=2)
    for arguments, message in [
        ({"method": "nbsvm"}, "'nb' only"),
        ({"text": "body"}, "no column 'body'"),
        ({"label": "text"}, "both the text and the label"),
        ({"weight": "weight"}, "no column 'weight'"),
        ({"weight": "text"}, "must be a number"),
        ({"colour": 1}, "no setting 'colour'"),
        ({"client": None}, "no Dask client"),
        ({"frame": rows}, "must be a Dask DataFrame"),
        ({"frame": frame[frame.label == "good"]}, "two classes"),
        ({"frame": frame[frame.label == "none"]}, "no rows"),
    ]:
        with pytest.raises(bayes.BayesError, match=message):
            bayes.cluster.fit(**{"frame": frame, "client": client} | arguments)
    broken = dd.from_map(lambda number: rows[: 9 // number], [1, 0, 3], meta=rows[:0])
    with pytest.raises(bayes.BayesError, match=r"partition 1: .*by zero"):
        bayes.cluster.fit(broken, client=client)


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--map so-so=,bad=no --balanced --stopwords zh --test in/part-3.parquet",
        "--max-false-positive bad=5%",
    ],
)
def test_train_command(client, files, command, options):
    _, out, err = command(f"train in -o m.bayes --method nb {options}")
    expected = bayes.load("m.bayes")
    status, cluster_out, cluster_err = command(f"train in -o m.bayes {options}", client)
    assert (status, cluster_out) == (0, out)
    assert [line for line in cluster_err.splitlines() if "cluster" not in line] == err.splitlines()
    assert "repeated header" in err and "method nb" in cluster_err
    assert_same(bayes.load("m.bayes"), expected)


@pytest.mark.parametrize("share_bytes", [prediction.SHARE_BYTES, 100])
def test_predict_command(client, files, alone, command, monkeypatch, share_bytes):
    monkeypatch.setattr(prediction, "SHARE_BYTES", share_bytes)
    alone.save("m.bayes")
    line = "predict in -m m.bayes --top 2 --min-confidence 0.6 --label-columns"
    expected = command(line)
    assert expected[1].count("\n") == 1201
    assert command(line, client) == expected
    assert command(f"{line} -o cluster.csv", client)[0] == command(f"{line} -o alone.csv")[0] == 0
    assert Path("cluster.csv").read_bytes() == Path("alone.csv").read_bytes()


@pytest.fixture(scope="module")
def reviews():
    """Real sentences with topics, and a filler, a blank and a text with no topic."""
    texts = pd.read_csv(ROOT / "examples/phones.csv")
    texts.loc[[3, 100, 200], "text"] = "此用户没有填写评价", "", "今天是星期三"
    marks = {name: texts.text.str.contains(name).astype(int) for name in ("电池", "屏幕", "快递")}
    return texts.assign(**marks, times=[0.25 * (row % 9) for row in range(len(texts))])


@pytest.fixture
def review_files(reviews, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/topics.txt", ".")
    Path("in").mkdir()
    for start in range(0, len(reviews), 60):
        reviews[start : start + 60].to_csv(f"in/{start:03}.csv", index=False)


def cells(column):
    return pa.array(column).to_pylist()


@pytest.mark.parametrize("label", ["label", ["屏幕", "电池", "快递"]])
def test_weights_and_columns_of_labels(client, reviews, review_files, command, label):
    expected = bayes.Classifier(method="nb", other="无")
    expected.fit(reviews.text, reviews[label], reviews.times)
    frame = dd.from_pandas(reviews, npartitions=5)
    model = bayes.cluster.fit(frame, label=label, weight="times", other="无", client=client)
    assert_same(model, expected)
    assert model.classify("NULL").reason and not model.classify(reviews.text[3]).reason
    names = ",".join(np.atleast_1d(label))
    line = f"train in -o m.bayes --method nb --label {names} --weight times --other 无"
    out = command(line)[1]
    expected = bayes.load("m.bayes")
    assert command(line, client)[:2] == (0, out)
    assert_same(bayes.load("m.bayes"), expected)


@pytest.mark.parametrize("kind", [*KINDS, "ready", "no-neutral"])
def test_every_kind_of_model_answers_as_on_one_machine(
    client, reviews, review_files, command, kind
):
    if kind in KINDS:
        shutil.copy(ROOT / f"tests/data/format-2/{kind}.bayes", "m.bayes")
        model, options = bayes.load("m.bayes"), "-m m.bayes"
    else:
        model, options = bayes.sentiment_model(kind == "ready"), "--no-neutral" * (kind != "ready")
    for line in "predict in --top 2 --label-columns", "opinions in --topics topics.txt":
        expected = command(f"{line} {options}")
        assert expected[0] == 0 and expected[1].count("\n") > 40
        assert command(f"{line} {options}", client) == expected

    frame = dd.from_pandas(reviews, npartitions=3)
    lazy = bayes.cluster.predict(model, frame, top=2, label_columns=True, client=client)
    result = client.compute(lazy).result()
    for name, column in Labeller(model, 2, True).columns(reviews.text).items():
        assert cells(result[name]) == column.to_pylist()
    assert ("filler" in str(result.note[3])) == bool(model.model_.fillers)


@pytest.mark.parametrize("topics", [None, {"电池": ["续航"], "屏幕": []}, {"none": []}])
@pytest.mark.parametrize("kind", [None, "multi-label"])
def test_opinions_in_a_frame(client, reviews, topics, kind):
    model = kind and bayes.load(ROOT / f"tests/data/format-2/{kind}.bayes")
    expected, mine = bayes.opinions(reviews.text, topics, model), reviews[["text", "label"]]
    frame = dd.from_map(lambda cut: mine[cut], [slice(90), slice(0), slice(90, None)])
    lazy = bayes.cluster.opinions(frame, topics, model, client=client)
    result = client.compute(lazy).result()
    assert list(result) == [*mine, "topic", "label_2", "confidence", "quote"]
    assert result.dtypes.equals(lazy.dtypes)
    assert cells(result.text) == reviews.text[expected["row"].to_pylist()].tolist()
    found = [result.index.tolist(), *(cells(result[name]) for name in list(result)[2:])]
    assert found == list(expected.to_pydict().values())


def test_opinions_command_finds_topics_and_writes_parts(client, review_files, command):
    err = command("opinions in -o alone.parquet --save-topics alone.txt")[2]
    found = command("opinions in -o out/*.parquet --save-topics out.txt", client)
    assert found == (0, "", err.replace("alone", "out/*"))
    assert pd.read_parquet("out").equals(pd.read_parquet("alone.parquet"))
    assert Path("out.txt").read_bytes() == Path("alone.txt").read_bytes()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_every_form_of_file_is_read_as_on_one_machine(client, command, case, tmp_path, monkeypatch):
    """A file that one machine refuses is refused in the same words."""
    monkeypatch.chdir(tmp_path)
    (shutil.copytree if case.is_dir() else shutil.copy)(case, case.name)
    assert command(f"predict {case.name}", client) == command(f"predict {case.name}")
    status, out, err = command(f"train {case.name} --method nb -o alone.bayes")
    found = command(f"train {case.name} -o m.bayes", client)
    assert found[:2] == (status, out.replace("alone", "m"))
    lines = [line for line in found[2].splitlines() if "cluster" not in line]
    assert lines == err.replace("alone.", "m.").splitlines()
    if not status:
        assert_same(bayes.load("m.bayes"), bayes.load("alone.bayes"))


def test_workers_write_a_folder_of_parts(client, files, command):
    err = command("predict in -o alone.parquet")[2]
    line = "predict in -o out/*.parquet"
    assert command(line, client) == (0, "", err.replace("alone", "out/*"))
    assert len(list(Path("out").iterdir())) > 2
    assert pd.read_parquet("out").equals(pd.read_parquet("alone.parquet"))
    assert "exists" in command(line, client)[2]


@pytest.mark.parametrize("job", ["train in -o m", "predict in -o m.csv", "predict in -o m/*.csv"])
def test_a_bad_partition_is_named_and_leaves_no_output(client, files, command, job):
    # Past the first batch, which the client reads to find the columns.
    lines = f"{'好' * 1000},good\n" * 3000 + "only one cell\n"
    Path("in/part-7.csv").write_text("text,label\n" + lines, encoding="utf-8")
    status, _, err = command(job, client)
    assert status == 2 and "part-7.csv, line 3002" in err
    assert [path.name for path in Path().iterdir()] == ["in"]


def test_what_cannot_work_on_a_cluster(client, files, command):
    for line, message in [
        ("train in -o m --method nbsvm", "'nb' only"),
        ("train in -o m --unlabelled in", "--unlabelled"),
        ("train good=- -o m", "standard input"),
        ("predict -", "standard input"),
        ("opinions -", "standard input"),
    ]:
        status, _, err = command(line, client)
        assert status == 2 and message in err


def test_an_unreachable_scheduler_is_named(files, command, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        status, _, err = command(f"predict in -o out.csv --cluster {address}")
    assert status == 2 and f"Cannot reach a Dask scheduler at '{address}'" in err
    assert not Path("out.csv").exists()


def test_the_dashboards_port_is_not_waited_on_for_ever(client, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    address = f"127.0.0.1:{client.scheduler_info()['services']['dashboard']}"
    with pytest.raises(bayes.BayesError, match="Cannot reach"), connection.connect(address):
        pass


@pytest.mark.parametrize("address", ["", " ", "tcp://127.0.0.1", "http://127.0.0.1:x"])
def test_a_malformed_address_makes_no_client(address, monkeypatch):
    monkeypatch.setattr(connection, "Client", None)
    with pytest.raises(bayes.BayesError, match="Cannot reach"), connection.connect(address):
        pass


def test_a_scheduler_without_workers_does_not_hang(files, command, monkeypatch):
    monkeypatch.setattr(connection, "WORKER_SECONDS", 0.3)
    with start(0) as cluster:
        status, _, err = command(f"train in -o m --cluster {cluster.scheduler_address}")
    assert status == 2 and "had no worker" in err


def test_without_dask_the_error_gives_the_install_command():
    code = "import sys; sys.modules['distributed'] = None; import bayes; bayes.cluster"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[cluster]"' in done.stderr


def test_a_worker_that_dies_midway_loses_and_doubles_nothing(client, rows, alone, files, command):
    class Death(WorkerPlugin):
        """Ends the first worker to finish a second task on the data, with its results."""

        def __init__(self, grave):
            self.grave, self.finished = Path(grave).absolute(), 0

        def transition(self, key, start, finish, **_):
            self.finished += start == "executing" and "loads" not in str(key)
            if self.finished == 2 and not self.grave.exists():
                self.grave.touch()
                os._exit(1)

    expected = command("predict in")
    client.register_plugin(Death("training"), name="death")
    assert command("train in -o m.bayes", client)[0] == 0
    assert_same(bayes.load("m.bayes"), alone)
    client.wait_for_workers(2)
    client.register_plugin(Death("labelling"), name="death")
    assert command("predict in", client)[:2] == expected[:2]
    client.unregister_worker_plugin("death")
    assert Path("training").exists() and Path("labelling").exists()
