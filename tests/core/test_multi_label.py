"""Several labels a text: what goes in, what comes out, and that the two agree."""

import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.metrics import f1_score

import bayes
from bayes.model.label_ratios import log_ratio
from bayes.training.reading import spill

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")


def tagged(rows, labels=4, seed=0, empty=True, noise=0.1):
    """Texts with a word or two for each of their labels, and a 0/1 matrix of those."""
    chance, texts, matrix = random.Random(seed), [], np.zeros((rows, labels), int)
    for row in matrix:
        row[chance.sample(range(labels), chance.randint(not empty, min(labels, 3)))] = 1
        words = [f"plain{chr(97 + chance.randrange(26))}{chr(97 + chance.randrange(26))}"] * 2
        words += [f"{chr(97 + chance.randrange(26))}filler" for _ in range(4)]
        for k in np.flatnonzero(row):
            shown = chance.randrange(labels) if chance.random() < noise else k
            words += [f"{chr(97 + shown) * 3}{chr(97 + chance.randrange(6))}" for _ in range(2)]
        texts.append(" ".join(chance.sample(words, len(words))))
    return texts, matrix


def lists(matrix):
    return [[f"t{k:02}" for k in np.flatnonzero(row)] for row in matrix]


def test_the_log_ratio_is_seen_over_expected_inside_less_the_same_outside():
    assert log_ratio(2, 8, 0.25, 0.5) == pytest.approx(0)
    assert log_ratio(8, 8, 0.25, 0.5) == pytest.approx(np.log(8.5 / 2.5) - np.log(0.5 / 6.5))


@pytest.mark.parametrize("method", ["nbsvm", "nb"])
@pytest.mark.parametrize("labels", [1, 2, 3, 20])
def test_labels_are_learned_and_the_estimate_holds(method, labels):
    (texts, matrix), (new, truth) = tagged(1200, labels), tagged(1500, labels, seed=1)
    model = bayes.Classifier(method=method).fit(texts, lists(matrix))
    predicted, chances = model.predict(new), model.predict_proba(new)
    assert predicted.shape == chances.shape == truth.shape
    assert model.info()["rows"] == 1200
    micro = f1_score(truth.ravel(), predicted.ravel())
    assert micro > 0.8
    assert model.estimate_.micro_f1 == pytest.approx(micro, abs=0.04)
    assert model.estimate_.accuracy == pytest.approx((predicted == truth).all(1).mean(), abs=0.06)
    bins = (chances.ravel() * 5).astype(int)
    assert np.abs(np.bincount(bins, (chances - truth).ravel())).sum() / chances.size < 0.03
    thresholds = [each["threshold"] for each in model.info()["classes"]]
    assert (predicted == (chances >= thresholds)).all()


def test_every_form_of_the_same_labels_gives_the_same_model():
    texts, matrix = tagged(200)
    named, names = lists(matrix), [f"t{k:02}" for k in range(4)]
    frame = pd.DataFrame(matrix, columns=names)
    forms = [
        [set(row) for row in named],
        [(*row[::-1], *row) for row in named],
        [row[0] if len(row) == 1 else row for row in named],
        pd.Series(map(np.array, named)),
        pa.array(named),
        pl.Series(named),
        iter(named),
        matrix,
        matrix.astype(bool),
        matrix.astype(float).tolist(),
        sparse.csr_matrix(matrix),
        sparse.coo_array(matrix),
        frame,
        frame.astype("boolean"),
        pl.from_pandas(frame),
        pa.Table.from_pandas(frame),
    ]
    expected = bayes.Classifier().fit(texts, named).predict_proba(texts)
    for number, form in enumerate(forms):
        model = bayes.Classifier().fit(iter(texts) if number % 2 else texts, form)
        assert np.array_equal(model.predict_proba(texts), expected), number


