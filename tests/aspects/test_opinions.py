import csv
import io
import os
import random
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

import bayes

TOPICS = {"口味": ["味道", "food"], "配送": ["送", "delivery"]}
PARTS = (
    "味道 不错 很差 送 太慢 ， 。 但是 food delivery great awful and but , . - \n 😊 &amp; 1.5 //@"
)
pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")


def said(texts, topics=TOPICS, model=None, columns=("row", "topic", "label", "quote")):
    rows = bayes.opinions(texts, topics, model).to_pylist()
    return [tuple(row[name] for name in columns) for row in rows]


def random_texts(count, seed=0):
    chance, parts = random.Random(seed), [*PARTS.split(" "), " ", " ", "\ud800", "\0"]
    return ["".join(chance.choices(parts, k=chance.randrange(30))) for _ in range(count)]


@pytest.fixture(scope="module")
def three():
    rows = {
        "good": ["味道很好", "送得很好", "很好"],
        "bad": ["味道很差", "送得很差", "很差"],
        "neutral": ["味道是辣的", "送的是面", "是辣的"],
    }
    texts = [text for each in rows.values() for text in each]
    return bayes.Classifier().fit(texts, [label for label in rows for _ in range(3)])


def test_each_topic_gets_the_label_of_its_own_clause():
    texts = ["味道很好，配送太慢。", None, "今天下雨", "Great food, but the delivery was awful!"]
    assert said(texts) == [
        (0, "口味", "positive", "味道很好"),
        (0, "配送", "negative", "配送太慢"),
        (3, "口味", "positive", "Great food"),
        (3, "配送", "negative", "but the delivery was awful"),
    ]


def test_a_clause_that_only_names_the_topic_goes_by_the_next():
    labels = said(["说到味道，非常棒", "说到味道，非常糟糕"], columns=["label"])
    assert labels == [("positive",), ("negative",)]


def test_a_text_of_one_clause_gets_the_answer_of_classify():
    texts, model = ["味道很好", "送得太慢了！", "the food is awful"], bayes.sentiment_model()
    table, expected = bayes.opinions(texts, TOPICS), model.classify_many(texts)
    assert table["label"].to_pylist() == expected.labels
    assert table["confidence"].to_pylist() == pytest.approx(expected.confidences)


@pytest.mark.parametrize("order", [1, -1])
def test_praise_and_blame_give_the_stronger_at_a_lower_confidence(order):
    strong, weak = "味道太差了难吃死了", "味道还不错"
    mixed = "。".join([strong, weak][::order])
    alone, _, both = said([strong, weak, mixed], columns=["label", "quote", "confidence"])
    assert both[:2] == alone[:2] == ("negative", strong)
    assert both[2] < alone[2]


def test_a_neutral_mention_does_not_outweigh_an_opinion(three):
    texts = ["味道是辣的", "味道是辣的。味道是辣的。味道很差"]
    assert said(texts, model=three) == [
        (0, "口味", "neutral", "味道是辣的"),
        (1, "口味", "bad", "味道很差"),
    ]


def test_a_label_under_the_minimum_is_withheld():
    text = "味道太差了难吃死了。味道非常好"
    ((confidence,),) = said([text], columns=["confidence"])
    model = bayes.sentiment_model().set_params(min_confidence=confidence + 0.01)
    assert said([text], model=model, columns=["label", "confidence"]) == [(None, confidence)]


def test_a_text_that_the_model_cannot_read_has_no_label(three):
    assert said(["доставка"], ["доставка"], three, ["label", "confidence"]) == [(None, None)]


def test_a_filler_is_no_opinion():
    texts = ["评价方未及时做出评价，系统默认好评！", "系统很流畅"]
    assert said(texts, {"系统": ["系统"]}, columns=["row"]) == [(1,)]


def test_labels_keep_their_type_and_tokens_get_spaces():
    texts = [["味道", "很", "好"], ["味道", "很", "差"], ["送", "得", "好"], ["送", "得", "差"]]
    model = bayes.Classifier().fit(texts, [1, 0, 1, 0])
    assert said([["味道", "好", "，", "送", "得", "差"]], model=model) == [
        (0, "口味", 1, "味道 好"),
        (0, "配送", 0, "送 得 差"),
    ]
    with pytest.raises(bayes.BayesError, match="lists of tokens"):
        said(["味道好"], model=model)


@pytest.mark.parametrize("settings", [{}, {"tokenizer": "words"}, {"other": "其他"}])
def test_a_model_of_many_classes(generate, settings):
    texts, labels = generate(600, classes=8, signal=0.6)
    model = bayes.Classifier(**settings).fit(texts, [f"c{label}" for label in labels])
    found = said([" 2x0 2x1 2x2 2x3。 5x0 5x1 5x2 5x3"], ["2x0", "5x0"], model, ["topic", "label"])
    assert found == [("2x0", "c2"), ("5x0", "c5")]


@pytest.fixture(scope="module")
def tags():
    words = {"贵": "太贵", "慢": "很慢", "冷": "冰冷"}
    lists = [[a] for a in words] + [[a, b] for a in words for b in words if a < b]
    texts = [topic + "".join(map(words.get, each)) for topic in ("味道", "送") for each in lists]
    return bayes.Classifier().fit(texts, lists * 2)


def test_a_topic_has_the_labels_of_all_its_mentions(tags):
    found = said(["味道冰冷。送很慢。送太贵"], model=tags, columns=["topic", "label"])
    assert [(topic, set(labels)) for topic, labels in found] == [
        ("口味", {"冷"}),
        ("配送", {"慢", "贵"}),
    ]


