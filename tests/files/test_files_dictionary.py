"""Dictionaries in jieba's format."""

import pytest

import bayes


@pytest.mark.parametrize(
    ("line", "word"),
    [
        *[(f"性价比{rest}", "性价比") for rest in ("", " 3", " 3 Ng", "\t10\tPER", " Ng", " nz 3")],
        ("性价比 3 nr_brand2", "性价比"),
        ("性价比 3 品牌", "性价比"),
        ("T恤 ORG", "t恤"),
        ("iPhone 20 eng", "iphone"),
        ("Edu Trust认证 2000", "edu trust认证"),
        ("New York", "new york"),
    ],
)
def test_the_word_of_a_line(make, clean, line, word):
    def words(dictionary):
        return bayes.Classifier(tokenizer="words", dictionary=dictionary).fit(*clean).model_.walker

    assert words(make("words.txt", line)).dictionary == words([word]).dictionary != ()
