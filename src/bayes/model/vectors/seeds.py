"""What a model that was made from topics knows of its classes before any labelled row."""

from dataclasses import dataclass, replace

import numpy as np

from bayes.model.vectors.moments import Moments

# The real rows that it takes to move the seeds halfway. A move toward one class changes answers,
# and needs more of them than a move across, which only finds the texts' subject.
_WORTH, _WORTH_ACROSS = 15, 2
_NEAR = 0.35  # real texts lie this much as far from the centre as their topic's words do


@dataclass(frozen=True, eq=False)
class Seeds:
    moments: Moments  # of a few made-up rows for each class
    texts: int  # the unlabelled ones that placed them

    def with_rows(self, real: Moments) -> Moments:
        """The made-up rows, moved to where the real ones show such texts to lie, and those."""
        own = self.moments
        seeded = own.rows[:-1] > 0
        centre = own.sums[-1] / own.rows[-1]
        offsets = own.sums[:-1][seeded] / own.rows[:-1][seeded, None] - centre
        rows, sums = real.rows[:-1][seeded], real.sums[:-1][seeded]
        missed = sums.sum(axis=0) - rows @ (centre + _NEAR * offsets)
        toward = np.linalg.lstsq(offsets.T, missed, rcond=1e-4)[0] @ offsets
        seen = rows.sum() + self.texts
        shift = toward / (seen + _WORTH) + (missed - toward) / (seen + _WORTH_ACROSS)
        mixed = np.outer(own.sums[-1], shift)
        scatter = own.scatter + mixed + mixed.T + own.rows[-1] * np.outer(shift, shift)
        return real + Moments(own.rows, own.sums + np.outer(own.rows, shift), scatter)

    def relabel(self, places: np.ndarray, classes: int) -> "Seeds":
        return replace(self, moments=self.moments.relabel(places, classes))
