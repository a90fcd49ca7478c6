"""Excel workbooks, with every cell as text."""

import fnmatch
import io
import re
import zipfile
import zlib
from datetime import date, datetime, time
from functools import reduce
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.errors import BayesError
from bayes.files import cells, limits
from bayes.files.arrays import nullify, strings
from bayes.files.inputs import Input
from bayes.files.names import asked_names, look_up
from bayes.files.options import ReadOptions
from bayes.files.part import Part
from bayes.files.readers.sheets import Sheet, open_sheets
from bayes.files.readers.zips import zip_entries

_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>(?!</c>)')
_CELLS_AT_ONCE = 100_000


def open_excel(file: Input, options: ReadOptions) -> Part:
    return open_sheets(file, _load(file, options.sheet), asked_names(options), "sheet")


def _load(file: Input, sheet: str | None) -> dict[str, Sheet]:
    """The sheet that was asked for, or else all visible ones."""
    import python_calamine as calamine

    try:
        with file.open() as stream:  # by content: extensions often lie
            data = io.BytesIO(stream.read())
        if zip_entries(file, data):
            _check_size(file, data)
        data.seek(0)
        book = calamine.CalamineWorkbook.from_filelike(data)
        names = book.sheet_names
        if sheet is None:
            visible = calamine.SheetVisibleEnum.Visible
            names = [each.name for each in book.sheets_metadata if each.visible == visible]
        else:
            names = [names[look_up(sheet, names, "--sheet", file.name)]]
        sheets = {}
        for name in names:
            try:
                loaded = book.get_sheet_by_name(name, load_merged_cells=True)
                merges = loaded.merged_cell_ranges
            except calamine.MergedCellsNotSupported:  # OpenDocument
                loaded, merges = book.get_sheet_by_name(name, load_merged_cells=False), []
            if loaded.start:
                left = loaded.start[1]
                spans = [(column - left, first, last) for (first, column), (last, _) in merges]
                sheets[name] = Sheet(_as_table(loaded), spans)
        return sheets
    except BayesError:
        raise
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        OSError,
        ValueError,
    ) as error:
        raise file.error(
            "it cannot be opened as a workbook: it is damaged, has a password, or is another "
            "kind of file. Save it again as .xlsx or CSV."
        ) from error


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


def _check_size(file: Input, data: io.BytesIO) -> None:
    """The library holds a sheet as a full grid, and ends the process if memory runs out."""
    with zipfile.ZipFile(data) as archive:
        size = sum(item.file_size for item in archive.infolist())
        file.unpacks_to(size)
        if size > limits.WORKBOOK_BYTES:
            limit = f"{limits.WORKBOOK_BYTES >> 20:,} MB"
            raise file.error(f"it unpacks to over the limit of {limit}. Save it as CSV.")
        for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            with archive.open(name) as sheet:
                declared = _area(
                    re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)', sheet.read(4096))
                )
            # The declared range also counts empty cells that only have a format.
            if declared > limits.SHEET_CELLS < _area(_FILLED_CELL.findall(archive.read(name))):
                raise file.error(
                    f"a sheet spans over {limits.SHEET_CELLS:,} cells. Delete stray cells far "
                    "from the table (Ctrl+End finds them), or save it as CSV."
                )


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """The size of the grid from A1 that holds these (column letters, row digits)."""
    columns = (reduce(lambda n, letter: 26 * n + letter - 64, name, 0) for name, _ in cells)
    return max(columns, default=0) * max((int(row) for _, row in cells), default=0)
