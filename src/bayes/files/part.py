"""What every format's reader gives: one file as tables with the same columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from bayes.files import limits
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


def text_schema(names: list[str]) -> pa.Schema:
    return pa.schema(dict.fromkeys(names, pa.string()))


def numbered(table: pa.Table, first: int) -> tuple[pa.Table, np.ndarray]:
    return table, np.arange(first, first + len(table), dtype=np.int64)


def batch_rows(rows: int, size: int) -> int:
    """How many rows make a batch, where so many rows take `size` bytes."""
    return max(1, rows * limits.BATCH_BYTES // max(size, 1))


def in_memory(file: Input, table: pa.Table, first: int, named: bool = True) -> Part:
    """A file that had to be loaded whole."""

    def tables() -> Tables:
        step = batch_rows(len(table), table.nbytes)
        for start in range(0, len(table), step):
            file.fraction_read = min((start + step) / len(table), 1.0)
            yield numbered(table.slice(start, step), first + start)

    return Part(file, table.schema, tables, named)


def note_titles(file: Input, titles: int) -> None:
    if titles:
        file.note("titles", f"skipped {titles} {'rows' if titles > 1 else 'row'} above the header.")