def test_a_frames_columns_keep_their_order_even_with_no_row_or_every_row():
    texts, matrix = tagged(200, 2)
    frame = pd.DataFrame({"z": matrix[:, 0], "never": 0, "a": matrix[:, 1], "always": 1})
    model = bayes.Classifier().fit(texts, frame)
    assert model.classes_.tolist() == ["z", "never", "a", "always"]
    assert (model.predict(texts) == frame.to_numpy()).mean(axis=0).min() > 0.9


def test_one_column_and_joined_strings_are_ordinary_labels():
    texts = ["good", "bad", "fine"]
    assert not bayes.Classifier().fit(texts, np.array([[1], [0], [1]])).multi_label_
    assert bayes.Classifier().fit(texts, ["a|b", "a", "b"]).classes_.tolist() == ["a", "a|b", "b"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (np.array([[0, 2], [1, 0]]), "row 0 holds 2"),
        (np.array([[0, 1], [1, np.nan]]), "row 1 holds nan"),
        (pd.DataFrame({"a": ["x", "y"], "b": [1, 0]}), "holds 'x'"),
        (pd.DataFrame({"a": [1, None], "b": [1, 0]}, dtype="Int64"), "row 1"),
        (pd.DataFrame([[0, 1], [1, 0]], columns=["a", "A"]), "name of its own"),
        (np.eye(3), "2 texts but 3 labels"),
        ([[], []], "No row has a label"),
    ],
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(bayes.BayesError, match=message):
        bayes.Classifier().fit(["good", "bad"], labels)


def test_an_empty_list_is_a_row_and_none_is_not():
    model = bayes.Classifier().fit(["贵", "慢", "还行", "没看"], [["价格"], ["物流"], [], None])
    assert model.info()["rows"] == 3
    assert any("blank label" in note for note in model.notes_)


@pytest.mark.parametrize("empty", [True, False])
def test_a_text_gets_no_label_only_if_training_had_such_rows(empty):
    model = bayes.Classifier().fit(*tagged(500, 8, empty=empty))
    for each in model, model.compress("30KB"):
        answer = each.classify("afiller bfiller cfiller")
        assert (answer.reason, len(answer.labels)) == (None, 0 if empty else 1)
        assert each.predict(["afiller bfiller cfiller"]).sum() == len(answer.labels)
        assert (each.classify("").labels, each.classify("").reason) == ([], "the text is blank")


def test_every_way_to_ask_gives_the_same_answer():
    texts, matrix = tagged(400, 6, noise=0.3)
    model, new = bayes.Classifier().fit(texts, lists(matrix)), tagged(60, 6, seed=1)[0]
    many = model.classify_many(new)
    assert list(many) == [model.classify(text) for text in new] == [many[k] for k in range(60)]
    assert [sorted(each) for each in many.label_lists] == lists(model.predict(new))
    assert list(many.counts.values()) == model.predict(new).sum(axis=0).tolist()
    assert list(many.shares.values()) == pytest.approx(model.predict(new).mean(axis=0))
    for answer in many:
        assert answer.labels == sorted(answer.labels, key=answer.probabilities.get, reverse=True)
        assert answer.label == (answer.labels or [None])[0]
    model.min_confidence = {"t00": 0.95, "t01": 0.8}
    for before, after in zip(many, model.classify_many(new), strict=True):
        kept = [
            x for x in before.labels if before.probabilities[x] >= model.min_confidence.get(x, 0)
        ]
        assert after.labels == kept
        assert bool(after.reason) == bool(before.labels and not kept)


def test_an_explanation_adds_up_to_its_labels_log_odds():
    texts, matrix = tagged(300, 3)
    model = bayes.Classifier(class_weight={"t01": 3}).fit(texts, lists(matrix))
    for each in model, model.compress("20KB"):
        for label in each.classes_:
            why = each.explain("aaab bbbc xfiller", label)
            chance = why.prediction.probabilities[label]
            assert why.log_odds == pytest.approx(np.log(chance / (1 - chance)), abs=1e-3)
        assert max(each.explain("aaab bbbc", "t01"), key=lambda span: span.weight).text == "bbbc"


