"""What is written, and what happens when writing fails."""

import csv
import datetime
import decimal
import io
import json
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bayes.errors import BayesError
from bayes.files import Source, TableWriter, read, with_columns
from bayes.files.writers import excel_output

SUFFIXES = ["csv", "tsv", "jsonl", "parquet", "xlsx"]
RISKY = ["=1+1", "+A1", "-2+3", "@SUM(1)", " =1", "\t=1"]
SAFE = ["-5", "+1.5", "-1e3", "a=1", "<r><t>x</t></r>", "_x000D_"]


def write(path, table):
    with TableWriter(path) as writer:
        writer.write(table)
    return path


def test_csv_opens_in_excel_and_runs_nothing(tmp_path):
    path = write(tmp_path / "a.csv", pa.table({"=name": RISKY + SAFE}))
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    cells = [row[0] for row in csv.reader(io.StringIO(path.read_text("utf-8-sig")))]
    assert cells == ["'" + text for text in ["=name", *RISKY]] + SAFE


def test_a_pipe_gets_plain_csv_and_a_redirection_gets_a_file(tmp_path):
    script = """
from bayes.files import TableWriter, read
with TableWriter(None) as writer:
    writer.write(read("-").table)
"""
    command, text = [sys.executable, "-c", script], "text\n=好\n".encode()
    assert subprocess.run(command, input=text, capture_output=True).stdout == text
    with (tmp_path / "a.csv").open("wb") as file:
        subprocess.run(command, input=text, stdout=file)
    assert (tmp_path / "a.csv").read_text("utf-8") == "\ufefftext\n'=好\n"


def test_a_console_shows_what_it_can(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "gbk", newline="")
    console.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", console)
    write(None, pa.table({"text": ["好👍"]}))
    assert console.buffer.getvalue().decode("gbk") == "text\n好?\n"


def test_xlsx_text_stays_text(tmp_path):
    path = write(tmp_path / "a.xlsx", pa.table({"text": RISKY + SAFE}))
    assert read(path).texts == RISKY + SAFE
    assert {cell.data_type for cell in openpyxl.load_workbook(path).active["A"]} == {"s"}


def through_xlsx(path):
    """The sheet that a file's rows become."""
    with TableWriter(path.with_name("out.xlsx")) as writer:
        for batch in Source([path], labelled=False).batches():
            writer.write(batch.table)
    return openpyxl.load_workbook(path.with_name("out.xlsx")).active


def test_cells_from_excel_keep_their_types(tmp_path):
    values = [
        98765432.1,
        0.04347826086956522,
        1e20,
        -3,
        True,
        "00123",
        "123",
        "false",
        "2026-03-04",
    ]
    values += ["400012345678901234", datetime.datetime(2026, 3, 4, 5, 6, 7), datetime.time(5, 6)]
    values += [datetime.datetime(2026, 3, 5), datetime.timedelta(hours=30), "见图"]
    book = openpyxl.Workbook()
    for row in ["text", "mixed", "code"], *(["很好", value, "12"] for value in values):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    before = list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.values)
    after = list(through_xlsx(tmp_path / "a.xlsx").values)
    assert list(map(repr, after)) == list(map(repr, before))
    assert read(tmp_path / "a.xlsx").table["mixed"][0].as_py() == "98765432.1"


