"""Parse a chunk of delimited text at PyArrow's speed, where that is sure to be right."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bayes.files import limits
from bayes.files.arrays import is_blank, joined_bytes, whole
from bayes.files.detect.dialect import Dialect
from bayes.files.readers.decoding import line_ends, lines


def parse_tidy(
    data: bytes, dialect: Dialect, schema: pa.Schema, final: bool
) -> tuple[pa.Table, int] | None:
    """The rows and the number of bytes used, or None if the chunk needs the careful path."""
    if dialect.padded:
        return None
    if (table := _parse_pairs(data, dialect, schema)) is not None:
        return table, len(data)
    end = _well_quoted(data, dialect.separator) if dialect.quotes else len(data)
    if not end or (final and end < len(data)):
        return None
    table = _parse_csv(memoryview(data)[:end], dialect, schema)
    return None if table is None else (table, end)


def _parse_pairs(data: bytes, dialect: Dialect, schema: pa.Schema) -> pa.Table | None:
    """Split lines of a label and an unquoted text, or give None if some line is not one."""
    if dialect.spill is None or len(schema) != 2:
        return None
    rows = lines(data)
    cells = pc.split_pattern(rows, dialect.separator, max_splits=1, reverse=not dialect.spill)
    cells = cells.flatten()
    if len(cells) != 2 * len(rows) or is_blank(cells).any():
        return None
    if dialect.quotes and pc.starts_with(cells, '"').true_count:
        return None
    return pa.Table.from_arrays([cells[::2], cells[1::2]], schema=schema)


def _well_quoted(data: bytes, separator: str) -> int:
    """The length of the whole rows, or 0 unless each quote opens a cell, ends it or is doubled."""
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    end = len(data)
    if len(quotes) % 2:  # the last row goes on in the next chunk
        ends = line_ends(data)
        end = int(ends[quotes.searchsorted(ends) % 2 == 0].max(initial=0))
        quotes = quotes[quotes < end]
    # Index -1 is the chunk's last line end, which serves for a quote at its very start.
    outside = codes[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]
    return end if np.isin(outside, list(f'{separator}"\r\n'.encode())).all() else 0


def _parse_csv(data: memoryview, dialect: Dialect, schema: pa.Schema) -> pa.Table | None:
    """Parse with PyArrow, or give None if a row is malformed or swallowed."""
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
    return None if dialect.quotes and _swallowed_rows(table, dialect) else table


def _swallowed_rows(table: pa.Table, dialect: Dialect) -> bool:
    """Whether two stray quotes have paired up into one cell of several rows."""
    for at, column in enumerate(map(whole, table.columns)):
        codes = np.frombuffer(joined_bytes(column), np.uint8)
        if codes.min(initial=255) > ord("\r"):  # no line breaks, which is usual and quick to see
            continue
        for other, forms in enumerate(dialect.forms):  # a sorted file brings new labels late
            if forms and len(values := table[other].unique()) <= limits.SAMPLE_ROWS > len(forms):
                dialect.learn(other, values.to_pylist())
        if seam := dialect.seam(at):
            suspects = column.filter(pc.match_substring_regex(column, seam)).to_pylist()
            if any(dialect.swallows_rows(cell, at) for cell in suspects):
                return True
    return False
