"""From scores to answers: the curve, the class weights, the caps, and reasons to abstain."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayes.kernels import passes
from bayes.kernels.linear import BEST, EVIDENCE, EXTRA, FAMILIARITY, KNOWN_WORDS, WORDS
from bayes.model.heads.head import Curve
from bayes.model.heads.held_out import HeldOut
from bayes.model.heads.scope import Scope
from bayes.model.labelled.policy import Caps


@dataclass(frozen=True, eq=False)
class Decision:
    curve: Curve
    shifts: np.ndarray  # the logarithms of the class weights
    caps: Caps | None = None
    scope: Scope | None = None
    least_known: float = 0.0  # the share of a text's words that the model must know
    least_confidence: float | np.ndarray = 0.0  # for all classes, or for each
    fillers: tuple[int, ...] = ()
    even_fillers: bool = False

    @property
    def _limits(self) -> np.ndarray:
        scope = self.scope or Scope(-1)
        first = [self.least_known, scope.other, scope.threshold, *scope.slopes, self.even_fillers]
        return np.concatenate([first, self.fillers])

    @cached_property
    def policy(self) -> np.ndarray:
        """What `kernels.linear.decide` takes."""
        needs, capped = np.zeros((2, len(self.shifts)))
        if self.caps:
            needs[list(self.caps.needs)] = list(self.caps.needs.values())
            capped = self.caps.shifts
        weights = [np.exp(shifts - shifts.max()) for shifts in (self.shifts, capped)]
        least = np.broadcast_to(self.least_confidence, len(self.shifts))
        return np.concatenate([*weights, needs, self.curve, least, self._limits])

    def apply(self, answers: np.ndarray) -> np.ndarray:
        """Turn rows of answers that hold scores into ones that hold probabilities, in place."""
        passes.decide_all(answers, self.policy)
        return answers

    def choose(self, answers: np.ndarray) -> np.ndarray:
        """What `predict` gives, for rows of answers that hold scores."""
        return self.chosen(self.apply(answers))

    def chosen(self, answers: np.ndarray) -> np.ndarray:
        """What `predict` gives, for rows of answers that hold probabilities."""
        return answers[:, BEST].astype(np.int32)

    def judge(self, rows: HeldOut) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities and the chosen classes of held-out rows."""
        answers = np.pad(rows.scores.astype(float), ((0, 0), (0, EXTRA)))
        answers[:, FAMILIARITY], answers[:, EVIDENCE] = rows.familiarity, 1
        answers[:, WORDS], answers[:, KNOWN_WORDS] = rows.words, rows.known_words
        return self.apply(answers)[:, :-EXTRA], self.chosen(answers)
