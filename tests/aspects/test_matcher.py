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
