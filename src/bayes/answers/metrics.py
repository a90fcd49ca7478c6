"""How right a model's answers are."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from bayes.answers.scorer import Scorer
from bayes.errors import BayesError, listing
from bayes.intervals import wilson
from bayes.kernels.linear import BEST, BLANK, REASON
from bayes.model.batch import Batch, Feed
from bayes.model.classes import Label, LabelBook, nothing_in_common
from bayes.model.table import MOST_CLASSES
from bayes.parallel import in_threads

_PIECE = 1 << 18


@dataclass(frozen=True)
class ClassFigures:
    rows: float
    precision: float
    recall: float
    f1: float
    false_positive_rate: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`confusion[i, j]` counts the rows of `labels[i]` that `predict` called `labels[j]`.

    With weights, every count of rows is a sum of weights.
    """

    labels: tuple[Label, ...]
    confusion: np.ndarray
    answered: float  # rows that `classify` gives a label
    answered_correct: float
    effective_rows: float  # as many rows of equal weight as would tell as much
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> float:
        return self.confusion.sum().item()

    @property
    def accuracy(self) -> float:
        return self.confusion.trace().item() / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval."""
        return wilson(self.accuracy * self.effective_rows, self.effective_rows)

    @property
    def baseline(self) -> float:
        """The accuracy of always answering with the commonest class."""
        return self.confusion.sum(axis=1).max().item() / self.rows

    @property
    def coverage(self) -> float:
        return self.answered / self.rows

    @property
    def answered_accuracy(self) -> float | None:
        return self.answered_correct / self.answered if self.answered else None

    @property
    def classes(self) -> dict[Label, ClassFigures]:
        right, rows = self.confusion.diagonal().tolist(), self.rows
        true, called = self.confusion.sum(axis=1).tolist(), self.confusion.sum(axis=0).tolist()
        return {
            label: ClassFigures(
                rows=true[k],
                precision=right[k] / (called[k] or 1),
                recall=right[k] / (true[k] or 1),
                f1=2 * right[k] / (true[k] + called[k] or 1),
                false_positive_rate=(called[k] - right[k]) / (rows - true[k] or 1),
            )
            for k, label in enumerate(self.labels)
        }

    @property
    def macro_f1(self) -> float:
        """Over the classes that occur or are predicted, as in scikit-learn."""
        seen = self.confusion.sum(axis=0) + self.confusion.sum(axis=1) > 0
        return float(np.array([figures.f1 for figures in self.classes.values()])[seen].mean())

    def to_dict(self) -> dict[str, Any]:
        names = "rows accuracy interval macro_f1 baseline coverage answered_accuracy labels"
        return {name: getattr(self, name) for name in names.split()} | {
            "classes": {str(label): asdict(figures) for label, figures in self.classes.items()},
            "confusion": self.confusion.tolist(),
        }

    @property
    def headline(self) -> str:
        low, high = self.interval
        return (
            f"{self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}, on {self.rows:,.0f} rows)"
        )

    def __str__(self) -> str:
        return f"{self.headline}, against a baseline of {self.baseline:.1%} for the commonest label"

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.headline}, macro F1 {self.macro_f1:.3f}>"


class Scoreboard:
    """Collects true and predicted classes, a batch at a time."""

    def __init__(self, labels: tuple[Label, ...]) -> None:
        self.book, self._known = LabelBook(labels), len(labels)
        self._cells: dict[int, float] = defaultdict(float)
        self._blank = self._unlabelled = 0
        self._sums = np.zeros(3)  # answered, of those right, squared weights

    def add(
        self, truth: np.ndarray, best: np.ndarray, reasons: np.ndarray, weights: Any = 1.0
    ) -> None:
        """truth: numbers from `self.book`. best and reasons: as in `Predictions`."""
        labelled = truth >= 0
        weights = weights * labelled
        cells, places = np.unique((truth * MOST_CLASSES + best)[labelled], return_inverse=True)
        for cell, weight in zip(
            cells.tolist(), np.bincount(places, weights[labelled]), strict=True
        ):
            self._cells[cell] += weight
        answered = weights * (reasons == 0)
        self._sums += answered.sum(), answered[truth == best].sum(), np.square(weights).sum()
        self._blank += int((labelled & (reasons == BLANK)).sum())
        self._unlabelled += int((~labelled).sum())

    def result(self) -> Evaluation:
        if not self._cells:
            raise BayesError("There are no labelled rows to evaluate.")
        labels, notes = self.book.labels, []
        confusion = np.zeros((len(labels), len(labels)))
        confusion.flat[
            [cell // MOST_CLASSES * len(labels) + cell % MOST_CLASSES for cell in self._cells]
        ] = list(self._cells.values())
        known, foreign = labels[: self._known], labels[self._known :]
        if not confusion[: self._known].any():
            raise BayesError(nothing_in_common(foreign, known) + ".")
        if foreign:
            notes.append(
                f"The model has no class {listing(foreign)}, so "
                f"{confusion[self._known :].sum():,.0f} of the rows count as wrong. "
                "--map renames or drops labels."
            )
        if self._unlabelled:
            notes.append(f"Skipped {self._unlabelled:,} of the rows for a blank label.")
        if self._blank:
            notes.append(f"{self._blank:,} of the rows have a blank text, and count as guesses.")
        answered, right, squares = self._sums.tolist()
        effective = float(confusion.sum() ** 2 / squares)
        if not (confusion % 1).any() and not answered % 1:
            confusion, answered = confusion.astype(np.int64), int(answered)
        return Evaluation(tuple(labels), confusion, answered, right, effective, tuple(notes))


def evaluate(scorer: Scorer, feed: Feed, threads: int | None) -> Evaluation:
    def judge(batch: Batch) -> tuple[np.ndarray, ...]:
        verdicts = scorer.gather(batch.texts, lambda each: each[:, [BEST, REASON]], 1)
        return batch.labels.first, *verdicts.astype(np.int32).T, batch.weights

    board = Scoreboard(scorer.labels)
    for columns in in_threads(judge, feed.batches(board.book, _PIECE), threads):
        board.add(*columns)
    return board.result()
