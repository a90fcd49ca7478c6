"""Rows with several labels, in each form that files give them."""

import csv
import io
import json
import random
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bayes.errors import BayesError
from bayes.files import ReadOptions, Source, TableWriter, limits, read

CASES = sorted((Path(__file__).parents[1] / "data" / "cases" / "several-labels").iterdir())
NAMES = ["价格", "物流", "billing", "after-sales", "Q5"]


def as_csv(header, rows):
    out = io.StringIO()
    csv.writer(out).writerows([header, *rows])
    return out.getvalue()


def cells_file(make, cells):
    rows = [(f"第{at}条评论，还不错", cell) for at, cell in enumerate(cells)]
    return make("a.csv", as_csv(["text", "label"], rows))


def labels(source):
    return [row for _, some, _ in source.chunks() for row in some.to_pylist()]


def random_rows(seed):
    rng = random.Random(seed)
    rows = [[name] for name in NAMES] + [rng.sample(NAMES, rng.randint(1, 3)) for _ in range(40)]
    rng.shuffle(rows)
    return rows, [f"The order {at} came late, and cost more" for at in range(len(rows))]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.name)
def test_cases(path):
    both = ["billing", "delivery"]
    data = read(path)
    assert data.labels == [both[:1], both[1:], both, both[::-1]] * 6
    assert data.texts[2] == "Charged twice and the parcel is late for my kettle"
    assert "--split none" in data.notes[-1]
    assert Source([path], labelled=True).multi_label
    assert not Source([path], labelled=False).multi_label
    assert all(isinstance(label, str) for label in read(path, split="none").labels)


WRITERS = [
    mark.join for mark in [*"|,;、，；#/+& \n┋＋＆＃＼丨・~\xa0", "::", ", ", " | ", "||"]
] + [
    *[
        lambda row, x=x: x[0] + x[1].join(row) + x[2]
        for x in ("[，]", "[;]", "【、】", "(,)", "（，）", "［｜］")
    ],
    lambda row: str(row).replace(", ", "，"),
    lambda row: str(row)[1:-1],
    lambda row: "[" + "，".join(f"“{name}”" for name in row) + "]",
    lambda row: "[" + ", ".join(f"np.str_({name!r})" for name in row) + "]",
    lambda row: ",".join(f"[{name}]" for name in row),
    str,
    json.dumps,
    lambda row: str(tuple(row)),
    lambda row: "{" + str(row)[1:-1] + "}",
    lambda row: str(row).replace(",", ""),
    lambda row: "{" + ",".join(row) + "}",
    lambda row: f"[{', '.join(row)}]",
    lambda row: json.dumps({"choices": row}) if row[1:] else row[0],
    lambda row: " ".join(f"__label__{name}" for name in row),
    lambda row: "".join(f"{name};" for name in row),
    lambda row: " ".join(f"#{name}" for name in row),
    lambda row: "".join(f"【{name}】" for name in row),
    lambda row: json.dumps(row if row[1:] else row[0]),
    lambda row: ",，、"[len(row[0]) % 3].join(row),
]


@pytest.mark.parametrize("form", range(len(WRITERS)))
def test_random_cells_read_back(make, small_batches, form):
    rows, _ = random_rows(form)
    assert read(cells_file(make, map(WRITERS[form], rows))).labels == rows


@pytest.mark.parametrize(
    ("gap", "line"),
    [(" ", "{0} {1}"), ("", "{0} {1}"), (" ", "{1} {0}"), (" , ", "{0} , {1}"), (",", "{0},{1}")],
)
def test_fasttext_marks(make, gap, line):
    rows, texts = random_rows(0)
    marks = [gap.join(f"__label__{name}" for name in row) for row in rows]
    data = read(make("a.txt", "\n".join(map(line.format, marks, texts))))
    assert (data.labels, data.texts) == (rows, texts)


@pytest.mark.parametrize(
    "rows",
    [[["a", "b"], [], None, ["c, d"]], [[1, 20], [], None, [3]], [[1.5, 2.0], [], None, [3.0]]],
)
@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_typed_lists_are_read_and_written(make, tmp_path, rows, suffix):
    table = pa.table({"text": ["很好用", "太贵了", "还没看", "发货慢"], "labels": rows})
    path = make("a.jsonl", "\n".join(map(json.dumps, table.to_pylist())))
    if suffix == "parquet":
        pq.write_table(table, path := tmp_path / "a.parquet")
    data = read(path)
    assert data.labels == rows
    for output in (tmp_path / f"out.{end}" for end in ("csv", "xlsx", "jsonl", "parquet")):
        with TableWriter(output) as writer:
            writer.write(data.table)
        assert str(read(output).labels).replace("'", "") == str(rows).replace("'", "")


