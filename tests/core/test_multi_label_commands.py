"""Several labels a text, in evaluation, the audit and the commands."""

import csv
import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer
from test_commands import CASES, table

import bayes
from bayes.evaluation import paired
from bayes.evaluation.comparison import compare
from bayes.model.labelled.batch import Feed

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")
NAMES = ["a", "b", "c", "d"]


def tagged(rows, seed=0, names=NAMES, signal=0.85):
    """Each label mostly brings a word of its own. Some rows have no label."""
    chance = random.Random(seed)
    lists = [[name for name in names if chance.random() < 0.3] for _ in range(rows)]

    def text(labels):
        said = [k for k in names if chance.random() < (signal if k in labels else (1 - signal) / 3)]
        words = [f"{name}x{chance.randrange(5)}" for name in said]
        words += [f"w{chance.randrange(300)}" for _ in range(8)]
        return " ".join(chance.sample(words, len(words)))

    return list(map(text, lists)), lists


def write(name, texts, lists):
    cells = ("|".join(labels) or "[]" for labels in lists)
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "labels"), *zip(texts, cells, strict=True)])


def matrix(lists, names=NAMES):
    return MultiLabelBinarizer(classes=names).fit_transform(lists)


@pytest.fixture(scope="module")
def tags():
    return bayes.Classifier().fit(*tagged(1000))


@pytest.fixture
def files(cli, tags):
    tags.save("m")
    write("test.csv", *tagged(400, 1))


@pytest.mark.parametrize("weighted", [False, True])
def test_figures_are_scikit_learns(tags, weighted):
    texts, lists = tagged(9000, 1, names := [*NAMES, "new"])
    weights = np.random.default_rng(0).exponential(size=9000) if weighted else np.ones(9000)
    result = tags.evaluate([*texts, "w1"], [*lists, None], [*weights, 5])
    truth, predicted = matrix(lists, names), np.pad(tags.predict(texts), ((0, 0), (0, 1)))
    pair, given = (truth, predicted), {"sample_weight": weights}
    np.testing.assert_allclose(
        result.confusion, metrics.multilabel_confusion_matrix(*pair, **given)
    )
    assert result.accuracy == pytest.approx(metrics.accuracy_score(*pair, **given))
    assert [result.micro_f1, result.macro_f1] == pytest.approx(
        [metrics.f1_score(*pair, average=mean, **given) for mean in ("micro", "macro")]
    )
    expected = metrics.precision_recall_fscore_support(*pair, zero_division=0, **given)
    found = [(c.precision, c.recall, c.f1, c.rows) for c in result.classes.values()]
    np.testing.assert_allclose(found, np.transpose(expected))
    pair = truth[:, :4], tags.predict_proba(texts)
    assert [result.roc_auc, result.average_precision] == pytest.approx(
        [metrics.roc_auc_score(*pair, **given), metrics.average_precision_score(*pair, **given)],
        abs=1e-4,
    )
    assert result.baseline == pytest.approx(weights[~truth.any(axis=1)].sum() / weights.sum())
    assert "no class 'new'" in result.notes[0] and "blank label" in result.notes[1]


def test_a_matrix_is_measured_as_its_lists_are(tags):
    texts, lists = tagged(200, 1)
    assert tags.evaluate(texts, matrix(lists)).to_dict() == tags.evaluate(texts, lists).to_dict()
    assert tags.score(texts, lists) == metrics.accuracy_score(matrix(lists), tags.predict(texts))
    assert tags.evaluate(texts, [[]] * 200).micro_f1 == 0
    with pytest.raises(bayes.BayesError, match="nothing in common"):
        tags.evaluate(texts[:2], [["x", "y"], []])


def test_one_label_a_text_is_not_measured_against_several(model, tags):
    for lists in [["positive", "negative"]], [[]]:
        with pytest.raises(bayes.BayesError, match="one label a text"):
            model.evaluate(["很好"], lists)
    with pytest.raises(bayes.BayesError, match="Evaluate each"):
        compare(model, tags, Feed.of(["很好"], ["positive"]))


def test_cross_validation_is_honest_and_ignores_the_order_of_rows(tags):
    texts, lists = tagged(1000)
    lists[0] = ["a", "once"]
    result = bayes.cross_validate(texts, lists, folds=4)
    assert result.micro_f1 == pytest.approx(tags.evaluate(*tagged(5000, 1)).micro_f1, abs=0.03)
    assert (result.rows, result.classes["once"].recall) == (1000, 0)
    backward = bayes.cross_validate(texts[::-1], lists[::-1], folds=4)
    np.testing.assert_array_equal(backward.confusion, result.confusion)


