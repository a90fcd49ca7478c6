"""Excel workbooks: choose the sheet, find the table on it, and give every cell as text."""

import fnmatch
import re
import zipfile
import zlib
from collections.abc import Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from bayes.errors import listing
from bayes.files import limits
from bayes.files.arrays import blank_rows, flags, is_blank, whole
from bayes.files.detect.header import Rows, filled, named_header, shaped_header
from bayes.files.inputs import Input
from bayes.files.names import column_names, look_up
from bayes.files.part import Part, in_memory, note_titles

_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


def open_excel(file: Input, sheet: str | None, wanted: Sequence[str]) -> Part:
    sheets = _load(file, sheet)
    if not sheets:
        raise file.error("there are no rows in it.")
    name = _choose(file, sheets, wanted)
    if len(sheets) > 1:
        file.note("sheet", f"read sheet {name!r} of {listing(sheets)}. --sheet chooses another.")
    table = sheets[name]
    rows = _first_rows(table)
    at = named_header(rows, wanted)
    at = shaped_header(rows) if at is None else at
    start = int(blank_rows(table).argmin()) if at is None else at + 1
    header = [""] * table.num_columns if at is None else rows[at]
    note_titles(file, sum(bool(filled(row)) for row in rows[: at or 0]))
    columns = [whole(column) for column in table.slice(start).columns]
    used = [n for n, cell in enumerate(header) if cell.strip() or not is_blank(columns[n]).all()]
    table = pa.Table.from_arrays(
        [_plain_dates(columns[n]) for n in used], column_names([header[n] for n in used])
    )
    return in_memory(file, table, start + 1, named=at is not None)


def _load(file: Input, sheet: str | None) -> dict[str, pa.Table]:
    """The sheet that was asked for, or else all visible ones; none that is empty."""
    import fastexcel

    try:
        if zipfile.is_zipfile(file.path):
            _check_size(file)
        book = fastexcel.read_excel(file.path.read_bytes())  # by content: extensions often lie
        names = book.sheet_names
        if sheet is not None:
            names = [names[look_up(sheet, names, "--sheet", file.name)]]
        tables = {}
        for name in names:
            loaded = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if loaded.width and (sheet is not None or loaded.visible == "visible"):
                tables[name] = pa.Table.from_batches([loaded.to_arrow()])
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        OSError,
    ) as error:
        raise file.error(
            "it cannot be opened as a workbook: it is damaged, has a password, or is another "
            "kind of file. Save it again as .xlsx or CSV."
        ) from error
    return {name: table for name, table in tables.items() if not blank_rows(table).all()}


def _check_size(file: Input) -> None:
    """The library holds a sheet as a full grid, and ends the process if memory runs out."""
    with zipfile.ZipFile(file.path) as archive:
        if sum(item.file_size for item in archive.infolist()) > limits.WORKBOOK_BYTES:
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


def _choose(file: Input, sheets: dict[str, pa.Table], wanted: Sequence[str]) -> str:
    """The only sheet with a known header, or else one that dwarfs the others."""
    named = [name for name in sheets if named_header(_first_rows(sheets[name]), wanted) is not None]
    first, *others = sorted(named or sheets, key=lambda name: -sheets[name].nbytes)
    if others and (named or sheets[first].nbytes < 5 * sheets[others[0]].nbytes):
        names = listing(named or sheets, 30)
        raise file.error(f"several sheets hold data: {names}. Choose one with --sheet.")
    return first


def _first_rows(table: pa.Table) -> Rows:
    columns = table.slice(0, limits.SAMPLE_ROWS).to_pydict().values()
    return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]


def _plain_dates(column: pa.Array) -> pa.Array:
    """Take off the midnight that the library adds to dates, and the day that it adds to times."""
    stamps = flags(pc.match_substring_regex(column, r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$"))
    for pattern in (r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"^1899-12-31 (\d\d:\d\d:\d\d)$"):
        if stamps.any() and flags(pc.match_substring_regex(column, pattern))[stamps].all():
            return pc.replace_substring_regex(column, pattern, r"\1")
    return column
