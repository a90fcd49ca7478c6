"""From scores to answers: the curve, the class weights, the caps, and reasons to abstain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayes.intervals import effective_rows
from bayes.kernels import passes
from bayes.kernels.linear import BEST, EXTRA
from bayes.model.head import Curve
from bayes.model.held_out import Estimate, Found
from bayes.model.policy import Caps, class_shifts
from bayes.model.trained import Model


@dataclass(frozen=True, eq=False)
class Decision:
    curve: Curve
    shifts: np.ndarray  # the logarithms of the class weights
    caps: Caps | None = None
    least_known: float = 0.0  # the share of a text's words that the model must know
    least_confidence: float = 0.0
    fillers: tuple[int, ...] = ()

    @staticmethod
    def of(model: Model, class_weight: Any = None) -> "Decision":
        """The model's decision, which never abstains."""
        shifts = class_shifts(model.labels, model.rows, class_weight)
        return Decision(model.head.curve, shifts, model.caps)

    @cached_property
    def policy(self) -> np.ndarray:
        """What `kernels.linear.decide` takes."""
        needs, capped = np.zeros((2, len(self.shifts)))
        if self.caps:
            needs[list(self.caps.needs)] = list(self.caps.needs.values())
            capped = self.caps.shifts
        weights = [np.exp(shifts - shifts.max()) for shifts in (self.shifts, capped)]
        limits = self.least_known, self.least_confidence
        return np.concatenate([*weights, needs, self.curve, limits, self.fillers])

    def apply(self, answers: np.ndarray) -> np.ndarray:
        """Turn rows of answers that hold scores into ones that hold probabilities, in place."""
        passes.decide_all(answers, self.policy)
        return answers

    def judge(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities and the chosen classes, for bare scores."""
        answers = self.apply(np.pad(scores.astype(float), ((0, 0), (0, EXTRA))))
        return answers[:, :-EXTRA], answers[:, BEST].astype(np.int32)


def estimate_of(model: Model, class_weight: Any = None) -> Estimate | None:
    """The accuracy of the answers as they are given, caps and class weights included."""
    if not (held := model.held_out):
        return None if class_weight else model.stated
    hits, count = (
        Decision.of(model, class_weight).judge(held.scores)[1] == held.classes,
        len(model.labels),
    )
    right, rows = (np.bincount(held.classes, w, count) for w in (held.weights * hits, held.weights))
    found, sizes = (np.bincount(each, None, count) for each in (held.classes[hits], held.classes))
    # The largest first, which matter most. A class with no held-out row was never found.
    missed = {
        model.labels[k]: Found(int(found[k]), int(sizes[k]))
        for k in np.argsort(-rows, kind="stable")
        if 2 * right[k] < rows[k] or not rows[k]
    }
    total = rows.sum()
    size = round(effective_rows(held.weights))
    return Estimate(float(right.sum() / total), size, float(rows.max() / total), missed)