@pytest.mark.parametrize(("other", "bare"), [(None, []), (None, ["d"]), ("z", ["d"]), ("z", [])])
def test_each_threshold_of_the_table_gives_what_is_shown(other, bare):
    texts, lists = tagged(500, 1)
    texts[:2], truth = ["", "unknown words"], matrix(lists, names := [*NAMES, "z"])
    seen, known = tagged(1000)
    model = bayes.Classifier(other=other).fit(seen, [labels or bare for labels in known])
    for cutoff in model.evaluate(texts, lists).curves.coverage[::10]:
        model.min_confidence = cutoff.min_confidence
        given, result = (
            matrix(model.classify_many(texts).label_lists, names),
            model.evaluate(texts, lists),
        )
        assert cutoff.coverage == result.coverage
        assert cutoff.precision == metrics.precision_score(
            truth, given, average="micro", zero_division=0
        )
        assert cutoff.recall == metrics.recall_score(truth, given, average="micro")


def test_the_interval_of_a_difference_in_f1_is_the_bootstraps(tags):
    weak, (texts, lists) = bayes.Classifier().fit(*tagged(80)), tagged(1500, 1)
    both, truth = compare(weak, tags, Feed.of(texts, lists)), matrix(lists)
    assert both.f1_difference.value == pytest.approx(both.b.micro_f1 - both.a.micro_f1)
    draws = np.random.default_rng(0).poisson(size=(2000, 1500))
    old, new = (
        2 * draws @ (truth & found).sum(axis=1) / (draws @ (truth + found).sum(axis=1))
        for found in (weak.predict(texts), tags.predict(texts))
    )
    expected = np.percentile(new - old, [2.5, 97.5])
    assert both.f1_difference.interval == pytest.approx(expected, abs=0.002)
    assert all(each.truth == each.b != each.a for each in both.examples["only_b"])
    assert compare(tags, tags, Feed.of(texts, lists)).f1_difference.p_value == 1
    assert paired.Ratios().difference().p_value == 1


def test_audit_finds_labels_that_were_added_or_left_out(cli):
    texts, lists = tagged(1000, signal=1)
    flips = {row: NAMES[row % 4] for row in range(0, 1000, 33)}
    for row, name in flips.items():
        lists[row] = sorted({*lists[row]} ^ {name})
    texts += ["w1 ax1 bx1"] * 3
    lists += [["a", "b"], ["b", "a"], None]
    found = bayes.audit(texts, lists)
    first = {each.row: each for each in found.suspects[: len(flips)]}
    assert {row: each.doubted for row, each in first.items()} == flips
    for row, each in first.items():
        assert each.labels == lists[row] and each.confidence > 0.5
        assert each.suggested == sorted({*lists[row]} ^ {flips[row]})
    assert (found.repeats, found.conflicts) == ([[1000, 1001, 1002]], [])
    write("data.csv", texts[:1002], [*lists[:1001], ["a"]])
    shown = cli("audit", "data.csv")
    assert "conflicting labels: 1" in shown.err and "Micro F1" in shown.err
    assert list(table(shown.out)[0])[2:] == ["row", "suggested", "doubted", "confidence"]


def test_predict_joins_labels_so_that_they_read_back(cli, files, tags):
    texts = ["", *tagged(300, 1)[0]]
    Path("new.csv").write_text("id,text\n" + "".join(f"1,{text}\n" for text in texts))
    shown = cli("predict", "new.csv", "-m", "m", "--label-columns")
    rows, answers = table(shown.out), tags.classify_many(texts)
    assert [row["predicted"] for row in rows] == list(map("|".join, answers.label_lists))
    assert [bool(row["note"]) for row in rows] == [True] + [False] * 300
    assert all(bool(row["confidence"]) == bool(row["predicted"]) for row in rows)
    flags = [[row[f"predicted_{name}"] for name in NAMES] for row in rows]
    assert flags == [[""] * 4, *tags.predict(texts[1:]).astype(str).tolist()]
    assert f"a: {answers.counts['a']} ({answers.counts['a'] / 300:.1%})" in shown.err
    bayes.Classifier().fit(*tagged(300, names=["a|b", "c"])).save("odd")
    cli("predict", "test.csv", "-m", "odd", "-o", "out.csv")
    cli("predict", "test.csv", "-m", "m", "-o", "out.parquet", "--top", 2)
    assert {row["predicted"] for row in table(Path("out.csv").read_text())} & {"a|b;c", "c;a|b"}
    again = cli("evaluate", "out.parquet", "-m", "m", "--label", "predicted", "--json").out
    assert json.loads(again)["accuracy"] == 1