@pytest.mark.parametrize("method", ["nbsvm", "nb"])
@pytest.mark.parametrize("labels", [2, 20])
def test_a_saved_model_is_the_same_model(method, labels, tmp_path):
    texts, matrix = tagged(300, labels)
    model = bayes.Classifier(method=method).fit(texts, matrix)
    for each in model, model.compress("60KB"):
        each.save(tmp_path / "model")
        for copy in bayes.load(tmp_path / "model"), pickle.loads(pickle.dumps(each)):
            assert np.allclose(copy.predict_proba(texts), each.predict_proba(texts), atol=1e-6)
            assert copy.info() == each.info()
    assert (model.compress("60KB").predict(texts) == model.predict(texts)).mean() > 0.98


def test_order_threads_and_spilling_do_not_change_the_model(monkeypatch):
    texts, matrix = tagged(600, 20)
    texts[1] = texts[2] = texts[0]  # the same text under other labels
    expected = bayes.Classifier(threads=1).fit(texts, lists(matrix))
    shuffled = bayes.Classifier(threads=2).fit(texts[::-1], lists(matrix)[::-1])
    assert np.array_equal(shuffled.predict_proba(texts), expected.predict_proba(texts))
    monkeypatch.setattr(spill, "IN_MEMORY", 1000)
    spilled = bayes.Classifier().fit(texts, lists(matrix))
    assert np.allclose(spilled.predict_proba(texts), expected.predict_proba(texts), atol=0.02)


def test_a_weight_counts_as_that_many_rows():
    texts, matrix = tagged(50)
    weighted = bayes.Classifier(method="nb").fit(texts, matrix, [2] * 25 + [1] * 25)
    repeated = bayes.Classifier(method="nb").fit(texts + texts[:25], np.r_[matrix, matrix[:25]])
    assert np.allclose(weighted.predict_proba(texts), repeated.predict_proba(texts))


def test_max_features_prunes_both_kinds_of_counts():
    texts, matrix = tagged(500)
    model = bayes.Classifier(max_features=200).fit(texts, matrix)
    assert model.info()["features"] <= 200
    assert (pickle.loads(pickle.dumps(model)).predict(texts) == matrix).mean() > 0.85


def test_min_confidence_may_differ_by_class(tmp_path):
    texts, matrix = tagged(300, 3, empty=False, noise=0.3)
    model = bayes.Classifier().fit(texts, matrix.argmax(axis=1))
    plain = model.classify_many(texts)
    model.set_params(min_confidence={1: 0.9}).save(tmp_path / "model")
    expected = [None if p.label == 1 and p.confidence < 0.9 else p.label for p in plain]
    assert None in expected
    assert bayes.load(tmp_path / "model").classify_many(texts).labels == expected
    with pytest.raises(bayes.BayesError, match="not one of the labels"):
        model.set_params(min_confidence={7: 0.9}).classify("a")


def micro_f1(model, texts, truth):
    return f1_score(truth, model.predict(texts)[:, : truth.shape[1]], average="micro")


@pytest.mark.parametrize("method", ["nbsvm", "nb"])
def test_learning_in_batches_is_about_as_good_as_one_fit(method):
    (texts, matrix), test = tagged(1200, 20), tagged(1000, 20, seed=1)
    whole, model = (
        bayes.Classifier(method=method).fit(texts, matrix),
        bayes.Classifier(method=method),
    )
    for part in np.array_split(np.arange(1200), [5, 100, 400, 800]):
        model.partial_fit([texts[at] for at in part], matrix[part])
    assert (model.info()["rows"], model.info()["method"]) == (1200, method)
    assert micro_f1(model, *test) > micro_f1(whole, *test) - 0.03


