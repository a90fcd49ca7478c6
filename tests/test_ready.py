"""The packaged sentiment model, which was trained on none of the lines in tests/data."""

import csv
import pickle
from pathlib import Path

import numpy as np
import pytest

import bayes
from bayes.cli import run
from bayes.messages import Message
from bayes.model.labelled.batch import Feed
from bayes.ready import PATH, without_neutral

DATA = Path(__file__).with_name("data")
FACTS = (DATA / "facts.txt").read_text("utf-8").splitlines()


def positive(text):
    return bayes.sentiment(text, neutral=False).probabilities["positive"]


@pytest.mark.parametrize("name", ["sentences.tsv", "posts.tsv"])
def test_nine_in_ten_sentences_get_the_expected_answer(name):
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        cases = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    wrong = [
        case for case in cases if (bayes.sentiment(case["text"]).label or "") != case["expected"]
    ]
    assert len(wrong) <= 0.1 * len(cases), wrong


def test_facts_are_neutral_at_any_length():
    model = bayes.sentiment_model()
    assert np.mean(model.predict(FACTS) == "neutral") >= 0.9
    long = ["，".join(FACTS[:8]), ". ".join(FACTS[8:]), "，".join(FACTS[:8] * 5)]
    assert set(model.predict(long)) == {"neutral"}
    assert model.predict(["好", "差", "good", "bad"]).tolist() == ["positive", "negative"] * 2


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("房间很干净", "房间不干净"),
        ("一点都不麻烦", "太麻烦了"),
        ("有点贵，但是很好用", "很好用，但是太贵了"),
        ("The staff were helpful", "The staff weren't helpful"),
        ("It was not boring", "It was boring"),
        ("Slow but delicious", "Delicious but slow"),
        ("到了😍", "到了😡"),
        ("打游戏不发热", "打游戏发热"),
        ("洗了不掉色", "冰箱不制冷"),
        ("It doesn't overheat", "It doesn't charge"),
        ("The camera is better", "I wish the camera were better"),
    ],
)
def test_negation_contrast_and_emoji_turn_the_answer(good, bad):
    assert positive(bad) < 0.5 < positive(good)


@pytest.mark.parametrize(
    ("text", "conceded", "most"),
    [
        ("屏幕很漂亮，就是电池太不耐用了", "漂亮", 0),
        ("The staff were kind, but it was filthy", "kind", 0.15),
    ],
)
def test_conceded_praise_counts_for_little(text, conceded, most):
    why = bayes.sentiment_model(neutral=False).explain(text, "negative")
    weight = sum(span.weight for span in why if conceded in text[span.start : span.end])
    assert -0.3 < weight / why.log_odds < most


def test_traditional_and_simplified_score_alike():
    assert positive("這間餐廳的服務讓人失望") == positive("这间餐厅的服务让人失望") < 0.5


@pytest.mark.parametrize(
    "text",
    [
        "此用户未填写评价内容",
        " 系統默認好評！ ",
        "此用户没有填写评价。系统默认好评",
        "NO COMMENT PROVIDED.",
    ],
)
def test_a_filler_gets_no_label(text):
    answer = bayes.sentiment(text)
    assert answer.label is None
    assert "filler" in answer.reason


def test_a_real_review_is_no_filler():
    assert bayes.sentiment("好评").label == "positive"
    assert bayes.sentiment("此用户未填写评价内容 追评：质量太差，已退货").label == "negative"


@pytest.mark.parametrize("text", ["", "привет", "안녕하세요"])
def test_no_evidence_means_no_label_and_even_odds(text):
    model = bayes.sentiment_model()
    assert model.classify(text).label is None
    assert model.predict([text]) == ["neutral"]
    assert positive(text) == pytest.approx(0.5, abs=0.02)


def test_the_file_is_small_with_even_classes_and_phrases_in_both_languages():
    assert PATH.stat().st_size <= 5_000_000
    classes = bayes.sentiment_model(neutral=False).info()["classes"]
    assert classes[0]["rows"] == classes[1]["rows"]
    for each in classes:
        assert {phrase.isascii() for phrase in each["phrases"]} == {True, False}


def test_teaching_a_copy_leaves_the_shared_model_alone():
    before, own = positive("这个很蓝"), bayes.sentiment_model(neutral=False)
    own.partial_fit(["这个很蓝", "那个很绿"] * 20, ["negative", "positive"] * 20)
    assert own.classify("这个很蓝").probabilities["positive"] < before == positive("这个很蓝")


@pytest.mark.parametrize("text", ["房间太脏了", "I love it", "房间在五楼"])
@pytest.mark.parametrize(
    "form",
    [
        "@开心的小猫 {}",
        "回复＠讨厌_下雨-2：{}",
        "{} @awful_sad",
        "{} https://example.com/great?best=love",
        "www.example.com/worst {}",
        "{}//@某店:好评如潮，非常棒 //@路人:垃圾",
        "{} RT @shop: the best ever",
    ],
)
def test_names_links_and_quoted_posts_move_nothing(text, form):
    model, post = bayes.sentiment_model(), form.format(text)
    assert model.classify(post) == model.classify(text) == model.classify_many([post, ""])[0]
    why, start = model.explain(post), post.index(text)
    assert why.log_odds == pytest.approx(model.explain(text).log_odds)
    assert all(start <= span.start < span.end <= start + len(text) for span in why)


def test_a_link_ends_where_chinese_begins_and_a_long_word_is_no_link():
    assert positive("http://example.com/a太差了") == positive("太差了")
    assert positive("awww.so lovely") > 0.5


