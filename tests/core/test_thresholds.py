"""The curves, the coverage table, and the comparison of two models."""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import bayes
from bayes.answers.measuring.curves import THRESHOLDS, Confidences, Ranking
from bayes.answers.minimums import share
from bayes.evaluation import paired
from bayes.evaluation.comparison import compare
from bayes.evaluation.folds import Labelled
from bayes.model.labelled.batch import Feed
from bayes.parallel import unwatched

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")


def write(name, texts, labels):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])


def assert_scikit_learns(result, labels, probabilities, weights=None):
    expected = [
        [
            score(np.equal(labels, k), column, sample_weight=weights)
            for score in (metrics.roc_auc_score, metrics.average_precision_score)
        ]
        for k, column in enumerate(probabilities.T)
    ]
    found = [(c.roc_auc, c.average_precision) for c in result.classes.values()][: len(expected)]
    np.testing.assert_allclose(found, expected, atol=1e-3)
    np.testing.assert_allclose(
        [result.roc_auc, result.average_precision], np.mean(expected, axis=0), atol=1e-4
    )


@pytest.mark.parametrize("classes", [2, 5, 40])
@pytest.mark.parametrize("weighted", [False, True])
def test_areas_are_scikit_learns(generate, classes, weighted):
    model = bayes.Classifier().fit(*generate(600, classes))
    texts, labels = generate(8000, classes + 1, seed=1)  # with a class that the model lacks
    texts[:50] = [""] * 50
    weights = np.random.default_rng(0).exponential(size=8000).round(1) if weighted else None
    result = model.evaluate(texts, labels, weights)
    assert_scikit_learns(result, labels, model.predict_proba(texts), weights)
    assert result.classes[classes].roc_auc is None


def test_folds_have_the_same_figures_even_where_one_lacks_a_class(generate):
    texts, labels = generate(300, 3)
    texts, labels = ["a lone row", *texts], [0, *(label + 1 for label in labels)]
    data, probabilities = Labelled.read(Feed.of(texts, labels)), np.zeros((301, 4))
    for rows, columns, predictions in data.out_of_fold(bayes.Classifier(), 3, unwatched):
        probabilities[np.ix_(rows, columns)] = predictions.probabilities
    result = bayes.cross_validate(texts, labels, folds=3)
    assert_scikit_learns(result, labels, probabilities)
    assert result.curves.coverage[90].rows == (probabilities.max(axis=1) >= 0.9).sum()


def test_a_curves_points_are_what_their_thresholds_give():
    chance = np.random.default_rng(0)
    probabilities = np.append(chance.beta(0.2, 0.2, 5000), [0, 1e-300, 1 - 2**-53, 1])
    truth, ranking = chance.random(5004) < probabilities, Ranking(1)
    ranking.add(probabilities[:, None], truth[:, None], np.ones(5004))
    (curve,) = ranking.curves()
    assert 50 < len(curve.thresholds) <= 100
    called = probabilities >= np.array(curve.thresholds)[:, None]
    hits = (called & truth).sum(axis=1)
    np.testing.assert_allclose(curve.precision, hits / called.sum(axis=1))
    np.testing.assert_allclose(curve.recall, hits / truth.sum())
    np.testing.assert_allclose(curve.false_positive_rate, called[:, ~truth].mean(axis=1))
    assert (curve.recall[-1], curve.false_positive_rate[-1]) == (1, 1)


def test_one_class_alone_has_no_areas(model, cli):
    result = model.evaluate(["很好", "不错"], ["positive"] * 2)
    assert (result.roc_auc, result.average_precision) == (None, None)
    write("one.csv", ["这手机很好", "屏幕不错"], ["positive"] * 2)
    assert "ROC AUC:" not in cli("evaluate", "one.csv").out


def test_a_confidence_on_a_threshold_is_kept():
    confidences = Confidences()
    confidences.add(np.array([0.57, np.nextafter(0.57, 0), 1]), np.array([1, 0, 0]), np.ones(3))
    left = {least: rows for least, rows, _ in confidences.left()}
    assert [left[p] for p in (0.56, 0.57, 0.58, 0.999)] == [3, 2, 1, 1]
    bands = [(b.low, b.rows, b.confidence, b.accuracy) for b in confidences.bands()]
    np.testing.assert_allclose(bands, [(0.5, 2, 0.57, 0.5), (0.9, 1, 1, 0)])


def test_each_threshold_of_the_table_gives_the_coverage_shown(cli, generate):
    write("train.csv", *generate(400, 4))
    texts, labels = generate(500, 4, seed=1)
    write("test.csv", ["", "qzxv wjrtp", *texts], [0, 1, *labels])
    cli("train", "train.csv", "-o", "m", "--min-confidence", 0.85)
    table = cli("evaluate", "test.csv", "-m", "m").out.split("--min-confidence")[1]
    rows = [line.split() for line in table.splitlines()[1:]]
    assert len(rows) >= 6
    for least, answered, coverage, accuracy in rows:
        shown = cli("evaluate", "test.csv", "-m", "m", "--min-confidence", least).out
        assert f"Answered: {answered} of 502 rows ({coverage}), with accuracy {accuracy}" in shown
    curves = json.loads(cli("evaluate", "test.csv", "-m", "m", "--json").out)["curves"]
    assert [each["rows"] for each in curves["coverage"][:1]] == [500]
    assert sum(band["rows"] for band in curves["calibration"]) == 500
    assert list(curves["classes"]) == list("0123")


