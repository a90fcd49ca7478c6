"""A row counts as often as its weight says."""

import json
import pickle
import random
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from test_updates import counts

import bayes

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")
METHODS = pytest.mark.parametrize("method", ["nb", "nbsvm"])


def repeated(weights, *columns):
    return [np.repeat(np.array(column, object), weights).tolist() for column in columns]


@METHODS
def test_weight_1_changes_nothing_and_0_drops_the_row(method, generate, saved):
    (texts, labels), (junk, _) = generate(300, 3), generate(50, seed=1)
    plain, model = (
        saved(bayes.Classifier(method=method).fit(texts, labels)),
        bayes.Classifier(method=method),
    )
    assert saved(model.fit(texts, labels, np.ones(300))) == plain
    model.fit(texts + junk, labels + [7, 0] * 25, sample_weight=iter([1] * 300 + [0] * 50))
    assert saved(model) == plain
    assert model.predict_proba(junk).shape[1] == len(model.classes_) == 3


@pytest.mark.parametrize("seed", range(5))
def test_whole_weights_give_the_counts_and_figures_of_copies(seed, generate):
    chance, data = random.Random(seed), generate(200, 2 + seed, seed)
    weights = [chance.randrange(5) for _ in range(200)]
    copies = bayes.Classifier().fit(*repeated(weights, *data))
    model = bayes.Classifier().fit(*data, pd.Series(weights))
    assert counts(model) == counts(copies)
    assert model.info()["rows"] == sum(weights)
    halves = bayes.Classifier()
    for part in slice(100), slice(100, 200):
        halves.partial_fit(data[0][part], data[1][part], sample_weight=weights[part])
    assert counts(halves) == counts(copies)
    test = generate(200, 2 + seed, seed + 9)
    weighted, plain = model.evaluate(*test, weights), model.evaluate(*repeated(weights, *test))
    assert weighted.confusion.tolist() == plain.confusion.tolist()
    assert (weighted.classes, weighted.answered) == (plain.classes, plain.answered)
    assert model.score(*test, sample_weight=weights) == plain.accuracy
    assert np.ptp(weighted.interval) > 1.3 * np.ptp(plain.interval)


@METHODS
def test_fractions_add_up_exactly_in_any_order_and_are_saved(method, generate, saved):
    chance, (texts, labels) = random.Random(0), generate(400, 3)
    plain = bayes.Classifier(method=method).fit(texts, labels)
    assert counts(bayes.Classifier().fit(texts * 4, labels * 4, [0.25] * 1600)) == counts(plain)
    rows = [(text, label, chance.random()) for text, label in zip(texts, labels, strict=True)]
    model = bayes.Classifier(method=method).fit(*zip(*rows, strict=True))
    shuffled = bayes.Classifier(method=method).fit(*zip(*chance.sample(rows, 400), strict=True))
    assert saved(shuffled) == saved(model)
    test = generate(2000, 3, seed=1)
    assert pickle.loads(pickle.dumps(model)).classify_many(test[0]) == model.classify_many(test[0])
    fewer = bayes.Classifier(method=method).fit(texts[:200], labels[:200])  # the same total weight
    assert model.score(*test) > fewer.score(*test)
    assert model.compress("50KB").score(*test) > model.score(*test) - 0.02
    plain.partial_fit(texts, labels, sample_weight=[row[2] for row in rows])
    assert counts(plain.forget(texts, labels, method="nb")) == counts(model)


@METHODS
@pytest.mark.parametrize("size", [40, 1500])
def test_weighting_a_class_up_moves_answers_toward_it(method, size, generate):
    (texts, labels), probe = generate(size, signal=0.15), generate(1000, seed=1, signal=0.15)[0]
    leanings = [
        bayes.Classifier(method=method)
        .fit(texts, labels, [weight if label else 1 for label in labels])
        .predict_proba(probe)[:, 1]
        .mean()
        for weight in (0.2, 1, 5)
    ]
    assert np.diff(leanings).min() > (0.1 if size > 60 else 0)


def test_doubtful_labels_do_less_harm_at_a_low_weight(generate):
    (texts, labels), test = generate(1200), generate(3000, seed=1)
    chance = random.Random(0)
    labels[400:] = [chance.randrange(2) for _ in range(800)]
    weighted = bayes.Classifier().fit(texts, labels, [1] * 400 + [0.05] * 800)
    assert weighted.score(*test) > bayes.Classifier().fit(texts, labels).score(*test) + 0.05


def test_only_estimates_use_the_effective_rows(generate):
    data = generate(400)
    assert bayes.Classifier().fit(*data, [1000] * 400).estimate_.rows == 400
    assert bayes.Classifier().fit(*data, [3, 1] * 200).estimate_.rows == 320  # 800² / 2,000
    dominated = bayes.Classifier().fit(*data, [1000] * 10 + [1] * 390)
    assert (dominated.estimate_, dominated.info()["rows"]) == (None, 10_390)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1], "not -1"),
        ([1, float("nan")], "not nan"),
        ([1, None], "not nan"),
        ([1, float("inf")], "not inf"),
        ([0, 0], "Every weight is 0"),
        ([1, "much"], "must be a number"),
        ([1], "2 texts but 1 weights"),
        (2, "list or a column"),
        ([2e9, 2e9], "at most 2,147,483,647"),
    ],
)
def test_bad_weights_are_named_and_change_nothing(weights, message, model):
    before, data = model.model_, (["好", "差"], ["positive", "negative"])
    for call in (model.fit, model.partial_fit, model.score)[: 2 if "at most" in message else 3]:
        with pytest.raises(bayes.BayesError, match=message):
            call(*data, sample_weight=weights)
    assert model.model_ is before


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_count_column_gives_the_counts_of_the_whole_export(suffix, generate, cli):
    (texts, labels), times = generate(100), [1, 3, 0, 2] * 25
    # No usual name tells the label from the count.
    frame = pd.DataFrame({"said": texts, "n": times, "kind": [["a", "b"][k] for k in labels]})
    {
        "csv": partial(frame.to_csv, index=False),
        "xlsx": partial(frame.to_excel, index=False),
        "parquet": frame.to_parquet,
        "jsonl": partial(frame.to_json, orient="records", lines=True),
    }[suffix](name := f"data.{suffix}")
    data = name, "--text", "said", "--weight", "n"
    assert "weighted by column 'n'" in cli("train", *data, "-o", "m").err
    whole = repeated(times, texts, frame.kind)
    assert counts(bayes.load("m")) == counts(bayes.Classifier().fit(*whole))
    cli("learn", *data, "-m", "m", "-o", "twice")
    cli("forget", *data, "-m", "twice", "-o", "once", "--method", "nb")
    assert bayes.load("twice").info()["rows"] == 300
    assert counts(bayes.load("once")) == counts(bayes.load("m"))
    for how in ("-m", "m"), ("--folds", 3):
        assert json.loads(cli("evaluate", *data, *how, "--json").out)["rows"] == 150
    for verb in ["predict"], ["audit"], ["report", "-o", "r.html"]:
        assert "Leave it out" in cli(*verb, *data, status=2).err


@pytest.mark.parametrize("cell", ["-1", "", "NaN", "many", '"1,200"'])
def test_a_bad_weight_in_a_file_is_named_with_its_row(cell, cli):
    Path("a.csv").write_text(f"text,label,n\n很好,good,２\n没有标签,,\n很差,bad,{cell}\n", "utf-8")
    assert "weight in row 4" in cli("train", "a.csv", "--weight", "n", "-o", "m", status=2).err
