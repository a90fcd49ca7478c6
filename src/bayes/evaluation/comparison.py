"""Two models on the same labelled rows."""

from dataclasses import asdict, dataclass, replace
from itertools import compress, tee
from typing import Any

import numpy as np

from bayes.answers.measuring import metrics
from bayes.answers.measuring.measures import Evaluation
from bayes.answers.measuring.scoreboards import scoreboard
from bayes.answers.predictions import Predictions
from bayes.classifier import Classifier
from bayes.errors import BayesError
from bayes.evaluation import paired
from bayes.messages import Message
from bayes.model.labelled.batch import Batch, Feed
from bayes.model.labelled.classes import Label, LabelBook

_EXAMPLES, _LONGEST = 5, 2000  # texts for each side, and the bytes of each


@dataclass(frozen=True)
class Disagreement:
    """A text that one model has right and the other wrong."""

    text: str
    truth: Label | list[Label]
    a: Label | list[Label]
    b: Label | list[Label]


@dataclass(frozen=True)
class ClassChange:
    rows: float
    a: float  # F1
    b: float

    @property
    def change(self) -> float:
        return self.b - self.a


@dataclass(frozen=True)
class Comparison:
    a: Evaluation
    b: Evaluation
    difference: paired.Difference  # in accuracy
    f1_difference: paired.Difference | None  # in micro F1, where that is not the accuracy
    only_a: float  # rows that A has right and B wrong
    only_b: float
    examples: dict[str, list[Disagreement]]  # of "only_a" and "only_b"

    @property
    def classes(self) -> dict[Label, ClassChange]:
        """The classes that have rows, from the largest gain in F1 to the largest loss."""
        book, others = LabelBook(self.b.labels), list(self.b.classes.values())
        changes = [
            (label, ClassChange(figures.rows, figures.f1, others[at].f1))
            for label, figures in self.a.classes.items()
            if figures.rows and (at := book.find(label)) is not None
        ]
        return dict(sorted(changes, key=lambda pair: -pair[1].change))

    @property
    def notes(self) -> list[str]:
        """Those on the rows once, and those on one model under its letter."""
        shared = [text for text in self.a.notes if text in self.b.notes]
        sides = ("A", self.a.notes), ("B", self.b.notes)
        return shared + [
            Message("common.about", what=s, note=text)
            for s, own in sides
            for text in own
            if text not in shared
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "a": self.a.to_dict(),
            "b": self.b.to_dict(),
            "difference": asdict(self.difference),
            "f1_difference": self.f1_difference and asdict(self.f1_difference),
            "only_a": self.only_a,
            "only_b": self.only_b,
            "classes": {
                str(label): asdict(each) | {"change": each.change}
                for label, each in self.classes.items()
            },
            "examples": {side: list(map(asdict, each)) for side, each in self.examples.items()},
        }


class _Examples:
    """The distinct texts on which the two models are surest of their different answers."""

    def __init__(self, book: LabelBook, multi_label: bool) -> None:
        self._book, self._multi_label = book, multi_label
        self._kept: list[tuple[float, Disagreement]] = []

    def offer(self, batch: Batch, where: np.ndarray, a: Predictions, b: Predictions) -> None:
        rows, sureness = np.flatnonzero(where), a.confidences * b.confidences
        found: dict[str, int] = {}
        for row in rows[np.argsort(-sureness[rows], kind="stable")].tolist():
            start = batch.texts.slice(row, row + 1).bytes[:_LONGEST].tobytes()
            found.setdefault(start.decode(errors="ignore"), row)
            if len(found) == _EXAMPLES:
                break
        for text, row in found.items():
            if all(text != each.text for each in self.best):
                one = slice(row, row + 1)
                lists = [
                    [self._book.labels[k] for k in batch.labels[one].classes],
                    *(list(compress(each.classes, each[one].chosen[0])) for each in (a, b)),
                ]
                labels = (each if self._multi_label else each[0] for each in lists)
                self._kept.append((sureness[row], Disagreement(text, *labels)))
        self._kept = sorted(self._kept, key=lambda pair: -pair[0])[:_EXAMPLES]

    @property
    def best(self) -> list[Disagreement]:
        return [example for _, example in self._kept]


def _f1_terms(batch: Batch, predictions: Predictions) -> np.ndarray:
    """Each row's part of the numerator of micro F1, and of its denominator."""
    truth, chosen = batch.labels, predictions.chosen
    known = truth.classes < chosen.shape[1]
    rows = truth.rows[known]
    hits = np.bincount(rows, chosen[rows, truth.classes[known]], len(truth))
    return np.array([2 * hits, truth.lengths + chosen.sum(axis=1)]) * batch.weights * truth.labelled


def compare(a: Classifier, b: Classifier, feed: Feed) -> Comparison:
    """Both models' figures and a paired test, from one pass over the rows."""
    models, multi_label = (a, b), a.multi_label_
    if b.multi_label_ != multi_label:
        raise BayesError(Message("model.cannot_compare"))
    boards = [scoreboard(model.model_.labels, multi_label) for model in models]
    widest = max(len(board.book) for board in boards)
    # Each model numbers the labels in its own way, but the batches hold the same rows.
    streams = [
        metrics.batches(replace(feed, chunks=chunks), board.book, widest)
        for chunks, board in zip(tee(feed.chunks), boards, strict=True)
    ]
    examples = {side: _Examples(boards[0].book, multi_label) for side in ("only_a", "only_b")}
    only, squares, f1 = np.zeros(2), 0.0, paired.Ratios()
    for pair in zip(*streams, strict=True):
        batch = pair[0]
        answers = [model.classify_many(batch.texts) for model in models]
        right = [
            board.add(own.labels, predictions, batch.weights)
            for board, own, predictions in zip(boards, pair, answers, strict=True)
        ]
        for side, kept in enumerate(examples.values()):
            alone = right[side] & ~right[1 - side]
            only[side] += batch.weights[alone].sum()
            squares += np.square(batch.weights[alone]).sum()
            kept.offer(batch, alone, *answers)
        if multi_label:
            f1.add(np.concatenate(list(map(_f1_terms, pair, answers))))
    first, second = (board.result() for board in boards)
    # With weights, the test counts in units of a typical row on which the two differ.
    unit = float(squares / only.sum()) if squares else first.rows / first.effective_rows
    lost, gained = only.tolist()
    difference = paired.of_rates(gained / unit, lost / unit, first.rows / unit)
    shown = {side: kept.best for side, kept in examples.items()}
    in_f1 = f1.difference() if multi_label else None
    return Comparison(first, second, difference, in_f1, lost, gained, shown)
