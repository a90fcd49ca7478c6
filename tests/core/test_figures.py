"""Estimates, shares and caps describe the model as it answers, or say that they cannot."""

import os
import random
import re
import subprocess
import sys
from copy import copy
from pathlib import Path

import numpy as np
import pytest
from test_commands import write

import bayes
from bayes.training.reading import intake, spill

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")

COPIES = {
    "running number": lambda text, n: f"{n}. {text}",
    "user and date": lambda text, n: f"user{n * 7919 % 9973} 2026-{n % 12}-{n % 29} {text}",
    "cut short": lambda text, n: text[: len(text) - n % 7],
    "shared footer": lambda text, n: f"{text} {n} sent from my phone, please excuse any typos",
}


@pytest.mark.parametrize("method", ["nb", "nbsvm"])
@pytest.mark.parametrize("form", COPIES)
def test_near_copies_do_not_raise_the_estimate(form, method, generate):
    (texts, labels), (tests, truth) = generate(400, length=20), generate(3000, seed=1, length=20)
    texts, tests = ([COPIES[form](t, n) for n, t in enumerate(x)] for x in (texts * 5, tests))
    model = bayes.Classifier(method=method).fit(texts, labels * 5)
    accuracy = model.score(tests, truth)
    assert 390 <= model.estimate_.rows <= 410
    assert model.estimate_.accuracy == pytest.approx(accuracy, abs=0.06)
    folded = bayes.cross_validate(texts, labels * 5, classifier=model)
    assert (folded.rows, folded.accuracy) == (2000, pytest.approx(accuracy, abs=0.06))


def _edited(texts, edits):
    """Each text with some words dropped or swapped."""
    chance = random.Random(0)
    for text in texts:
        words = re.findall(r"\w+x\d+|\S", text, re.ASCII)
        for _ in range(edits):
            at = chance.randrange(len(words) - 1)
            words[at : at + 2] = words[at : at + 2][:: -1 if chance.random() < 0.5 else 2]
        yield " ".join(words)


@pytest.mark.parametrize("edits", [1, 2, 3])
@pytest.mark.parametrize("times", [3, 5])
def test_edited_copies_of_short_texts_give_a_true_estimate_or_none(edits, times, generate):
    (texts, labels), (tests, truth) = generate(400), generate(3000, seed=1)
    rows = list(_edited(texts * times, edits)), labels * times
    model = bayes.Classifier().fit(*rows)
    accuracy = model.score(list(_edited(tests, edits)), truth)
    assert bayes.cross_validate(*rows).accuracy == pytest.approx(accuracy, abs=0.06)
    if edits > 1 and not model.estimate_:
        assert "near copies" in model.info()["no_estimate"]
    else:
        assert model.estimate_.accuracy == pytest.approx(accuracy, abs=0.06)


def test_copies_beyond_the_sample_leave_no_estimate(generate, monkeypatch):
    monkeypatch.setattr(intake, "Sample", lambda: spill.Sample(500))
    texts, labels = generate(400, length=20)
    assert bayes.Classifier().fit(*generate(2000)).estimate_.rows == 501
    model = bayes.Classifier().fit([f"{n} {t}" for n, t in enumerate(texts * 5)], labels * 5)
    assert model.estimate_ is None
    assert "near copies" in model.info()["no_estimate"]


@pytest.mark.parametrize(("distinct", "times"), [(20, 1), (59, 1), (30, 10)])
def test_under_60_distinct_rows_there_is_no_estimate(distinct, times, generate, cli):
    texts, labels = generate(distinct, length=20)
    write("data.txt", [f"{text} no{n}" for n, text in enumerate(texts * times)], labels * times)
    assert "under 60 distinct rows" in cli("train", "data.txt", "-o", "m").out
    assert "under 60 distinct rows" in cli("info", "m").out
    assert bayes.load("m").estimate_ is None


def test_the_estimate_follows_caps_and_class_weights(generate, tmp_path):
    data, test = generate(4000, signal=0.15), generate(4000, seed=1, signal=0.15)
    plain = bayes.Classifier().fit(*data)
    bayes.Classifier().fit(*data, max_false_positive={0: 0.005}).save(tmp_path / "m")
    weighted = copy(plain).set_params(class_weight={0: 1})
    weighted.predict(test[0])
    weighted.class_weight[0] = 30  # in place
    for model in bayes.load(tmp_path / "m"), weighted:
        assert model.score(*test) < plain.score(*test) - 0.1
        assert model.estimate_.accuracy == pytest.approx(model.score(*test), abs=0.03)
    assert "higher false-positive rate" in bayes.load(tmp_path / "m").info()["notes"][0]


