"""From scores to answers: the curve, the class weights, the caps, and reasons to abstain."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayes.kernels import passes
from bayes.kernels.linear import BEST, EXTRA
from bayes.model.head import Curve
from bayes.model.policy import Caps


@dataclass(frozen=True, eq=False)
class Decision:
    curve: Curve
    shifts: np.ndarray  # the logarithms of the class weights
    caps: Caps | None = None
    least_known: float = 0.0  # the share of a text's words that the model must know
    least_confidence: float | np.ndarray = 0.0  # for all classes, or for each
    fillers: tuple[int, ...] = ()

    kernel = staticmethod(passes.decide_all)

    @property
    def _limits(self) -> np.ndarray:
        least = np.broadcast_to(self.least_confidence, len(self.shifts))
        return np.concatenate([least, [self.least_known], self.fillers])

    @cached_property
    def policy(self) -> np.ndarray:
        """What `kernels.linear.decide` takes."""
        needs, capped = np.zeros((2, len(self.shifts)))
        if self.caps:
            needs[list(self.caps.needs)] = list(self.caps.needs.values())
            capped = self.caps.shifts
        weights = [np.exp(shifts - shifts.max()) for shifts in (self.shifts, capped)]
        return np.concatenate([*weights, needs, self.curve, self._limits])

    def apply(self, answers: np.ndarray) -> np.ndarray:
        """Turn rows of answers that hold scores into ones that hold probabilities, in place."""
        self.kernel(answers, self.policy)
        return answers

    def answers_to(self, scores: np.ndarray) -> np.ndarray:
        return self.apply(np.pad(scores.astype(float), ((0, 0), (0, EXTRA))))

    def judge(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities and the chosen classes, for bare scores."""
        answers = self.answers_to(scores)
        return answers[:, :-EXTRA], answers[:, BEST].astype(np.int32)
