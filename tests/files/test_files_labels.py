"""Label spellings, several labels in a row, and --map."""

import random

import pytest

from bayes.errors import BayesError
from bayes.files import read
from bayes.files.mapping import LabelMap


def labels_of(make, labels, **options):
    rows = "".join(f"{label}\t很好用\n" for label in labels)
    return read(make("a.tsv", "label\ttext\n" + rows), **options).labels


def test_spellings_merge_to_the_commonest(make):
    labels = labels_of(make, ["GOOD", " good", "good", "ｇｏｏｄ", "1.0", "1", "1", " "])
    assert labels == ["good"] * 4 + ["1"] * 3 + [None]


@pytest.mark.parametrize("several", ["a,b", "a|c", "b、a", "['a', 'b']", "[1, 2]"])
def test_several_labels_are_refused(make, several):
    with pytest.raises(BayesError, match="row 4 has several labels"):
        labels_of(make, ["a", "b", several])


def test_single_labels_that_look_like_several(make):
    assert labels_of(make, ["Arts, Crafts", "['a']", "[]", "4", "4,5"]) == [
        *("Arts, Crafts", "a", None, "4", "4,5")
    ]
    path = make("a.jsonl", '{"text": "好", "label": ["甲"]}\n{"text": "差", "label": ["乙"]}\n')
    assert read(path).labels == ["甲", "乙"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("1-2=neg,4-5=pos,3=", ["neg", "neg", "pos", "pos", "Good", None]),
        ("1，2＝差，3=中， 4~5 = 好，GOOD=好，", ["差", "差", "中", "好", "好", "好", None]),
        ("-9-3=,good=1", ["4.5", "5星", "1", None]),
    ],
)
def test_map(make, rules, expected):
    assert labels_of(make, ["1", "2.0", "3", "4.5", "5星", "Good", ""], map=rules) == expected


@pytest.mark.parametrize("rules", ["", "a", "=b", "a=b=c", "5-1=a", "1-3=a,3-5=b", "a=b,A=c"])
def test_bad_rules(rules):
    with pytest.raises(BayesError, match="--map"):
        LabelMap(rules)


def test_random_rules_are_refused_or_obeyed():
    rng, accepted = random.Random(0), 0
    for _ in range(3000):
        rules = "".join(rng.choices([*"1235-.,,==a好 ~²٣", "1-2", "nan"], k=rng.randint(0, 9)))
        try:
            parsed = LabelMap(rules)
        except BayesError:
            continue
        accepted += 1
        old, _, new = rules.strip(", ").split(",")[-1].partition("=")
        assert parsed.get(old) == new.strip()
    assert accepted > 100
