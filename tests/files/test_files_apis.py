"""Replies in the shapes that the APIs of shops, forums and app stores have."""

import json

import pytest

from bayes import BayesError, read

SAID = [f"第{n}次买了，还可以" for n in range(8)]


def rows(row):
    return [row(text, f"亲爱的顾客，感谢您说{text}，欢迎再来！") for text in SAID]


REPLIES = {
    "follow-up": {"rateList": rows(lambda a, b: {"rateContent": a, "append": {"content": b}})},
    "inner list": {"list": rows(lambda a, b: {"clean_comment": a, "added": [{"content": b}]})},
    "repost": {"cards": rows(lambda a, b: {"mblog": {"text": a, "retweeted": {"text": b}}})},
    "list or false": {
        "data": rows(lambda a, b: {"text": a, "comments": "0" not in a and [{"text": b}]})
    },
    "posts called replies": {
        "message": "0",
        "data": {
            "replies": rows(lambda a, b: {"content": {"message": a}, "replies": [{"text": b}]})
        },
    },
    "wrapped values": {
        "entry": rows(lambda a, _: {"content": {"label": a, "attributes": {"type": "text"}}})
    },
    "in a string": {"code": 0, "data": json.dumps({"list": rows(lambda a, _: {"content": a})})},
}


@pytest.mark.parametrize("wrapper", ["{}", "({})"])
@pytest.mark.parametrize("shape", REPLIES)
def test_the_customers_words_are_the_texts(make, shape, wrapper):
    assert read(make("a.txt", wrapper.format(json.dumps(REPLIES[shape])))).texts == SAID


def test_a_web_table_below_a_line_of_text(make):
    table = "".join(f"<tr><td>{text}</td></tr>\n" for text in ["评论", *SAID])
    assert read(make("a.xls", f"评价导出\n<table>{table}</table>")).texts == SAID


def test_a_delta_table_is_refused_by_name(make):
    make("d/_delta_log/0.json", '{"commitInfo": {"operation": "WRITE"}}')
    with pytest.raises(BayesError, match="Delta table"):
        read(make("d/label=a/part-0.csv", "text\n很好\n").parents[1])


@pytest.mark.parametrize("form", ["reply", "lines", "flat"])
def test_google_plays_replies_are_no_rows(make, form):
    pairs = rows(lambda a, b: [{"userComment": {"text": a}}, {"developerComment": {"text": b}}])
    reviews = [{"reviewId": f"gp{at}", "comments": pair} for at, pair in enumerate(pairs)]
    content = {
        "reply": json.dumps({"reviews": reviews}),
        "lines": "\n".join(map(json.dumps, reviews)),
        "flat": json.dumps([item for pair in pairs for item in pair]),
    }
    data = read(make("a.json", content[form]))
    assert data.texts == SAID
    assert "only a reply" in data.notes[-1]


@pytest.mark.parametrize("form", ["{0}", "{0}\n{0}"])
def test_half_an_emoji_is_a_question_mark(make, form):
    reply = json.dumps({"data": [{"text": text} for text in ("好👍", "好\ud83d", "\\ud83d")]})
    assert read(make("a.json", form.format(reply))).texts[:3] == ["好👍", "好?", "\\ud83d"]
