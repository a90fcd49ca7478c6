"""Naive Bayes log-ratios, and the scale that they give each feature."""

from dataclasses import dataclass

import numpy as np

from bayes.kernels import linear, ratios
from bayes.kernels.walk import PAIR, TRIPLE
from bayes.model.counts import Counts
from bayes.model.rows import Rows
from bayes.model.sparse import Sparse
from bayes.model.vocabulary import Encoded, Vocabulary

SMOOTHING = 0.5
IDF_POWER = 1.2
FLOOR = 1.0  # added to a text's squared length
# By kind: symbol, pair, triple, word, stem, opening, negated, contrasted.
FACTORS = np.array([1.0, 0.9, 0.55, 1.0, 0.9, 0.5, 0.5, 0.5], np.float32)
# The sums that `nb` gives a slope each, as factors by kind.
RUNS: dict[str, np.ndarray] = {
    "units": FACTORS * ~np.isin(np.arange(8), [PAIR, TRIPLE]),
    "pairs": (np.arange(8) == PAIR).astype(np.float32),
    "triples": (np.arange(8) == TRIPLE).astype(np.float32),
}


@dataclass(frozen=True, eq=False)
class Ratios:
    """The log-ratios L[f,k], less a term that is the same for every class, which leaves them as
    sparse as the counts: ln(1 + C[f,k] / (α·K·p[k])).
    """

    vocabulary: Vocabulary
    values: np.ndarray  # [entries]
    frequency: np.ndarray  # [features]: rows that hold it, or 0 if it is too rare to use
    scale: np.ndarray  # [features]: its value in a text, for `nbsvm`
    rows: np.ndarray  # [classes]

    @staticmethod
    def of(
        vocabulary: Vocabulary, counts: Counts, without: tuple[Rows, Encoded] | None = None
    ) -> "Ratios":
        table, rows, totals = vocabulary.table, counts.rows, counts.totals
        values = table.values
        if without:
            left, encoded = without
            values = values.copy()
            ratios.leave_out(
                encoded.cells, encoded.offsets, left.classes, left.copies,
                table.entries, table.starts, values,
            )  # fmt: skip
            rows = rows - np.bincount(left.classes, left.copies, len(rows))
            totals = totals - np.bincount(left.classes, left.copies * left.sizes, len(rows))
        # Each class gets one more row of average size, so that none has a share of zero.
        shares = np.maximum(totals, 0) + counts.totals.sum() / counts.rows.sum()
        shares = (shares / shares.sum()).astype(np.float32)
        logs = (1 / (SMOOTHING * len(rows) * shares))[vocabulary.classes]
        logs *= values
        np.log1p(logs, out=logs)
        frequency, scale = np.empty((2, len(vocabulary.keys)), np.float32)
        ratios.weigh(
            table.entries, values, table.starts, logs, shares, FACTORS, vocabulary.least,
            frequency, scale,
        )  # fmt: skip
        scale *= (1 + np.log(np.float32(1 + rows.sum()) / (1 + frequency))) ** IDF_POWER
        return Ratios(vocabulary, logs, frequency, scale, rows)

    @property
    def known(self) -> np.ndarray:
        """The scale for `nb`: 1 for each feature in use."""
        return np.sign(self.frequency)

    def times(self, per_feature: np.ndarray) -> Sparse:
        table = self.vocabulary.table
        return Sparse(table.entries, self.values * table.to_entries(per_feature))

    def sums(self, rows: Encoded, per_feature: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """[rows, classes]: the sums of `per_feature` × ratio, over the length by `scale`."""
        out = np.zeros((len(rows.classes), len(self.rows)))
        sparse = (
            self.vocabulary.table.starts,
            self.vocabulary.classes,
            self.times(per_feature).values,
        )
        linear.score_rows(rows.cells, rows.offsets, scale, FLOOR, *sparse, out)
        return out

    def run_sums(self, rows: Encoded) -> dict[str, np.ndarray]:
        """The scores that the head of `nb` takes."""
        known, kinds = self.known, self.vocabulary.kinds
        return {
            name: self.sums(rows, known * by_kind[kinds], known) for name, by_kind in RUNS.items()
        }
