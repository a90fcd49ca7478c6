"""What scoring needs, worked out in advance so that every method shares one scorer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayes.kernels import linear, passes, sparse
from bayes.kernels.walk import LOW
from bayes.model.table import Sparse, find
from bayes.model.vectors.prior import PriorWeights
from bayes.model.vocabulary import build_index

_UNSEEN = -4.0


@dataclass(frozen=True, eq=False)
class Weights:
    """A text's scores are bias + Σ amount × table row / √(floor + Σ (amount × scale)²)."""

    keys: np.ndarray
    scale: np.ndarray
    table: Sparse  # float32
    bias: np.ndarray
    floor: float
    coverage: float  # the share of a new text's words that should be among the keys
    built_index: np.ndarray | None = field(default=None, repr=False)  # if training has one
    multi_label: bool = False
    prior: PriorWeights | None = None  # more scores, from the same look-up

    @property
    def _is_contrast(self) -> bool:
        return len(self.bias) == 2 and not self.multi_label

    def __mul__(self, slope: float) -> "Weights":
        if slope == 1:  # keeps the tables that were worked out
            return self
        prior = self.prior and self.prior * slope
        return replace(self, table=self.table * slope, bias=self.bias * slope, prior=prior)

    def select(self, keys: np.ndarray) -> "Weights":
        """The weights of some sorted keys alone."""
        places, known = self.find(keys)
        own, prior = places[known], self.prior
        if prior:
            places, known = prior.find(keys)
            prior = prior[np.append(0, places[known & (places > 0)])]  # never empty
        keys, scale = self.keys[own], self.scale[own]
        table = self.table.select(keys)
        return replace(self, keys=keys, scale=scale, table=table, built_index=None, prior=prior)

    def minimal_table(self) -> Sparse:
        """The table; with two rival classes, as one weight a feature."""
        return (
            Sparse(self.keys | np.uint64(1), self._rows[0][1:-2:2].copy())
            if self._is_contrast
            else self.table
        )

    def relabel(self, places: np.ndarray, classes: int) -> "Weights":
        """Make room for more classes, which score a little under the average of the present ones.

        A new class must beat the best of those, so among three or more its weight for a feature
        goes a tenth of the way from their mean to their largest.
        """
        prior = self.prior and self.prior.relabel(places, classes)
        if self.multi_label:  # where a new label has nothing to beat, and is merely unlikely
            bias = np.full(classes, _UNSEEN)
            bias[places] = self.bias
            return replace(self, table=self.table.relabel(places), bias=bias, prior=prior)
        table, bias = self.table, np.full(classes, -0.5)
        if len(self.bias) == 2 < classes:
            half = self.minimal_table() * 0.5
            table = half + Sparse(half.entries & ~LOW, -half.values)
        bias[places] = self.bias - self.bias.mean()
        table = table.relabel(places)
        if len(self.bias) > 2:
            new = np.setdiff1d(np.arange(classes), places).astype(np.uint64)
            mean = table.by_feature() / len(self.bias)
            largest = np.maximum(np.maximum.reduceat(table.values, table.starts[:-1]), 0)
            values = np.repeat(mean + 0.1 * (largest - mean), len(new))
            table += Sparse((table.keys[:, None] | new).ravel(), values)
        return replace(self, table=table, bias=bias, prior=prior)

    @cached_property
    def _rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The table as `kernels.linear.add_scores` reads it."""
        listed = self.keys, self.table.entries, self.table.values
        classes, values = np.empty(0, np.uint16), np.empty(0, np.float32)
        rows = np.zeros((len(self.keys) + 1, 2), np.float32)
        rows[:-1, 0] = self.scale
        if self._is_contrast:
            sparse.contrast(*listed, rows[:, 1])
        else:
            starts = rows.view(np.int32)[:, 1]
            size = sparse.spread(*listed, len(self.bias), starts, classes, values)
            # One more, so that a table without entries is not taken for a contrast.
            classes, values = np.empty(size + 1, np.uint16), np.zeros(size + 1, np.float32)
            sparse.spread(*listed, len(self.bias), starts, classes, values)
        return rows.reshape(-1), classes, values

    @cached_property
    def arguments(self) -> tuple[Any, ...]:
        """Its part of the arguments of `kernels.passes.score`."""
        (rows, classes, values), index, prior = self._rows, self.built_index, None
        if self.prior:
            keys, rows = self.prior.beside(self.keys, rows)
            codes = self.prior.codes.reshape(-1)
            if self._is_contrast:
                rows[:, 3] = codes[rows.view(np.uint32)[:, 3]]
            index, rows, prior = (
                build_index(keys),
                rows.reshape(-1),
                (codes, float(self.prior.step), self.prior.bias),
            )
        elif index is None:
            index = build_index(self.keys)
        return index, rows, self.floor, classes, values, self.bias, len(self.keys), prior

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each key's position, and whether it is really there."""
        return find(self.keys, keys)

    def lean(self, keys: np.ndarray, toward: int, against: int) -> np.ndarray:
        """For each of some sorted keys, one class's weight less another's."""
        rows = self.table.select(keys)
        signs = (rows.classes == toward).astype(float) - (rows.classes == against)
        return (rows * signs).by_key(keys)


def add_up(layers: Sequence[Weights], walked: tuple[Any, ...]) -> np.ndarray:
    """Rows of answers that hold the layers' scores, given `Walker.arguments`."""
    answers = np.zeros((len(walked[1]) - 1, len(layers[0].bias) + linear.EXTRA))
    for layer in layers:
        passes.score(*walked, *layer.arguments, answers)
    return answers
