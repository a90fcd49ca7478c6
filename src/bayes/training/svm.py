"""NBSVM: a linear SVM over features scaled by their log-ratios (Wang and Manning 2012)."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import numpy as np

from bayes.kernels import descent
from bayes.kernels.walk import LOW
from bayes.model.counts import Counts
from bayes.model.ratios import Ratios
from bayes.model.recipe import Recipe
from bayes.model.sources import OUTSIDE, Svm
from bayes.model.table import Sparse
from bayes.model.vocabulary import Encoded, aligned_zeros

_WIDEST = 16  # floats in a cache line
_FEW_ROWS, _MANY_OF_A_CLASS = 2000, 5000
Paced = tuple[np.ndarray, tuple[int, ...]]


Piece = tuple[Encoded, np.ndarray | None]  # with a compressed model's margins, if there is one


class Matrix:
    """Encoded pieces of rows, in a dict or a spill file, for several threads to go through.

    A piece is encoded when it is first wanted, and dropped once it has been read `reads` times.
    """

    def __init__(self, pieces: Iterator[Piece], spill: Any, reads: float) -> None:
        self.spill, self._pieces, self._reads = spill, pieces, reads
        self._left: list[float] = []
        self._encoding, self._reading = threading.Lock(), threading.Lock()

    def _has(self, number: int) -> bool:
        if number == len(self._left):  # a thread that is behind does not wait here
            with self._encoding:
                if number == len(self._left) and (piece := next(self._pieces, None)):
                    self.spill["piece", number] = piece
                    self._left.append(self._reads)
        return number < len(self._left)

    def __iter__(self) -> Iterator[Piece]:
        for number in takewhile(self._has, count()):
            piece = self.spill["piece", number]
            with self._reading:
                self._left[number] -= 1
                if not self._left[number]:
                    del self.spill["piece", number]
            yield piece


def blocks(classes: int, multi_label: bool = False) -> list[range]:
    """The classes that are trained together."""
    if classes == 2 and not multi_label:
        return [range(1, 2)]
    return [range(first, min(first + _WIDEST, classes)) for first in range(0, classes, _WIDEST)]


def epochs_for(recipe: Recipe, rows: float, by_class: np.ndarray) -> int:
    """The more distinct rows there are, the sooner a new model's weights settle."""
    if rows * by_class[by_class > 0].min() / by_class.sum() >= _MANY_OF_A_CLASS:
        return 1
    return recipe.epochs if rows < _FEW_ROWS else min(recipe.epochs, 2)


@dataclass(frozen=True)
class Earlier:
    """What a descent on new rows carries on from."""

    svm: Svm | None
    counts: Sparse  # of the old rows, for the features in training
    rows: np.ndarray  # [classes]
    implied: np.ndarray  # [features]: the rows that hold each, among those that a batch left out
    implied_rows: float
    once: Counts | None = None  # the same rows counted once each, if they may have several labels


