"""The one way in for labelled rows: a feed of users' columns, read as batches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayes.columns import as_weights, in_step
from bayes.errors import BayesError
from bayes.model.classes import LabelBook
from bayes.parallel import Progress, unwatched
from bayes.text.buffers import Texts, offsets_of, pieces

Chunk = tuple[Any, Any, Any]  # columns of texts, of labels, and of weights or None


@dataclass(frozen=True)
class LabelMatrix:
    """A sparse rows × classes matrix of ones: row r has `classes[offsets[r] : offsets[r + 1]]`."""

    offsets: np.ndarray
    classes: np.ndarray

    @staticmethod
    def of(numbers: np.ndarray) -> "LabelMatrix":
        """From one class a row, or -1 for none."""
        return LabelMatrix(offsets_of(numbers >= 0), numbers[numbers >= 0])

    @property
    def first(self) -> np.ndarray:
        """Each row's first class, or -1 if it has none."""
        numbers = np.append(self.classes, np.int32(-1))
        return numbers[np.where(np.diff(self.offsets), self.offsets[:-1], -1)]


@dataclass(frozen=True)
class Batch:
    texts: Texts
    labels: LabelMatrix
    weights: np.ndarray  # none is 0

    def take(self, rows: np.ndarray) -> "Batch":
        if len(rows) == len(self.texts):
            return self
        labels = LabelMatrix.of(self.labels.first[rows])
        return Batch(self.texts.take(rows), labels, self.weights[rows])


@dataclass(frozen=True)
class Feed:
    """Labelled rows to be read once. It may be given to a `Classifier` in place of its columns."""

    chunks: Iterable[Chunk] = ()
    progress: Progress = unwatched  # hears how far the work after reading is
    remote: Callable[[Any], Any] | None = None  # fills an `Intake` from rows on other machines

    @staticmethod
    def of(texts: Any, labels: Any, weights: Any = None) -> "Feed":
        return texts if isinstance(texts, Feed) else Feed(in_step(texts, labels, weights))

    def batches(self, book: LabelBook, size: int) -> Iterator[Batch]:
        """The rows that have a weight, in batches of about `size` bytes, numbered by `book`."""
        rows = kept = 0
        for texts, labels, given in self.chunks:
            classes, done = book.encode(labels), 0
            weights = np.ones(len(classes)) if given is None else as_weights(given)
            for piece in pieces(texts, size):
                own = slice(done, done := done + len(piece))
                batch = Batch(piece, LabelMatrix.of(classes[own]), weights[own])
                batch = batch.take(np.flatnonzero(batch.weights))
                rows, kept = rows + len(piece), kept + len(batch.texts)
                if len(batch.texts):
                    yield batch
        if rows and not kept:
            raise BayesError("Every weight is 0, so no row is left. Give some rows a weight.")
