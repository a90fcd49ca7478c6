"""What held-out rows show of a model: how accurate it is, and what its kind of text is like."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bayes.intervals import wilson
from bayes.messages import Message, listing
from bayes.model.heads.head import FEWEST_ROWS
from bayes.model.labelled.classes import Label

# Why a model has no estimate. Model files store these; `messages.reason` translates them.
TOO_FEW = f"there are under {FEWEST_ROWS} distinct rows"
TOO_ALIKE = "the rows hold too many near copies to keep them apart"
UNCLEAR = "near copies among the rows cannot be told from texts that are merely alike"
NOT_A_SAMPLE = "the rows that it learned last are not known to be a fair sample"
CHANGED = "the model has changed since it was measured"
NO_ROWS = "it has learned no labelled row"
NOT_MEASURED = "it was not measured as it now answers"
BEYOND_DOUBT = 0.94  # an accuracy that stands even if UNCLEAR: copies hide under half the mistakes
SEEN = 0.8  # the familiarity from which a row may be one that the model has seen
_MOST_ROWS, _MOST_SCORES = 15_000, 2_000_000  # that a model keeps


class Found(NamedTuple):
    """How many of a class's held-out rows were given that class."""

    right: int
    rows: int


@dataclass(frozen=True)
class Estimate:
    """Accuracy on training texts that were held out with all their near copies."""

    accuracy: float
    rows: int  # with weights, as many rows of equal weight as would tell as much
    baseline: float  # the accuracy of always giving the commonest label
    missed: dict[Label, Found] = field(default_factory=dict)  # classes found under half the time

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.accuracy * self.rows, self.rows)

    def __str__(self) -> str:
        low, high = self.interval
        said = self._against(
            Message("model.estimated", accuracy=self.accuracy, low=low, high=high, rows=self.rows)
        )
        if self.missed:
            return Message("model.estimate_misses", estimate=said, labels=listing(self.missed, 3))
        return said

    def _against(self, accuracy: Message) -> Message:
        return Message("model.against_baseline", accuracy=accuracy, baseline=self.baseline)


@dataclass(frozen=True)
class LabelEstimate(Estimate):
    """`accuracy` is the share of texts whose labels are all right, and none is lacking."""

    micro_f1: float = 0.0
    macro_f1: float = 0.0

    def _against(self, accuracy: Message) -> Message:
        f1 = {"micro": self.micro_f1, "macro": self.macro_f1}
        return Message(
            "model.against_baseline_several", **f1, accuracy=accuracy, baseline=self.baseline
        )


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Distinct training rows, as scored by models that had not seen them. It holds no text."""

    classes: np.ndarray  # for a multi-label model, bool[rows, labels]
    scores: np.ndarray  # [rows, classes], before the curve or the link
    familiarity: np.ndarray  # the share of each text's features that the model knows
    words: np.ndarray  # how many distinct words each has
    known_words: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def multi_label(self) -> bool:
        return self.classes.ndim == 2

    @property
    def truth(self) -> np.ndarray:
        """bool[rows, classes]"""
        each = np.arange(self.scores.shape[1])
        return self.classes if self.multi_label else self.classes[:, None] == each

    def __getitem__(self, chosen: np.ndarray | slice) -> "HeldOut":
        return HeldOut(*(column[chosen] for column in vars(self).values()))

    def to_keep(self) -> "HeldOut":
        """As few rows and digits as a model needs."""
        some = self[:: -(-len(self) // min(_MOST_ROWS, _MOST_SCORES // self.scores.shape[1]))]
        level = 0 if self.multi_label else some.scores.max(axis=1, keepdims=True)
        scores = (some.scores - level).clip(-6e4, 6e4)
        return HeldOut(
            some.classes, scores.astype(np.float16), some.familiarity.astype(np.float16),
            some.words.astype(np.int32), some.known_words.astype(np.int32),
            some.weights.astype(np.float32),
        )  # fmt: skip


def gap(values: np.ndarray, reference: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The largest difference between two samples' cumulative shares (Kolmogorov-Smirnov)."""
    weights = np.ones(len(reference)) if weights is None else weights
    _, places = np.unique(np.append(values, reference), return_inverse=True)
    steps = np.append(np.full(len(values), 1 / len(values)), -weights / weights.sum())
    return float(np.abs(np.bincount(places, steps).cumsum()).max())