@pytest.mark.parametrize(
    "text",
    [
        *("NULL", "nan", "#N/A", "None", "3.14", "2026-03-04", "https://example.com/good", "@好人"),
        *("//@某店:非常好", "最高の商品です", "品質が悪い", "サービス最低"),
    ],
)
def test_what_is_nobodys_opinion_in_chinese_or_english_gets_no_label(text):
    for neutral in True, False:
        answer = bayes.sentiment(text, neutral=neutral)
        assert answer.label is None
        assert "blank" not in answer.reason


@pytest.mark.parametrize("text", ["奈雪の茶很好喝", "好开心(ノ▽ノ)"])
def test_a_stray_kana_is_not_japanese(text):
    assert bayes.sentiment(text).label == "positive"


@pytest.mark.parametrize("but", ["不过", "可是", "然而", "就是", "只是"])
def test_every_word_of_contrast_reads_as_but(but):
    assert positive(f"屏幕很漂亮，{but}太卡了") == positive("屏幕很漂亮，但是太卡了") < 0.5


def test_not_allergic_is_no_contrast():
    def as_but(rest):
        return positive(f"很温和，不过{rest}") == positive(f"很温和，但是{rest}")

    assert not any(map(as_but, ["敏", "敏。", "期", "分甜"]))
    assert all(map(as_but, ["敏感肌慎用", "分量太少", "时间太长", ""]))


def test_only_the_ready_made_model_reads_posts(model, tmp_path):
    assert model.classify("@很好") != model.classify("@很差")
    bayes.sentiment_model().partial_fit(["很瓦"], ["positive"]).save(tmp_path / "m")
    taught = bayes.load(tmp_path / "m")
    for each in taught, pickle.loads(pickle.dumps(taught.compress("1MB"))):
        assert each.classify("太差了//@店:非常好") == each.classify("太差了")
    assert pickle.loads(pickle.dumps(taught.model_.walker)).posts


def test_the_two_way_view_keeps_the_odds_of_positive_against_negative(phones, phones_test):
    for model in bayes.sentiment_model(), bayes.sentiment_model().partial_fit(*phones):
        poles = model.predict_proba(phones_test[0])[:, ::2]
        view = without_neutral(model)
        assert view.classes_.tolist() == ["negative", "positive"]
        expected = poles / poles.sum(axis=1, keepdims=True)
        assert view.predict_proba(phones_test[0]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("least", [None, 0.8, {"positive": 0.9}])
def test_two_labels_are_measured_two_way(least, phones_test):
    texts, labels = [*phones_test[0], *FACTS, "NULL"], [*phones_test[1], *["positive"] * 12, None]
    found, expected = (
        bayes.sentiment_model(neutral).set_params(min_confidence=least).evaluate(texts, labels)
        for neutral in (True, False)
    )
    assert found.notes == (Message("model.two_way"), *expected.notes)
    assert found.labels == expected.labels
    assert found.confusion.tolist() == expected.confusion.tolist()
    assert found.coverage == expected.coverage
    assert found.roc_auc == pytest.approx(expected.roc_auc, abs=1e-3)
    assert bayes.sentiment_model().score(texts, labels) == expected.accuracy


def test_a_neutral_label_in_the_last_batch_makes_all_rows_three_way():
    batches = [(FACTS[:3], ["positive"] * 3, None), (FACTS[3:4], ["neutral"], None)]
    found = bayes.sentiment_model().evaluate(Feed(batches))
    assert (found.accuracy, found.notes) == (0.25, ())


def test_a_model_of_your_own_is_always_measured_three_way():
    own = bayes.Classifier().fit(["好", "差", "在"], ["positive", "negative", "neutral"])
    assert own.score(["在", "在"], ["positive", "negative"]) == 0
    with pytest.raises(bayes.BayesError, match="ready-made"):
        without_neutral(own)


def test_learning_two_labels_keeps_neutral(phones):
    model = bayes.sentiment_model()
    for _ in range(3):
        model.partial_fit(*phones)
    assert model.classes_.tolist() == ["negative", "neutral", "positive"]
    assert np.mean(model.predict(FACTS) == "neutral") >= 0.75


@pytest.mark.parametrize("times", [1, 5])
def test_most_texts_that_were_called_neutral_can_be_corrected(times):
    texts, labels = FACTS[::2], ["negative", "positive"] * 3
    model = bayes.sentiment_model().partial_fit(texts * times, labels * times)
    assert np.mean(model.predict(texts) == labels) >= 0.5
    assert set(model.predict(FACTS[1::2])) == {"neutral"}


def test_neutral_rows_can_be_taught():
    model = bayes.sentiment_model().partial_fit(["好评返现卡"] * 5, ["neutral"] * 5)
    assert model.predict(["好评返现卡", "非常好"]).tolist() == ["neutral", "positive"]


def test_no_neutral_on_the_command_line(capsys):
    for options, label in (
        ([], "neutral"),
        (["--no-neutral"], bayes.sentiment(FACTS[0], False).label),
    ):
        assert run(["classify", FACTS[0], *options]) == 0
        assert capsys.readouterr().out.startswith(label)


@pytest.mark.parametrize("last", ["positive", "neutral"])
def test_commands_measure_alike_and_say_how(last, model, tmp_path, capsys):
    data, own = tmp_path / "rows.csv", str(tmp_path / "own.bayes")
    rows = ["text,label", "太差了,negative", "房间在五楼,positive", f"手机是黑色的,{last}"]
    data.write_text("\n".join(rows), "utf-8")
    model.save(own)
    expected = bayes.sentiment_model(last == "neutral").score(
        *zip(*csv.reader(rows[1:]), strict=True)
    )
    for models in [], ["-m", str(PATH), "-m", own]:
        assert run(["evaluate", str(data), "--json", *models]) == 0
        printed = capsys.readouterr()
        assert f'"accuracy": {expected}' in printed.out
        assert ("only positive and negative" in printed.err) == (last != "neutral")
