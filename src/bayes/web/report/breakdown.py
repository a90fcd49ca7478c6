"""Counts split by the values of a column."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

MOST_VALUES = 200_000


class Breakdown:
    """Counts rows by value and cell. It is sparse, since both can be many."""

    def __init__(self, cells: int) -> None:
        self._cells = cells
        self._numbers: dict[str, int] = {}
        self._counts: Counter[int] = Counter()

    @property
    def overflows(self) -> bool:
        return len(self._numbers) > MOST_VALUES

    def add(self, column: pa.Array, rows: np.ndarray, cells: np.ndarray) -> None:
        """Count each of `cells` for the value in its row."""
        if self.overflows:
            return
        coded, known = column.dictionary_encode("encode"), self._numbers
        numbers = [known.setdefault(v or "", len(known)) for v in coded.dictionary.to_pylist()]
        keys = np.array(numbers, np.int64)[np.from_dlpack(coded.indices)[rows]] * self._cells
        keys, times = np.unique(keys + cells, return_counts=True)
        self._counts.update(dict(zip(keys.tolist(), times.tolist(), strict=True)))

    def __iter__(self) -> Iterator[tuple[str, int, int]]:
        """Value, cell and count."""
        values = list(self._numbers)
        for key, count in self._counts.items():
            yield values[key // self._cells], key % self._cells, count
