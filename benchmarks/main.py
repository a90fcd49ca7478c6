"""Accuracy, calibration, speed, memory and size, beside the peers, in one run."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import peers
import pyarrow as pa
from common import (
    ACCURACY_CORPORA,
    BAYES,
    CHINESE,
    accuracy,
    calibration_error,
    duration,
    header,
    load,
    main,
    process,
    row,
    timed,
)

import bayes
from bayes.files import TableWriter

FASTEST = "Vowpal Wabbit"


def accuracies(folder):
    named = [peer for peer in peers.ALL if "paper" not in peer]
    header("Corpus", *named, "ECE, MultinomialNB", "ECE, nb", "ECE, nbsvm")
    scores, errors = [], []
    for name in ACCURACY_CORPORA:
        train, (texts, labels) = load(folder, name, "train"), load(folder, name, "test")
        scores.append([])
        own_errors = []
        for peer in named:
            model = peers.ALL[peer](name in CHINESE).fit(*train)
            scores[-1].append(accuracy(model.predict(texts), labels))
            if len(texts) >= 1500 and peer in ("MultinomialNB", "nb", "nbsvm"):
                own_errors.append(calibration_error(model, texts, labels))
        errors += [own_errors] if own_errors else []
        row(name, *scores[-1], *([f"{error:.3f}" for error in own_errors] or ["–"] * 3))
    means = [f"{mean:.2f}" for mean in np.mean(scores, axis=0)]
    row("**Mean**", *means, *(f"{mean:.3f}" for mean in np.mean(errors, axis=0)))


def text_settings(folder):
    header("Setting", "Mean accuracy, Chinese", "Mean accuracy, English")
    for name, settings in {
        "Default": {},
        "Built-in stop words": {"stopwords": "zh,en"},
        '`tokenizer="words"`': {"tokenizer": "words"},
    }.items():
        scores = []
        for corpus in ACCURACY_CORPORA:  # on a fifth of each training file, not on the test file
            texts, labels = load(folder, corpus, "train")
            cut = len(texts) // 5
            model = bayes.Classifier(**settings).fit(texts[cut:], labels[cut:])
            scores.append(100 * model.score(texts[:cut], labels[:cut]))
        row(name, np.mean(scores[: len(CHINESE)]), np.mean(scores[len(CHINESE) :]))


def _speeds(folder, name, peer):
    """Accuracy, seconds to train, seconds to predict, and peak memory."""
    train, (texts, labels) = load(folder, name, "train"), load(folder, name, "test")
    model, ours = peers.ALL[peer](name in CHINESE), peer in ("nb", "nbsvm")
    quick = ours or peer == FASTEST
    if quick:  # loads its compiled code
        model.fit(*train).predict(texts)
    if ours:  # the first prediction is part of training: it finishes the scorer's tables
        fitting = timed(lambda: model.fit(*train).predict(texts[:1]), 7)[1]
    else:
        fitting = timed(lambda: model.fit(*train), 7 if quick else 1)[1]
    found, predicting = timed(lambda: model.predict(texts), 11 if quick else 3)
    predicting -= timed(lambda: model.predict(texts[:1]), 3)[1]  # a peer may load its model
    code = (
        f"import sys; sys.path[0] = {str(Path(__file__).parent)!r}; import peers; "
        f"peers.fit_and_predict({str(folder)!r}, {name!r}, {peer!r})"
    )
    return accuracy(found, labels), fitting, predicting, process(sys.executable, "-c", code)[1]


def _speed_table(folder, corpora, classifiers):
    header("Corpus", "Classifier", "Accuracy", "Train", "× VW", "Predict", "× VW", "Peak memory")
    for name in corpora:
        found = {peer: _speeds(folder, name, peer) for peer in classifiers}
        for peer, (right, *times, memory) in found.items():
            pairs = zip(times, found[FASTEST][1:3], strict=True)
            cells = [
                cell for own, fastest in pairs for cell in (duration(own), f"{fastest / own:.2g}")
            ]
            row(Path(name).name, peer, right, *cells, f"{memory:,.0f} MiB")


def speed(folder):
    _speed_table(folder, ("shopping", "imdb"), peers.ALL)


def other_speeds(folder):
    corpora = "three-class/nlpcc13-weibo", "three-class/sst3", "apps"
    _speed_table(folder, corpora, ("fastText, as in its paper", FASTEST, "nb", "nbsvm"))


def _first_run(command):
    with tempfile.TemporaryDirectory() as cache:
        return process("env", f"NUMBA_CACHE_DIR={cache}", *command)[0]


def start_up(folder):
    header("Whole process", "Time", "Peak memory", "First run")
    text, python = "这手机真不错", [sys.executable, "-c"]
    imports, call = "import numpy, pyarrow.csv, cyclopts", f"bayes.sentiment({text!r})"
    with tempfile.TemporaryDirectory() as scratch:
        model, rows, output = (Path(scratch, name) for name in ("model", "in.csv", "out.csv"))
        with TableWriter(rows) as writer:
            writer.write(pa.table({"text": load(folder, "takeaway", "test")[0][:1000]}))
        train = [*BAYES, "train", Path(folder, "takeaway", "train.csv.gz"), "-o", model]
        predict = [*BAYES, "predict", rows, "-m", model, "-o", output]
        snow = f"from snownlp import SnowNLP; print(SnowNLP({text!r}).sentiments)"
        for name, command in {
            f"`{imports}`": [*python, imports],
            "SnowNLP's one-liner": [*python, snow],
            f"`{call}`": [*python, f"import bayes; {call}"],
            f"`bayes classify {text}`": [*BAYES, "classify", text],
            f"`bayes explain {text}`": [*BAYES, "explain", text],
            "`bayes train` on `takeaway`": train,
            "`bayes classify` with that model": [*BAYES, "classify", text, "-m", model],
            "`bayes predict` with it, 1,000 rows": predict,
        }.items():
            seconds, memory = np.median([process(*command) for _ in range(5)], axis=0)
            first = duration(_first_run(command)) if "bayes" in name else "–"
            row(name, duration(seconds), f"{memory:.0f} MiB", first)


def compression(folder):
    header("`shopping`", "Size", "Accuracy", "Compressed size", "Accuracy")
    train, (texts, labels) = load(folder, "shopping", "train"), load(folder, "shopping", "test")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model")

        def figures(model, save):
            save(str(path))
            return (
                f"{path.stat().st_size / 1e6:.2f} MB",
                f"{accuracy(model.predict(texts), labels):.2f}",
            )

        whole = bayes.Classifier().fit(*train)
        small = whole.compress("1MB")
        row("bayes", *figures(whole, whole.save), *figures(small, small.save))
        peer = peers.FastText().fit(*train)
        before = figures(peer, peer.model.save_model)
        peer.model.quantize(cutoff=25_000, qnorm=True)
        row("fastText, `quantize(cutoff=25000)`", *before, *figures(peer, peer.model.save_model))


if __name__ == "__main__":
    main(accuracies, text_settings, speed, other_speeds, start_up, compression)
