"""NBSVM: a linear SVM over features scaled by their log-ratios (Wang and Manning 2012)."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayes.kernels import descent
from bayes.kernels.walk import LOW
from bayes.model.ratios import Ratios
from bayes.model.sparse import Sparse
from bayes.model.vocabulary import Encoded, aligned_zeros

COST = 1.5
EPOCHS = 4
BIAS_PACE = 0.03  # the square of the constant feature
_FIRMNESS = 2.0  # of old rows' hold on a weight, when more are learned
_UNDO = 0.7  # the share of their shift that is taken back
_WIDEST = 16  # floats in a cache line


@dataclass(frozen=True, eq=False)
class Refinement:
    """A text's margins are intercept + its vector of unit length · table."""

    table: Sparse  # float32; with two classes only class 1 has weights
    intercept: np.ndarray

    @staticmethod
    def total(blocks: Sequence["Refinement"]) -> "Refinement":
        tables, intercepts = [b.table for b in blocks], [b.intercept for b in blocks]
        return Refinement(Sparse.total(tables), np.sum(intercepts, axis=0))

    def over(self, earlier: "Refinement", keys: np.ndarray) -> "Refinement":
        """These weights for `keys`, and the earlier ones for all other features."""
        changes = self.table + earlier.table.select(keys) * -1
        return Refinement(earlier.table + changes, self.intercept)


class Matrix:
    """Encoded pieces of rows on a shelf, which is a dict or a file."""

    def __init__(self, pieces: Iterable[Encoded], shelf: Any) -> None:
        self.shelf, self.pieces = shelf, 0
        for piece in pieces:
            shelf["piece", self.pieces] = piece
            self.pieces += 1


def blocks(classes: int) -> list[range]:
    """The classes that are trained together."""
    if classes == 2:
        return [range(1, 2)]
    return [range(first, min(first + _WIDEST, classes)) for first in range(0, classes, _WIDEST)]


@dataclass(frozen=True)
class Earlier:
    """What a descent on new rows carries on from."""

    refinement: Refinement
    frequency: np.ndarray  # [features]: the old rows that hold each
    rows: int


class Descent:
    """One block of classes in training. Its weights are held already multiplied by the scale."""

    def __init__(self, ratios: Ratios, block: range, earlier: Earlier | None = None) -> None:
        self.ratios, self.block, self.earlier = ratios, block, earlier
        classes = len(ratios.rows)
        self._lanes = (0,) * (1 if classes == 2 else 4 if classes <= 4 else _WIDEST)
        self._weights = aligned_zeros(len(ratios.scale) * len(self._lanes), np.float32)
        self._bias = np.zeros(len(self._lanes), np.float32)
        if earlier:
            keys = ratios.vocabulary.keys
            table = earlier.refinement.table.select(keys)
            table = table[(table.classes >= block.start) & (table.classes < block.stop)]
            features = np.searchsorted(keys, table.entries & ~LOW)
            self.weights[features, table.classes - block.start] = (
                table.values * ratios.scale[features]
            )
            self._bias[: len(block)] = earlier.refinement.intercept[block]

    @property
    def weights(self) -> np.ndarray:
        return self._weights.reshape(-1, len(self._lanes))[:, : len(self.block)]

    def _measures(self, rows: Encoded, pace: np.ndarray) -> np.ndarray:
        measures = np.empty((len(rows.classes), 3), np.float32)
        descent.measure(
            rows.cells,
            rows.offsets,
            rows.splits,
            self.ratios.scale,
            self.ratios.floor,
            pace,
            measures,
        )
        return measures

    def run(
        self, matrix: Matrix, used: Callable[[Encoded], np.ndarray] | None, biased: bool
    ) -> None:
        """Train on all rows, or on those that `used` marks, and then only to score the others."""
        pace = self.ratios.scale**2
        if not self.earlier:
            self._descend(matrix, used, pace, BIAS_PACE * biased)
            return
        # The old rows are gone, but their counts say how firmly they held each weight
        # (a diagonal Laplace approximation).
        inverse = self._measures(matrix.shelf["piece", 0], pace)[:, 0]
        held = 1 + _FIRMNESS * self.earlier.frequency * pace * np.median(inverse) ** 2
        before = self.weights.copy()
        self._descend(matrix, used, (pace / held).astype(np.float32), 0.0)
        # Undo the shift of the old rows' mean margin, which a lopsided batch would cause.
        share = self.earlier.rows / self.ratios.rows.sum()
        mean_row = self.earlier.frequency * np.median(inverse) / self.earlier.rows
        self._bias[: len(self.block)] -= (
            _UNDO * share * np.einsum("f,fk->k", mean_row, self.weights - before)
        )

    def _descend(
        self,
        matrix: Matrix,
        used: Callable[[Encoded], np.ndarray] | None,
        pace: np.ndarray,
        bias_pace: float,
    ) -> None:
        for epoch in range(EPOCHS):
            for number in range(matrix.pieces):
                piece: Encoded = matrix.shelf["piece", number]
                key = "duals", number, threading.get_ident()
                if epoch:
                    measures, costs, duals = matrix.shelf[key]
                else:
                    measures = self._measures(piece, pace)
                    costs = (COST * piece.copies).astype(np.float32)
                    costs *= used(piece) if used else 1
                    duals = np.zeros((len(costs), len(self._lanes)), np.float32)
                descent.descend(
                    piece.cells, piece.offsets, piece.splits, measures,
                    piece.classes - self.block.start, costs, pace, bias_pace,
                    self._lanes, self._weights, self._bias, duals, epoch == EPOCHS - 1 and not used,
                )  # fmt: skip
                matrix.shelf[key] = measures, costs, duals

    def margins(self, rows: Encoded) -> np.ndarray:
        """[rows, classes in the block]"""
        measures = self._measures(rows, self.ratios.scale)
        sums = np.empty((len(rows.classes), len(self._lanes)), np.float32)
        descent.dot_rows(rows.cells, rows.offsets, self._lanes, self._weights, sums)
        return (sums * measures[:, :1] + self._bias)[:, : len(self.block)]

    def result(self) -> Refinement:
        """Keep the weights that move scores most, about twice as many as there are counts."""
        ratios, weights = self.ratios, self.weights
        vocabulary, classes = ratios.vocabulary, len(ratios.rows)
        budget = max(2 * len(vocabulary.table), 2_000_000) * len(self.block) // classes
        reach = np.sqrt(np.maximum(ratios.frequency, 1))
        cutoff = np.float32(0)
        if classes > 2 and weights.size > budget:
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
        values = values[:size].astype(np.float16).astype(np.float32)  # halves their file size
        return Refinement(Sparse(entries[:size], values), intercept)