class _Anchor:
    """The mean of a group of old rows, as one more row whose margins should stay as they were."""

    def __init__(
        self,
        sums: np.ndarray,
        rows: np.ndarray,
        inverse: float,
        pace: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        self._row = sums * (inverse / np.maximum(rows, 1)).astype(np.float32)
        self._step = self._row * pace[:, : weights.shape[1]]
        self._ridge = 1 / (rows + 1e-9)
        self._rate = 1 / (self._dot(self._step) + self._ridge)
        self._margins, self._duals = self._dot(weights), np.zeros(weights.shape[1])

    def _dot(self, weights: np.ndarray) -> np.ndarray:
        return np.einsum("fk,fk->k", self._row, weights)

    def pull(self, weights: np.ndarray) -> None:
        change = (self._margins - self._dot(weights) - self._ridge * self._duals) * self._rate
        self._duals += change
        weights += self._step * change.astype(np.float32)


class Descent:
    """One block of classes in training. Its weights are held already multiplied by the scale."""

    def __init__(
        self, ratios: Ratios, recipe: Recipe, block: range, earlier: Earlier | None
    ) -> None:
        self.ratios, self.block, self.earlier = ratios, block, earlier
        self.recipe, self.cost = recipe, recipe.update_cost if earlier else recipe.cost
        classes = len(ratios.rows)
        self._multi_label = ratios.vocabulary.multi_label
        self._contrast = classes == 2 and not self._multi_label
        self._lanes = (0,) * (1 if self._contrast else 4 if classes <= 4 else _WIDEST)
        self._weights = aligned_zeros(len(ratios.scale) * len(self._lanes), np.float32)
        self._bias = np.zeros(len(self._lanes), np.float32)
        if self._multi_label and not earlier:  # most rows lack most labels
            self._bias[:] = OUTSIDE
        if earlier and earlier.svm:
            table = earlier.svm.table.select(ratios.vocabulary.keys)
            self.weights[:] = self._dense(table) * ratios.scale[:, None]
            self._bias[: len(block)] = earlier.svm.intercept[block]

    def _dense(self, table: Sparse) -> np.ndarray:
        """[features, classes in the block]"""
        keys, block = self.ratios.vocabulary.keys, self.block
        table = table[(table.classes >= block.start) & (table.classes < block.stop)]
        dense = np.zeros((len(keys), len(block)), np.float32)
        dense[np.searchsorted(keys, table.entries & ~LOW), table.classes - block.start] = (
            table.values
        )
        return dense

    @property
    def weights(self) -> np.ndarray:
        return self._weights.reshape(-1, len(self._lanes))[:, : len(self.block)]

    def _inverse_lengths(self, rows: Encoded) -> np.ndarray:
        inverses = np.empty(len(rows.classes), np.float32)
        descent.measure(rows.cells, rows.offsets, self.ratios.scale, self.ratios.floor, inverses)
        return inverses

    def _measure(self, rows: Encoded, paced: Paced) -> tuple[np.ndarray, np.ndarray]:
        """1 / each row's length, and the curvature of its shared and its lone features."""
        sums = np.empty((len(rows.classes), 2, len(paced[1])), np.float32)
        descent.curvatures(rows.cells, rows.offsets, rows.splits, *paced, sums)
        if self.earlier or self._multi_label:
            inverses = self._inverse_lengths(rows)
        else:  # the pace is the squared scale, so these sums are the squared lengths
            inverses = (sums[:, 0, 0] + sums[:, 1, 0] + np.float32(self.ratios.floor)) ** -0.5
        return inverses, sums * np.square(inverses)[:, None, None]

    def _targets(self, rows: Encoded) -> np.ndarray:
        """For each row, a bit for each of the block's classes that it has."""
        lanes = (rows.classes if rows.labels is None else rows.labels.classes) - self.block.start
        bits = ((lanes >= 0) & (lanes < _WIDEST)).astype(np.int32) << (lanes % _WIDEST)
        if rows.labels is None:
            return bits
        return np.bincount(rows.labels.rows, bits, len(rows.classes)).astype(np.int32)

    def run(self, matrix: Matrix, used: Callable[[np.ndarray], np.ndarray] | None) -> None:
        """Train on all rows, or on those whose digests `used` marks, to score the others."""
        pace, earlier = self.ratios.pace(self.block, len(self._lanes)), self.earlier
        if not earlier:
            for epoch in range(self.recipe.epochs):
                self._pass(epoch, matrix, used, pace, self.recipe.bias_pace)
            return
        # The old rows are gone, but their counts say how firmly they held each weight (a Laplace
        # approximation), and what their mean row was, in and out of each class.
        inverse = np.median(self._inverse_lengths(next(iter(matrix))[0]))
        table, total = earlier.counts, earlier.rows.sum()
        if earlier.once:
            table, total = earlier.once.table, earlier.once.rows.sum()
        frequency = table.by_key(self.ratios.vocabulary.keys)
        held = 1 + self.recipe.firmness * (frequency + earlier.implied)[:, None] * pace * inverse**2
        pace = (pace / held).astype(np.float32)
        inside, rows = self._dense(earlier.counts), earlier.rows[self.block]
        groups = [
            (inside, rows),
            (frequency[:, None].astype(np.float32) - inside, total - rows),
            (earlier.implied[:, None].astype(np.float32), np.array([earlier.implied_rows])),
        ]
        anchors = [_Anchor(sums, rows, inverse, pace, self.weights) for sums, rows in groups]
        for epoch in range(self.recipe.epochs):
            self._pass(epoch, matrix, used, pace, 0.0)
            for anchor in anchors:
                anchor.pull(self.weights)

    def _pass(
        self,
        epoch: int,
        matrix: Matrix,
        used: Callable[[np.ndarray], np.ndarray] | None,
        pace: np.ndarray,
        bias_pace: float,
    ) -> None:
        last = epoch == self.recipe.epochs - 1
        paced = pace.reshape(-1), (0,) * pace.shape[1]
        for number, (piece, given) in enumerate(matrix):
            key = "duals", number, threading.get_ident()
            if epoch:
                measures, costs, duals = matrix.spill[key]
            else:
                measures = *self._measure(piece, paced), self._targets(piece)
                costs = (self.cost * piece.weights).astype(np.float32)
                costs *= used(piece.digests) if used else 1
                duals = np.zeros((len(costs), len(self._lanes)), np.float32)
            starts = np.zeros_like(duals)
            if given is not None:
                starts[:, : len(self.block)] = given[:, self.block]
            descent.descend(
                piece.cells, piece.offsets, piece.splits, *measures, starts, costs, *paced,
                bias_pace, self._lanes, self._weights, self._bias, duals, last and not used,
            )  # fmt: skip
            if not last:
                matrix.spill[key] = measures, costs, duals

    def margins(self, rows: Encoded) -> np.ndarray:
        """[rows, classes in the block]"""
        sums = np.empty((len(rows.classes), len(self._lanes)), np.float32)
        descent.dot_rows(rows.cells, rows.offsets, self._lanes, self._weights, sums)
        return (sums * self._inverse_lengths(rows)[:, None] + self._bias)[:, : len(self.block)]

    def result(self) -> Svm:
        """Keep the weights that move scores most, about twice as many as there are counts."""
        ratios, weights = self.ratios, self.weights
        vocabulary, classes = ratios.vocabulary, len(ratios.rows)
        budget = max(2 * len(ratios.table), 2_000_000)
        # A label's own ratios leave few of its weights large.
        budget = budget // (4 if self._multi_label else 1) * len(self.block) // classes
        reach = np.sqrt(np.maximum(ratios.frequency, 1))
        cutoff = np.float32(0)
        if not self._contrast and weights.size > budget:
            step = len(weights) // 20_000 + 1
            cutoff = np.quantile(
                np.abs(weights[::step]) * reach[::step, None], 1 - budget / weights.size
            )
        cutoffs, room = (cutoff / reach).astype(np.float32), min(weights.size, 2 * budget) + 1
        entries, values = np.empty(room, np.uint64), np.empty(room, np.float32)
        size = descent.collect(
            vocabulary.keys, self._weights, len(self._lanes), self.block.start, self.block.stop,
            ratios.scale, cutoffs, entries, values,
        )  # fmt: skip
        intercept = np.zeros(classes)
        intercept[self.block] = self._bias[: len(self.block)]
        # 16 bits halve their file size.
        values = values[:size].clip(-6e4, 6e4).astype(np.float16).astype(np.float32)
        return Svm(Sparse(entries[:size], values), intercept, self._multi_label)
