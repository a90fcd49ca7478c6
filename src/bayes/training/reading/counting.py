"""Counting the features of rows."""

from dataclasses import replace

import numpy as np

from bayes.kernels import passes
from bayes.kernels.compiling import jit
from bayes.model.counts import Counts
from bayes.model.labelled.label_matrix import LabelMatrix
from bayes.model.rows import LABELLED, UNLABELLED, Rows
from bayes.model.table import Sparse
from bayes.model.vocabulary import MOST_FEATURES
from bayes.text.buffers import Texts
from bayes.text.walker import Walker

_ENTRIES_AT_ONCE = 1 << 22
_LEAST_ROOM = 9_000_000  # entries. Memory this large is the system's own until it is written
_WAITING = 0.4  # of the largest table: how many entries may wait to join it


def count(
    walker: Walker, texts: Texts, classes: np.ndarray, weights: np.ndarray | None = None
) -> tuple[Rows, Sparse]:
    """Walk a piece of prepared texts, each of which counts for its weight."""
    jit.stop_interpreting()  # what follows counting needs Numba anyway
    weights = np.ones(len(texts)) if weights is None else weights
    values = weights if (weights % 1).any() else weights.astype(np.int32)
    sizes, digests = np.zeros(len(texts), np.int64), np.zeros(len(texts), np.uint64)
    done, room, tables = 0, 3 * len(texts.bytes) // 2 + 16 * len(texts), []
    while done < len(texts):
        entries = np.empty(room, np.uint64)
        walked = walker.arguments(texts.slice(done, len(texts)))
        more = passes.list_entries(*walked, classes[done:], entries, sizes[done:], digests[done:])
        own = slice(done, done + more)
        each = None if (values == 1).all() else np.repeat(values[own], sizes[own])
        tables.append(Sparse.tally(entries[: sizes[own].sum()], each))
        done, room = done + more, 2 * room
    rows = Rows(texts, classes, digests, sizes, weights, np.ones(len(texts), np.int32))
    return rows, Sparse.total(tables or [Sparse.empty(np.int32)])


def counts_of(rows: Rows, table: Sparse, classes: int) -> Counts:
    counted, totals = (
        np.bincount(rows.classes, w, classes) for w in (rows.weights, rows.weights * rows.sizes)
    )
    return Counts(table, counted, totals)


def count_labels(
    walker: Walker, texts: Texts, labels: LabelMatrix, weights: np.ndarray
) -> tuple[Rows, Counts]:
    """Count multi-label rows once each, and once more for each of their labels."""
    classes = np.where(labels.lengths, LABELLED, UNLABELLED).astype(np.int32)
    rows, table = count(walker, texts, classes, weights)
    rows = replace(rows, labels=labels).take(np.flatnonzero(rows.sizes))
    assert rows.labels is not None
    owners, by_label = rows.labels.rows, Accumulator(MOST_FEATURES)
    parts = rows.sizes[owners].sum() // _ENTRIES_AT_ONCE + 1
    for part in np.array_split(np.arange(len(owners)), parts):
        some, classes = owners[part], rows.labels.classes[part]
        by_label.add(
            counts_of(*count(walker, rows.texts.take(some), classes, rows.weights[some]), 0)
        )
    return rows, replace(by_label.total(), overall=counts_of(rows, table, 2))


class Accumulator:
    """Adds up many pieces' counts, merging those of like size so that the work stays n log n.

    The largest table grows where it lies, so that it never stands in memory twice.
    """

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._stack: list[Counts] = []
        self._next_check = budget + budget // 4
        self._memory = Sparse.empty(np.int32)  # which holds that table, and nothing else may see

    def _grown(self, table: Sparse, other: Sparse) -> Sparse:
        room, kind = len(table) + len(other), np.result_type(table.values, other.values)
        if len(self._memory) < room or self._memory.values.dtype != kind:
            self._memory = Sparse.empty(kind, max(2 * room, _LEAST_ROOM))
            return table.add_into(other, self._memory)
        moved = self._memory[len(other) : room]
        moved.entries[:], moved.values[:] = table.entries, table.values
        return moved.add_into(other, self._memory)

    def _merge_top(self) -> None:
        top, below = self._stack.pop(), self._stack.pop()
        classes = max(len(top.rows), len(below.rows))
        top, below = (each.relabel(np.arange(classes), classes) for each in (top, below))
        if not self._stack and len(top.table) and len(below.table):
            below = replace(below, table=self._grown(below.table, top.table))
            top = replace(top, table=Sparse.empty(np.int32))
        self._stack.append(below + top)

    def add(self, counts: Counts) -> None:
        stack = self._stack
        stack.append(counts)
        while len(stack) > 2 and len(stack[-2].table) < 1.5 * len(stack[-1].table):
            self._merge_top()
        if sum(len(each.table) for each in stack[1:]) > _WAITING * len(stack[0].table):
            self._merge_all()
        if sum(len(each.once.table) for each in stack) > self._next_check:
            self._merge_all()
            stack[0] = stack[0].within(self._budget, slack=0.25)
            self._next_check = len(stack[0].once.table) + self._budget // 2

    def _merge_all(self) -> None:
        while len(self._stack) > 1:
            self._merge_top()

    def total(self) -> Counts:
        self._merge_all()
        stack, memory, self._memory = self._stack, self._memory, Sparse.empty(np.int32)
        if stack and stack[0].table.entries.base is memory.entries:  # give back the spare room
            size, stack[0] = len(stack[0].table), replace(stack[0], table=memory)
            for array in memory.entries, memory.values:
                array.resize(size, refcheck=False)  # its only views went with the old table
        stack[:] = [each.within(self._budget) for each in stack]
        return self._stack[0] if self._stack else Counts.none(0)
