"""How right a model's answers are."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from bayes.answers.curves import Confidences, Curves, Ranking
from bayes.answers.measures import Evaluation
from bayes.answers.predictions import Predictions
from bayes.answers.scorer import Scorer
from bayes.errors import BayesError, listing
from bayes.kernels.linear import ANSWERED, BLANK, UNCERTAIN
from bayes.model.batch import Batch, Feed, LabelMatrix
from bayes.model.classes import Label, LabelBook, nothing_in_common
from bayes.model.table import MOST_CLASSES
from bayes.parallel import in_threads

_PIECE = 1 << 18
_MOST_ANSWERS = 1 << 19  # texts × classes in a batch


class Scoreboard:
    """Collects true classes and predictions, a batch at a time."""

    def __init__(self, labels: tuple[Label, ...], curves: bool = True) -> None:
        self.book, self._known = LabelBook(labels), len(labels)
        self.unlabelled = self._blank = 0
        self._cells: dict[int, float] = defaultdict(float)
        self._sums = np.zeros(3)  # answered, of those right, squared weights
        self._ranking = Ranking(len(labels)) if curves else None
        self._confidences = Confidences()

    def add(
        self,
        labels: LabelMatrix,
        predictions: Predictions,
        weights: np.ndarray,
        columns: np.ndarray | None = None,
    ) -> np.ndarray:
        """Count rows whose labels are numbered by `self.book`, and tell which are right.

        `columns` gives the number of each of the predictions' classes, if they lack some.
        """
        truth, reasons = labels.first, predictions.reasons
        best = predictions.best if columns is None else columns[predictions.best]
        labelled, right = truth >= 0, truth == best
        weights = weights * labelled
        cells, places = np.unique((truth * MOST_CLASSES + best)[labelled], return_inverse=True)
        for cell, weight in zip(
            cells.tolist(), np.bincount(places, weights[labelled]), strict=True
        ):
            self._cells[cell] += weight
        answered = weights * (reasons == ANSWERED)
        self._sums += answered.sum(), answered[right].sum(), np.square(weights).sum()
        self._blank += int((labelled & (reasons == BLANK)).sum())
        self.unlabelled += int((~labelled).sum())
        if self._ranking:
            probabilities = widened(predictions.probabilities, columns, self._known)
            self._ranking.add(probabilities, truth[:, None] == np.arange(self._known), weights)
            scored = (reasons == ANSWERED) | (reasons == UNCERTAIN)
            self._confidences.add(predictions.confidences, right, weights * scored)
        return right

    def _curves(self, rows: float) -> Curves:
        if not self._ranking:
            return Curves([], [], None, {})
        each = zip(self.book.labels, self._ranking.curves(), strict=False)
        return Curves(
            self._confidences.cutoffs(rows),
            self._confidences.bands(),
            self._ranking.pooled(),
            {label: curve for label, curve in each if curve},
        )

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
        if self.unlabelled:
            notes.append(f"Skipped {self.unlabelled:,} of the rows for a blank label.")
        if self._blank:
            notes.append(f"{self._blank:,} of the rows have a blank text, and count as guesses.")
        answered, right, squares = self._sums.tolist()
        effective = float(confusion.sum() ** 2 / squares)
        curves = self._curves(float(confusion.sum()))
        if not (confusion % 1).any() and not answered % 1:
            confusion, answered = confusion.astype(np.int64), int(answered)
        return Evaluation(
            tuple(labels), confusion, answered, right, effective, curves, tuple(notes)
        )


def widened(values: np.ndarray, columns: np.ndarray | None, classes: int) -> np.ndarray:
    """[rows, classes], with `values` in their `columns` and zeros elsewhere."""
    if columns is None:
        return values
    wide = np.zeros((len(values), classes), values.dtype)
    wide[:, columns] = values
    return wide


def slices(rows: int, classes: int) -> list[np.ndarray]:
    """Row numbers in runs short enough for their probabilities to take little memory."""
    return np.array_split(np.arange(rows), rows * classes // _MOST_ANSWERS + 1)


def batches(feed: Feed, book: LabelBook, classes: int) -> Iterator[Batch]:
    for batch in feed.batches(book, _PIECE):
        yield from map(batch.take, slices(len(batch.texts), classes))


def evaluate(scorer: Scorer, feed: Feed, threads: int | None, curves: bool = True) -> Evaluation:
    def judge(batch: Batch) -> tuple[LabelMatrix, Predictions, np.ndarray]:
        return batch.labels, scorer.wrap(scorer.answers(batch.texts)), batch.weights

    board = Scoreboard(scorer.labels, curves)
    for columns in in_threads(judge, batches(feed, board.book, len(scorer.labels)), threads):
        board.add(*columns)
    return board.result()


def accuracy(scorer: Scorer, feed: Feed, threads: int | None) -> float:
    return evaluate(scorer, feed, threads, curves=False).accuracy
