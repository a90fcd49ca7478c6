"""How right a model's answers are."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from bayes.errors import BayesError, listing
from bayes.intervals import wilson
from bayes.kernels.linear import BEST, REASON
from bayes.model.classes import Label, LabelBook, nothing_in_common
from bayes.model.intake import Batches
from bayes.model.scoring import Scorer
from bayes.model.sparse import MOST_CLASSES


@dataclass(frozen=True)
class ClassFigures:
    rows: int
    precision: float
    recall: float
    f1: float
    false_positive_rate: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`confusion[i, j]` counts the rows of `labels[i]` that `predict` called `labels[j]`."""

    labels: tuple[Label, ...]
    confusion: np.ndarray
    answered: int  # rows that `classify` gives a label
    answered_correct: int
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return int(self.confusion.trace()) / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval."""
        return wilson(int(self.confusion.trace()), self.rows)

    @property
    def baseline(self) -> float:
        """The accuracy of always answering with the commonest class."""
        return int(self.confusion.sum(axis=1).max()) / self.rows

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
                precision=right[k] / max(called[k], 1),
                recall=right[k] / max(true[k], 1),
                f1=2 * right[k] / max(true[k] + called[k], 1),
                false_positive_rate=(called[k] - right[k]) / max(rows - true[k], 1),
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
        return f"{self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}, on {self.rows:,} rows)"

    def __str__(self) -> str:
        return f"{self.headline}, against a baseline of {self.baseline:.1%} for the commonest label"

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.headline}, macro F1 {self.macro_f1:.3f}>"


class Scoreboard:
    """Collects true and predicted classes, a batch at a time."""

    def __init__(self, labels: tuple[Label, ...]) -> None:
        self.book, self._known = LabelBook(labels), len(labels)
        self._cells: Counter[int] = Counter()
        self._answered = self._answered_correct = self._unlabelled = 0

    def add(self, truth: np.ndarray, best: np.ndarray, reasons: np.ndarray) -> None:
        """truth: from `self.book.encode`. best and reasons: as in `Predictions`."""
        labelled = truth >= 0
        cells, times = np.unique((truth * MOST_CLASSES + best)[labelled], return_counts=True)
        self._cells.update(dict(zip(cells.tolist(), times.tolist(), strict=True)))
        self._answered += int((labelled & (reasons == 0)).sum())
        self._answered_correct += int(((truth == best) & (reasons == 0)).sum())
        self._unlabelled += int((~labelled).sum())

    def result(self) -> Evaluation:
        if not self._cells:
            raise BayesError("There are no labelled rows to evaluate.")
        labels, notes = self.book.labels, []
        confusion = np.zeros((len(labels), len(labels)), np.int64)
        confusion.flat[
            [cell // MOST_CLASSES * len(labels) + cell % MOST_CLASSES for cell in self._cells]
        ] = list(self._cells.values())
        known, foreign = labels[: self._known], labels[self._known :]
        if not confusion[: self._known].any():
            raise BayesError(nothing_in_common(foreign, known) + ".")
        if foreign:
            notes.append(
                f"The model has no class {listing(foreign)}, so {confusion[self._known :].sum():,} "
                "of the rows count as wrong. --map renames or drops labels."
            )
        if self._unlabelled:
            notes.append(f"Skipped {self._unlabelled:,} of the rows for a blank label.")
        return Evaluation(
            tuple(labels), confusion, self._answered, self._answered_correct, tuple(notes)
        )


def evaluate(scorer: Scorer, batches: Batches, threads: int | None) -> Evaluation:
    board = Scoreboard(scorer.labels)
    for texts, labels in batches:
        verdicts = scorer.gather(texts, lambda answers: answers[:, [BEST, REASON]], threads)
        board.add(board.book.encode(labels), *verdicts.astype(np.int32).T)
    return board.result()
