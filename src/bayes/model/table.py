"""A features × classes table that holds only what is not zero."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayes.kernels import sparse
from bayes.kernels.walk import LOW, LOW_BITS
from bayes.text.buffers import offsets_of

MOST_CLASSES = 1 << LOW_BITS
_PART = 1 << 18


def kinds_of(keys: np.ndarray) -> np.ndarray:
    return (keys.astype(np.uint16) >> LOW_BITS) & 7


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(start, start + length)` for each pair, end to end."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def find(ordered: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each key's position among sorted keys, and whether it is really there."""
    if not len(ordered):
        return np.zeros(len(keys), np.intp), np.zeros(len(keys), bool)
    places = np.minimum(np.searchsorted(ordered, keys), len(ordered) - 1)
    return places, ordered[places] == keys


@dataclass(frozen=True, eq=False)
class Sparse:
    """Sorted, distinct `entries` (feature key | class) and their `values`.

    Sorting makes the table the same whatever order its rows came in, and adding two linear.
    """

    entries: np.ndarray
    values: np.ndarray

    def __reduce__(self) -> tuple[Any, ...]:
        return Sparse, (self.entries, self.values)

    @staticmethod
    def empty(dtype: Any, room: int = 0) -> "Sparse":
        return Sparse(np.empty(room, np.uint64), np.empty(room, dtype))

    @staticmethod
    def tally(entries: np.ndarray, weights: np.ndarray | None = None) -> "Sparse":
        """Count the entries, or add up their weights, using their array as scratch."""
        if weights is not None:
            distinct, places = np.unique(entries, return_inverse=True)
            return Sparse(distinct, np.bincount(places, weights).astype(weights.dtype))
        entries.sort()
        counts = np.empty(len(entries), np.int32)
        size = sparse.tally(entries, counts)
        return Sparse(entries[:size].copy(), counts[:size])

    @staticmethod
    def total(tables: Sequence["Sparse"]) -> "Sparse":
        half = len(tables) // 2
        return Sparse.total(tables[:half]) + Sparse.total(tables[half:]) if half else tables[0]

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Sparse":
        return Sparse(self.entries[chosen], self.values[chosen])

    def __add__(self, other: "Sparse") -> "Sparse":
        if not len(self) or not len(other):
            return self if len(self) else other
        kind = np.result_type(self.values, other.values)  # whole counts may meet fractions
        return self.add_into(other, Sparse.empty(kind, len(self) + len(other)))

    def add_into(self, other: "Sparse", memory: "Sparse") -> "Sparse":
        """The sum of two tables that have entries, at the start of some memory for both."""
        own, others = (
            each.values.astype(memory.values.dtype, copy=False) for each in (self, other)
        )
        size = sparse.add(self.entries, own, other.entries, others, memory.entries, memory.values)
        return memory[:size]

    def __mul__(self, factor: Any) -> "Sparse":
        return Sparse(self.entries, (self.values * factor).astype(self.values.dtype, copy=False))

    @property
    def classes(self) -> np.ndarray:
        return self.entries.astype(np.uint16) & np.uint16(LOW)

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each feature's entries begin, and then their end."""
        fresh = np.ones(len(self) + 1, bool)
        for at in range(1, len(self), _PART):  # a part at a time, to spare memory
            part = self.entries[at - 1 : at + _PART]
            np.greater(part[1:] ^ part[:-1], LOW, out=fresh[at : at + len(part) - 1])
        return np.flatnonzero(fresh).astype(np.int32)

    @property
    def keys(self) -> np.ndarray:
        keys = self.entries[self.starts[:-1]]
        keys &= ~LOW
        return keys

    def of_kind(self, kind: int) -> np.ndarray:
        """The places of one kind's entries, found a part at a time to spare memory."""
        starts = range(0, len(self) + 1, _PART)
        found = (
            np.flatnonzero(kinds_of(self.entries[at : at + _PART]) == kind) + at for at in starts
        )
        return np.concatenate(list(found))

    def by_feature(self) -> np.ndarray:
        """Each feature's sum over the classes."""
        return np.add.reduceat(self.values, self.starts[:-1]) if len(self) else self.values

    def by_key(self, keys: np.ndarray) -> np.ndarray:
        """The sum over the classes for each of some sorted keys, which include the table's."""
        return np.bincount(np.searchsorted(keys, self.entries & ~LOW), self.values, len(keys))

    def by_class(self, classes: int) -> np.ndarray:
        """Each class's sum over the features."""
        sums = np.zeros(classes)
        for at in range(0, len(self), _PART):  # bincount widens its input, so give it little
            part = self[at : at + _PART]
            sums += np.bincount(part.classes, part.values, classes)
        return sums

    def select(self, keys: np.ndarray) -> "Sparse":
        """The rows of some sorted keys, in time that does not grow with the table."""
        first, lengths = np.zeros((2, len(keys)), np.int64)
        sparse.find_rows(self.entries, keys, first, lengths)
        return self[ranges(first, lengths)]

    def relabel(self, places: np.ndarray) -> "Sparse":
        """Move class k to `places[k]`."""
        if np.array_equal(places, np.arange(len(places))):
            return self
        moved = Sparse(self.entries & ~LOW | places.astype(np.uint64)[self.classes], self.values)
        return moved[np.argsort(moved.entries, kind="stable")]
