import html
import math
import random

import numpy as np
import pytest
from sklearn import metrics
from test_kernels import random_texts

import bayes
from bayes.intervals import most_hits, trials_needed, wilson


@pytest.mark.parametrize("method", ["nb", "nbsvm"])
@pytest.mark.parametrize("classes", [2, 5])
def test_confidence_and_estimate_match_the_accuracy(method, classes, generate):
    model = bayes.Classifier(method=method).fit(*generate(4000, classes))
    texts, labels = generate(4000, classes, seed=1)
    probabilities = model.predict_proba(texts)
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
    assert (
        np.abs(np.bincount((confidence * 10).astype(int), right - confidence)).sum() / 4000 < 0.04
    )
    assert model.estimate_.accuracy == pytest.approx(right.mean(), abs=0.03)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_copies_of_random_labels_do_not_look_learnable(generate):
    texts, labels = generate(600, signal=0)
    model = bayes.Classifier().fit(texts * 3 + [text + "！" for text in texts], labels * 4)
    assert model.estimate_.accuracy < 0.58
    assert model.predict_proba(generate(300, signal=0, seed=1)[0]).max(axis=1).mean() < 0.6
    assert bayes.cross_validate(texts * 3, labels * 3).accuracy < 0.58


def test_probabilities_are_never_0_or_1(generate):
    texts, labels = generate(2000, signal=1)
    long = "".join(text for text, label in zip(texts, labels, strict=True) if label)
    probabilities = (
        bayes.Classifier(class_weight={1: 1e200}).fit(texts, labels).predict_proba([long])
    )
    assert 0 < probabilities.min() < 1e-100
    assert probabilities.max() < 1


def test_reasons_for_no_label(generate, clean):
    model = bayes.Classifier().fit(*generate(2000))
    texts = [" ", "。。。", "zxqvk wkptz", "совсем другой язык здесь 0x1", "0x1 0x2 novel"]
    answers = model.classify_many(texts)
    assert answers.labels == [None, None, None, None, 0]
    assert [answer.reason[:8] for answer in answers[:4]] == [
        "the text",
        "no evide",
        "no evide",
        "most of ",
    ]
    assert set(model.predict(texts)) <= {0, 1}
    # A model of a few rows knows few words of any text, so it still answers.
    assert bayes.Classifier().fit(*clean).classify("昨晚突然之间莫名黑屏").label == "negative"


def test_min_confidence_withholds_answers_and_is_saved(model, phones_test, tmp_path):
    plain = model.classify_many(phones_test[0])
    model.min_confidence = 0.8
    model.save(tmp_path / "m")
    careful = bayes.load(tmp_path / "m")
    assert careful.classify_many(phones_test[0]).labels == [
        p.label if p.confidence >= 0.8 else None for p in plain
    ]
    result = careful.evaluate(*phones_test)
    assert result.coverage == (plain.confidences >= 0.8).mean() < 1
    assert result.accuracy == np.mean(np.array(plain.labels) == phones_test[1])


def test_shares_beat_counting_when_the_mix_differs(generate):
    model = bayes.Classifier().fit(*generate(4000, signal=0.15))
    texts, labels = generate(5000, seed=1, signal=0.15, shares=[95, 5])
    answers, truth = model.classify_many(texts), np.mean(labels)
    assert abs(answers.shares[1] - truth) < abs(answers.counts[1] / 5000 - truth) / 2
    tally = model.tally()
    for _ in range(50):  # more rows than a tally keeps
        tally.add(answers)
    assert tally.counts[1] == 50 * answers.counts[1]
    assert tally.shares[1] == pytest.approx(answers.shares[1], abs=0.005)


@pytest.mark.filterwarnings("ignore::bayes.BayesWarning")
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"method": "nb", "class_weight": "balanced"},
        {"tokenizer": "words"},
        {"stopwords": ["的", "battery", "，"]},
    ],
)
def test_explanations_add_up_over_spans_of_the_original(settings):
    chance = random.Random(0)
    texts = random_texts(1, 50)
    model = bayes.Classifier(**settings).fit(texts, [chance.randrange(3) for _ in texts])
    layered = model.compress("1MB").partial_fit(texts[:9], [0, 1, 2] * 3)
    for text in random_texts(2, 150):
        for each in model, layered:
            why = each.explain(text)
            chances = each.classify(text).probabilities
            assert why.log_odds == pytest.approx(
                math.log(chances[why.label] / chances[why.runner_up]), abs=1e-4
            )
            assert [why.label, why.runner_up] == sorted(chances, key=chances.get, reverse=True)[:2]
            assert all(span.text == text[span.start : span.end] != "" for span in why)
            assert "".join(piece for piece, _, _ in why.parts()) == text


