"""Naive Bayes log-ratios where a row may have several labels: each label against its absence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayes.model.counts import Counts
from bayes.model.ratios import Ratios, counts_without, idf
from bayes.model.recipe import Recipe
from bayes.model.table import Sparse
from bayes.model.vocabulary import Encoded, Vocabulary, aligned_zeros


def log_ratio(inside: Any, frequency: Any, share: Any, smoothing: float) -> np.ndarray:
    """ln(seen / expected) among a label's rows, less the same among the other rows.

    >>> log_ratio(inside=np.array([0, 2, 8]), frequency=8, share=0.25, smoothing=0.5).round(1)
    array([-1.9,  0. ,  3.8])
    """
    expected = frequency * share
    outside = (frequency - expected + smoothing) / (np.maximum(frequency - inside, 0) + smoothing)
    return np.log((inside + smoothing) / (expected + smoothing) * outside)


@dataclass(frozen=True, eq=False)
class LabelRatios(Ratios):
    """`values` follow `vocabulary.by_label`: a feature scores only for labels it was seen with."""

    shares: np.ndarray  # [labels]: each one's share of all counts
    smoothing: float

    @staticmethod
    def of(
        vocabulary: Vocabulary,
        counts: Counts,
        recipe: Recipe,
        without: Encoded | None = None,
        older: Counts | None = None,  # of a compressed model under these counts: its rows alone
    ) -> "LabelRatios":
        assert vocabulary.by_label is not None
        once, inside = counts.once, vocabulary.by_label.values
        frequency, size = vocabulary.frequency, once.totals.sum() / once.rows.sum()
        if without and without.labels is not None:
            once = counts_without(vocabulary.table, vocabulary.table.starts, once, without)
            each = without.for_each_label()
            counts = counts_without(vocabulary.by_label, vocabulary.label_starts, counts, each)
            frequency, inside = once.table.by_feature(), counts.table.values
        # One more row of average size in a label, and one outside, so that no share is 0 or 1.
        own, every = (older.rows + 1, older.once.rows.sum() + 2) if older else (1, 2)
        shares = (counts.totals.clip(0) + size * own) / (once.totals.sum() + size * every)
        shares, frequency = shares.clip(1e-9, 1 - 1e-6).astype("f"), frequency.astype("f")
        owners, classes = vocabulary.label_owners, vocabulary.by_label.classes
        values = log_ratio(inside.astype("f"), frequency[owners], shares[classes], recipe.smoothing)
        values *= inside > 0
        frequency *= frequency >= vocabulary.least[vocabulary.kinds]
        scale = np.array(recipe.factors, np.float32)[vocabulary.kinds] * (frequency > 0)
        scale *= idf(frequency, once.rows.sum()) ** recipe.idf_power
        fields = vocabulary, values, frequency, scale, counts.rows, recipe.floor
        return LabelRatios(*fields, shares, recipe.smoothing)

    @property
    def table(self) -> Sparse:
        assert self.vocabulary.by_label is not None
        return self.vocabulary.by_label

    @property
    def starts(self) -> np.ndarray:
        return self.vocabulary.label_starts

    def weighted(self, slopes: Sequence[float]) -> Sparse:
        return super().weighted(slopes) if any(slopes) else Sparse.empty(np.float32)

    @cached_property
    def _levels(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct frequencies, which are few, and each feature's place among them."""
        return np.unique(self.frequency, return_inverse=True)

    def pace(self, block: range, lanes: int) -> np.ndarray:
        """Each label's SVM sees the features scaled by its own ratios."""
        (levels, places), vocabulary = self._levels, self.vocabulary
        unseen = np.zeros((len(levels), lanes), np.float32)
        unseen[:, : len(block)] = log_ratio(0, levels[:, None], self.shares[block], self.smoothing)
        pace = aligned_zeros(len(places) * lanes, np.float32).reshape(-1, lanes)
        np.take(np.abs(unseen), places, axis=0, out=pace, mode="clip")
        seen = vocabulary.entries_of(block)
        seen = seen[self.values[seen] != 0]
        lane = self.table[seen].classes - block.start
        pace[vocabulary.label_owners[seen], lane] = np.abs(self.values[seen])
        pace *= np.square(self.scale)[:, None]
        return pace
