"""A total at the foot of a table."""

import openpyxl
import pytest

from bayes import read

ROWS = [[label, f"第{n}个还行，就这样", "9.5"] for n, label in enumerate(["好评", "差评"] * 6)]


def lines(rows):
    return "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize("form", ["csv", "xlsx", "html"])
@pytest.mark.parametrize("header", [[["标签", "评论", "金额"]], []])
@pytest.mark.parametrize(
    "foot",
    [
        [["合计", "", "114"]],
        [["", "Grand Total:", "$114.00"], ["", "", ""]],
        [["小计", "", "114"], ["总 计", "12条", "114"]],
        [["合计", "12", "114"], ["制表：财务部", "", ""]],
    ],
)
def test_a_total_is_skipped_with_a_note(make, tmp_path, form, header, foot):
    rows, path = header + ROWS + foot, tmp_path / f"a.{form}"
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif form == "html":
        make(path.name, "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows))
    else:
        make(path.name, lines(rows))
    data = read(path)
    assert list(zip(data.labels, data.texts, strict=True)) == [(x[0], x[1]) for x in ROWS]
    assert data.notes[-1].endswith(f"total at the foot, from row {len(header) + 13}.")


def test_only_the_foot_is_a_total_wherever_batches_end(make, small_batches):
    rows = [["Total", "1"]] * 400 + [["A total loss", "0"]]
    data = read(make("a.csv", lines([["text", "label"], *rows, ["Total", "400"]])))
    assert data.texts == [row[0] for row in rows]


def test_a_list_of_texts_has_no_total(make):
    assert read(make("a.csv", "text\nGood\nTotal\n")).texts == ["Good", "Total"]


@pytest.mark.parametrize("order", ["{head}{foot}{body}", "{head}{body}{foot}"])
def test_a_web_page_footer_is_skipped_wherever_it_is_written(make, order):
    table = order.format(
        head="<thead><tr><th>标签<th>评论<th>金额</thead>",
        foot="<tfoot><tr><td>合计<td>12条<td>114",
        body="<tbody><tr><td rowspan=2>好评<td>发货很快，满意<td>1<tr><td>质量不错，推荐<td>2"
        "<tr><td>差评<td>用了三天就坏了<td>3</tbody>",
    )
    data = read(make("a.html", f"<table>{table}</table>"))
    assert list(data.labels) == ["好评", "好评", "差评"]
    assert list(data.texts) == ["发货很快，满意", "质量不错，推荐", "用了三天就坏了"]
    assert "skipped the footer" in data.notes[1]
