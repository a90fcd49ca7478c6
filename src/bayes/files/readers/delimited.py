"""Stream CSV, TSV and their kin."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import chain

import pyarrow as pa

from bayes.files import limits
from bayes.files.arrays import strings
from bayes.files.detect.header import filled
from bayes.files.detect.joins import under_header
from bayes.files.detect.text_files.dialect import Dialect
from bayes.files.detect.text_files.layout import Layout
from bayes.files.inputs import Input
from bayes.files.names import column_names
from bayes.files.part import Part, Tables, numbered, text_schema
from bayes.files.readers.decoding import chunks, line_ends
from bayes.files.readers.tidy import parse_tidy
from bayes.messages import Message


def open_delimited(file: Input, layout: Layout, head: str) -> Part:
    if layout.width > limits.COLUMNS:
        raise file.error(Message("files.too_wide", n=limits.COLUMNS))
    header = layout.header
    schema = text_schema(column_names(header.names or [""] * layout.width))
    skip = len(head[: layout.offset].encode())

    def tables() -> Tables:
        row = header.start + 1
        for table in _tables(file, deepcopy(layout.dialect), schema, skip):
            yield numbered(table, row)
            row += len(table)

    part = Part(file, schema, tables, named=bool(header.names))
    return under_header(part, header, movable=layout.dialect.spill is None)


def _tables(file: Input, dialect: Dialect, schema: pa.Schema, skip: int) -> Iterator[pa.Table]:
    rest, rest_line = b"", 1  # an unfinished row, and the number of its first line
    for line, chunk in chain(chunks(file), [(0, b"")]):
        if skip > 0:
            line += len(line_ends(chunk[:skip]))
            chunk, skip = chunk[skip:], skip - len(chunk)
        first = rest_line if rest else line
        if not (data := rest + chunk):
            continue
        final = not chunk or len(rest) > limits.LINE_BYTES
        tidy = parse_tidy(data, dialect, schema, final)
        table, end = tidy or _parse_untidy(file, data, first, dialect, schema, final)
        if rest := data[end:]:
            rest_line = first + len(line_ends(data[:end]))
        yield table


def _parse_untidy(
    file: Input, data: bytes, first: int, dialect: Dialect, schema: pa.Schema, final: bool
) -> tuple[pa.Table, int]:
    """Parse row by row. Also give the number of bytes used."""
    dialect.learn_escapes(data)
    text, width, start = data.decode(), len(schema), 0
    rows = []

    def line() -> int:
        return first + len(line_ends(text[:start].encode()))

    for record in dialect.records(text, final=final):
        cells = dialect.fit(record.cells, width)
        if record.strays and "files.stray_quotes" not in file.notes:
            file.note(Message("files.stray_quotes", line=line()))
        if len(cells) != width:
            if len(cells) > width or (len(cells) == 1 and cells[0].strip()):
                values = {"width": width, "found": len(cells), "separator": dialect.separator}
                raise file.error(Message("files.bad_width", **values), line())
            if filled(cells) and "files.short_rows" not in file.notes:
                file.note(Message("files.short_rows", line=line()))
            cells += [""] * (width - len(cells))
        rows.append(cells)
        start = record.end
    columns = [strings([row[at] for row in rows]) for at in range(width)]
    return pa.Table.from_arrays(columns, schema=schema), len(data) - len(text[start:].encode())