def test_after_an_update_only_a_fair_sample_gives_an_estimate(generate):
    (texts, labels), test = generate(5000), generate(4000, seed=1)
    model = bayes.Classifier(method="nb").fit(texts[:2000], labels[:2000])
    fair = copy(model).partial_fit(texts[2000:], labels[2000:])
    assert fair.estimate_.accuracy == pytest.approx(fair.score(*test), abs=0.03)
    for changed, why in [
        (copy(model).partial_fit(texts[:2200], labels[:2200]), "fair sample"),
        (copy(model).forget(texts[:1900], labels[:1900]), "has changed"),
        (bayes.merge([model, fair]), "has changed"),
        (model.compress("10KB"), "has changed"),
    ]:
        assert changed.estimate_ is None
        assert why in changed.info()["no_estimate"]


def test_a_class_that_is_mostly_missed_is_named_with_a_remedy_that_works(generate, cli):
    rare = generate(20, seed=1, shares=[0, 1])[0]
    write("data.txt", generate(8000, shares=[1, 0])[0] + rare, ["fine"] * 8000 + ["bad"] * 20)
    output = cli("train", "data.txt", "-o", "m")
    assert f"baseline of {bayes.load('m').estimate_.baseline:.1%}" in output.out
    assert "mostly misses 'bad'" in output.out
    assert "--balanced" in output.err
    model, others = bayes.load("m"), generate(500, seed=2, shares=[0, 1])[0]
    assert model.estimate_.baseline == pytest.approx(8000 / 8020, abs=0.001)
    assert list(model.estimate_.missed) == ["bad"]
    assert model.score(others, ["bad"] * 500) < 0.5
    assert model.set_params(class_weight="balanced").score(others, ["bad"] * 500) > 0.5


@pytest.mark.parametrize("verb", ["train", "learn"])
def test_test_rows_that_training_has_are_counted_and_left_out(verb, generate, cli):
    (texts, labels), (fresh, truth) = generate(500, length=20), generate(200, seed=1, length=20)
    write("data.txt", texts, labels)
    again = (
        texts[:50]
        + [text + "！" for text in texts[50:70]]
        + [f"{n} {texts[n]}" for n in range(70, 200)]
    )
    write("test.txt", fresh + again, truth + labels[:200])
    bayes.Classifier().fit(*generate(100, seed=2)).save("old")
    command = verb, "data.txt", *(["-m", "old"] if verb == "learn" else []), "-o", "m", "--test"
    overlap, accuracy = cli(*command, "test.txt").out.splitlines()
    assert "200 of the test rows are left out, because 50 are also" in overlap
    assert accuracy == f"Test accuracy: {bayes.load('m').evaluate(fresh, truth)}"
    assert "on 400 rows" in cli("evaluate", "test.txt", "-m", "m").out
    shown = cli(*command, "data.txt").out
    assert "500 of the test rows" in shown and "no test row is left" in shown
    assert "100.0%" not in shown


def counted(answers):
    return {label: n / sum(answers.counts.values()) for label, n in answers.counts.items()}


@pytest.mark.parametrize("unlike", [{"length": 30}, {"signal": 0.03}, {"signal": 0.6}])
def test_shares_of_another_kind_of_text_are_counted(unlike, generate):
    model = bayes.Classifier().fit(*generate(4000, signal=0.15))
    answers = model.classify_many(
        generate(2000, seed=1, shares=[3, 7], **{"signal": 0.15} | unlike)[0]
    )
    assert (answers.shares_corrected, answers.shares) == (False, counted(answers))


@pytest.mark.parametrize("signal", [0.13, 0.17, 0.19])
def test_shares_of_slightly_unlike_texts_are_little_worse_than_counts(signal, generate):
    model = bayes.Classifier().fit(*generate(4000, signal=0.15))
    for share in 0.1, 0.3, 0.7:
        texts, labels = generate(500, seed=1, signal=signal, shares=[1 - share, share])
        answers, truth = model.classify_many(texts), np.mean(labels)
        assert abs(answers.shares[1] - truth) < abs(counted(answers)[1] - truth) + 0.03


def test_the_ready_made_model_and_a_changed_one_only_count(model, phones, phones_test):
    for each in bayes.sentiment_model(), model.compress():
        answers = each.classify_many([*phones_test[0], ""])
        assert (answers.shares_corrected, answers.shares) == (False, counted(answers))
    assert not model.classify_many(phones[0]).shares_corrected  # it knows these too well
    assert model.classify_many([""]).shares == {"negative": 0, "positive": 0}


