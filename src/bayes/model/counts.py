"""How many of each class's texts hold each feature."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayes.errors import BayesError
from bayes.kernels import sparse
from bayes.kernels.walk import WORD
from bayes.messages import Message
from bayes.model.table import Sparse

MOST_ROWS = 2**31 - 1


def recurrences(frequency: np.ndarray) -> np.ndarray:
    """A feature seen n times will be seen about n - 0.8 times in as many new rows."""
    return frequency - 0.8 * np.minimum(frequency, 1)


@dataclass(frozen=True, eq=False)
class Counts:
    table: Sparse  # int32, or float64 once a row's weight was a fraction
    rows: np.ndarray  # [classes]: texts, by their weights
    totals: np.ndarray  # [classes]: the table's sums
    exact: bool = True  # False once features were pruned or guessed labels were counted
    # Where a row may have several labels, the rows are also counted once each: see `Rows.classes`.
    overall: "Counts | None" = None

    def __post_init__(self) -> None:
        if self.rows.sum() > MOST_ROWS:
            raise BayesError(Message("training.too_many_rows", most=MOST_ROWS))

    @staticmethod
    def none(classes: int, multi_label: bool = False) -> "Counts":
        rows, totals = np.zeros((2, classes))
        overall = Counts.none(2) if multi_label else None
        return Counts(Sparse.empty(np.int32), rows, totals, overall=overall)

    @property
    def once(self) -> "Counts":
        """The counts in which each row stands once."""
        return self.overall or self

    def __add__(self, other: "Counts") -> "Counts":
        rows = self.rows + other.rows
        exact = self.exact and other.exact
        overall = self.overall and self.overall + other.once
        return Counts(self.table + other.table, rows, self.totals + other.totals, exact, overall)

    def __mul__(self, times: int) -> "Counts":
        table, overall = self.table * times, self.overall and self.overall * times
        return Counts(table, self.rows * times, self.totals * times, self.exact, overall)

    def of(self, keys: np.ndarray) -> "Counts":
        """The same rows, with the counts of some sorted keys alone."""
        overall = self.overall and self.overall.of(keys)
        return replace(self, table=self.table.select(keys), overall=overall)

    def relabel(self, places: np.ndarray, classes: int) -> "Counts":
        rows, totals = (
            np.bincount(places[: len(sums)], sums, classes) for sums in (self.rows, self.totals)
        )
        return Counts(self.table.relabel(places), rows, totals, self.exact, self.overall)

    def within(self, budget: int, slack: float = 0.0) -> "Counts":
        """Past `budget` features, drop the rarest, and a further share `slack` to make room."""
        table = self.table
        if self.overall:
            if (overall := self.overall.within(budget, slack)) is self.overall:
                return self
            table = table.select(overall.table.keys)
            return Counts(table, self.rows, table.by_class(len(self.rows)), False, overall)
        if len(table) <= budget:
            return self
        ranks, features = np.empty(len(table), np.uint16), np.zeros(1 << 16, np.int64)
        sparse.rank_features(table.entries, table.values, ranks, features)
        at_least = np.cumsum(features[::-1])[::-1]  # features of each rank or above
        if at_least[0] <= budget:
            return self
        lowest = min(int((at_least > budget * (1 - slack)).sum()), int(ranks.max()))
        table = table[ranks >= lowest]
        return Counts(table, self.rows, table.by_class(len(self.rows)), exact=False)

    @cached_property
    def coverage(self) -> float:
        """The share of a new text's words that should be known (Good 1953)."""
        table = self.once.table
        words = table[table.of_kind(WORD)].by_feature()
        return float(words[words > 1].sum() / (words.sum() + 200))  # a few rows prove nothing
