"""Weights whose labels do not compete, so that each has a score of its own, even among two."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayes.kernels import sparse
from bayes.model.table import Sparse
from bayes.model.weights import Weights

_UNSEEN = -4.0  # the log-odds of a new label


@dataclass(frozen=True, eq=False)
class LabelWeights(Weights):
    def minimal_table(self) -> Sparse:
        return self.table

    def relabel(self, places: np.ndarray, classes: int) -> "LabelWeights":
        bias = np.full(classes, _UNSEEN)
        bias[places] = self.bias
        return replace(self, table=self.table.relabel(places), bias=bias)

    @cached_property
    def _rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        listed = self.keys, self.table.entries, self.table.values
        classes, values = np.empty(0, np.uint16), np.empty(0, np.float32)
        rows = np.zeros((len(self.keys) + 1, 2), np.float32)
        rows[:-1, 0] = self.scale
        starts = rows.view(np.int32)[:, 1]
        size = sparse.spread(*listed, len(self.bias), starts, classes, values)
        classes, values = np.empty(size, np.uint16), np.zeros(size, np.float32)
        sparse.spread(*listed, len(self.bias), starts, classes, values)
        return rows.reshape(-1), classes, values
