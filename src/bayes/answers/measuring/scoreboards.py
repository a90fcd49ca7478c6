"""True labels and predictions, collected a batch at a time into an `Evaluation`."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from bayes.answers.measuring.curves import Confidences, Curves, Cutoff, LabelCutoff, Ranking
from bayes.answers.measuring.measures import Evaluation, MultiLabelEvaluation
from bayes.answers.predictions import Predictions
from bayes.errors import BayesError
from bayes.kernels.linear import ANSWERED, BLANK, UNCERTAIN
from bayes.messages import Message, listing
from bayes.model.labelled.classes import Label, LabelBook, nothing_in_common
from bayes.model.labelled.label_matrix import LabelMatrix
from bayes.model.table import MOST_CLASSES

_MOST_SETS = 100_000  # of labels, among which the commonest is looked for


def widened(values: np.ndarray, columns: np.ndarray | None, classes: int) -> np.ndarray:
    """[rows, classes], with `values` in their `columns` and zeros elsewhere."""
    if columns is None and values.shape[1] == classes:
        return values
    wide = np.zeros((len(values), classes), values.dtype)
    wide[:, slice(values.shape[1]) if columns is None else columns] = values
    return wide


def _add_up(totals: dict[int, Any], keys: np.ndarray, weights: np.ndarray) -> None:
    distinct, places = np.unique(keys, return_inverse=True)
    for key, weight in zip(distinct.tolist(), np.bincount(places, weights).tolist(), strict=True):
        totals[key] += weight


class Scoreboard(ABC):
    def __init__(self, labels: tuple[Label, ...], curves: bool) -> None:
        self.book, self._known = LabelBook(labels), len(labels)
        self.unlabelled = self._blank = 0
        self._rows = self._right = self._squares = self._answered = self._answered_right = 0.0
        self._ranking = Ranking(len(labels)) if curves else None
        self._confidences = Confidences()  # of the labels that `predict` gives

    def add(
        self,
        truth: LabelMatrix,
        predictions: Predictions,
        weights: np.ndarray,
        columns: np.ndarray | None = None,
    ) -> np.ndarray:
        """Count rows whose labels are numbered by `self.book`, and tell which are right.

        `columns` gives the number of each of the predictions' classes, if they lack some.
        """
        reasons, weights = predictions.reasons, weights * truth.labelled
        scored = weights * ((reasons == ANSWERED) | (reasons == UNCERTAIN))
        right, answered_right = self._judge(truth, predictions, columns, weights, scored)
        answered = weights * (reasons == ANSWERED)
        self._rows += float(weights.sum())
        self._right += float(weights[right].sum())
        self._squares += float(np.square(weights).sum())
        self._answered += float(answered.sum())
        self._answered_right += float(answered[answered_right].sum())
        self._blank += int((truth.labelled & (reasons == BLANK)).sum())
        self.unlabelled += int((~truth.labelled).sum())
        if self._ranking:
            probabilities = widened(predictions.probabilities, columns, self._known)
            self._ranking.add(probabilities, truth.dense(len(self.book))[:, : self._known], weights)
        return right & truth.labelled

    @abstractmethod
    def _judge(
        self,
        truth: LabelMatrix,
        predictions: Predictions,
        columns: np.ndarray | None,
        weights: np.ndarray,
        scored: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Count the rows, and tell which `predict` has right, and which `classify` has.

        `scored` is their weights again, but 0 for a row that no threshold could give a label.
        """

    @abstractmethod
    def result(self) -> Evaluation: ...

    def _figures(
        self, confusion: np.ndarray, true: np.ndarray, cutoffs: list[Any], foreign_note: str
    ) -> tuple[Any, ...]:
        """The fields that all evaluations have. `true` is the rows of each label."""
        if not self._rows:
            raise BayesError(Message("model.nothing_to_evaluate"))
        labels = self.book.labels
        notes: list[str] = []
        known, foreign = labels[: self._known], labels[self._known :]
        if foreign and not true[: self._known].any():
            raise BayesError(nothing_in_common(foreign, known))
        if foreign:
            notes.append(
                Message(foreign_note, labels=listing(foreign), rows=true[self._known :].sum())
            )
        if self.unlabelled:
            notes.append(Message("model.skipped_unlabelled", n=self.unlabelled))
        if self._blank:
            notes.append(Message("model.blank_guesses", n=self._blank))
        curves = Curves([], [], None, {})
        if self._ranking:
            each = {
                k: curve for k, curve in zip(known, self._ranking.curves(), strict=True) if curve
            }
            curves = Curves(cutoffs, self._confidences.bands(), self._ranking.pooled(), each)
        answered, effective = self._answered, self._rows**2 / self._squares
        if not (confusion % 1).any() and not answered % 1:
            confusion, answered = confusion.astype(np.int64), int(answered)
        right = self._answered_right
        return tuple(labels), confusion, answered, right, effective, curves, tuple(notes)


