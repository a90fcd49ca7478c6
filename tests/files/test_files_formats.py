"""JSON, Excel and Parquet."""

import datetime
import json
import re
from zipfile import ZipFile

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
        [["评论", "标签"], ["很好", "甲"], ["很差", "乙"]],
        {"range": "A1:B3", "values": [["label", "text"], ["甲", "很好"], ["乙", "很差"]]},
        {"total": 2, "data": [{"text": "很好"}, {"text": "很差"}]},
        {
            "message": "ok",
            "data": {"tags": [{"name": "快"}], "list": [{"content": "很好"}, {"content": "很差"}]},
        },
        {"message": "success", "result": [{"心得": "很好"}, {"心得": "很差"}]},
        {"code": 0, "data": {"comments": ["很好", "很差"]}},
        {"code": 0, "data": {"text": ["很好", "很差"], "label": [1, 0]}},
        {"hits": {"hits": [{"_source": {"body": "很好"}}, {"_source": {"body": "很差"}}]}},
        [{"message": "ok", "data": {"rows": [{"text": text}]}} for text in ("很好", "很差")],
        [{"message": "ok", "data": {"text": text}} for text in ("很好", "很差")],
        [{"name": "手机", "reviews": [{"content": "很好"}, {"content": "很差"}]}],
        [{"心得": text, "replies": [{"content": f"谢谢您说{text}"}]} for text in ("很好", "很差")],
        [{"text": text, "Comments": [{"comment": f"标过{text}"}]} for text in ("很好", "很差")],
        {"a7": {"text": "很好", "label": 1}, "b9": {"text": "很差", "label": 0}},
        {"columns": ["label", "text"], "index": [0, 1], "data": [[1, "很好"], [0, "很差"]]},
        {"text": ["很好", "很差"], "label": [1, 0]},
        {"text": {"0": "很好", "1": "很差"}, "label": {"0": 1, "1": 0}},
    ],
)
def test_other_json_shapes(make, value):
    assert read(make("a.json", json.dumps(value))).texts == ["很好", "很差"]


@pytest.mark.parametrize("form", ["{}\n{}\n", "{}{}", "cb_1({});\ncb_2({});"])
def test_one_reply_after_another(make, form):
    pages = [{"page": n, "list": [{"text": f"好{n}"}, {"text": f"差{n}"}]} for n in (1, 2)]
    table = read(make("a.txt", form.format(*map(json.dumps, pages)))).table
    assert table.to_pydict() == {"text": ["好1", "差1", "好2", "差2"], "page": [1, 1, 2, 2]}


def test_nested_fields_can_be_named(make, tmp_path):
    rows = [{"data": {"text": "好", "zh": "很好"}, "meta": {"by": {"mood": n}}} for n in (1, 0)]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    for path in make("a.json", json.dumps({"items": rows})), tmp_path / "a.parquet":
        data = read(path, text="data.zh", label="mood")
        assert (data.texts, data.labels) == (["很好"] * 2, ["1", "0"])
        assert data.table.column_names == ["data", "meta", "data.zh", "meta.by.mood"]
        with pytest.raises(BayesError, match=r"'data\.en' is not one of .*'data\.text'"):
            read(path, text="data.en")
    assert read(tmp_path / "a.json", text="items.data.zh").texts == ["很好"] * 2


def task(text, *annotations, name="mood"):
    def result(choices):
        return [{"from_name": name, "type": "choices", "value": {"choices": choices}}]

    return {
        "data": {"sentence_zh": text, "label": "imported"},
        "predictions": [{"result": result(["guessed"])}],
        "annotations": [
            {"result": result(x or ["x"]), "was_cancelled": not x} for x in annotations
        ],
    }


def test_label_studio_gives_what_people_chose(make):
    tasks = [task("很好", ["甲"], ["甲"]), task("很差", [], ["乙"]), task("还行"), task("跳过", [])]
    for content in json.dumps(tasks), "\n".join(map(json.dumps, tasks)):
        data = read(make("a.json", content))
        assert data.texts == ["很好", "很差", "还行", "跳过"]
        assert data.labels == ["甲", "乙", None, None]


def test_two_questions_in_label_studio_need_a_choice(make, pairs):
    path = make("a.json", json.dumps([task("很好", ["甲"]), task("很差", ["乙"], name="topic")]))
    with pytest.raises(BayesError, match="--label"):
        pairs(path)
    assert pairs(path, label="topic") == [(None, "很好"), ("乙", "很差")]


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


