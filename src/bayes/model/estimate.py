"""What held-out rows show of a model: how accurate it is, and what its kind of text is like."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bayes.errors import listing
from bayes.intervals import wilson
from bayes.kernels.linear import BEST
from bayes.model.calibration import FEWEST_ROWS
from bayes.model.classes import Label
from bayes.model.decision import Decision

# Why a model has no estimate.
TOO_FEW = f"there are under {FEWEST_ROWS} distinct rows"
TOO_ALIKE = "the rows hold too many near copies to keep them apart"
NOT_A_SAMPLE = "the rows that it learned last are not known to be a fair sample"
CHANGED = "the model has changed since it was measured"
NOT_MEASURED = "it was not measured as it now answers"
SEEN = 0.8  # the familiarity from which a row may be one that the model has seen
_MOST_ROWS, _MOST_SCORES = 15_000, 1_500_000  # that a model keeps


class Found(NamedTuple):
    """How many of a class's held-out rows were given that class."""

    right: int
    rows: int


@dataclass(frozen=True)
class Estimate:
    """Accuracy on training texts that were held out with all their near copies."""

    correct: int
    rows: int
    baseline: float  # the accuracy of always giving the commonest label
    missed: dict[Label, Found] = field(default_factory=dict)  # classes found under half the time

    @property
    def accuracy(self) -> float:
        return self.correct / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.correct, self.rows)

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"{self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}, on {self.rows:,} held-out "
            f"rows), against a baseline of {self.baseline:.1%} for the commonest label"
            + (f"; it mostly misses {listing(self.missed, 3)}" if self.missed else "")
        )


class Traits(NamedTuple):
    """What can be told of texts without their labels, a column each."""

    familiarity: np.ndarray  # the share of a text's features that the model knows
    words: np.ndarray  # how many distinct words it has


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Distinct training rows, as scored by models that had not seen them. It holds no text."""

    classes: np.ndarray
    scores: np.ndarray  # [rows, classes], before the curve
    traits: Traits

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, chosen: np.ndarray | slice) -> "HeldOut":
        traits = Traits(*(column[chosen] for column in self.traits))
        return HeldOut(self.classes[chosen], self.scores[chosen], traits)

    def to_keep(self) -> "HeldOut":
        """As few rows and digits as a model needs."""
        some = self[:: -(-len(self) // min(_MOST_ROWS, _MOST_SCORES // self.scores.shape[1]))]
        scores = some.scores - some.scores.max(axis=1, keepdims=True)
        traits = Traits(
            some.traits.familiarity.astype(np.float16), some.traits.words.astype(np.int32)
        )
        return HeldOut(some.classes, scores.clip(-6e4).astype(np.float16), traits)

    def estimate(self, labels: tuple[Label, ...], decision: Decision) -> Estimate:
        hits = self.classes[decision.answers(self.scores)[:, BEST] == self.classes]
        right, rows = (np.bincount(each, None, len(labels)) for each in (hits, self.classes))
        # The largest first, which matter most. A class with no held-out row was never found.
        missed = {
            labels[k]: Found(int(right[k]), int(rows[k]))
            for k in np.argsort(-rows, kind="stable")
            if 2 * right[k] < max(rows[k], 1)
        }
        return Estimate(len(hits), len(self), int(rows.max()) / len(self), missed)


def gap(values: np.ndarray, reference: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The largest difference between two samples' cumulative shares (Kolmogorov-Smirnov)."""
    weights = np.ones(len(reference)) if weights is None else weights
    _, places = np.unique(np.append(values, reference), return_inverse=True)
    steps = np.append(np.full(len(values), 1 / len(values)), -weights / weights.sum())
    return float(np.abs(np.bincount(places, steps).cumsum()).max())
