"""JSON, Excel and Parquet."""

import datetime
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from bayes.errors import BayesError
from bayes.files import Source, TableWriter, limits, read


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("extra", [1.5, True, "2026-03-04", 4000123456789012345, [1, {"a": None}]])
def test_json_values_come_back_as_typed(make, tmp_path, extra):
    rows = [{"text": "好", "extra": extra, "label": 1}, {"text": "差", "extra": None, "label": 0}]
    for content in (json.dumps(rows, indent=1), "\n".join(map(json.dumps, rows))):
        data = read(make("a.json", content))
        assert data.labels == [1, 0]
        with TableWriter(tmp_path / "out.jsonl") as writer:
            writer.write(data.table)
        written = (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
        assert written == [json.dumps(row, ensure_ascii=False) for row in rows]


def test_json_lines_may_change_keys_and_types_late(make, small_batches):
    rows = [{"text": "好", "label": 1, "id": 1, "day": "2026-03-04", "price": 1}] * 99
    rows.append({"text": "\ud83d差", "label": "x", "id": 10**25, "price": 1.5, "shop": "甲"})
    path = make("a.jsonl", "\n\n".join(map(json.dumps, rows)))
    data = read(path)
    assert data.labels[-2:] == ["1", "x"]
    assert data.table.to_pylist()[-2:] == [
        {"text": "好", "label": "1", "id": "1", "day": "2026-03-04", "price": 1, "shop": None},
        {"text": "?差", "label": "x", "id": str(10**25), "day": None, "price": 1.5, "shop": "甲"},
    ]
    assert list(Source([path], labelled=True).batches())[-1].rows[-1] == 199


@pytest.mark.parametrize(
    "value",
    [
        ["很好", "很差"],
        [["很好", "positive"], ["很差", "negative"]],
        {"total": 2, "data": [{"text": "很好"}, {"text": "很差"}]},
        {"text": ["很好", "很差"], "label": [1, 0]},
        {"text": {"0": "很好", "1": "很差"}, "label": {"0": 1, "1": 0}},
    ],
)
def test_other_json_shapes(make, value):
    assert read(make("a.json", json.dumps(value))).texts == ["很好", "很差"]


@pytest.mark.parametrize("depth", [150, 100_000])
def test_deep_json_is_refused(make, depth):
    line = '{"text": "a", "x": ' + "[" * depth + "]" * depth + "}\n"
    with pytest.raises(BayesError, match="100 levels"):
        read(make("a.jsonl", line * 2))


def test_bad_json_is_named_by_its_line(make):
    with pytest.raises(BayesError, match="line 3: this is not valid JSON"):
        read(make("a.jsonl", '{"text": "a"}\n\n{"text": "b\n{"text": "c"}\n'))


def test_a_sheet_as_people_leave_it(tmp_path):
    day = datetime.datetime(2026, 3, 4)
    rows = [[], [None, "三月"], [None, "订单号", "日期", None, "评论", "星级"]]
    rows += [[None, "007", day, None, "很好", 5], [], [None, 12, day, None, 666, 1.0]]
    path = workbook(tmp_path / "a.xlsx", 说明=[["本表由系统导出"]], 数据=rows)
    (batch,) = Source([path], labelled=True).batches()
    assert batch.table.to_pydict() == {
        "订单号": ["007", "12"],
        "日期": ["2026-03-04"] * 2,
        "评论": ["很好", "666"],
        "星级": ["5", "1"],
    }
    assert batch.rows.tolist() == [4, 6]


def test_several_sheets_of_data_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", 三月=[["评论"], ["好"]], 四月=[["评论"], ["差"]])
    with pytest.raises(BayesError, match=r"'三月', '四月'.*--sheet"):
        read(path)
    assert read(path, sheet="四月").texts == read(path, sheet=3).texts == ["差"]


def test_xls_without_a_header(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    for row, (text, label) in enumerate([("很好用", 1), ("太差了", 0)]):
        sheet.write(row, 0, text)
        sheet.write(row, 1, label)
    book.save(tmp_path / "a.xls")
    assert read(tmp_path / "a.xls").table.to_pydict() == {
        "text": ["很好用", "太差了"],
        "label": ["1", "0"],
    }


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with pytest.raises(BayesError, match="unpacks"):
        read(workbook(tmp_path / "a.xlsx", a=[["text"], ["好"]]))


def test_parquet_streams_and_keeps_its_types(tmp_path, small_batches):
    table = pa.table(
        {
            "text": pa.array(["很好用", None, "太差了"] * 200, pa.large_string()),
            "label": pa.array([1.0, float("nan"), 0.0] * 200),
            "shop": pa.array(["甲", "乙", "甲"] * 200).dictionary_encode(),
        }
    )
    pq.write_table(table, tmp_path / "a.parquet")
    assert len(list(Source([tmp_path / "a.parquet"], labelled=True).batches())) > 5
    data = read(tmp_path / "a.parquet")
    assert (data.texts, data.labels) == (["很好用", "", "太差了"] * 200, [1.0, None, 0.0] * 200)
    assert data.table.schema == table.schema


def test_a_cell_in_the_far_corner_is_refused_but_a_format_is_not(tmp_path):
    path = workbook(tmp_path / "a.xlsx", a=[["text"], ["好"]])
    book = openpyxl.load_workbook(path)
    book["a"]["XFD100000"].number_format = "0.00"
    book.save(path)
    assert read(path).texts == ["好"]
    book["a"]["XFD100000"] = 1
    book.save(path)
    with pytest.raises(BayesError, match="spans over"):
        read(path)
