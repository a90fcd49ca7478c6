"""The head: a slope for each kind of score and a bias for each class, and then a curve."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

Scores = Mapping[str, np.ndarray]  # [rows, classes] under the name of its slope
FEWEST_ROWS = 60  # below this the default head is used as it is


class Curve(NamedTuple):
    """How scores become probabilities, before any class weights."""

    steady: float  # scores are multiplied by this
    fading: float  # plus this times `kernels.linear.fade`
    doubt: float  # the odds that a label has nothing to do with its text


STRAIGHT = Curve(1.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Head:
    slopes: dict[str, float]
    bias: np.ndarray
    prior: float  # the slope of ln(each class's share of the rows)
    curve: Curve = STRAIGHT

    def offsets(self, rows: np.ndarray) -> np.ndarray:
        return self.bias + self.prior * np.log((rows + 1) / (rows + 1).sum())

    def logits(self, scores: Scores, rows: np.ndarray) -> np.ndarray:
        parts = (slope * scores[name] for name, slope in self.slopes.items() if slope)
        return sum(parts, self.offsets(rows))

    def over(self, other: "Head") -> Self:
        """This head's way from scores to probabilities, on the other's scores."""
        return replace(self, slopes=other.slopes, bias=other.bias, prior=other.prior)

    def __mul__(self, factor: float) -> "Head":
        slopes = {name: slope * factor for name, slope in self.slopes.items()}
        return Head(slopes, self.bias * factor, self.prior * factor, self.curve)

    def toward(self, other: "Head", share: float) -> "Head":
        """A weighted average, with `share` of the other."""
        share = float(share)
        slopes = {
            name: (1 - share) * slope + share * other.slopes[name]
            for name, slope in self.slopes.items()
        }
        prior = self.prior + share * (other.prior - self.prior)
        curve = Curve(*(a + share * (b - a) for a, b in zip(self.curve, other.curve, strict=True)))
        return Head(slopes, (1 - share) * self.bias + share * other.bias, prior, curve)

    def relabel(self, places: np.ndarray, classes: int) -> "Head":
        bias = np.zeros(classes)
        bias[places] = self.bias
        return replace(self, bias=bias)
