"""What every format's reader gives: one file as tables with the same columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from bayes.files import cells, limits
from bayes.files.inputs import Input

Tables = Iterator[tuple[pa.Table, np.ndarray]]  # each with its rows' numbers in the file


@dataclass
class Part:
    file: Input
    schema: pa.Schema
    tables: Callable[[], Tables]
    named: bool = True  # False if the file has no header, so that the column names are ours
    pieces: Sequence[tuple[int, Callable[[], Tables]]] = ()  # (bytes, tables) to read apart
    summary: str | None = None  # said to the user in place of which columns were taken
    prefix: str = ""  # the way to nested rows, as in "data.comments."
    text: Sequence[str] = ()  # the columns that the format itself calls the text, and the labels
    labels: Sequence[str] = ()


def text_schema(names: Iterable[str]) -> pa.Schema:
    """The columns of a format that has no types."""
    return pa.schema([cells.marked(pa.field(n, pa.string()), cells.TEXT_KINDS) for n in names])


def numbered(table: pa.Table, first: int) -> tuple[pa.Table, np.ndarray]:
    return table, np.arange(first, first + len(table), dtype=np.int64)


def batch_rows(rows: int, size: int) -> int:
    """How many rows make a batch, where so many rows take `size` bytes."""
    return max(1, rows * limits.BATCH_BYTES // max(size, 1))


def in_memory(file: Input, table: pa.Table, rows: int | np.ndarray, named: bool = True) -> Part:
    """A file that had to be loaded whole. `rows` are its rows' numbers, or the first of them."""
    numbers = numbered(table, rows)[1] if isinstance(rows, int) else rows[: len(table)]

    def tables() -> Tables:
        step = batch_rows(len(table), table.nbytes)
        for start in range(0, len(table), step):
            file.fraction_read = min((start + step) / len(table), 1.0)
            yield table.slice(start, step), numbers[start : start + step]

    return Part(file, table.schema, tables, named)


def extended(part: Part, columns: Mapping[str, Callable[[pa.Table], pa.Array]]) -> Part:
    """The part with more columns of text, each worked out from its own tables."""
    if not columns:
        return part
    schema = pa.schema([*part.schema, *text_schema(columns)])

    def longer(tables: Callable[[], Tables]) -> Tables:
        for table, rows in tables():
            added = [make(table) for make in columns.values()]
            yield pa.Table.from_arrays([*table.columns, *added], schema=schema), rows

    pieces = [(size, partial(longer, tables)) for size, tables in part.pieces]
    return replace(part, schema=schema, tables=partial(longer, part.tables), pieces=pieces)
