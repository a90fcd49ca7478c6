"""The features that carry weight, and texts encoded as positions among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayes.columns import LEAST_WEIGHT
from bayes.kernels import descent, index, neighbours, passes, sparse
from bayes.kernels.compiling.jit import read_only
from bayes.kernels.walk import PAIR, TRIPLE, WORD
from bayes.model.counts import Counts
from bayes.model.labelled.label_matrix import LabelMatrix, joined
from bayes.model.recipe import Recipe
from bayes.model.rows import Rows
from bayes.model.table import MOST_CLASSES, Sparse, kinds_of
from bayes.text.buffers import offsets_of
from bayes.text.walker import Walker

MOST_FEATURES = (1 << index.POSITION_BITS) - 2
# With this many counts, the rarest features add nothing to accuracy and most of the time.
_LARGE = 1_500_000
_LARGE_WITH_LABELS = 600_000  # where each feature also has a pace for each label


def aligned_zeros(size: int, dtype: type) -> np.ndarray:
    """Zeros that begin on a cache line, so that no bucket or row straddles two."""
    memory: np.ndarray = np.zeros(size + 64, dtype)
    return memory[-memory.ctypes.data % 64 // memory.itemsize :][:size]


def build_index(keys: np.ndarray) -> np.ndarray:
    slots = aligned_zeros((len(keys) // 3 + 1) * index.BUCKET, np.uint64)
    index.fill(read_only(keys), slots)
    return slots


@dataclass(frozen=True, eq=False)
class Encoded:
    """Rows as cells (see `kernels.index.look_up`), without their texts."""

    cells: np.ndarray
    offsets: np.ndarray
    splits: np.ndarray  # where each row's cells that no other row has begin
    classes: np.ndarray
    digests: np.ndarray
    sizes: np.ndarray  # each row's distinct features, whether they have a cell or not
    weights: np.ndarray
    labels: LabelMatrix | None = None

    @property
    def _columns(self) -> tuple[np.ndarray, ...]:
        return self.classes, self.digests, self.sizes, self.weights

    def take(self, chosen: np.ndarray) -> "Encoded":
        starts = self.offsets[chosen]
        lengths = self.offsets[chosen + 1] - starts
        offsets = offsets_of(lengths)
        splits = self.splits[chosen] - starts + offsets[:-1]
        cells = np.empty(offsets[-1], np.uint32)
        source, chosen = read_only(self.cells.view(np.uint8)), np.ascontiguousarray(chosen)
        sparse.gather(source, self.offsets, cells.itemsize, chosen, cells.view(np.uint8))
        rows = Encoded(cells, offsets, splits, *(column[chosen] for column in self._columns))
        return rows if self.labels is None else replace(rows, labels=self.labels[chosen])

    def for_each_label(self) -> "Encoded":
        """Each multi-label row once for each of its labels, with that as its class."""
        assert self.labels is not None
        return replace(
            replace(self, labels=None).take(self.labels.rows), classes=self.labels.classes
        )

    @staticmethod
    def join(parts: Sequence["Encoded"]) -> "Encoded":
        offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
        splits = np.concatenate([part.splits - part.offsets[:-1] for part in parts]) + offsets[:-1]
        columns: Any = map(np.concatenate, zip(*(part._columns for part in parts), strict=True))
        rows = Encoded(np.concatenate([part.cells for part in parts]), offsets, splits, *columns)
        return replace(rows, labels=joined([part.labels for part in parts]))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    table: Sparse  # these features' counts, with each row counted once
    least: np.ndarray  # [kinds]: the rows that a feature needs
    partial: bool = False  # some of the model's features are left out
    by_label: Sparse | None = None  # their counts for each label, if a row may have several

    @staticmethod
    def of(
        counts: Counts, recipe: Recipe, keys: np.ndarray | None = None, rare: bool = True
    ) -> "Vocabulary":
        """All the features that matter, or just `keys`, with or without the `rare` among them."""
        table, least = counts.once.table, np.full(8, LEAST_WEIGHT)
        if len(counts.table) > _LARGE:
            least[:], least[[PAIR, TRIPLE]] = 2, 3
            if len(counts.table) > recipe.very_large:
                least *= max(2, counts.once.rows.sum() // 1_000_000)
            least[WORD] = LEAST_WEIGHT
        elif counts.overall and len(counts.table) > _LARGE_WITH_LABELS:
            least[[PAIR, TRIPLE]] = 2
        if keys is not None:
            table = table.select(keys)
        if least.max() > 1 and (keys is None or not rare):
            entries, values = np.empty_like(table.entries), np.empty_like(table.values)
            size = sparse.drop_rare(table.entries, table.values, least, entries, values)
            table = Sparse(entries[:size], values[:size])
        by_label = counts.table.select(table.keys) if counts.overall else None
        return Vocabulary(table, least, keys is not None, by_label)

    @property
    def multi_label(self) -> bool:
        return self.by_label is not None

    @cached_property
    def keys(self) -> np.ndarray:
        return self.table.keys

    @cached_property
    def kinds(self) -> np.ndarray:
        return kinds_of(self.keys)

    @cached_property
    def classes(self) -> np.ndarray:
        return self.table.classes

    @cached_property
    def frequency(self) -> np.ndarray:
        """The rows that hold each feature."""
        return self.table.by_feature()

    @cached_property
    def label_starts(self) -> np.ndarray:
        """Where each feature's entries begin in `by_label`, which lacks some, and their end."""
        assert self.by_label is not None
        starts = np.searchsorted(self.by_label.entries, self.keys)
        return np.append(starts, len(self.by_label)).astype(np.int32)

    @cached_property
    def label_owners(self) -> np.ndarray:
        """The feature of each entry of `by_label`."""
        return np.repeat(np.arange(len(self.keys), dtype=np.int32), np.diff(self.label_starts))

    @cached_property
    def _by_class(self) -> tuple[np.ndarray, np.ndarray]:
        assert self.by_label is not None
        classes = self.by_label.classes
        counted = np.bincount(classes, minlength=MOST_CLASSES)
        return np.argsort(classes, kind="stable").astype(np.int32), offsets_of(counted)

    def entries_of(self, labels: range) -> np.ndarray:
        """Where some labels' entries are in `by_label`."""
        order, starts = self._by_class
        return order[starts[labels.start] : starts[labels.stop]]

    @cached_property
    def index(self) -> np.ndarray:
        return build_index(self.keys)

    @cached_property
    def shared(self) -> np.ndarray | None:
        """Whether each feature is in several rows; None if nearly all are, or weights hide it."""
        if self.least.max() > 1 or self.table.values.dtype.kind == "f":
            return None
        starts = self.table.starts
        return (np.diff(starts) > 1) | (self.table.values[starts[:-1]] > 1)

    def encode(self, walker: Walker, rows: Rows) -> Encoded:
        cells, ends = np.empty(rows.sizes.sum() + 1, np.uint32), np.empty(len(rows) + 1, np.int64)
        passes.encode(*walker.arguments(rows.texts), self.index, cells, ends)
        splits = ends[1:].copy()
        if self.shared is not None:
            descent.set_aside(cells, ends, self.shared, splits)
        columns = rows.classes, rows.digests, rows.sizes, rows.weights, rows.labels
        return Encoded(cells[: ends[-1]], ends, splits, *columns)

    def traits(self, rows: Encoded, row_weight: int = 1) -> tuple[np.ndarray, ...]:
        """The familiarity, words and known words that counted rows would have if they were new."""
        known, words, known_words = np.zeros((3, len(rows.sizes)), np.int64)
        neighbours.describe_rows(
            rows.cells, rows.offsets, rows.weights * row_weight, self.frequency, self.kinds,
            self.least, known, words, known_words,
        )  # fmt: skip
        return known / rows.sizes, words, known_words
