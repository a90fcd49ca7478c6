"""Naive Bayes log-ratios, and the scale that they give each feature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bayes.kernels import log_ratios
from bayes.kernels.walk import PAIR, TRIPLE
from bayes.model.counts import Counts
from bayes.model.recipe import Recipe
from bayes.model.table import Sparse
from bayes.model.vocabulary import Encoded, Vocabulary
from bayes.model.weights import Weights

_UPDATE_FLOOR = 15  # in rare features: a text that shares little with new rows stays as it was
# The sums that the head gives a slope each, and the one that each kind of feature is in.
RUNS = ("units", "pairs", "triples")
_RUN_OF_KIND = np.array([{PAIR: 1, TRIPLE: 2}.get(kind, 0) for kind in range(8)])


def idf(frequency: np.ndarray, rows: float) -> np.ndarray:
    return 1 + np.log(np.float32(1 + rows) / (1 + frequency))


def counts_without(table: Sparse, starts: np.ndarray, counts: Counts, left: Encoded) -> Counts:
    """A vocabulary's part of the counts, less some counted rows. Entries that come to 0 stay."""
    values, classes = table.values.copy(), len(counts.rows)
    log_ratios.leave_out(
        left.cells, left.offsets, left.classes, left.weights, table.entries, starts, values
    )
    rows = counts.rows - np.bincount(left.classes, left.weights, classes)
    totals = counts.totals - np.bincount(left.classes, left.weights * left.sizes, classes)
    return Counts(Sparse(table.entries, values), rows, totals)


@dataclass(frozen=True, eq=False)
class Ratios:
    """The log-ratios L[f,k], less a term that is the same for every class, which leaves them as
    sparse as the counts: ln(1 + C[f,k] / (α·K·p[k])).
    """

    vocabulary: Vocabulary
    values: np.ndarray  # [entries]
    frequency: np.ndarray  # [features]: rows that hold it, or 0 if it is too rare to use
    scale: np.ndarray  # [features]: its value in a text
    rows: np.ndarray  # [classes]
    floor: float  # added to a text's squared length

    @staticmethod
    def of(
        vocabulary: Vocabulary, counts: Counts, recipe: Recipe, without: Encoded | None = None
    ) -> "Ratios":
        table, own = vocabulary.table, replace(counts, table=vocabulary.table)
        if without:
            own = counts_without(table, table.starts, counts, without)
        values, rows, totals = own.table.values, own.rows, own.totals
        # Each class gets one more row of average size, so that none has a share of zero.
        shares = np.maximum(totals, 0) + counts.totals.sum() / counts.rows.sum()
        shares = (shares / shares.sum()).astype(np.float32)
        logs = (1 / (recipe.smoothing * len(rows) * shares))[vocabulary.classes]
        logs *= values
        np.log1p(logs, out=logs)
        factors = np.array(recipe.factors, np.float32)
        frequency, scale = np.empty((2, len(vocabulary.keys)), np.float32)
        log_ratios.weigh(
            table.entries, values, table.starts, logs, shares, factors, vocabulary.least,
            frequency, scale,
        )  # fmt: skip
        scale *= idf(frequency, rows.sum()) ** recipe.idf_power
        return Ratios(vocabulary, logs, frequency, scale, rows, recipe.floor)

    @property
    def table(self) -> Sparse:
        """The counts that `values` follow."""
        return self.vocabulary.table

    @property
    def starts(self) -> np.ndarray:
        return self.table.starts

    def pace(self, block: range, lanes: int) -> np.ndarray:
        """How freely the SVM moves each feature's weights: [features, 1], or one for each lane."""
        return np.square(self.scale)[:, None]

    def on(self, older: Weights, recipe: Recipe) -> Self:
        """Take the scales from a compressed model that lies under these counts.

        A few rows cannot tell which features are common everywhere. Left to their own scales,
        rows of one class would turn every such feature into evidence for it.
        """
        if not len(older.keys):
            return self
        rare = float(np.median(older.scale[:: len(older.scale) // 1000 + 1]))
        places, known = older.find(self.vocabulary.keys)
        scale = np.where(
            known,
            older.scale[places],
            rare * np.array(recipe.factors, np.float32)[self.vocabulary.kinds],
        )
        return replace(
            self, scale=scale * (self.frequency > 0), floor=self.floor + _UPDATE_FLOOR * rare**2
        )

    def layer(self, table: Sparse, bias: np.ndarray | None = None) -> Weights:
        """Weights on these features."""
        bias, own = np.zeros(len(self.rows)) if bias is None else bias, self.vocabulary
        return Weights(
            own.keys, self.scale, table, bias, self.floor, 0.0, own.index, own.multi_label
        )

    def weighted(self, slopes: Sequence[float]) -> Sparse:
        """The Naive Bayes weights, with a slope for each of `RUNS`."""
        factors = self.scale * np.array(slopes, np.float32)[_RUN_OF_KIND][self.vocabulary.kinds]
        return Sparse(self.table.entries, self.values * np.repeat(factors, np.diff(self.starts)))

    def run_sums(self, rows: Encoded) -> dict[str, np.ndarray]:
        """[rows, classes] for each of `RUNS`: the scores that a slope of 1 would give."""
        sums = np.zeros((len(rows.classes), len(RUNS), len(self.rows)))
        log_ratios.sum_runs(
            rows.cells, rows.offsets, self.scale, self.floor, self.table.entries, self.starts,
            self.values, _RUN_OF_KIND, sums,
        )  # fmt: skip
        return {name: sums[:, run] for run, name in enumerate(RUNS)}
