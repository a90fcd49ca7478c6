"""The sample files in tests/data/cases."""

import csv
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from bayes.errors import BayesError
from bayes.files import ReadOptions, Source, read

CASES = Path(__file__).parents[1] / "data" / "cases"
AWKWARD = CASES / "awkward"
FORMS = sorted((CASES / "same-data").iterdir())


@pytest.mark.parametrize("path", FORMS, ids=lambda path: path.name)
def test_every_form_gives_the_same_rows(path):
    with (CASES / "same-data" / "clean.csv").open(encoding="utf-8", newline="") as file:
        expected = sorted(map(tuple, list(csv.reader(file))[1:]))
    data = read(path)
    assert sorted(zip(map(str.lower, data.labels), data.texts, strict=True)) == expected
    assert len(set(data.labels)) == 2
    for labelled in (True, False):
        source = Source([path], labelled=labelled)
        assert source.has_labels == labelled
        assert [text for b in source.batches() for text in b.texts.to_pylist()] == data.texts
        assert source.fraction_read == 1


def test_gaps():
    (batch,) = Source([AWKWARD / "gaps.csv"], labelled=False).batches()
    assert batch.table["订单号"].to_pylist()[::5] == ["00123", "4000123456789012345"]
    assert batch.texts.to_pylist()[1:6] == ["", "666", "第一行还行\n第二行太差了", "NA", "=1+1"]
    assert batch.rows.tolist() == [2, 3, 4, 5, 6, 7, 8]


def test_stars():
    assert set(read(AWKWARD / "stars.csv").labels) == set("12345")
    options = ReadOptions(map="1-2=negative,4-5=positive,3=")
    source = Source([AWKWARD / "stars.csv"], options, labelled=True)
    for _ in range(2):
        (batch,) = source.batches()
    assert Counter(batch.labels.to_pylist()) == {"negative": 10, "positive": 10}
    assert len(batch.table) == len(batch.texts) == len(batch.rows) == 20
    assert source.notes == [
        "Took the text from column '评价内容' (such as '电池很耐用，两天一充') "
        "and the label from column '评价星级' (such as '5').",
        "--map left out 2 rows labelled '3'.",
    ]


def test_two_text_columns():
    path = AWKWARD / "two-text-columns.csv"
    with pytest.raises(BayesError, match=r"'甲', '乙', 'label'.*--text"):
        read(path)
    assert read(path, text="乙").texts[0] == "用了三天就黑屏"
    assert read(path, text=["甲", "2"]).texts[0] == "电池很耐用，两天一充 用了三天就黑屏"


def test_tiny_files():
    assert read(AWKWARD / "one-class.csv").labels == ["好评"] * 4
    assert read(AWKWARD / "four-rows.csv").labels == ["体育", "体育", "财经", "财经"]
    with pytest.raises(BayesError, match="no rows"):
        Source([AWKWARD / "header-only.csv"], labelled=True)


def test_unclosed_quote():
    data = read(AWKWARD / "unclosed-quote.csv")
    assert data.texts == ["很好用", '"用了三天就坏', "发货很快", "客服不理人"]
    assert "line 3" in data.notes[-1]


def test_slow_imports_are_avoided(tmp_path):
    script = """
import sys
from bayes.files import ReadOptions
assert "pyarrow" not in sys.modules
from bayes.files import TableWriter, read
for path in sys.argv[1:]:
    for suffix in ("csv", "jsonl", "parquet", "xlsx"):
        with TableWriter("out." + suffix) as writer:
            writer.write(read(path, map="positive=1").table)
assert not {"pandas", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, *FORMS], cwd=tmp_path, check=True)


def test_a_utf8_csv_loads_no_library_for_other_formats():
    script = """
import sys, bayes
bayes.read(sys.argv[1])
others = "chardet lxml python_calamine xlsxwriter pandas numba rjieba pyarrow.json pyarrow.parquet"
assert not (loaded := set(others.split()) & set(sys.modules)), loaded
"""
    subprocess.run([sys.executable, "-c", script, CASES / "same-data" / "clean.csv"], check=True)