def test_label_studio_choices_and_disputes(make):
    def task(*annotations):
        results = [[{"from_name": "topic", "value": {"choices": x}}] for x in annotations]
        return {"data": {"text": "又贵又慢"}, "annotations": [{"result": x} for x in results]}

    tasks = [task(["a", "b"], ["b", "a"]), task(["a"]), task(["a"], ["b"])]
    data = read(make("a.json", json.dumps(tasks)))
    assert data.labels == [["a", "b"], ["a"], None]
    assert "annotations disagree" in data.notes[-1]
    assert read(make("b.json", json.dumps(tasks[1:]))).labels == ["a", None]


@pytest.mark.parametrize(
    "cells",
    [
        ["4/5", "4", "5", "5/5"],
        ["4,5", "4", "5"],
        ["家电", "家电/冰箱", "家电/电视", "图书/小说"],
        ["Sci/Tech", "World", "Sports"],
        ["very good", "good", "bad", "very bad", "not very good"],
        ["card arrival", "lost card", "card payment fee", "pending card payment", "payment fee"],
        ["Health", "Beauty", "Health and Beauty"],
        ["C", "C#", "C++", "R&D"],
        ["家电|冰箱", "家电|电视", "图书|小说"],
        ["[smile]", "[cry]"],
        ["好评(5星)", "差评（1星）", "(none)", "<UNK>", "'s"],
        ["(0, 5]", "(5, 10]", "1~2", "1", "2"],
        ["家电／冰箱", "家电／电视", "家电"],
    ],
)
def test_names_stay_whole(make, cells):
    assert read(cells_file(make, cells)).labels == cells


def test_a_name_may_hold_another_mark(make):
    cells = ["Toys, Games|Sci/Tech", "Toys, Games", "Sci/Tech", "C#|Sci/Tech", "N/A"]
    expected = [cell.split("|") for cell in cells[:-1]]
    assert read(cells_file(make, cells)).labels == [*expected, None]


def test_labels_that_never_stand_alone_are_told_by_their_places(make):
    rng = random.Random(0)
    rows = [sorted(rng.sample("abcdefgh", rng.randint(2, 5))) for _ in range(30)]
    assert read(cells_file(make, map("|".join, rows))).labels == rows
    with pytest.raises(BayesError, match="--split space"):
        read(cells_file(make, map(" ".join, rows)))


@pytest.mark.parametrize(
    ("cells", "mark"),
    [
        (["a|b", "b|a"], "|"),
        (["a/b", "b/a"], "/"),
        (["a", "b", "a;c"], ";"),
        (["1", "2", "1,2"], ","),
    ],
)
def test_doubt_is_a_question(make, cells, mark):
    path = cells_file(make, cells)
    with pytest.raises(BayesError, match=f'--split "[{mark}]".*--split none'):
        read(path)
    assert read(path, split=mark).labels == [cell.split(mark) for cell in cells]
    assert read(path, split="none").labels == cells


def test_a_row_of_zeros_and_ones_is_refused(make):
    with pytest.raises(BayesError, match="0s and 1s"):
        read(cells_file(make, ["[0, 1, 1]", "[1, 0, 0]"]))


@pytest.mark.parametrize("late", ["a|b", "['a', 'b']"])
def test_a_combination_past_the_sample_stops_the_pass(make, small_batches, monkeypatch, late):
    monkeypatch.setattr(limits, "SAMPLE_BYTES", 2000)
    path = cells_file(make, ["a"] * 200 + ["b"] * 200 + [late])
    with pytest.raises(BayesError, match=r'--split "[|]"'):
        read(path)
    assert read(path, split="|").labels[-2:] == [["b"], ["a", "b"]]


def test_blanks_missing_words_and_map_act_on_each_part(make):
    path = cells_file(make, ["a", "b", "a|b", "A|a", "a|NULL", "NULL", "", "[]", "b|c", "c"])
    data = read(path)
    assert data.labels[2:] == [["a", "b"], ["a"], ["a"], None, None, [], ["b", "c"], ["c"]]
    assert any("blank as not labelled yet, in 1 row" in note for note in data.notes)
    mapped = read(path, map="a=x,b=x,c=,=[]").labels
    assert mapped == [["x"]] * 5 + [None, [], [], ["x"]]


