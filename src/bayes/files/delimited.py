"""Stream CSV, TSV and their kin."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bayes.files import limits
from bayes.files.arrays import cut, strings
from bayes.files.decoding import chunks, line_ends
from bayes.files.header import filled
from bayes.files.inputs import Input
from bayes.files.layout import Layout
from bayes.files.names import column_names
from bayes.files.part import Part, Tables, note_titles, numbered, text_schema
from bayes.files.records import Dialect


def open_delimited(file: Input, layout: Layout, head: str) -> Part:
    if layout.width > limits.COLUMNS:
        raise file.error(f"it has over {limits.COLUMNS:,} columns. Export only those you need.")
    schema = text_schema(column_names(layout.header or [""] * layout.width))
    skip = len(head[: layout.above[-1].end].encode()) if layout.above else 0
    note_titles(file, sum(bool(filled(record.cells)) for record in layout.above[:-1]))

    def tables() -> Tables:
        row = len(layout.above) + 1
        for table in _tables(file, layout.dialect, schema, skip):
            yield numbered(table, row)
            row += len(table)

    return Part(file, schema, tables, named=layout.header is not None)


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
        end = _outside_quotes(data) if dialect.quotes and not final else len(data)
        table = _parse_tidy(memoryview(data)[:end], dialect, schema) if end else None
        if table is None:
            table, end = _parse_untidy(file, data, first, dialect, schema, final)
        if rest := data[end:]:
            rest_line = first + len(line_ends(data[:end]))
        yield table


def _outside_quotes(data: bytes) -> int:
    """The last line end with an even number of quotes before it."""
    end, odd = len(data), np.count_nonzero(np.frombuffer(data, np.uint8) == ord('"')) % 2
    while odd:
        start = data.rfind(b"\n", 0, data.rfind(b'"', 0, end)) + 1
        end, odd = start, odd ^ data.count(b'"', start, end) % 2
    return end


def _parse_tidy(data: memoryview, dialect: Dialect, schema: pa.Schema) -> pa.Table | None:
    """Parse with PyArrow, or give None if there is anything that it would misread."""
    mark = re.escape(dialect.separator)
    proper = rf'\A(?:(?:"(?:[^"]|"")*"|[^"{mark}\r\n][^{mark}\r\n]*|)[{mark}\r\n])*\z'
    raw = cut(data, [len(data)], pa.binary())
    if dialect.padded or (dialect.quotes and not pc.match_substring_regex(raw, proper)[0].as_py()):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                column_names=schema.names, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quotes and '"',
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=schema, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if dialect.quotes and len(line_ends(data)) > len(table):
        for at, column in enumerate(table.columns):
            broken = column.filter(pc.match_substring_regex(column, r"[\r\n]"))
            if len(broken) and (seam := dialect.seam(at)):
                suspects = broken.filter(pc.match_substring_regex(broken, seam)).to_pylist()
                if any(dialect.swallows_rows(cell, at) for cell in suspects):
                    return None
    return table


def _parse_untidy(
    file: Input, data: bytes, first: int, dialect: Dialect, schema: pa.Schema, final: bool
) -> tuple[pa.Table, int]:
    """Parse row by row. Also give the number of bytes used."""
    text, width, start = data.decode(), len(schema), 0
    rows = []

    def line() -> int:
        return first + len(line_ends(text[:start].encode()))

    for record in dialect.records(text, final=final):
        cells = dialect.fit(record.cells, width)
        if record.strays and "stray" not in file.notes:
            file.note("stray", f"took stray quotes as text, first on line {line()}.")
        if len(cells) != width:
            if len(cells) > width or (len(cells) == 1 and cells[0].strip()):
                raise file.error(
                    f"expected {width} cells but found {len(cells)}. Put double quotes around "
                    f"a text that holds {dialect.separator!r} or a line break.",
                    line(),
                )
            if filled(cells) and "short" not in file.notes:
                file.note("short", f"took missing last cells as blank, first on line {line()}.")
            cells += [""] * (width - len(cells))
        rows.append(cells)
        start = record.end
    columns = [strings([row[at] for row in rows]) for at in range(width)]
    return pa.Table.from_arrays(columns, schema=schema), len(data) - len(text[start:].encode())
