"""Each question carries its option and its choices, and any choice is a value for that option."""

import json
import re

import pytest

from bayes import BayesError
from bayes.messages import say

SAID = ["电池很耐用，两天一充", "用了三天就黑屏，退了", "屏幕清楚，颜色也正", "客服不理人，退货了"]
ROWS = [{"text": text, "label": at % 2} for at, text in enumerate(SAID)]
TABLE = "<table><tr><td>评论<td>标签<tr><td>{}<td>甲</table>"


def lines(header, form):
    return header + "".join(form.format(x, x[::-1], "甲乙"[n % 2]) for n, x in enumerate(SAID))


@pytest.mark.parametrize(
    ("content", "option", "choice", "sample"),
    [
        (lines("甲,乙,label\n", "{},{},{}\n"), "--text", "甲", SAID[0]),
        (lines("", "{}\t{}\t{}\n"), "--text", "2", SAID[0][::-1]),
        (lines("text,店铺,颜色\n", "{0},{2},{2}色\n"), "--label", "颜色", "甲色"),
        (json.dumps({"train": ROWS, "test": ROWS[1:]}), "--sheet", "test", SAID[1]),
        (TABLE.format(SAID[0]) + TABLE.format(SAID[1]), "--sheet", "2", f"{SAID[1]} 甲"),
        ("text,label\nx,a|b\ny,b|a\n", "--split", "|", "a"),
        ("text,label\nA café,a\n".encode("gbk"), "--encoding", "gb18030", "café"),
        ("text,label\nA 小时,a\n".encode("gbk"), "--encoding", "gb18030", "小时"),
    ],
)
def test_a_question_offers_its_answer(make, pairs, content, option, choice, sample):
    path = make("a.txt", content)
    with pytest.raises(BayesError) as caught:
        pairs(path)
    (question,) = caught.value.args[0].questions
    assert question.option == option
    assert sample in question.choices[choice]
    assert not re.search("--[a-z]", say(caught.value, "zh", page=True))
    assert pairs(path, **{option[2:]: [choice] if option == "--text" else choice})