def test_spans_are_whole_words_in_their_original_spelling():
    model = bayes.Classifier(pretrained=False).fit(
        ["电池不好…😡 not good", "屏幕很好👍"], ["bad", "good"]
    )
    why = model.explain("<b>電池不好&hellip;😡<br>ＮＯＴ good 👍🏽")
    assert [span.text for span in why] == ["電池", "不好", "&hellip;", "😡", "ＮＯＴ good", "👍🏽"]
    assert [span.weight > 0 for span in why] == [True] * 5 + [False]
    assert html.escape("<b>") in why._repr_html_().replace("</span>", "")
    assert why._repr_html_().count("<b>") == 1


def test_telling_phrases_are_whole_words_seen_in_five_rows():
    bad = [
        f"{start}莫名其妙就关机{end}"
        for start in ("今天", "手机", "晚上")
        for end in ("。", "，气人")
    ]
    good = [
        f"{start}续航给力{end}" for start in ("今天", "手机", "晚上") for end in ("。", "，开心")
    ]
    facts = bayes.Classifier().fit(bad + good, [0] * 6 + [1] * 6).info()["classes"]
    assert sorted(facts[0]["phrases"]) == ["关机", "莫名其妙"]
    assert not {"开心", "今天"} & set(facts[1]["phrases"])


def test_figures_are_scikit_learns(generate):
    model = bayes.Classifier().fit(*generate(400, 4))
    texts, labels = generate(500, 5, seed=1)
    result, predicted = model.evaluate([*texts, "一"], [*labels, None]), model.predict(texts)
    np.testing.assert_array_equal(result.confusion, metrics.confusion_matrix(labels, predicted))
    assert result.macro_f1 == pytest.approx(metrics.f1_score(labels, predicted, average="macro"))
    expected = metrics.precision_recall_fscore_support(labels, predicted, zero_division=0)
    found = [(c.precision, c.recall, c.f1, c.rows) for c in result.classes.values()]
    np.testing.assert_allclose(found, np.transpose(expected))
    assert result.classes[0].false_positive_rate == np.mean(predicted[np.array(labels) != 0] == 0)
    assert result.baseline == np.bincount(labels).max() / 500
    assert "no class 4" in result.notes[0]
    assert "blank label" in result.notes[1]


def test_labels_with_nothing_in_common_are_not_zero_percent(model):
    with pytest.raises(bayes.BayesError, match=r"nothing in common.*--map"):
        model.evaluate(["好", "差"], [1, 0])


def test_intervals():
    assert wilson(81, 100) == pytest.approx((0.7222, 0.8749), abs=1e-4)
    assert trials_needed(0.005) == 598
    assert [most_hits(rows, 0.005) for rows in (597, 598, 10_000)] == [-1, 0, 38]


def test_balanced_shifts_only_the_bias(generate):
    data, (texts, labels) = (
        generate(3000, signal=0.15, shares=[9, 1]),
        generate(1000, seed=1, signal=0.15),
    )
    plain, even = (
        bayes.Classifier().fit(*data),
        bayes.Classifier(class_weight="balanced").fit(*data),
    )
    shift = np.diff(np.log(even.predict_proba(texts) / plain.predict_proba(texts)))
    np.testing.assert_allclose(shift, np.log((data[1].count(0) + 1) / (data[1].count(1) + 1)))
    assert even.score(texts, labels) > plain.score(texts, labels) + 0.03


def test_a_false_positive_cap_holds_on_new_rows_and_is_saved(generate, tmp_path):
    data, test = generate(4000), generate(6000, seed=1)
    bayes.Classifier().fit(*data, max_false_positive={1: 0.01}).save(tmp_path / "m")
    figures = bayes.load(tmp_path / "m").evaluate(*test).classes[1]
    assert figures.false_positive_rate < 0.0125
    assert figures.recall > 0.3
    assert bayes.Classifier().fit(*data).evaluate(*test).classes[1].false_positive_rate > 0.05
    with pytest.raises(bayes.BayesError, match="needs 598 distinct rows"):
        bayes.Classifier().fit(*generate(400), max_false_positive={1: 0.005})


def test_blank_texts_in_a_test_are_counted_in_a_note(model):
    result = model.evaluate(["", " ", "很好"], ["positive", "negative", "positive"])
    assert (result.rows, result.answered) == (3, 1)
    assert result.notes == ("2 of the rows have a blank text, and count as guesses.",)