def test_a_row_does_not_depend_on_its_batch():
    texts = random_texts(300)
    together = bayes.opinions(texts, TOPICS)
    together.validate(full=True)
    alone = [
        {**found, "row": row}
        for row, text in enumerate(texts)
        for found in bayes.opinions([text], TOPICS).to_pylist()
    ]
    assert len(alone) > 100
    assert together.to_pylist() == alone
    for found in alone:
        assert found["quote"] in texts[found["row"]].replace("\ud800", "\ufffd")
        assert any(word in found["quote"].replace("\ufffd", "") for word in TOPICS[found["topic"]])


def test_any_column_gives_the_same_table():
    texts = [text.replace("\ud800", "") for text in random_texts(500)] * 40
    expected = bayes.opinions(texts, TOPICS)
    assert expected["row"][-1].as_py() > 19_900
    for column in iter(texts), np.array(texts, object), pa.chunked_array([texts[:7], texts[7:]]):
        assert bayes.opinions(column, TOPICS).equals(expected)


def test_the_quote_of_an_endless_clause_is_cut_around_the_word():
    ((quote,),) = said(["é好" * 5000 + "味道" + "好é" * 5000], columns=["quote"])
    assert "味道" in quote
    assert len(quote.encode()) <= 600


@pytest.mark.parametrize("texts", [[], [None, ""], ["今天下雨"]])
@pytest.mark.parametrize("topics", [None, TOPICS])
def test_no_mention_gives_an_empty_table(texts, topics):
    table = bayes.opinions(texts, topics)
    assert (len(table), table.schema) == (0, bayes.opinions(["味道好"]).schema)
    assert table.column_names == ["row", "topic", "label", "confidence", "quote"]


def test_bad_arguments_are_refused():
    with pytest.raises(bayes.BayesError, match="single string"):
        bayes.opinions("味道不错")
    with pytest.raises(bayes.BayesError, match=r"bayes\.load"):
        bayes.opinions(["味道不错"], model="my.bayes")


def test_the_kernels_stay_inside_their_arrays(tmp_path):
    code = (
        "import bayes, sys; sys.path.insert(0, sys.argv[1]); import test_opinions as t;"
        "texts = t.random_texts(2000, 1);"
        "assert len(bayes.opinions(texts, {**t.TOPICS, 'mark': [',', '.', '😊']})) > 1000;"
        "[bayes.opinions([text], t.TOPICS) for text in texts[:200]]"
    )
    checked = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    folder = os.path.dirname(__file__)  # noqa: PTH120
    subprocess.run([sys.executable, "-c", code, folder], env=checked, check=True)


def table_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


@pytest.fixture
def reviews(tmp_path):
    lines = "id,review", "007,味道很好，配送太慢", "008,", "009,今天下雨了没出门", "010,味道太差了"
    (path := tmp_path / "reviews.csv").write_text("\n".join(lines), "utf-8")
    return path


def test_the_command_writes_the_inputs_columns_and_its_topics(cli, reviews, tmp_path):
    cli("opinions", reviews, "-o", "first.csv", "--save-topics", "topics.txt")
    rows = table_of(tmp_path / "first.csv")
    assert list(rows[0]) == ["id", "review", "topic", "label", "confidence", "quote"]
    assert [row["id"] for row in rows] == ["007", "007", "010"]
    expected = said([row["review"] for row in table_of(reviews)], None, None, list(rows[0])[2:])
    assert [(r["topic"], r["label"], float(r["confidence"]), r["quote"]) for r in rows] == [
        (topic, label, round(confidence, 4), quote) for topic, label, confidence, quote in expected
    ]
    cli("opinions", reviews, "-o", "again.csv", "--topics", "topics.txt")
    assert table_of(tmp_path / "again.csv") == rows


def test_the_summary_counts_what_it_leaves_out(cli, tmp_path):
    names = [f"part{letter}" for letter in "abcdefghijklmnopqrstuv"]
    texts = [f"{name} is awful" for name in names] + ["parta is awful", "parta is great"]
    (tmp_path / "texts.txt").write_text("\n".join(texts), "utf-8")
    (tmp_path / "topics.txt").write_text("\n".join([*names, "unused"]), "utf-8")
    summary = cli("opinions", "texts.txt", "--topics", "topics.txt", "-o", "out.csv").err
    assert "  parta: 3 (negative: 2, positive: 1)\n" in summary
    assert summary.endswith("  and 2 more\n")


def test_the_command_joins_several_labels(cli, tags, tmp_path):
    tags.save(tmp_path / "tags.bayes")
    (tmp_path / "texts.txt").write_text("送很慢。送太贵\n今天下雨\n", "utf-8")
    (tmp_path / "topics.txt").write_text("配送=送", "utf-8")
    cli("opinions", "texts.txt", "-m", "tags.bayes", "--topics", "topics.txt", "-o", "out.csv")
    (row,) = table_of(tmp_path / "out.csv")
    assert set(row["label"].split("|")) == {"慢", "贵"}


def test_the_command_replaces_no_topics_file(cli, reviews, tmp_path):
    (path := tmp_path / "topics.csv").write_text("口味=味道", "utf-8")
    cli("opinions", reviews, "--save-topics", path, status=2)
    cli("opinions", reviews, "--topics", path, "-o", path, status=2)
    assert path.read_text("utf-8") == "口味=味道"