def test_cells_from_csv_are_typed_where_nothing_is_lost(make):
    columns = {
        "text": ["666", "2026-03-04", "好"],
        "order": ["456", "00123", "7"],
        "long": ["456", "400012345678901234", ""],
        "amount": ["98765432.1", "-1.50", "N/A"],
        "other": ["1e5", "+86", "0.12345678901234567891"],
        "exact": ["0.30000000000000004", "123456789012345", "0"],
        "day": ["2026-03-04", "2026-02-30", "1899-01-01"],
        "at": ["2026-03-04T05:06:07", "2026-03-04 05:06:07+08:00", "03/04/2026"],
    }
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    sheet = through_xlsx(make("a.csv", "\n".join(map(",".join, rows))))
    assert {name: cells for name, *cells in zip(*sheet.values, strict=True)} == columns | {
        "long": ["456", "400012345678901234", None],
        "amount": [98765432.1, -1.5, "N/A"],
        "exact": [0.30000000000000004, 123456789012345, 0],
        "day": [datetime.datetime(2026, 3, 4), *columns["day"][1:]],
        "at": [datetime.datetime(2026, 3, 4, 5, 6, 7), *columns["at"][1:]],
    }
    assert [sheet[at].number_format for at in ("D3", "F3", "G2")] == ["0.00", "0", "yyyy-mm-dd"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:H4")
    assert sheet.column_dimensions["H"].width > len(columns["at"][1])


def test_cells_from_parquet_keep_their_types(tmp_path):
    moment = datetime.datetime(2026, 3, 4, 5, 6, 7)
    columns = {
        "text": (["好"], "好"),
        "code": (["123"], "123"),
        "price": ([decimal.Decimal("1.50")], 1.5),
        "day": ([moment.date()], datetime.datetime(2026, 3, 4)),
        "at": (pa.array([moment], pa.timestamp("ns")), moment),
        "zoned": (pa.array([moment], pa.timestamp("us", "Asia/Shanghai")), moment.replace(hour=13)),
        "clock": ([moment.time()], moment.time()),
        "took": ([datetime.timedelta(days=2)], datetime.timedelta(days=2)),
        "flag": ([False], False),
    }
    pq.write_table(
        pa.table({k: given for k, (given, _) in columns.items()}), tmp_path / "a.parquet"
    )
    row = list(through_xlsx(tmp_path / "a.parquet").values)[1]
    assert repr(row) == repr(tuple(expected for _, expected in columns.values()))


def test_json_lines_are_valid_json(make, tmp_path):
    nan, inf = float("nan"), float("inf")
    columns = {"list": [[1.0, nan]], "record": [{"a": -inf, "b": "NaN"}]}
    loose = pa.array(['{\n"a": NaN}'], pa.json_())
    path = make("in.json", json.dumps([{"text": "好"} | {k: v[0] for k, v in columns.items()}]))
    for table in pa.table({"text": ["好"]} | columns), read(path).table:
        written = write(tmp_path / "a.jsonl", table.append_column("loose", loose)).read_text(
            "utf-8"
        )
        assert written == (
            '{"text": "好", "list": [1.0, null], "record": {"a": null, "b": "NaN"}, '
            '"loose": {"a": null}}\n'
        )


def test_typed_columns(tmp_path):
    table = pa.table(
        {
            "id": [4000123456789012345, None],
            "at": [datetime.datetime(2026, 3, 4, 5, 6), None],
            "price": [decimal.Decimal("-1.50"), None],
            "tags": [["甲"], None],
            "predicted": ["mine", None],
        }
    )
    added = {
        "predicted": pa.array(["好", None]).dictionary_encode(),
        "confidence": pa.array([0.9, float("nan")], pa.float32()),
    }
    table = with_columns(table, added)
    assert table.column_names[-3:] == ["predicted", "predicted_2", "confidence"]
    paths = {suffix: write(tmp_path / f"a.{suffix}", table) for suffix in SUFFIXES}
    assert paths["csv"].read_text("utf-8").splitlines()[1:] == [
        '4000123456789012345,2026-03-04 05:06:00,-1.50,"[""甲""]",mine,好,0.9',
        ",,,,,,",
    ]
    first, second = map(json.loads, paths["jsonl"].read_text("utf-8").splitlines())
    assert (first["id"], first["tags"], first["confidence"]) == (4000123456789012345, ["甲"], 0.9)
    assert set(second.values()) == {None}
    row = list(openpyxl.load_workbook(paths["xlsx"]).active.values)[1]
    assert (row[0], *row[-2:]) == ("4000123456789012345", "好", 0.9)
    assert pq.read_table(paths["parquet"]).to_pylist()[0] == table.to_pylist()[0]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "xlsx"])
def test_no_rows_still_gives_a_header(make, tmp_path, suffix):
    (batch,) = Source([make("in.csv", "id,text\n")], labelled=False).batches()
    table = read(write(tmp_path / f"a.{suffix}", batch.table)).table
    assert (table.column_names, len(table)) == (["id", "text"], 0)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_leaves_the_old_file(make, tmp_path, suffix):
    path = make(f"a.{suffix}", "old")
    with pytest.raises(KeyboardInterrupt), TableWriter(path) as writer:
        writer.write(pa.table({"text": ["好"]}))
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_excel_limits_are_errors(tmp_path, monkeypatch):
    with pytest.raises(BayesError, match="Row 2, column 1 does not fit"):
        write(tmp_path / "a.xlsx", pa.table({"text": ["👍" * 20_000]}))
    monkeypatch.setattr(excel_output, "MAX_ROWS", 3)
    with pytest.raises(BayesError, match="at most 3 rows"):
        write(tmp_path / "a.xlsx", pa.table({"text": ["a"] * 3}))
    assert not list(tmp_path.iterdir())


def test_bad_outputs_are_refused_at_once(make, tmp_path):
    source = make("a.csv", "text\n")
    (tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(BayesError, match="overwrite the input"):
        TableWriter(tmp_path / "link.csv", [source])
    with pytest.raises(BayesError, match=r"\.csv, \.tsv"):
        TableWriter(tmp_path / "a.doc")
