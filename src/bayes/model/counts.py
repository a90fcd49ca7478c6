"""How many of each class's texts hold each feature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayes.errors import BayesError
from bayes.kernels import passes, sparse
from bayes.kernels.walk import WORD
from bayes.model.classes import Label, LabelBook
from bayes.model.rows import Rows
from bayes.model.sparse import Sparse, kinds_of
from bayes.text.buffers import Texts
from bayes.text.walker import Walker

MAX_FEATURES = 8_000_000
MOST_ROWS = 2**31 - 1
PRUNED_NOTE = "The vocabulary passed max_features, so the rarest features were dropped."


@dataclass(frozen=True, eq=False)
class Counts:
    table: Sparse  # int32
    rows: np.ndarray  # [classes]: texts
    totals: np.ndarray  # [classes]: the table's sums
    exact: bool = True  # False once features were pruned or guessed labels were counted

    @staticmethod
    def none(classes: int) -> "Counts":
        return Counts(Sparse.empty(np.int32), *np.zeros((2, classes), np.int64))

    def __add__(self, other: "Counts") -> "Counts":
        rows = self.rows + other.rows
        if rows.sum() > MOST_ROWS:
            raise BayesError(f"A model can count at most {MOST_ROWS:,} rows.")
        exact = self.exact and other.exact
        return Counts(self.table + other.table, rows, self.totals + other.totals, exact)

    def __mul__(self, times: int) -> "Counts":
        return Counts(self.table * times, self.rows * times, self.totals * times, self.exact)

    def relabel(self, places: np.ndarray, classes: int) -> "Counts":
        rows, totals = (
            np.bincount(places[: len(sums)], sums, classes).astype(np.int64)
            for sums in (self.rows, self.totals)
        )
        return Counts(self.table.relabel(places), rows, totals, self.exact)

    def within(self, budget: int, slack: float = 0.0) -> "Counts":
        """Past `budget` features, drop the rarest, and a further share `slack` to make room."""
        table = self.table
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
        words = self.table[np.flatnonzero(kinds_of(self.table.entries) == WORD)].by_feature()
        return float(words[words > 1].sum() / (words.sum() + 200))  # a few rows prove nothing


def count(walker: Walker, texts: Texts, classes: np.ndarray) -> tuple[Rows, Sparse]:
    """Walk a piece of prepared texts."""
    sizes, digests = np.zeros(len(texts), np.int64), np.zeros(len(texts), np.uint64)
    done, room, tables = 0, 3 * len(texts.bytes) // 2 + 16 * len(texts), []
    while done < len(texts):
        entries = np.empty(room, np.uint64)
        walked = walker.arguments(texts.slice(done, len(texts)))
        more = passes.list_entries(*walked, classes[done:], entries, sizes[done:], digests[done:])
        tables.append(Sparse.tally(entries[: sizes[done : done + more].sum()]))
        done, room = done + more, 2 * room
    rows = Rows(texts, classes, digests, sizes, np.ones(len(texts), np.int32))
    return rows, Sparse.total(tables or [Sparse.empty(np.int32)])


def counts_of(rows: Rows, table: Sparse, classes: int) -> Counts:
    totals = np.bincount(rows.classes, rows.sizes, classes).astype(np.int64)
    return Counts(table, np.bincount(rows.classes, minlength=classes), totals)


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
        if sum(len(each.table) for each in stack) > self._next_check:
            self._next_check = len(self.total(slack=0.25).table) + self._budget // 2

    def total(self, slack: float = 0.0) -> Counts:
        while len(self._stack) > 1:
            self._merge_top()
        self._stack[:] = [each.within(self._budget, slack) for each in self._stack]
        return self._stack[0] if self._stack else Counts.none(0)


def align(*models: tuple[Label, ...]) -> tuple[tuple[Label, ...], list[np.ndarray]]:
    """The union of several sets of labels, and where each set's classes go in it."""
    book = LabelBook(models[0])
    numbers = [np.array([book.note(label, 0) for label in labels], int) for labels in models]
    labels, places = book.arrange(np.ones(len(book)))
    return labels, [places[each] for each in numbers]
