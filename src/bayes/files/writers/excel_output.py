"""Tables as an Excel workbook in which every text is a text cell."""

import io
import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import pyarrow as pa
import xlsxwriter

from bayes.errors import BayesError
from bayes.files.arrays import as_text, is_number, whole

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767
_FIX = "Write a .csv or .parquet file instead."


@contextmanager
def excel_writer(stream: BinaryIO, schema: pa.Schema) -> Iterator[Callable[[pa.Table], None]]:
    if len(schema) > MAX_COLUMNS:
        raise BayesError(f"An Excel sheet holds at most {MAX_COLUMNS:,} columns. {_FIX}")
    with tempfile.TemporaryDirectory(prefix="bayes-") as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        packed = io.BytesIO()  # a zip file that fails on a full disk complains again at exit
        book = xlsxwriter.Workbook(packed, options)
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        done = 1

        def write(table: pa.Table) -> None:
            nonlocal done
            if done + len(table) > MAX_ROWS:
                raise BayesError(f"An Excel sheet holds at most {MAX_ROWS:,} rows. {_FIX}")
            for row in zip(*map(_values, table.columns), strict=True):
                _write_row(sheet, done, row)
                done += 1

        try:
            _write_row(sheet, 0, schema.names)
            yield write
            book.close()
            stream.write(packed.getbuffer())
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError behind it
        finally:
            sheet.row_data_fh.close()


def _values(column: pa.ChunkedArray) -> list[Any]:
    array = whole(column)
    if array.type == pa.float32():  # by way of text, so that 0.9 does not become 0.89999998
        array = as_text(array).cast(pa.float64())
    typed = is_number(array.type) or array.type == pa.bool_()
    return (array if typed else as_text(array)).to_pylist()


def _write_row(sheet: Any, row: int, values: Any) -> None:
    for column, value in enumerate(values):
        if isinstance(value, str):
            _write_text(sheet, row, column, value)
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif value is not None and not math.isnan(value):
            if abs(value) < 1e15:
                sheet.write_number(row, column, value)
            else:  # Excel keeps 15 digits of a number
                sheet.write_string(row, column, str(value))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    # Excel counts an emoji as two characters.
    if 2 * len(text) > MAX_CHARACTERS and len(text.encode("utf-16-le")) > 2 * MAX_CHARACTERS:
        raise BayesError(
            f"Row {row + 1}, column {column + 1} is longer than the {MAX_CHARACTERS:,} "
            f"characters that an Excel cell holds. {_FIX}"
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy it in as XML
        if sheet.write_rich_string(row, column, text[0], text[1], text[2:]):
            raise BayesError(f"Row {row + 1}, column {column + 1} does not fit a cell. {_FIX}")
    elif text:
        sheet.write_string(row, column, text)
