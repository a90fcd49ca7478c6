"""What a classifier answers: one prediction, many, and the shares of the classes among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np

from bayes.answers.shares import Reference
from bayes.errors import BayesError
from bayes.kernels.linear import BEST, BLANK, EXTRA, FILLER, REASON, UNCERTAIN
from bayes.messages import Message
from bayes.model.labelled.classes import Label

# In the order of the codes in `kernels.linear`.
REASONS = (
    None,
    "the text is blank",
    "no evidence: the model knows no word of this text",
    "most of this text is unknown to the model",
    "the confidence is below the minimum",
    "this is a shop's filler, not a review",
)
_MOST_KEPT = 4_000_000  # probabilities held for an estimate of shares


def check_top(count: int) -> int:
    if count < 1:
        raise BayesError(Message("model.bad_top", count=count))
    return count


@dataclass(slots=True)
class Prediction:
    """`label` is None when the model does not know, and `reason` then says why.

    `confidence` is the probability of the class that `predict` gives.
    """

    label: Label | None
    confidence: float
    probabilities: dict[Label, float]
    reason: str | None = None

    @property
    def labels(self) -> list[Label]:
        """The labels given, the likeliest first. Only a multi-label model gives more than one."""
        return [] if self.label is None else [self.label]

    def top(self, count: int) -> list[tuple[Label, float]]:
        """The likeliest labels with their probabilities, the chosen one first."""
        ranked = sorted(self.probabilities.items(), key=lambda p: (p[0] != self.label, -p[1]))
        return ranked[: check_top(count)]


def prediction(labels: tuple[Label, ...], answer: list[float]) -> Prediction:
    best, reason = int(answer[BEST]), REASONS[int(answer[REASON])]
    # zip stops at the last class; its `strict` keyword would cost a tenth of a whole call.
    probabilities = dict(zip(labels, answer))  # noqa: B905
    return Prediction(None if reason else labels[best], answer[best], probabilities, reason)


class Predictions(Sequence[Prediction]):
    """Predictions in order, which can also be read a column at a time."""

    def __init__(
        self, classes: tuple[Label, ...], answers: np.ndarray, reference: Reference | None
    ) -> None:
        self.classes, self._answers, self._reference = classes, answers, reference

    def __len__(self) -> int:
        return len(self._answers)

    @overload
    def __getitem__(self, at: int) -> Prediction: ...
    @overload
    def __getitem__(self, at: slice) -> "Predictions": ...
    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return self._part(self._answers[at])
        return self._one(self._answers[at])

    def _part(self, answers: np.ndarray) -> "Predictions":
        return Predictions(self.classes, answers, self._reference)

    def _one(self, answer: np.ndarray) -> Prediction:
        return prediction(self.classes, answer.tolist())

    def __iter__(self) -> Iterator[Prediction]:
        for start in range(0, len(self), 1024):
            for answer in self._answers[start : start + 1024].tolist():
                yield prediction(self.classes, answer)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        more = f" and {len(self) - 5:,} more" if len(self) > 5 else ""
        return f"<Predictions {list(self[:5])}{more}>"

    @property
    def probabilities(self) -> np.ndarray:
        """[texts, classes]"""
        return self._answers[:, :-EXTRA]

    @property
    def best(self) -> np.ndarray:
        """Each text's place in `classes`, whether or not its answer is withheld."""
        return self._answers[:, BEST].astype(np.int32)

    @property
    def confidences(self) -> np.ndarray:
        """The probability of each text's best class."""
        return self._answers[np.arange(len(self)), self.best]

    @property
    def reasons(self) -> np.ndarray:
        """Each text's place in `REASONS`; 0 for an answered text."""
        return self._answers[:, REASON].astype(np.int32)

    @property
    def labels(self) -> list[Label | None]:
        """Each text's label, or None where it is withheld."""
        choices = np.array([*self.classes, None], object)
        return choices[np.where(self.reasons, -1, self.best)].tolist()

    @property
    def label_lists(self) -> list[list[Label]]:
        """Each text's `Prediction.labels`."""
        return [[] if label is None else [label] for label in self.labels]

    @property
    def chosen(self) -> np.ndarray:
        """bool[texts, classes]: what `predict` gives."""
        return self.best[:, None] == np.arange(len(self.classes))

    @property
    def given(self) -> np.ndarray:
        """The same without what is withheld."""
        return self.chosen & (self.reasons == 0)[:, None]

    @property
    def _counts(self) -> np.ndarray:
        return np.bincount(self.best[self.reasons == 0], minlength=len(self.classes))

    @cached_property
    def _tally(self) -> "Tally":
        return Tally(self.classes, self._reference).add(self)

    @property
    def counts(self) -> dict[Label, int]:
        """How many texts got each label."""
        return self._tally.counts

    @property
    def shares(self) -> dict[Label, float]:
        """Each class's share: corrected if the texts are like the training texts, else counted."""
        return self._tally.shares

    @property
    def shares_corrected(self) -> bool:
        """Whether `shares` allows for the model's mistakes, and is not the plain count."""
        return self._tally.shares_corrected

    @property
    def unlike_training(self) -> bool:
        """Whether the texts as a whole are of another kind than the training texts."""
        return self._tally.unlike_training


