"""Any model withholds its label from a shop's filler, unless its own rows labelled that text."""

from dataclasses import replace
from pathlib import Path

import pytest

import bayes
from bayes.classifier import from_model

TAUGHT, OTHER = "此用户没有填写评价", "系统默认好评"
TEXTS = ["用户评价很好", "好评，系统很好", "没有填写单号，差", "系统很差"]
LABELS = ["好", "好", "差", "差"]


def is_filler(model, text):
    answer = model.classify(text)
    return answer.label is None and "filler" in answer.reason


@pytest.mark.parametrize(
    "settings", [{}, {"method": "nb"}, {"tokenizer": "words"}, {"stopwords": ["用户", "nil"]}]
)
def test_a_filler_gets_no_label_whatever_the_settings(settings, tmp_path):
    bayes.Classifier(**settings).fit(TEXTS, LABELS).save(tmp_path / "m")
    model = bayes.load(tmp_path / "m")
    for each in model, model.compress("1MB"):
        for text in TAUGHT, f" {TAUGHT}！系統默認好評", OTHER * 2, "NULL":
            assert is_filler(each, text)
        assert not any(is_filler(each, text) for text in ("。。。", f"{TAUGHT}，很差", "好评"))
    assert model.classify_many([*TEXTS, TAUGHT]).shares == model.classify_many(TEXTS).shares


def test_every_way_to_make_a_model_knows_them():
    for model in (
        bayes.Classifier().partial_fit(TEXTS, LABELS),
        bayes.Classifier().fit(TEXTS, [["甲"], ["甲", "乙"], ["乙"], []]),
        bayes.Classifier().fit(TEXTS, LABELS, unlabelled=[TAUGHT, *TEXTS]),
        bayes.from_topics({"用户": ["评价"], "价格": ["便宜"]}),
    ):
        assert model.classify_many([TAUGHT])[0].reason == bayes.sentiment(TAUGHT).reason


def test_one_that_a_row_labels_is_answered():
    def plain():
        return bayes.Classifier(method="nb").fit(TEXTS, LABELS)

    rows = [f"{TAUGHT}。"] * 5, ["无效"] * 5
    taught = bayes.Classifier(method="nb").fit(TEXTS + rows[0], LABELS + rows[1])
    for model in taught, plain().partial_fit(*rows), bayes.merge([plain(), taught]):
        assert model.classify(TAUGHT).label == "无效"
        assert is_filler(model, OTHER)


def test_the_forced_guess_for_a_filler_follows_its_words():
    model = bayes.Classifier().fit(TEXTS, LABELS)
    unlisted = from_model(replace(model.model_, fillers=()))
    assert model.predict_proba([OTHER]).tolist() == unlisted.predict_proba([OTHER]).tolist()
    assert model.explain(OTHER).log_odds == unlisted.explain(OTHER).log_odds


def test_format_1_keeps_its_answers(tmp_path):
    folder = Path(__file__).parents[1] / "data" / "format-1"
    assert not is_filler(bayes.load(folder / "plain.bayes"), OTHER)
    bayes.load(folder / "adapted.bayes").save(tmp_path / "m")
    adapted = bayes.load(tmp_path / "m")
    assert is_filler(adapted, OTHER)
    assert adapted.predict_proba([OTHER]).tolist() == [[0.5, 0.5]]