@pytest.mark.parametrize("size", [None, "20KB"])
def test_corrections_are_learned_and_do_no_harm(size):
    model = bayes.Classifier().fit(*tagged(800, 6))
    model, test = model.compress(size) if size else model, tagged(1000, 6, seed=1)
    texts, matrix = tagged(1000, 6, seed=2)
    texts = [
        f"{text} only{number:04b}".translate({48: "a", 49: "b"})
        for number, text in enumerate(texts)
    ]
    wrong = np.flatnonzero((model.predict(texts) != matrix).any(axis=1))[:100]
    before, mistakes = micro_f1(model, *test), [texts[at] for at in wrong]
    model.partial_fit(mistakes, matrix[wrong])
    assert micro_f1(model, *test) > before - 0.02
    assert (model.predict(mistakes) == matrix[wrong]).all(axis=1).mean() > 0.5


@pytest.mark.parametrize("size", [None, "20KB"])
def test_a_new_label_goes_last_and_leaves_the_others_alone(size):
    (texts, matrix), test = tagged(800, 2), tagged(500, 2, seed=1)
    model = bayes.Classifier().fit(texts, lists(matrix))
    model = model.compress(size) if size else model
    before, (texts, matrix) = micro_f1(model, *test), tagged(150, 2, seed=2)
    model.partial_fit([f"{text} refund" for text in texts], [[*own, "a"] for own in lists(matrix)])
    assert model.classes_.tolist() == ["t00", "t01", "a"]
    assert micro_f1(model, *test) > before - 0.02
    assert model.predict(test[0])[:, 2].mean() < 0.02
    assert model.predict([f"{text} refund" for text in test[0]])[:, 2].mean() > 0.9


def test_counts_merge_and_are_forgotten_exactly():
    texts, matrix = tagged(50)
    whole, first, second = (
        bayes.Classifier(method="nb").fit(texts[part], matrix[part])
        for part in (slice(None), slice(30), slice(30, None))
    )
    assert np.allclose(
        bayes.merge([first, second]).predict_proba(texts), whole.predict_proba(texts)
    )
    whole.forget(texts[30:], matrix[30:])
    assert np.allclose(whole.predict_proba(texts), first.predict_proba(texts))
    with pytest.raises(bayes.BayesError, match="not trained on all"):
        whole.forget(["never seen"], [[]])


def test_the_two_kinds_of_model_do_not_mix():
    one = bayes.Classifier(method="nb").fit(["good", "bad"], ["a", "b"])
    several = bayes.Classifier(method="nb").fit(["good", "bad"], [["a"], ["a", "b"]])
    with pytest.raises(bayes.BayesError, match="several labels"):
        one.partial_fit(["so so"], [["a", "b"]])
    with pytest.raises(bayes.BayesError, match="several labels"):
        bayes.merge([one, several])
    with pytest.raises(bayes.BayesError, match="3 columns"):
        several.partial_fit(["so so"], np.array([[1, 0, 1]]))
    assert several.partial_fit(["fine"], ["a"]).info()["rows"] == 3


@pytest.mark.parametrize("class_weight", [None, {0: 20}])
def test_a_cap_on_a_label_holds(class_weight):
    model = bayes.Classifier().fit(
        *tagged(2000, noise=0.4, empty=False), max_false_positive={0: 0.02}
    )
    texts, truth = tagged(4000, seed=1, noise=0.4, empty=False)
    given = model.set_params(class_weight=class_weight).predict(texts)[:, 0]
    assert 0.003 < given[truth[:, 0] == 0].mean() <= 0.02


def test_a_matrix_needs_no_column_for_other():
    texts, matrix = tagged(300, empty=False)
    model = bayes.Classifier(other="none").fit(texts, matrix)
    assert model.score(texts, matrix) == model.score(texts, np.pad(matrix, ((0, 0), (0, 1)))) > 0.8
    assert model.partial_fit(texts[:5], matrix[:5]).classes_.tolist() == [0, 1, 2, 3, "none"]


def test_a_first_batch_needs_a_label():
    with pytest.raises(bayes.BayesError, match="No row has a label"):
        bayes.Classifier().partial_fit(["嗯"], [[]])
