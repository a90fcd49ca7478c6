"""Excel workbooks, with every cell as text."""

import io
import zipfile
import zlib
from datetime import date, datetime, time
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.errors import BayesError
from bayes.files import cells, limits
from bayes.files.arrays import nullify, strings
from bayes.files.inputs import Input
from bayes.files.names import chosen_sheet
from bayes.files.part import Part
from bayes.files.read_options import ReadOptions
from bayes.files.readers.grids.sheets import Sheet, open_sheets
from bayes.files.readers.zips import zip_entries
from bayes.messages import Message

_CELLS_AT_ONCE = 100_000
_DAMAGED = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError, SyntaxError


def open_excel(file: Input, options: ReadOptions) -> Part:
    return open_sheets(file, _load(file, options), options)


def _load(file: Input, options: ReadOptions) -> dict[str, Sheet]:
    """The sheet that was asked for, or else all visible ones."""
    import python_calamine as calamine

    from bayes.files.readers.grids.far_cells import closed_up

    try:
        with file.open() as stream:  # by content: extensions often lie
            data = io.BytesIO(stream.read())
        numbers: dict[str, np.ndarray] = {}
        if entries := zip_entries(file, data):
            _check_size(file, sum(entry.file_size for entry in entries))
            with zipfile.ZipFile(data) as archive:
                smaller, numbers = closed_up(archive)
            data = smaller or data
        data.seek(0)
        book = calamine.CalamineWorkbook.from_filelike(data)
        visible = [
            x.name for x in book.sheets_metadata if x.visible == calamine.SheetVisibleEnum.Visible
        ]
        sheets = {}
        for name in chosen_sheet(book.sheet_names, options, file.name) or visible:
            try:
                loaded = book.get_sheet_by_name(name, load_merged_cells=True)
                merges = loaded.merged_cell_ranges
            except calamine.MergedCellsNotSupported:  # OpenDocument
                loaded, merges = book.get_sheet_by_name(name, load_merged_cells=False), []
            if loaded.start and loaded.end:
                if (loaded.end[0] + 1) * loaded.width > limits.SHEET_CELLS:  # with the rows above
                    raise _too_many_cells(file)
                left = loaded.start[1]
                spans = [(column - left, first, last) for (first, column), (last, _) in merges]
                sheets[name] = Sheet(_as_table(loaded), spans, numbers.get(name))
        return sheets
    except BayesError:
        raise
    except (calamine.CalamineError, *_DAMAGED) as error:
        if "Cell limit exceeded" in str(error):  # the library's, checked before it makes the grid
            raise _too_many_cells(file) from error
        raise file.error(Message("files.bad_workbook")) from error


def _as_table(sheet: Any) -> pa.Table:
    """A sheet from its first row and its first used column."""
    columns = [_Column() for _ in range(sheet.width)]
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    while some := list(islice(rows, _CELLS_AT_ONCE // sheet.width + 1)):
        for column, values in zip(columns, zip(*some, strict=True), strict=True):
            column.add(values)
    schema = pa.schema([column.field(str(at)) for at, column in enumerate(columns)])
    return pa.Table.from_arrays([pa.chunked_array(x.chunks) for x in columns], schema=schema)


class _Column:
    """A column as text, and what is needed to tell its numbers and dates from its texts again."""

    def __init__(self) -> None:
        self.chunks: list[pa.Array] = []
        self._texts: list[pa.Array] = []
        self._values: list[pa.Array] = []

    def add(self, values: tuple[Any, ...]) -> None:
        kinds = set(map(type, values)) - {str, type(None)}
        if not kinds:
            self.chunks.append(strings(values))
            self._texts.append(self.chunks[-1])
            return
        self._texts.append(strings([value for value in values if type(value) is str]))
        if datetime in kinds:  # the library gives midnight as a bare date
            values = tuple(datetime.combine(x, time()) if type(x) is date else x for x in values)
        shown = [None if x is None else cells.show(getattr(x, "value", x)) for x in values]
        self.chunks.append(strings(shown))
        self._values.append(nullify(self.chunks[-1], np.array([type(x) is str for x in values])))

    def field(self, name: str) -> pa.Field:
        field = pa.field(name, pa.string())
        if not self._values:
            return field
        texts = pa.chunked_array(self._texts).unique()
        # A 100 that is also a number in this column counts as one, so that no sum comes out short.
        texts = texts.filter(pc.invert(pc.is_in(texts, pa.chunked_array(self._values)))).to_pylist()
        alike = [text for text in texts if text and cells.value_of(text, cells.SHEET_KINDS)]
        return cells.marked(field, cells.SHEET_KINDS, but=alike)


def _check_size(file: Input, size: int) -> None:
    file.unpacks_to(size)
    if size > limits.WORKBOOK_BYTES:
        raise file.error(Message("files.workbook_large", mb=limits.WORKBOOK_BYTES >> 20))


def _too_many_cells(file: Input) -> BayesError:
    return file.error(Message("files.sheet_large", n=limits.SHEET_CELLS))
