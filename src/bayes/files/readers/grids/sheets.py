"""Grids of cells, from a workbook or a web page: choose one, and find the table on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.files import limits
from bayes.files.arrays import blank_rows, from_numpy, is_blank, whole
from bayes.files.detect.header import Rows, filled, find_header, named_header
from bayes.files.detect.joins import under_header
from bayes.files.detect.totals import foot_start
from bayes.files.detect.votes import NEARLY_ALL
from bayes.files.inputs import Input
from bayes.files.names import asked_names, column_names, samples
from bayes.files.part import Part, in_memory
from bayes.files.read_options import ReadOptions
from bayes.messages import Message, Question, listing


@dataclass
class Sheet:
    table: pa.Table  # of text, from the sheet's first row
    merges: Sequence[tuple[int, int, int]]  # a merged cell's column, first row and last row
    rows: np.ndarray | None = None  # their numbers, if blank ones were left out


def open_sheets(file: Input, sheets: Mapping[str, Sheet], options: ReadOptions) -> Part:
    wanted = asked_names(options)
    tables = {name: x.table for name, x in sheets.items() if not blank_rows(x.table).all()}
    if not tables:
        raise file.error(Message("files.no_rows"))
    name = _choose(file, tables, wanted)
    table = _unmerged(file, sheet := sheets[name])
    header = find_header(_first_rows(table), wanted)
    start = header.start if header.names else int(blank_rows(table).argmin())
    table, names = table.slice(start), header.names or [""] * table.num_columns
    used = [at for at, name in enumerate(names) if name.strip() or not is_blank(table[at]).all()]
    fields = zip(used, column_names([names[at] for at in used]), strict=True)
    schema = pa.schema([table.field(at).with_name(name) for at, name in fields])
    table = pa.Table.from_arrays([whole(table[at]) for at in used], schema=schema)
    if header.names:
        rows = [[row[at] for at in used] for row in (names, *header.rows)]
        header = replace(header, names=rows[0], rows=rows[1:])
    numbers = np.arange(1, start + len(table) + 1) if sheet.rows is None else sheet.rows
    return under_header(in_memory(file, table, numbers[start:], named=bool(header.names)), header)


def _choose(file: Input, tables: dict[str, pa.Table], wanted: Sequence[str]) -> str:
    """The only sheet with a known header, or else one that dwarfs the others."""
    if len(tables) == 1:
        return next(iter(tables))
    rows = {name: _first_rows(table) for name, table in tables.items()}
    named = [name for name in tables if named_header(rows[name], wanted) is not None]
    ask = Question("--sheet", {x: samples(" ".join(filled(row)) for row in rows[x]) for x in rows})
    first, *others = sorted(named or tables, key=lambda name: -tables[name].nbytes)
    size = sum(table.nbytes for table in tables.values())
    if others and (named or tables[first].nbytes < NEARLY_ALL * size):
        raise file.error(Message("files.ask_sheet", names=listing(named or tables, 30), ask=ask))
    file.note(Message("files.took_sheet", name=first, names=listing(tables), ask=ask))
    return first


def _unmerged(file: Input, sheet: Sheet) -> pa.Table:
    """Repeat each merged cell in the rows that it spans, if they hold anything of their own."""
    table, size = sheet.table, 0
    spans: dict[int, list[tuple[int, int]]] = {}
    for column, first, last in sheet.merges:
        if 0 <= column < table.num_columns and first < min(last, len(table) - 1):
            spans.setdefault(column, []).append((first, min(last, len(table) - 1)))
    blank, rows = blank_rows(table), np.arange(len(table))
    for column, found in spans.items():
        firsts, lasts = np.array(sorted(found)).T
        span = firsts.searchsorted(rows, "right") - 1
        cells = whole(table[column])
        covered = (span >= 0) & (rows <= lasts[span]) & ~blank & is_blank(cells)
        sources = from_numpy(np.where(covered, firsts[span], rows))
        size += pc.sum(pc.binary_length(cells).take(sources)).as_py() or 0
        if size > limits.WORKBOOK_BYTES // 4:
            raise file.error(Message("files.merged_large"))
        table = table.set_column(column, table.field(column), cells.take(sources))
        if covered.any():
            file.note(Message("files.merged"))
    return table


def _first_rows(table: pa.Table) -> Rows:
    columns = [column.to_pylist() for column in table.slice(0, limits.SAMPLE_ROWS).columns]
    rows = [[cell or "" for cell in row] for row in zip(*columns, strict=True)]
    return rows[: foot_start(rows)]
