"""The figures of an evaluation."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from bayes.answers.measuring.curves import Curves
from bayes.intervals import wilson
from bayes.messages import Message
from bayes.model.labelled.classes import Label


@dataclass(frozen=True)
class ClassFigures:
    """The last two are None for a class that the model lacks, or that all rows have, or none."""

    rows: float
    precision: float
    recall: float
    f1: float
    false_positive_rate: float
    roc_auc: float | None
    average_precision: float | None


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
    curves: Curves
    notes: tuple[str, ...] = ()

    multi_label = False

    @property
    def _counts(self) -> np.ndarray:
        """For each class: the rows rightly given it, those that have it, and those given it."""
        matrix = self.confusion
        return np.array([matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)])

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
        (right, true, called), rows = self._counts.tolist(), self.rows
        curves = list(map(self.curves.classes.get, self.labels))
        return {
            label: ClassFigures(
                rows=true[k],
                precision=right[k] / (called[k] or 1),
                recall=right[k] / (true[k] or 1),
                f1=2 * right[k] / (true[k] + called[k] or 1),
                false_positive_rate=(called[k] - right[k]) / (rows - true[k] or 1),
                roc_auc=curve.roc_auc if curve else None,
                average_precision=curve.average_precision if curve else None,
            )
            for k, (label, curve) in enumerate(zip(self.labels, curves, strict=True))
        }

    @property
    def micro_f1(self) -> float:
        """Over all pairs of a row and a label. With one label a row, it is the accuracy."""
        right, true, called = self._counts.sum(axis=1).tolist()
        return 2 * right / (true + called or 1)

    @property
    def macro_f1(self) -> float:
        """Over the classes that occur or are predicted, as in scikit-learn."""
        right, true, called = self._counts[:, self._counts.any(axis=0)]
        return _mean((2 * right / (true + called)).tolist()) or 0.0

    @property
    def roc_auc(self) -> float | None:
        """The mean over the classes that have one, each against the rest."""
        return _mean([curve.roc_auc for curve in self.curves.classes.values()])

    @property
    def average_precision(self) -> float | None:
        """The mean over the classes that have one."""
        return _mean([curve.average_precision for curve in self.curves.classes.values()])

    def commonest_confusions(self, most: int = 15) -> list[tuple[int, int, float]]:
        """The true class, the predicted class and the rows, for a matrix too wide to show."""
        matrix = self.confusion
        wrong = [(i, j, matrix[i, j]) for i, j in zip(*matrix.nonzero(), strict=True) if i != j]
        return sorted(wrong, key=lambda cell: -cell[2])[:most]

    def to_dict(self) -> dict[str, Any]:
        names = (
            "multi_label rows accuracy interval micro_f1 macro_f1 roc_auc average_precision "
            "baseline coverage answered_accuracy labels"
        )
        return {name: getattr(self, name) for name in names.split()} | {
            "classes": {str(label): asdict(figures) for label, figures in self.classes.items()},
            "confusion": self.confusion.tolist(),
            "curves": self.curves.to_dict(),
        }

    @property
    def headline(self) -> str:
        low, high = self.interval
        return Message("model.measured", accuracy=self.accuracy, low=low, high=high, rows=self.rows)

    def __str__(self) -> str:
        return Message("model.against_baseline", accuracy=self.headline, baseline=self.baseline)

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.headline}, macro F1 {self.macro_f1:.3f}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MultiLabelEvaluation(Evaluation):
    """A row is right if it gets all of its labels and no other, so `accuracy` is exact matches.

    `confusion[k]` is for `labels[k]`, as in scikit-learn: [[neither, given only], [missed, both]].
    """

    exact: float  # rows
    commonest: float  # rows with the commonest set of labels
    multi_label = True

    @property
    def _counts(self) -> np.ndarray:
        matrix = self.confusion
        return np.array([matrix[:, 1, 1], matrix[:, 1].sum(axis=1), matrix[:, :, 1].sum(axis=1)])

    @property
    def rows(self) -> float:
        return self.confusion[0].sum().item()

    @property
    def accuracy(self) -> float:
        return self.exact / self.rows

    @property
    def baseline(self) -> float:
        """The exact matches of always answering with the commonest set of labels."""
        return self.commonest / self.rows

    def __str__(self) -> str:
        return Message(
            "model.against_baseline_several",
            micro=self.micro_f1,
            macro=self.macro_f1,
            accuracy=self.headline,
            baseline=self.baseline,
        )

    def __repr__(self) -> str:
        return f"<Evaluation: micro F1 {self.micro_f1:.3f}, macro F1 {self.macro_f1:.3f}>"


def _mean(values: list[float]) -> float | None:
    return sum(values) / len(values) if values else None
