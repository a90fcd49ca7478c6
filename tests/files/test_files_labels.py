"""Label spellings, several labels in a row, and --map."""

import random

import pytest

from bayes.errors import BayesError
from bayes.files import read
from bayes.files.detect.mapping import LabelMap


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


def test_a_final_full_stop_makes_no_new_label(make):
    path = make("a.csv", "text,label\na,Good.\nb,good\nc,good\nd,差评\ne,差评\nf,差评。\ng,.\n")
    assert read(path).labels == ["good"] * 3 + ["差评"] * 3 + ["."]


@pytest.mark.parametrize(
    "stars", [("2/5", "4/5"), ("2.0 out of 5 stars", "4 out of 5"), ("★★☆☆☆", "⭐⭐⭐⭐")]
)
def test_a_range_covers_stars_as_shops_write_them(stars, make):
    path = make("a.csv", "text,rating\nbad,{}\ngood,{}\n".format(*stars))
    assert read(path, map="1-2=negative,4-5=positive").labels == ["negative", "positive"]