class Tally:
    """Counts and shares over a stream of `Predictions`, in bounded memory."""

    def __init__(self, classes: tuple[Label, ...], reference: Reference | None) -> None:
        self.classes, self._reference = classes, reference
        self.rows = self.unanswered = 0
        self._counts = np.zeros(len(classes), np.int64)
        self._kept = [np.empty((0, len(classes) + EXTRA), np.float32)]
        self._size, self._rate = 0, 1.0
        self._most = min(_MOST_KEPT // len(classes), 100_000)

    def add(self, predictions: Predictions) -> "Tally":
        """Count more predictions of the same model."""
        reasons = predictions.reasons
        self.rows += len(predictions)
        self.unanswered += int(np.count_nonzero(reasons))
        self._counts += predictions._counts
        if self._reference:
            self._keep(predictions._answers[(reasons != BLANK) & (reasons != FILLER)], self._rate)
            self._thin()
        return self

    def absorb(self, other: "Tally") -> None:
        """Add another tally of the same model, leaving that one as it is."""
        self.rows += other.rows
        self.unanswered += other.unanswered
        self._counts += other._counts
        self._thin(other._rate)
        self._keep(np.concatenate(other._kept), self._rate / other._rate)
        self._thin()

    def _thin(self, rate: float = 1.0) -> None:
        while self._size > self._most or self._rate > rate:
            kept, self._kept, self._size = np.concatenate(self._kept), [], 0
            self._rate /= 2
            self._keep(kept, 0.5)

    def _keep(self, answers: np.ndarray, rate: float) -> None:
        if rate < 1:
            chance = np.random.default_rng([self.rows, len(answers)])
            answers = answers[chance.random(len(answers)) < rate]
        self._kept.append(answers.astype(np.float32))
        self._size += len(answers)
        vars(self).pop("_true_shares", None)

    @property
    def counts(self) -> dict[Label, int]:
        return dict(zip(self.classes, self._counts.tolist(), strict=True))

    @cached_property
    def _true_shares(self) -> np.ndarray | None:
        if not self._reference or not self._size or not self._counts.any():
            return None
        kept = np.concatenate(self._kept)
        kept = kept[np.isin(kept[:, REASON], [0, UNCERTAIN])]
        return self._reference.true_shares(kept, self._counted) if len(kept) else None

    @property
    def unlike_training(self) -> bool:
        """Whether the texts as a whole are of another kind than those the model was measured on."""
        reference = self._reference
        return bool(reference and self._size and reference.is_unlike(np.concatenate(self._kept)))

    @property
    def _counted(self) -> np.ndarray:
        return self._counts / max(self.rows - self.unanswered, 1)

    @property
    def shares_corrected(self) -> bool:
        return self._true_shares is not None

    @property
    def shares(self) -> dict[Label, float]:
        shares = self._counted if self._true_shares is None else self._true_shares
        return dict(zip(self.classes, shares.tolist(), strict=True))

    @property
    def why_counted(self) -> str | None:
        if self.shares_corrected:
            return None
        if self._reference and self._reference.can_correct:
            return Message("model.unlike_reference")
        return Message("model.no_reference")
