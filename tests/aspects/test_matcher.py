import random
import re

import pytest

from bayes.aspects.matcher import Topics
from bayes.text.buffers import from_list


def mentions(topics, texts):
    found = Topics(topics).find(from_list(texts)).tolist()
    return [(row, list(topics)[t], texts[row].encode()[a:b].decode()) for row, t, a, b in found]


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("电池", "這個電池不行，电池!", "電池"),
        ("電池", "电池", "电池"),
        ("app", "The ＡＰＰ crashed", "ＡＰＰ"),
        ("app", "这个APP很好", "APP"),
        ("app", "the app’s menu", "app"),
        ("app", "happy apple apps", None),
        ("don", "don't", None),
        ("battery life", "Battery \n life!", "Battery \n life"),
        ("wi-fi", "Wi-Fi.", "Wi-Fi"),
        ("12306", "在１２３０６买票", "１２３０６"),
        ("12306", "打10086", None),
        ("👍", "好👍", "👍"),
    ],
)
def test_words_match_folded_and_whole(word, text, found):
    assert mentions({"t": [word]}, ["", text, None]) == ([(1, "t", found)] if found else [])


def test_no_match_runs_from_one_text_into_the_next():
    assert mentions({"t": ["电池", "a b"]}, ["电", "池", "a", "b"]) == []


def test_matching_agrees_with_regular_expressions():
    chance = random.Random(0)

    def spell(most):
        return "".join(chance.choices("ab电池屏 ", k=chance.randint(1, most)))

    topics = {str(n): [" ".join(spell(4).split()) or "a" for _ in range(3)] for n in range(30)}
    texts = [spell(40) for _ in range(200)]

    def pattern(word):
        before, after = "(?<![ab])" * (word[0] in "ab"), "(?![ab])" * (word[-1] in "ab")
        return before + word.replace(" ", " +") + after

    expected = {
        (row, name)
        for row, text in enumerate(texts)
        for name, words in topics.items()
        if re.search("|".join(map(pattern, words)), text)
    }
    assert sorted(found[:2] for found in mentions(topics, texts)) == sorted(expected)


def clauses(text):
    cut = Topics({"t": ["fish and chips"]}).scan(from_list([text])).texts
    return [cut.slice(at, at + 1).bytes.tobytes().decode() for at in range(len(cut))]


@pytest.mark.parametrize(
    "cut",
    [
        "味道不错，|但是送得太慢",
        "味道不错|但送得慢！！😡|下次不点了",
        "味道非常不错 |送得实在太慢",
        "味道 不错 送 得 太 慢",
        "不但好吃而且不过敏",
        "有点贵。|但是，好吃",
        "好吃|不过分量少",
        "Good food\n|bad service<br />|no parking",
        "Good, |but slow. |Never again",
        "Tasty - |though small",
        "It cost 1,000.50 on example.com",
        "The fish and chips were cold |and soggy",
        "A buttery, |well-made roll",
        "",
    ],
)
def test_clauses_end_at_punctuation_and_before_a_contrast(cut):
    assert clauses(cut.replace("|", "")) == cut.split("|")


def test_the_quoted_part_of_a_repost_is_not_the_writers():
    found = mentions({"a": ["屏幕"], "b": ["电池"]}, ["屏幕好//@某人:不，电池差", "//@某人:电池差"])
    assert found == [(0, "a", "屏幕")]


def test_a_name_or_a_link_is_one_word():
    topics = {"a": ["客服", "回复", "shop"], "b": ["电池"], "c": ["@小米客服"]}
    texts = [
        "@小米客服: 电池差",
        "回复@华为客服:电池差",
        "好，https://a.cn/shop?x=1电池差 www.shop.cn",
        "@某人 客服差",
    ]
    assert mentions(topics, texts) == [
        (0, "c", "@小米客服"),
        (0, "b", "电池"),
        (1, "b", "电池"),
        (2, "b", "电池"),
        (3, "a", "客服"),
    ]


def test_any_number_of_mentions_fit():
    topics = {str(n): ["好"] for n in range(300)}
    assert len(mentions(topics, ["好，" * 50] * 3)) == 900
