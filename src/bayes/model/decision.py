"""From scores to probabilities and a class: the curve, the class weights and the caps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bayes.kernels import passes
from bayes.kernels.linear import EXTRA


class Curve(NamedTuple):
    """How scores become probabilities, before any class weights."""

    steady: float  # scores are multiplied by this
    fading: float  # plus this times `kernels.linear.fade`
    doubt: float  # the odds that a label has nothing to do with its text


STRAIGHT = Curve(1.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Caps:
    """Limits on false positives, by class number.

    A class's probability is compared with its need under the class weights that the need was
    chosen with, so that no later weight can lift a text over it.
    """

    needs: dict[int, float]
    rates: dict[int, float]  # what was asked for, where that is known
    shifts: np.ndarray  # the logarithms of those weights
    proven: bool

    def __add__(self, other: "Caps | None") -> "Caps":
        """These caps, and the other's for the classes that have none here."""
        if not other:
            return self
        return Caps(other.needs | self.needs, other.rates | self.rates, self.shifts, proven=False)

    def relabel(self, places: np.ndarray, classes: int) -> "Caps":
        """Move class k to `places[k]`, or drop it if that is negative."""
        shifts = np.zeros(classes)
        shifts[places[places >= 0]] = self.shifts[places >= 0]
        needs, rates = (
            {int(places[k]): value for k, value in each.items() if places[k] >= 0}
            for each in (self.needs, self.rates)
        )
        return replace(self, needs=needs, rates=rates, shifts=shifts)


@dataclass(frozen=True, eq=False)
class Decision:
    curve: Curve
    shifts: np.ndarray  # the logarithms of the class weights
    caps: Caps | None = None

    def policy(
        self,
        bias: np.ndarray,
        least_known: float = 0.0,
        least_confidence: float = 0.0,
        fillers: Sequence[int] = (),
    ) -> np.ndarray:
        """What `kernels.linear.decide` takes."""
        needs, capped = np.zeros((2, len(bias)))
        if self.caps:
            needs[list(self.caps.needs)] = list(self.caps.needs.values())
            capped = self.caps.shifts
        weights = [np.exp(shifts - shifts.max()) for shifts in (self.shifts, capped)]
        limits = [*self.curve, least_known, least_confidence]
        return np.concatenate([bias, *weights, needs, limits, fillers])

    def answers(self, scores: np.ndarray) -> np.ndarray:
        """Rows of answers for scores that hold their bias already."""
        answers = np.zeros((len(scores), len(self.shifts) + EXTRA))
        answers[:, :-EXTRA] = scores
        passes.decide_all(answers, self.policy(np.zeros(len(self.shifts))))
        return answers

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return self.answers(scores)[:, :-EXTRA]
