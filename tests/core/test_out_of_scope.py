"""`other`: texts that fit no class, and files that are unlike the training texts."""

import pickle
import random

import numpy as np
import pytest

import bayes

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")


def word(topic, number):
    return "".join(chr(97 + digit) for digit in (topic, number % 20, number // 20)) + "x"


def questions(rows, topics, seed=0):
    """Words that all topics share, and some of the topic's own, of which many are rare."""
    chance, texts, labels = random.Random(seed), [], []
    for _ in range(rows):
        labels.append(f"q{(topic := chance.choice(topics))}")
        own = [word(topic, int(300 ** chance.random())) for _ in range(chance.randint(2, 5))]
        texts.append(" ".join(own + [word(25, chance.randrange(30)) for _ in range(4)]))
    return texts, labels


def turned_away(model, texts):
    return np.mean([each.labels == ["other"] for each in model.classify_many(texts)])


INSIDE, OUTSIDE = questions(3000, range(4), 1)[0], questions(500, range(10, 20), 2)[0]


@pytest.mark.parametrize("method", ["nbsvm", "nb"])
@pytest.mark.parametrize("form", ["one label", "lists", "in batches", "compressed"])
def test_about_three_in_a_hundred_are_turned_away_and_nearly_all_that_should_be(method, form):
    texts, labels = questions(1500, range(4))
    model = bayes.Classifier(method=method, other="other")
    if form == "in batches":
        model.partial_fit(texts[:700], labels[:700]).partial_fit(texts[700:], labels[700:])
    else:
        model.fit(texts, [[each] for each in labels] if form == "lists" else labels)
    model = pickle.loads(pickle.dumps(model.compress("20KB") if form == "compressed" else model))
    assert model.method == method
    assert 0.01 < turned_away(model, INSIDE) < 0.05
    assert turned_away(model, OUTSIDE) > 0.95


@pytest.mark.parametrize("classes", [2, 4])
def test_it_is_a_class_like_the_others(classes, tmp_path):
    bayes.Classifier(other="other").fit(*questions(600, range(classes))).save(tmp_path / "m")
    model, texts = bayes.load(tmp_path / "m"), INSIDE[:200] + OUTSIDE[:50]
    assert (model.other, model.classes_[0], model.info()["classes"][0]["rows"]) == (
        "other",
        "other",
        0,
    )
    chances = model.predict_proba(texts)
    assert np.allclose(chances.sum(axis=1), 1)
    assert model.classes_[chances.argmax(axis=1)].tolist() == model.predict(texts).tolist()
    assert model.classify_many(texts).labels == model.predict(texts).tolist()
    assert (model.classify("всё ещё").label, model.classify(" ").label) == ("other", None)
    for text in texts[::10]:
        why = model.explain(text)
        odds = why.prediction.probabilities[why.label] / why.prediction.probabilities[why.runner_up]
        assert why.log_odds == pytest.approx(np.log(odds), abs=1e-3)
    usual = turned_away(model, INSIDE)
    assert turned_away(model.set_params(class_weight={"other": 20}), INSIDE) > usual
    assert turned_away(model.set_params(class_weight="balanced"), INSIDE) < usual + 0.02


def test_the_estimate_counts_what_is_turned_away():
    model = bayes.Classifier(other="other").fit(*questions(1500, range(4)))
    assert model.estimate_.accuracy == pytest.approx(0.97, abs=0.01)
    assert not model.notes_


def test_rows_of_that_label_are_learned_from():
    texts, labels = questions(1000, range(4))
    near = [f"{text} zzzx zzyx" for text in questions(200, [0], 5)[0]]
    model = bayes.Classifier(other="Other").fit(texts + near[:100], labels + ["other"] * 100)
    assert turned_away(model, near[100:]) > 0.95
    assert turned_away(model, OUTSIDE) > 0.95
    assert turned_away(model, INSIDE) < 0.05


def test_too_few_rows_are_noted_and_unknown_words_still_turned_away():
    model = bayes.Classifier(other="other").fit(["好", "差"], ["a", "b"])
    assert any("20 distinct rows" in note for note in model.notes_)
    assert model.predict(["好", "qzxv"]).tolist() == ["a", "other"]


def test_it_outlasts_forgetting_and_merging():
    texts, labels = questions(900, range(4))
    first, second = (
        bayes.Classifier(method="nb", other="other").fit(texts[part::2], labels[part::2])
        for part in (0, 1)
    )
    merged = bayes.merge([first, second])
    assert turned_away(merged, OUTSIDE) > 0.9 > 0.06 > turned_away(merged, INSIDE)
    gone = [at for at, label in enumerate(labels) if label == "q0"]
    merged.forget([texts[at] for at in gone], ["q0"] * len(gone))
    assert merged.classes_.tolist() == ["other", "q1", "q2", "q3"]
    assert turned_away(merged, questions(200, [0], 3)[0]) > 0.9


@pytest.mark.parametrize(
    ("other", "more", "message"),
    [
        ("", {}, "other must be a label"),
        ("q0", {"max_false_positive": {"q0": 0.1}}, "takes no cap"),
    ],
)
def test_misuse_is_named(other, more, message):
    with pytest.raises(bayes.BayesError, match=message):
        bayes.Classifier(other=other).fit(*questions(200, range(3)), **more)


@pytest.mark.parametrize("lists", [False, True])
def test_a_file_unlike_the_training_texts_is_told_from_a_small_or_lopsided_one(lists):
    texts, labels = questions(1500, range(4))
    model = bayes.Classifier().fit(texts, [[each] for each in labels] if lists else labels)
    for texts in OUTSIDE, OUTSIDE[:200] + INSIDE[:200], ["всё ещё"] * 100:
        assert model.classify_many(texts).unlike_training
    for texts in INSIDE, INSIDE[:12], INSIDE[:300] + [""] * 300, questions(500, [2], 3)[0], []:
        assert not model.classify_many(texts).unlike_training
