"""The one way in for labelled rows: a feed of users' columns, read as batches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayes.columns import as_weights, in_step
from bayes.errors import BayesError
from bayes.messages import Message
from bayes.model.labelled.classes import LabelBook
from bayes.model.labelled.label_columns import as_indicators, label_matrix
from bayes.model.labelled.label_matrix import LabelMatrix
from bayes.parallel import Progress, unwatched
from bayes.text.buffers import Texts, pieces

Chunk = tuple[Any, Any, Any]  # columns of texts, of labels, and of weights or None


@dataclass(frozen=True)
class Batch:
    texts: Texts
    labels: LabelMatrix
    weights: np.ndarray  # none is 0

    def take(self, rows: np.ndarray) -> "Batch":
        if len(rows) == len(self.texts):
            return self
        return Batch(self.texts.take(rows), self.labels[rows], self.weights[rows])


@dataclass(frozen=True)
class Feed:
    """Labelled rows to be read once. It may be given to a `Classifier` in place of its columns."""

    chunks: Iterable[Chunk] = ()
    progress: Progress = unwatched  # hears how far the work after reading is
    remote: Callable[[Any], Any] | None = None  # fills an `Intake` from rows on other machines

    @staticmethod
    def of(texts: Any, labels: Any, weights: Any = None) -> "Feed":
        if isinstance(texts, Feed):
            return texts
        if (matrix := as_indicators(labels)) is None:
            return Feed(in_step(texts, labels, weights))
        chunks = in_step(texts, range(len(matrix)), weights)
        return Feed(
            (some, replace(matrix, ones=matrix.ones[np.array(rows, int)]), own)
            for some, rows, own in chunks
        )

    def batches(self, book: LabelBook, size: int) -> Iterator[Batch]:
        """The rows that have a weight, in batches of about `size` bytes, numbered by `book`."""
        rows = kept = 0
        for texts, labels, given in self.chunks:
            matrix, done = label_matrix(book, labels), 0
            weights = np.ones(len(matrix)) if given is None else as_weights(given)
            for piece in pieces(texts, size):
                own = slice(done, done := done + len(piece))
                batch = Batch(piece, matrix[own], weights[own])
                batch = batch.take(np.flatnonzero(batch.weights))
                rows, kept = rows + len(piece), kept + len(batch.texts)
                if len(batch.texts):
                    yield batch
        if rows and not kept:
            raise BayesError(Message("training.zero_weights"))
