"""Parse a chunk of delimited text at PyArrow's speed, where that is sure to be right."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bayes.files import limits
from bayes.files.arrays import is_blank, joined_bytes, whole
from bayes.files.detect.text_files.dialect import Dialect
from bayes.files.readers.decoding import lines


def parse_tidy(
    data: bytes, dialect: Dialect, schema: pa.Schema, final: bool
) -> tuple[pa.Table, int] | None:
    """The rows and the number of bytes used, or None if the chunk needs the careful path."""
    if dialect.padded or dialect.escaped:
        return None
    if (table := _split_lines(data, dialect, schema)) is not None:
        return table, len(data)
    if not _one_byte(dialect):
        return None
    end = dialect.well_quoted(data) if dialect.quotes else len(data)
    if not end or (final and end < len(data)):
        return None
    table = _parse_csv(memoryview(data)[:end], dialect, schema)
    return None if table is None else (table, end)


def _one_byte(dialect: Dialect) -> bool:
    """PyArrow's CSV parser takes no other separator."""
    return len(dialect.separator.encode()) == 1


def _split_lines(data: bytes, dialect: Dialect, schema: pa.Schema) -> pa.Table | None:
    """Split a label from an unquoted text, or at a long separator. None if some line resists."""
    width = len(schema)
    pairs = dialect.spill is not None and width == 2
    if not pairs and _one_byte(dialect):
        return None
    how = {"max_splits": 1, "reverse": not dialect.spill} if pairs else {}
    split = pc.split_pattern(lines(data), dialect.separator, **how)
    cells = split.flatten()
    if (np.from_dlpack(split.value_lengths()) != width).any() or (pairs and is_blank(cells).any()):
        return None
    if dialect.quotes and pc.starts_with(cells, '"').true_count:
        return None
    return pa.Table.from_arrays([cells[at::width] for at in range(width)], schema=schema)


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