def test_merged_cells_in_the_header_and_below(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    sheet.write_merge(0, 0, 1, 3, "三月")
    sheet.write_merge(1, 2, 1, 1, "标签")
    sheet.write_merge(1, 1, 2, 3, "买家")
    sheet.write_merge(3, 5, 1, 1, "好评")
    for row, cells in {2: ("昵称", "评论"), 3: "甲好", 4: "乙棒", 6: "丙行"}.items():
        sheet.write(row, 2, cells[0])
        sheet.write(row, 3, cells[1])
    book.save(tmp_path / "a.xls")
    data = read(tmp_path / "a.xls")
    assert (data.texts, data.labels) == (["好", "棒", "行"], ["好评", "好评", None])


def test_a_web_page_as_back_offices_write_it(make):
    page = """<html xmlns:x="urn:x"><head><meta charset="gb2312"><style>td {}</style></head>
    <table><tr><td><a href="/">首页</a></table>
    <TABLE><tr><th colspan=3>三月导出<tr><th>订单号<th>标签<th>评论
    <tr><td>007<td rowspan="2">好评<td>很好 &amp; <b>快</b><br/>1 &lt; 2<script>x()</script>
    <tr><td>8<td>
        还
        行&nbsp;
    <tr><td colspan="2"><td><p>一</p><p>二</p></TABLE>"""
    path = make("a.xls", page, "gbk")
    assert read(path).table.to_pydict() == {
        "订单号": ["007", "8", None],
        "标签": ["好评", "好评", None],
        "评论": ["很好 & 快\n1 < 2", "还 行", "一\n二"],
    }
    assert read(path, sheet=1).texts == ["首页"]


def test_a_data_set_of_parquet_files(make, tmp_path):
    table = pa.table({"text": list("甲乙丙"), "mood": ["a/b", None, "好 评"], "day": [1, 1, 2]})
    pq.write_to_dataset(table, tmp_path / "d", partition_cols=["day", "mood"])
    for name in "_metadata", "_common_metadata":
        pq.write_metadata(table.schema, tmp_path / "d" / name)
    make("d/_SUCCESS", "")
    for path in tmp_path / "d", tmp_path / "d" / "*" / "*" / "*.parquet":
        rows = read(path).table.sort_by("text").to_pydict()
        assert rows == {"text": list("丙乙甲"), "day": list("211"), "mood": ["好 评", None, "a/b"]}


def test_views_inside_parquet_lists(tmp_path):
    view = pa.string_view()
    kinds = {"text": view, "tags": pa.list_(view), "by": pa.struct({"name": view})}
    rows = [{"text": "好", "tags": ["快"], "by": {"name": "甲"}}, {}]
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(kinds)), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet").table.to_pylist() == rows[:1]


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


@pytest.mark.parametrize("far", ["C1048576", "AE1000000", "XFD100000", "XFD1048576"])
def test_a_far_cell_makes_no_large_grid(tmp_path, monkeypatch, far):
    monkeypatch.setattr(limits, "SHEET_CELLS", 1000)
    rows = [["text", "label"], ["很好", "甲"], ["不错", None], [], [], ["很差", "乙"]]
    path = workbook(tmp_path / "a.xlsx", a=rows)
    book = openpyxl.load_workbook(path)
    book["a"].merge_cells("B2:B3")
    book["a"]["A90000"], book["a"][far] = "还行", 7
    book["a"]["D50000"].number_format = "0.00"
    book.save(path)
    (batch,) = Source([path], labelled=True).batches()
    assert batch.texts.to_pylist() == ["很好", "不错", "很差", "还行", None]
    assert batch.labels.to_pylist() == ["甲", "甲", "乙", None, None]
    assert batch.rows.tolist() == [2, 3, 6, 90000, book["a"][far].row]
    assert batch.table.columns[-1][-1].as_py() == "7"


@pytest.mark.parametrize("dimension", [b"", b'<dimension ref="A1:B2"/>'])
def test_the_cell_limit_does_not_trust_the_stated_size(tmp_path, dimension):
    book = openpyxl.Workbook()
    for at in range(1, 11_000):
        book.active.cell(at, at, "text")
    book.save(tmp_path / "a.xlsx")
    with ZipFile(tmp_path / "a.xlsx") as old, ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<dimension[^>]*>", dimension, old.read(name)))
    with pytest.raises(BayesError, match="spans over 100,000,000 cells"):
        read(tmp_path / "b.xlsx")