def test_classify_explain_and_info(cli, files, tags):
    both, none = "ax1 bx2 w1", "w1 w2 w3"
    lines = [line.split("\t") for line in cli("classify", both, none, "-m", "m").out.splitlines()]
    assert [line[0] for line in lines] == ["|".join(tags.classify(both).labels), "-"]
    assert list(map(float, lines[0][1].split("|"))) == pytest.approx(
        [p for _, p in tags.classify(both).top(2)], abs=1e-3
    )
    assert len(cli("classify", both, "-m", "m", "--top", 3).out.split("\t")) == 5
    assert sorted(json.loads(cli("classify", both, "-m", "m", "--json").out)[0]["labels"]) == [
        *"ab"
    ]
    each = cli("explain", both, "-m", "m").out
    assert "for a" in each and "for b" in each and "for c" not in each
    why = json.loads(cli("explain", both, "-m", "m", "--label", "B", "--json").out)
    assert max(why["spans"], key=lambda span: span["weight"])["text"] == "bx2"
    assert "not one of" in cli("explain", both, "-m", "m", "--label", "z", status=2).err
    shown = cli("info", "m").out
    assert "Rows: 1,000" in shown and f"{tags.info()['classes'][0]['threshold']:.3f}" in shown


def test_commands_that_measure(cli, files, tags):
    texts, lists = tagged(400, 1)
    write("train.csv", *tagged(1000))
    f1 = tags.evaluate(texts, lists).micro_f1
    trained = cli("train", "train.csv", "-o", "new", "--test", "test.csv")
    assert "1,000 rows, 4 labels" in trained.err and f"micro F1 {f1:.3f}" in trained.out
    assert f"Micro F1: {f1:.3f}" in cli("evaluate", "test.csv", "-m", "m").out
    assert "Exact matches" in cli("evaluate", "test.csv", "--folds", 3).out
    small = cli("compress", "m", "-o", "small", "--size", "30KB", "--test", "test.csv").out
    assert f"micro F1: {f1:.4f} before" in small
    assert "Difference in micro F1" in cli("evaluate", "test.csv", "-m", "m", "-m", "small").out


def test_a_test_file_is_split_as_the_model_needs(cli, files):
    write("train.csv", *tagged(200))
    write("pair.csv", ["ax1 bx1 w1", "ax2 bx2 w2"], [["a", "b"]] * 2)  # neither occurs alone
    result = json.loads(cli("evaluate", "pair.csv", "-m", "m", "--json").out)
    assert (result["labels"], result["accuracy"]) == (NAMES, 1)
    assert "on 2 rows" in cli("train", "train.csv", "-o", "m", "--test", "pair.csv").out


@pytest.mark.parametrize("case", sorted((CASES / "several-labels").iterdir()), ids=lambda p: p.name)
def test_every_way_to_write_several_labels(case, cli):
    cli("train", case, "-o", "m")
    result = json.loads(cli("evaluate", case, "-m", "m", "--json").out)
    assert (result["labels"], result["micro_f1"]) == (["billing", "delivery"], 1)
    given = Counter(
        row["predicted"].count("|") for row in table(cli("predict", case, "-m", "m").out)
    )
    assert set(given) == {0, 1}


def test_learn_and_forget(cli, files):
    write("old.csv", *tagged(600))
    write("more.csv", *tagged(300, 2, [*NAMES, "e"]))
    cli("train", "old.csv", "--method", "nb", "-o", "old")
    learned = cli("learn", "more.csv", "-m", "old", "-o", "new", "--test", "test.csv")
    assert "900 rows, 5 labels" in learned.err and "micro F1" in learned.out
    assert sorted(bayes.load("new").classify("ex1 ex2 ax1 ax2").labels) == ["a", "e"]
    assert "600 rows" in cli("forget", "more.csv", "-m", "new", "-o", "back").err
    assert bayes.load("back").classify("ex1 ex2 ax1 ax2").labels == ["a"]