def test_a_models_classes_decide(make):
    def given(cells, classes, **more):
        return labels(Source([cells_file(make, cells)], labelled=True, classes=classes, **more))

    assert given(["a|b", "b|a|new"], "abc") == [["a", "b"], ["b", "a", "new"]]
    assert given(["a b"], "abc") == given(["a/b"], "abc") == [["a", "b"]]
    assert given(["1,5", "2"], [1, 2, 5]) == [["1", "5"], ["2"]]
    assert given(["a", "b"], "abc") == [["a"], ["b"]]
    assert given(["x, y", "x, y|b"], ["x, y", "b"]) == [["x, y"], ["x, y", "b"]]
    assert given(["a,b"], ["x, y", "a", "b"]) == [["a", "b"]]
    assert given(["a", "b", "a|b"], ["a", "b", "a|b"], multi_label=False) == ["a", "b", "a|b"]


@pytest.mark.parametrize(
    "words", ["0 1", "0.0 1.0", "no yes", "否 是", "FALSE TRUE", " x", " 1", " √"]
)
def test_a_column_for_each_label(make, words):
    rows, texts = random_rows(1)
    rows = [[name for name in NAMES if name in row] for row in [*rows[1:], []]]
    cells = [[words.split(" ")[name in row] for name in NAMES] for row in rows]
    path = make(
        "a.csv", as_csv(["text", *NAMES], ([t, *c] for t, c in zip(texts, cells, strict=True)))
    )
    assert read(path, label=NAMES).labels == read(path, label=",".join(NAMES)).labels == rows
    assert labels(Source([path], labelled=True, classes=NAMES)) == rows
    with pytest.raises(BayesError, match=f'--label "{",".join(NAMES)}"'):
        Source([path], labelled=True)
    assert read(path).labels is None
    assert not Source([path], ReadOptions(label="价格"), labelled=True).multi_label


def test_cells_of_label_columns(make):
    text = "text,a,b\n很好用,1,0\n太贵了,0,0\n还没看,,\n发货慢,,1\n"
    assert read(make("a.csv", text), label="a,b").labels == [["a"], [], None, ["b"]]
    with pytest.raises(BayesError, match="row 6 has '3' in column 'b'"):
        read(make("a.csv", text + "一般,0,3\n"), label="a,b")


def test_flags_beside_a_label_column_are_no_labels(make):
    path = make("a.csv", "text,label,paid,new\n很好用,1,0,1\n太贵了,0,1,0\n")
    data = read(path)
    assert (data.labels, data.notes[1:]) == (["1", "0"], [])
    data = read(make("b.csv", path.read_text("utf-8").replace("label", "target")))
    assert data.labels == ["1", "0"]
    assert '--label "target,paid,new"' in data.notes[-1]


def test_a_label_word_may_name_a_column_of_ticks(make, pairs):
    assert pairs(make("a.csv", "text,spam\nWin a prize now,1\nSee you at six,0\n")) == [
        ("1", "Win a prize now"),
        ("0", "See you at six"),
    ]


def test_labels_joined_by_the_separator_without_quotes(make):
    rows, texts = random_rows(2)
    lines = (f'"{text}",{",".join(row)}\n' for text, row in zip(texts, rows, strict=True))
    data = read(make("a.csv", "text,labels\n" + "".join(lines)))
    assert (data.labels, data.texts) == (rows, texts)


@pytest.mark.parametrize("names", [["标签1", "标签2", "标签3"], ["label", "label_2", "label_3"]])
def test_numbered_columns_hold_a_row_s_labels(make, names):
    rows, texts = random_rows(0)
    rows[3] = None
    cells = [[text, *(row or []), "", "", ""][:4] for text, row in zip(texts, rows, strict=True)]
    path = make("a.csv", as_csv(["text", *names], cells))
    assert f'--label "{",".join(names)}"' in read(path).notes[-1]
    assert read(path, label="、".join(names)).labels == rows


def test_numbered_columns_may_say_yes_or_no(make):
    path = make("a.csv", "text,label1,label2\n很好用,1,0\n太贵了,1,1\n")
    assert read(path, label="label1,label2").labels == [["label1"], ["label1", "label2"]]
