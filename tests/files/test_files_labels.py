"""Label spellings, missing labels and --map."""

import random

import pytest

from bayes.errors import BayesError
from bayes.files import read
from bayes.files.detect.label_forms.mapping import LabelMap


def labels_of(make, labels, **options):
    rows = "".join(f"{label}\t很好用\n" for label in labels)
    return read(make("a.tsv", "label\ttext\n" + rows), **options).labels


def test_spellings_merge_to_the_commonest(make):
    labels = labels_of(make, ["GOOD", " good", "good", "ｇｏｏｄ", "1.0", "1", "1", " "])
    assert labels == ["good"] * 4 + ["1"] * 3 + [None]


def test_spans_are_no_labels(make):
    with pytest.raises(BayesError, match="row 1 has a structure"):
        read(make("a.jsonl", '{"text": "小米很好", "label": [[0, 2, "ORG"]]}\n' * 2))


@pytest.mark.parametrize("missing", ["NULL", "null", "\\N", "N/A", "#N/A", "nan", "NaN", "NA"])
def test_words_for_no_value_are_no_label(make, missing):
    data = read(path := make("a.csv", f"text,label\n好,a\n差,None\n行,{missing}\n"))
    assert data.labels == ["a", "None", None]
    assert f"Took {missing!r} as no label, in 1 row." in data.notes[-1]
    assert read(path, map=f"{missing}=other").labels == ["a", "None", "other"]


@pytest.mark.parametrize("name", ["label", "score", "值"])
@pytest.mark.parametrize("form", ["{}", "{:.2f}", "{:.3e}"])
def test_scores_are_not_classes(make, pairs, name, form):
    values = [form.format(n / 397) for n in range(397)]
    path = make("a.csv", f"text,{name}\n" + "".join(f"很好用,{value}\n" for value in values))
    for options in {}, {"label": name}, {"map": "0-0.3=低"}:
        with pytest.raises(BayesError, match=r"scores.*--map"):
            pairs(path, **options)
    assert read(path).labels is None
    labels = [label for label, _ in pairs(path, map="0-0.5=低,0.5-1=高")]
    assert labels == ["高" if float(value) >= 0.5 else "低" for value in values]


@pytest.mark.parametrize("labels", ["1.0 0.0", "0.5 1.5 2.5 3.5 4.5", "1.1 1.2 2.1 1.1 1.2 2.1"])
def test_some_fractions_are_classes(make, labels):
    assert labels_of(make, labels.split()) == labels.split()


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