class SingleLabelBoard(Scoreboard):
    def __init__(self, labels: tuple[Label, ...], curves: bool = True) -> None:
        super().__init__(labels, curves)
        self._cells: dict[int, float] = defaultdict(float)

    def _judge(
        self,
        truth: LabelMatrix,
        predictions: Predictions,
        columns: np.ndarray | None,
        weights: np.ndarray,
        scored: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        true, best = truth.first, predictions.best if columns is None else columns[predictions.best]
        if (true[truth.labelled] < 0).any():
            raise BayesError(Message("model.one_label_only"))
        _add_up(self._cells, (true * MOST_CLASSES + best)[truth.labelled], weights[truth.labelled])
        if self._ranking:
            self._confidences.add(predictions.confidences, true == best, scored)
        return true == best, true == best

    def result(self) -> Evaluation:
        confusion = np.zeros((len(self.book), len(self.book)))
        confusion[np.divmod(np.array([*self._cells], int), MOST_CLASSES)] = [*self._cells.values()]
        cutoffs = [
            Cutoff(least, rows, rows / self._rows, right / rows if rows else None)
            for least, rows, right in self._confidences.left()
            if self._rows
        ]
        true = confusion.sum(axis=1)
        return Evaluation(*self._figures(confusion, true, cutoffs, "model.foreign_wrong"))


class MultiLabelBoard(Scoreboard):
    def __init__(self, labels: tuple[Label, ...], curves: bool = True) -> None:
        super().__init__(labels, curves)
        self._counts = np.zeros((3, MOST_CLASSES))  # given only, missed, both
        self._sets: Counter[int] = Counter()
        self._texts = Confidences()  # of each text's likeliest label

    def _judge(
        self,
        truth: LabelMatrix,
        predictions: Predictions,
        columns: np.ndarray | None,
        weights: np.ndarray,
        scored: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        true, width = truth.dense(len(self.book)), len(self.book)
        chosen = widened(predictions.chosen, columns, width)
        for counts, cells in zip(
            self._counts, (chosen & ~true, true & ~chosen, true & chosen), strict=True
        ):
            rows, places = np.nonzero(cells)
            counts[:width] += np.bincount(places, weights[rows], width)
        _add_up(self._sets, truth.digests, weights)
        if len(self._sets) > _MOST_SETS:
            self._sets = Counter(dict(self._sets.most_common(_MOST_SETS // 2)))
        right = (chosen == true).all(axis=1)
        if self._ranking:
            rows, places = np.nonzero(chosen)
            confidences = widened(predictions.probabilities, columns, self._known)[rows, places]
            self._confidences.add(confidences, true[rows, places], scored[rows])
            # That no label applies is an answer, which no minimum withholds.
            self._texts.add(np.where(chosen.any(axis=1), predictions.confidences, 1), right, scored)
        return right, (widened(predictions.given, columns, width) == true).all(axis=1)

    def result(self) -> Evaluation:
        extra, missed, both = self._counts[:, : len(self.book)]
        neither = (self._rows - extra - missed - both).clip(0)
        confusion, true = (
            np.array([neither, extra, missed, both]).T.reshape(-1, 2, 2),
            missed + both,
        )
        cutoffs = [
            LabelCutoff(
                least, rows, rows / self._rows, hits / (given or 1), hits / (float(true.sum()) or 1)
            )
            for (least, rows, _), (_, given, hits) in zip(
                self._texts.left(), self._confidences.left(), strict=True
            )
            if self._rows
        ]
        figures = self._figures(confusion, true, cutoffs, "model.foreign_missed")
        return MultiLabelEvaluation(*figures, exact=self._right, commonest=max(self._sets.values()))


def scoreboard(labels: tuple[Label, ...], multi_label: bool, curves: bool = True) -> Scoreboard:
    return (MultiLabelBoard if multi_label else SingleLabelBoard)(labels, curves)
