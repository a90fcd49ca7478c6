"""How right a model's answers are."""

from collections.abc import Iterator

import numpy as np

from bayes.answers.measuring.measures import Evaluation
from bayes.answers.measuring.neutral_board import scoreboard_for
from bayes.answers.predictions import Predictions
from bayes.answers.scorer import Scorer
from bayes.model.labelled.batch import Batch, Feed
from bayes.model.labelled.classes import LabelBook
from bayes.model.labelled.label_matrix import LabelMatrix
from bayes.model.weights import Weights
from bayes.parallel import in_threads

_PIECE = 1 << 18
_MOST_ANSWERS = 1 << 19  # texts × classes in a batch


def slices(rows: int, classes: int) -> list[np.ndarray]:
    """Row numbers in runs short enough for their probabilities to take little memory."""
    return np.array_split(np.arange(rows), rows * classes // _MOST_ANSWERS + 1)


def batches(feed: Feed, book: LabelBook, classes: int) -> Iterator[Batch]:
    for batch in feed.batches(book, _PIECE):
        yield from map(batch.take, slices(len(batch.texts), classes))


def evaluate(scorer: Scorer, feed: Feed, threads: int | None, curves: bool = True) -> Evaluation:
    def judge(batch: Batch, layers: list[Weights]) -> tuple[LabelMatrix, Predictions, np.ndarray]:
        return batch.labels, scorer.wrap(scorer.answers(batch.texts, layers)), batch.weights

    board = scoreboard_for(scorer, curves)
    parts = batches(feed, board.book, len(scorer.labels))
    jobs = ((batch, scorer.layers(batch.texts)) for batch in parts)
    for columns in in_threads(lambda job: judge(*job), jobs, threads):
        board.add(*columns)
    return board.result()


def accuracy(scorer: Scorer, feed: Feed, threads: int | None) -> float:
    return evaluate(scorer, feed, threads, curves=False).accuracy