def test_class_weights_do_not_move_corrected_shares(generate, cli):
    texts, labels = generate(3000, seed=1, signal=0.15, shares=[9, 1])
    bayes.Classifier(class_weight={1: 5}).fit(*generate(4000, signal=0.15)).save("m")
    answers = bayes.load("m").classify_many(texts)
    assert answers.shares_corrected and counted(answers)[1] > 0.4
    assert answers.shares[1] == pytest.approx(np.mean(labels), abs=0.03)
    Path("new.txt").write_text("\n".join(texts), "utf-8")
    notes = cli("predict", "new.txt", "-m", "m").err
    assert f"estimated true share {answers.shares[1]:.1%}" in notes and "are corrected" in notes
    for model, heading in (["-m", "m"], "Estimated share of each"), ([], "Plain counts"):
        cli("report", "new.txt", *model, "--lang", "en", "-o", "r.html")
        assert heading in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize("classes", [2, 4])
def test_a_cap_holds_whatever_the_class_weights(classes, generate, tmp_path):
    chance, test = random.Random(0), generate(8000, classes, seed=1)
    model = bayes.Classifier(class_weight={0: 2})
    model.fit(*generate(4000, classes), max_false_positive={1: 0.02})
    allowed = model.predict(test[0]) == 1
    assert model.evaluate(*test).classes[1].false_positive_rate < 0.02
    for _ in range(8):
        model.class_weight = {k: 10 ** chance.uniform(-3, 3) for k in range(classes)}
        model.save(tmp_path / "m")
        assert bayes.load(tmp_path / "m").evaluate(*test).classes[1].false_positive_rate < 0.022
    assert allowed.any() and model.info()["caps_proven"]


def test_a_cap_is_proven_again_or_said_to_be_unproven(generate, cli):
    data, test = generate(3000), generate(8000, seed=1)
    model = bayes.Classifier(method="nb").fit(*data, max_false_positive={1: 0.02})
    need = model.info()["classes"][1]["threshold"]
    fair = copy(model).partial_fit(*generate(3000, seed=2))
    assert fair.info()["caps_proven"] and fair.info()["classes"][1]["threshold"] != need
    assert fair.evaluate(*test).classes[1].false_positive_rate < 0.02
    for changed in (
        copy(model).partial_fit(*generate(20, seed=2)),
        copy(model).partial_fit(*data),
        copy(model).forget(data[0][:9], data[1][:9]),
        bayes.merge([model, model]),
        model.compress(),
    ):
        assert changed.info()["classes"][1]["threshold"] == need
        assert "is unproven" in changed.notes_[-1]
    changed.save("m")
    write("new.txt", *generate(5))
    assert "is unproven" in cli("info", "m").out
    assert "is unproven" in cli("predict", "new.txt", "-m", "m").err


def test_confidence_among_many_classes_that_texts_mix_up(generate):
    """Where a third of the labels are arbitrary, no text is nearly certain."""

    def noisy(rows, seed):
        chance, (texts, labels) = random.Random(seed), generate(rows, 40, seed, signal=0.35)
        return texts, [chance.randrange(40) if chance.random() < 0.35 else k for k in labels]

    model, (texts, labels) = bayes.Classifier().fit(*noisy(4000, 0)), noisy(6000, 1)
    confidence, right = model.predict_proba(texts).max(axis=1), model.predict(texts) == labels
    assert np.abs(np.bincount((confidence * 10).astype(int), right - confidence)).sum() < 300
    why = model.explain(texts[0])
    chances = why.prediction.probabilities
    assert why.log_odds == pytest.approx(np.log(chances[why.label] / chances[why.runner_up]), 1e-4)


def test_the_command_line_loads_one_blas_on_one_thread():
    """Under a limit on address space, a second one or its threads would hang."""
    code = """if True:
        import os, sys
        from bayes.cli import main
        sys.argv[1:], sys.exit = ["classify", "好"], print
        main()
        print(os.environ["OPENBLAS_NUM_THREADS"], [m for m in sys.modules if m[:6] == "scipy."])
    """
    plain = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    shown = subprocess.check_output([sys.executable, "-c", code], env=plain, encoding="utf-8")
    assert shown.splitlines()[-2:] == ["0", "1 []"]


def test_many_ways_to_ask_one_thing_are_not_one_group_of_copies():
    chance = random.Random(0)
    spell = "".join
    asks = {
        label: [[spell(chance.choices("abcdefgh", k=5)) for _ in range(3)] for _ in range(7)]
        for label in range(5)
    }
    labels = [chance.randrange(5) for _ in range(500)]
    texts = [" ".join(map(chance.choice, asks[label])) for label in labels]
    estimate = bayes.Classifier().fit(texts, labels).estimate_
    assert estimate.accuracy > 0.98
    assert estimate.rows > 200
