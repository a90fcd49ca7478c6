"""Counting the features of rows."""

from dataclasses import replace

import numpy as np

from bayes.kernels import jit, passes
from bayes.model.counts import Counts
from bayes.model.labelled.label_matrix import LabelMatrix
from bayes.model.rows import LABELLED, UNLABELLED, Rows
from bayes.model.table import Sparse
from bayes.model.vocabulary import MOST_FEATURES
from bayes.text.buffers import Texts
from bayes.text.walker import Walker

_ENTRIES_AT_ONCE = 1 << 22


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
    """Adds up many pieces' counts, merging those of like size so that the work stays n log n."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._stack: list[Counts] = []
        self._next_check = budget + budget // 4

    def _merge_top(self) -> None:
        top, below = self._stack.pop(), self._stack.pop()
        classes = max(len(top.rows), len(below.rows))
        same = np.arange(classes)
        self._stack.append(below.relabel(same, classes) + top.relabel(same, classes))

    def add(self, counts: Counts) -> None:
        stack = self._stack
        stack.append(counts)
        while len(stack) > 1 and len(stack[-2].table) < 1.5 * len(stack[-1].table):
            self._merge_top()
        if sum(len(each.once.table) for each in stack) > self._next_check:
            self._next_check = len(self.total(slack=0.25).once.table) + self._budget // 2

    def total(self, slack: float = 0.0) -> Counts:
        while len(self._stack) > 1:
            self._merge_top()
        self._stack[:] = [each.within(self._budget, slack) for each in self._stack]
        return self._stack[0] if self._stack else Counts.none(0)
