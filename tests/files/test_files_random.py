"""Seeded property tests: random tables read back, and random damage gives the exact rows."""

import csv
import gzip
import html
import io
import json
import os
import random
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bayes.errors import BayesError
from bayes.files import TableWriter, read

SEEDS = range(int(os.environ.get("BAYES_FUZZ_SEEDS", "12")))
PIECES = [*"手机很好用电池太差了", " good ", "NA", "👍", *',;|\t"\\\n', '""', "\r\n", "007"]


def random_table(rng):
    count = rng.choice([1, 3, 40, 400])
    columns = {
        "text": ["这个" + "".join(rng.choices(PIECES, k=rng.randint(0, 20))) for _ in range(count)],
        "label": rng.choices(["好评", "差评", "other"], k=count),
        "id": [f"{rng.getrandbits(60):019}" for _ in range(count)],
        "remark": rng.choices(["", "见图", "a, b", '6.1"'], k=count),
    }
    names = ["text", "label", *rng.sample(["id", "remark"], rng.randint(0, 2))]
    return {name: columns[name] for name in rng.sample(names, len(names))}


@pytest.mark.parametrize("seed", SEEDS)
def test_tables_from_the_standard_library(make, small_batches, seed):
    rng = random.Random(seed)
    columns = random_table(rng)
    rows = list(zip(*columns.values(), strict=True))
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    contents = [json.dumps(records), "\n".join(map(json.dumps, records))]
    for separator in ",;\t|":
        out = io.StringIO()
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        end = rng.choice(["\n", "\r\n"])
        writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator=end)
        writer.writerows([*rng.choice([[], [["三月导出"], []]]), list(columns), *rows])
        contents.append(out.getvalue())
    for content in contents:
        data = content.encode(rng.choice(["utf-8", "utf-8-sig", "gb18030", "utf-16"]))
        path = make(rng.choice(["a.csv", "a.txt"]), rng.choice([data, gzip.compress(data)]))
        assert read(path).table.to_pydict() == columns


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_written_reads_back(tmp_path, small_batches, seed):
    table = pa.table(random_table(random.Random(seed)))
    for suffix in ("csv", "tsv", "jsonl", "parquet", "xlsx"):
        with TableWriter(tmp_path / f"a.{suffix}") as writer:
            writer.write(table.slice(0, 2))
            writer.write(table.slice(2))
        columns = read(tmp_path / f"a.{suffix}").table.to_pydict()
        assert {k: [x or "" for x in v] for k, v in columns.items()} == table.to_pydict()


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def records(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def table_rows(columns):
    return [list(columns), *zip(*columns.values(), strict=True)]


def pieces(rng, columns):
    """The table in parts, each with its own order of columns."""
    step = max(len(columns["text"]) // 3, 1)
    for start in range(0, len(columns["text"]), step):
        order = rng.sample(list(columns), len(columns))
        yield {name: columns[name][start : start + step] for name in order}


def api_reply(rng, columns, path):
    value = records(columns)
    for key in rng.sample(["data", "result", "comments", "page"], rng.randint(1, 3)):
        value = {"message": "ok", key: value, "total": 7}
    path.write_text(json.dumps(value, indent=rng.choice([None, 1])))


def api_pages(rng, columns, path):
    pages = ({"data": {"list": records(piece)}} for piece in pieces(rng, columns))
    path.write_text("\n".join(map(json.dumps, pages)))


def doccano(rng, columns, path):
    rows = (row | {"label": [row["label"]], "Comments": []} for row in records(columns))
    path.write_text("\n".join(map(json.dumps, rows)))


def label_studio(rng, columns, path):
    def task(label, **data):
        result = {"from_name": "q", "value": {"choices": [label]}}
        return {"annotations": [{"result": [result]}], "data": data}

    path.write_text(json.dumps([task(**row) for row in records(columns)]))


def web_page(rng, columns, path):
    cell, row = rng.choice([("<td>{}</td>", "<tr>{}</tr>\n"), ("<TD x:str>{}", "<TR>{}")])
    lines = ("".join(cell.format(html.escape(x)) for x in cells) for cells in table_rows(columns))
    page = f"<table>{''.join(map(row.format, lines))}</table>"
    path.write_bytes(page.encode(rng.choice(["utf-8", "gb18030", "utf-16"])))


def zipped(rng, columns, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, piece in enumerate(pieces(rng, columns)):
            archive.writestr(f"导出/part{number}.csv", as_csv(table_rows(piece)))
            archive.writestr(f"__MACOSX/导出/._part{number}.csv", b"\0\5\x16\7")


def partitioned(rng, columns, path):
    table = pa.table(columns)
    table = table.set_column(list(columns).index("text"), "text", table["text"].cast("string_view"))
    for label in set(columns["label"]):
        rows = [row for row in table.to_pylist() if row["label"] == label]
        (path / f"label={label}").mkdir(parents=True)
        part = pa.Table.from_pylist(rows, table.schema).drop_columns("label")
        pq.write_table(part, path / f"label={label}" / "part-0.parquet")


def kept_sheet(rng, columns, path):
    book = openpyxl.Workbook()
    sheet, at, last = book.active, list(columns).index("label") + 1, None
    for row in [None, *records(columns)]:
        if not row or rng.random() < 0.05:
            sheet.append(list(columns))
            last = None
        if row:
            sheet.append(list(row.values()))
            if last and last[0] == row["label"]:
                sheet.merge_cells(None, last[1], at, sheet.max_row, at)
            last = None if last and last[0] == row["label"] else (row["label"], sheet.max_row)
    book.save(path.with_suffix(".xlsx"))
    path.with_suffix(".xlsx").rename(path)


def joined(rng, columns, path):
    parts = (as_csv(table_rows(piece)) for piece in pieces(rng, columns))
    path.write_bytes(b"".join(part.encode("utf-8-sig") for part in parts))


def backslashes(rng, columns, path):
    dialect = {"escapechar": "\\", "doublequote": False, "quoting": csv.QUOTE_ALL}
    columns["text"][0] += ' "new" '
    path.write_bytes(as_csv(table_rows(columns), **dialect).encode())


def long_separator(rng, columns, path):
    mark = rng.choice(["$^&", "_!_", "::", "@@@", "<SEP>"])
    path.write_text("\n".join(map(mark.join, table_rows(columns))), "utf-8")


def fasttext(rng, columns, path):
    form = rng.choice(["__label__{} {}", "__label__{},{}", "__label__{}\t{}", "{1} __label__{0}"])
    path.write_text("\n".join(map(form.format, columns["label"], columns["text"])), "utf-8")


def label_space_text(rng, columns, path):
    columns["label"] = [x.replace("other", "中评") for x in columns["label"]] + ["好评", "差评"]
    columns["text"] += ["很好", "很差"]
    path.write_text("\n".join(map("{} {}".format, columns["label"], columns["text"])), "utf-8")


ONE_LINE = [web_page, kept_sheet, long_separator, fasttext, label_space_text]
FORMS = [api_reply, api_pages, doccano, label_studio, zipped, partitioned, joined, backslashes]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", FORMS + ONE_LINE, ids=lambda form: form.__name__)
def test_exports_read_back(tmp_path, small_batches, pairs, form, seed):
    rng = random.Random(seed)
    columns = random_table(rng)
    if form in ONE_LINE:
        columns["text"] = [" ".join(text.split()) for text in columns["text"]]
    form(rng, columns, tmp_path / "export")
    order = sorted if form is partitioned else list
    expected = zip(columns["label"], columns["text"], strict=True)
    assert order(pairs(tmp_path / "export")) == order(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_damage_gives_the_exact_rows_or_names_its_line(make, small_batches, pairs, seed):
    rng = random.Random(seed)
    junk = [*'"{[\0 ', '"好"', "text", "label", "1", "\ufeff", "\\"]
    for _ in range(20):
        mark = rng.choice(",;|\t")
        form = rng.choice(["{1}{0}{2}", "{2}{0}{1}", "7{0}{2}{0}{1}"])
        rows = [(["pos", "neg"][n % 2], f"第{n}条") for n in range(rng.choice([20, 150]))]
        for at in rng.sample(range(len(rows)), 4):
            label, text = rows[at]
            extra = rng.choice(junk[:-2])
            rows[at] = label, rng.choice([extra + text + "。", text + rng.choice(junk)])
        lines = [form.format(mark, *row) for row in rows]
        for _ in range(rng.randint(0, 2)):
            lines.insert(
                rng.randint(1, len(lines)), rng.choice(["", " ", mark * form.count("{0}")])
            )
        lines[:0] = rng.choice([[], [form.replace("7", "id").format(mark, "label", "text")]])
        broken = rng.choice([None, None, rng.randint(3, len(lines))])
        if broken:
            lines.insert(broken, "没有分隔")
        path = make(rng.choice(["a.csv", "a.tsv", "a.txt"]), "\n".join(lines))
        if broken:
            with pytest.raises(BayesError, match=f"line {broken + 1}: expected"):
                pairs(path)
        else:
            assert pairs(path) == rows
