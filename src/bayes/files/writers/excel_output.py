"""Tables as an Excel workbook with numbers as numbers, dates as dates and text as text."""

import io
import math
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from bayes.errors import BayesError
from bayes.files import cells, limits
from bayes.files.arrays import as_text, is_number, local_time, whole
from bayes.messages import Message

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767
_CODE = rf"^(0\d+|\d{{{cells.DIGITS + 1},}})$"  # as a number, it would lose digits
_NARROWEST, _WIDEST = 8, 60

Cell = str | cells.Value | None


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


@contextmanager
def excel_writer(
    stream: BinaryIO, schema: pa.Schema, wrap: bool = False
) -> Iterator[Callable[[pa.Table], None]]:
    """With `wrap`, rows grow to show their long texts whole."""
    if len(schema) > MAX_COLUMNS:
        raise BayesError(Message("files.excel_columns", n=MAX_COLUMNS))
    with tempfile.TemporaryDirectory(prefix="bayes-") as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        looks = {"text_wrap": True, "valign": "top"} if wrap else {}
        packed = io.BytesIO()  # a zip file that fails on a full disk complains again at exit
        book = xlsxwriter.Workbook(packed, options)
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        style = cache(
            lambda form: book.add_format({"num_format": form, **looks}) if form or wrap else None
        )
        widths = [_width(name) + 2 for name in schema.names]  # the filter's button needs room
        codes: set[int] = set()
        done = 1

        def write(table: pa.Table) -> None:
            nonlocal done
            if done + len(table) > MAX_ROWS:
                raise BayesError(Message("files.excel_rows", n=MAX_ROWS))
            columns = []
            for at, field in enumerate(table.schema):
                if _holds_codes(field, table[at]):
                    codes.add(at)
                columns.append(_cells(field.remove_metadata() if at in codes else field, table[at]))
                widths[at] = max([widths[at], *map(_width, columns[at][: limits.SAMPLE_ROWS])])
            for row in zip(*columns, strict=True):
                _write_row(sheet, done, row, style)
                done += 1

        try:
            _write_row(sheet, 0, schema.names, style)
            yield write
            for at, width in enumerate(widths):
                sheet.set_column(at, at, min(max(width + 2, _NARROWEST), _WIDEST))
            if widths:
                sheet.autofilter(0, 0, done - 1, len(widths) - 1)
            book.close()
            stream.write(packed.getbuffer())
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError behind it
        finally:
            sheet.row_data_fh.close()


def _holds_codes(field: pa.Field, column: pa.ChunkedArray) -> bool:
    """Whether a text table's column has a 00123, which makes its 456 an order number too."""
    untyped = cells.mark_of(field)[0] == list(cells.TEXT_KINDS)
    return untyped and bool(pc.any(pc.match_substring_regex(column, _CODE)).as_py())


def _cells(field: pa.Field, column: pa.ChunkedArray) -> list[Cell]:
    array, (kinds, but) = whole(column), cells.mark_of(field)
    if pa.types.is_timestamp(array.type) and array.type.tz:  # Excel has no time zones
        array = local_time(array)[0]
    if array.type == pa.float32():  # by way of text, so that 0.9 does not become 0.89999998
        array = as_text(array).cast(pa.float64())
    if is_number(array.type):
        return list(map(_number, array.to_pylist()))
    if pa.types.is_duration(array.type):
        spans = array.cast(pa.duration("ms"), safe=False).to_pylist()
        texts = [None if span is None else cells.show(span) for span in spans]
    elif pa.types.is_timestamp(array.type):  # nor anything finer than a millisecond
        texts = as_text(array.cast(pa.timestamp("ms"), safe=False)).to_pylist()
    else:
        texts = as_text(array).to_pylist()
    if pa.types.is_decimal(array.type):
        kinds = list(cells.TEXT_KINDS)
    elif pa.types.is_temporal(array.type) or array.type == pa.bool_():
        kinds = list(cells.SHEET_KINDS)
    if not kinds:
        return list(texts)
    return [text and ((text not in but and cells.value_of(text, kinds)) or text) for text in texts]


def _number(value: float | None) -> Cell:
    if value is None or math.isnan(value):
        return None
    too_long = isinstance(value, int) and abs(value) >= 10**cells.DIGITS
    return str(value) if too_long or math.isinf(value) else cells.number(value)


def _width(cell: Cell) -> int:
    """In the widths of a digit. A number or date in too narrow a column shows as ####."""
    if isinstance(cell, tuple):
        value, form = cell
        return len(form) if isinstance(value, datetime) else max(len(str(value)), len(form))
    return sum(1 + (unicodedata.east_asian_width(x) in "WF") for x in (cell or "")[:_WIDEST])


def _write_row(sheet: Any, row: int, values: Iterable[Cell], style: Callable[[str], Any]) -> None:
    for column, cell in enumerate(values):
        if isinstance(cell, str):
            _write_text(sheet, row, column, cell, style(""))
        elif cell is None:
            continue
        elif isinstance(value := cell[0], bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, datetime | timedelta):
            sheet.write_datetime(row, column, value, style(cell[1]))
        else:
            sheet.write_number(row, column, _Exact(value), style(cell[1]))


def _write_text(sheet: Any, row: int, column: int, text: str, look: Any) -> None:
    # Excel counts an emoji as two characters.
    failed = 2 * len(text) > MAX_CHARACTERS and len(text.encode("utf-16-le")) > 2 * MAX_CHARACTERS
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy it in as XML
        pieces = text[0], text[1], text[2:], *filter(None, [look])
        failed = failed or sheet.write_rich_string(row, column, *pieces)
    elif text:
        sheet.write_string(row, column, text, look)
    if failed:
        place = {"row": row + 1, "column": column + 1}
        raise BayesError(Message("files.excel_cell", **place, n=MAX_CHARACTERS))
