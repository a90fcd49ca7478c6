"""Counts split by the values of columns."""

import numpy as np
import pyarrow as pa

MOST_VALUES = 200_000


class Values:
    """Numbers a column's distinct values as they come."""

    def __init__(self) -> None:
        self.known: dict[str, int] = {}

    def numbers(self, column: pa.Array) -> np.ndarray | None:
        """Each row's, or None once there are too many."""
        if len(self.known) > MOST_VALUES:
            return None
        coded, known = column.dictionary_encode("encode"), self.known
        numbers = [known.setdefault(v or "", len(known)) for v in coded.dictionary.to_pylist()]
        if len(known) > MOST_VALUES:
            return None
        places: np.ndarray = np.from_dlpack(coded.indices)
        return np.array(numbers, np.int64)[places]


class Breakdown:
    """A table of counts with several axes. It is sparse, since each can be long."""

    def __init__(self, *shape: int) -> None:
        self._shape = shape
        self._parts = [(np.empty(0, np.int64), np.empty(0, np.int64))]

    def add(self, *places: np.ndarray) -> None:
        """Count one for each entry. There is an array of places for each axis."""
        keys = np.ravel_multi_index(places, self._shape)
        self._parts.append(np.unique(keys, return_counts=True))
        if sum(len(keys) for keys, _ in self._parts) > 4 * len(self._parts[0][0]):
            self._merge()

    def _merge(self) -> tuple[np.ndarray, np.ndarray]:
        keys, counts = map(np.concatenate, zip(*self._parts, strict=True))
        keys, places = np.unique(keys, return_inverse=True)
        self._parts = [(keys, np.bincount(places, counts).astype(np.int64))]
        return self._parts[0]

    def gather(self, *moves: np.ndarray) -> np.ndarray:
        """A dense table. `moves` gives the first axes' places new ones, or -1 to leave them out."""
        keys, counts = self._merge()
        places, shape = list(np.unravel_index(keys, self._shape)), list(self._shape)
        for axis, move in enumerate(moves):
            places[axis], shape[axis] = move[places[axis]], move.max(initial=-1) + 1
        kept = np.min(places, axis=0) >= 0
        table = np.zeros(shape, np.int64)
        np.add.at(table, tuple(each[kept] for each in places), counts[kept])
        return table