def test_a_minimum_for_each_label(cli, generate):
    texts, labels = generate(400, 3)
    write("data.csv", texts, labels)
    cli("train", "data.csv", "-o", "m", "--min-confidence", "0=99%")
    assert bayes.load("m").min_confidence == {"0": 0.99}
    write("new.csv", *(new := generate(300, 3, seed=1)))
    answers = bayes.load("m").classify_many(new[0])
    for typed, minimums in [
        ([], [0.99, 0, 0]),
        (["1=0.9", "2=80%"], [0, 0.9, 0.8]),
        (["1=0", "0.7"], [0.7, 0, 0.7]),
    ]:
        options = [part for each in typed for part in ("--min-confidence", each)]
        rows = csv.DictReader(cli("predict", "new.csv", "-m", "m", *options).out.splitlines())
        sure = answers.confidences >= np.array(minimums)[answers.best]
        assert [row["predicted"] != "" for row in rows] == sure.tolist()
    folded = cli("evaluate", "data.csv", "--folds", 2, "--min-confidence", "1=1", "--json").out
    result = json.loads(folded)
    assert result["coverage"] == 1 - sum(row[1] for row in result["confusion"]) / 400
    for typed, message in ("3=0.9", "not one of the labels"), ("1=high", "spam=0.9"):
        assert message in cli("classify", "a", "-m", "m", "--min-confidence", typed, status=2).err


def test_a_percentage_is_the_same_threshold_as_its_decimal():
    assert [share(f"{100 * p:.1f}%") for p in THRESHOLDS] == THRESHOLDS.tolist()


def test_tangos_interval_and_mcnemars_test():
    # Bentur et al. (2009), as worked in Fagerland, Lydersen and Laake (2014)
    found = paired.of_rates(1, 7, 21)
    assert found.interval == pytest.approx((-0.517, -0.026), abs=5e-4)
    assert found.p_value == pytest.approx(stats.chi2.sf(6**2 / 8, 1))
    for gained, lost in np.ndindex(13, 13):
        found = paired.of_rates(gained, lost, max(gained + lost, 12))
        low, high = found.interval
        assert -1 <= low <= found.value <= high <= 1 and low < high
        assert (low > 0 or high < 0) == (found.p_value < 0.05)


def test_a_comparison_pairs_the_rows_of_models_with_different_classes(generate):
    a, b = bayes.Classifier().fit(*generate(100, 3)), bayes.Classifier().fit(*generate(2000, 4))
    texts, labels = generate(9000, 4, seed=1)
    weights = np.random.default_rng(0).integers(4, size=9000)
    both = compare(a, b, Feed.of(iter(texts), iter(labels), weights))
    assert both.a.classes == a.evaluate(texts, labels, weights).classes
    gains = weights * (1 * (b.predict(texts) == labels) - (a.predict(texts) == labels))
    assert (both.only_a, both.only_b) == (-gains[gains < 0].sum(), gains[gains > 0].sum())
    assert both.difference.value == pytest.approx(both.b.accuracy - both.a.accuracy)
    z = gains.sum() / math.sqrt(np.square(gains).sum())
    assert both.difference.p_value == pytest.approx(2 * stats.norm.sf(z), rel=1e-6, abs=0)
    assert next(iter(both.classes)) == 3
    assert [note[:27] for note in both.notes] == ["A: The model has no class 3"]
    assert len(both.examples["only_a"]) == 5
    for each in both.examples["only_a"]:
        assert each.truth == each.a == a.predict([each.text])[0] != each.b


def test_two_models_on_the_command_line(cli, generate):
    write("test.csv", *generate(600, 3, seed=1))
    for name, rows in ("old", 40), ("new", 2000):
        bayes.Classifier().fit(*generate(rows, 3)).save(name)
    shown = cli("evaluate", "test.csv", "-m", "old", "-m", "new").out
    assert "B is better" in shown and "gained with B: 3" in shown and "only B has right" in shown
    assert "A is better" in cli("evaluate", "test.csv", "-m", "new", "-m", "old").out
    same = json.loads(cli("evaluate", "test.csv", "-m", "new", "-m", "new", "--json").out)
    assert (same["difference"]["value"], same["difference"]["p_value"]) == (0, 1)
    assert (
        same["a"] == same["b"] == json.loads(cli("evaluate", "test.csv", "-m", "new", "--json").out)
    )
    assert "two models" in cli("evaluate", "test.csv", *["-m", "new"] * 3, status=2).err
