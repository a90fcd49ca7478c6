"""The head of a multi-label model, where each label has a probability and a threshold."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from bayes.kernels.linear import KNOTS, LOWEST_KNOT
from bayes.model.heads.head import Head

SCORES = LOWEST_KNOT + np.arange(KNOTS, dtype=float)  # at which the link is given
# Far above its threshold, a label is absent more often than a straight line would say.
USUAL_LINK = np.interp(SCORES, [-12, -5, -1, 3, 12], [-10, -7, -0.5, 2.5, 5])
USUAL_CUT = -1.2


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelHead(Head):
    """A label's log-odds are `link` at its score, plus its lift. Calibration moves no score."""

    link: np.ndarray  # rising, and the same for all labels
    lifts: np.ndarray
    cuts: np.ndarray  # the score from which each label is given

    @staticmethod
    def usual(slopes: dict[str, float], classes: int, prior: float) -> "LabelHead":
        zeros, cuts = np.zeros(classes), np.full(classes, USUAL_CUT)
        return LabelHead(slopes, zeros, prior, link=USUAL_LINK, lifts=zeros, cuts=cuts)

    def __mul__(self, factor: float) -> Self:
        return replace(self, link=self.link * factor, lifts=self.lifts * factor)

    def toward(self, other: Any, share: float) -> Self:
        mixed = {
            name: (1 - share) * getattr(self, name) + share * getattr(other, name)
            for name in ("link", "lifts", "cuts")
        }
        return replace(self, **mixed)

    def relabel(self, places: np.ndarray, classes: int) -> Self:
        lifts, cuts = np.full(classes, self.lifts.mean()), np.full(classes, self.cuts.mean())
        lifts[places], cuts[places] = self.lifts, self.cuts
        return replace(self, bias=np.zeros(classes), lifts=lifts, cuts=cuts)
