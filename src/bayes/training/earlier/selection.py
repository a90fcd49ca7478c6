"""How far a batch of new rows is from a fair sample, judged by the model that is to learn it.

People teach a model its mistakes, its doubts, or rows that it has seen. Taken for a sample, such a
batch would say that the model is wrong, unsure or perfect everywhere.
"""

from dataclasses import dataclass

import numpy as np

from bayes.answers.decision import Decision
from bayes.model.heads.held_out import SEEN, HeldOut, gap

MOST_LOPSIDED = 0.05  # see `lopsidedness`
_ALLOWANCE = 1.25  # a new kind of text may have this many times the odds of a mistake
_MOST_UNLIKE, _MOST_OFF = 0.1, 0.04  # for a fair sample: in any trait, and in accuracy


def lopsidedness(old: np.ndarray, new: np.ndarray) -> float:
    """The share of the new rows by which their mix of classes is off, beyond chance."""
    expected = old / (old.sum() or 1) * new.sum()
    off = np.maximum(np.abs(new - expected) - 2 * np.sqrt(expected), 0)
    return float(off.sum() / 2 / (new.sum() or 1))


def missing_classes(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """For each of a batch's rows, by its class, how many of other classes were left out.

    This is for a model without counts, where only the batch can show what all texts share. Rows of
    a new class show less of that than the others.
    """
    known = old > 0
    off = lopsidedness(old[known], new[known]) if new[known].any() else 0.0
    return np.where(known, 3 * min(3 * off, 1) ** 2, 0.3)


@dataclass(frozen=True)
class Selection:
    batch: HeldOut  # scored by the model before it learned them
    decision: Decision

    def _chances(self, rows: HeldOut) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Whether each row is got right, the confidence, and the probability of its label."""
        probabilities, best = self.decision.judge(rows)
        if rows.multi_label:  # a row is right if all its labels are
            confidence, own = (
                np.where(each, probabilities, 1 - probabilities).prod(axis=1)
                for each in (best, rows.classes)
            )
            return (best == rows.classes).all(axis=1), confidence, own
        own = probabilities[np.arange(len(rows)), rows.classes]
        return best == rows.classes, probabilities.max(axis=1), own

    @property
    def missing(self) -> float:
        """For each row of the batch, how many that the model got right were left out of it."""
        right, confidence, _ = self._chances(self.batch)
        due = (~right).sum() * confidence.sum() / (1 - confidence).sum() / _ALLOWANCE
        return float(max(due - right.sum(), 0)) / len(right)

    @property
    def weights(self) -> np.ndarray:
        """Each row's say in calibration: less for surplus mistakes, and none if it was seen."""
        right, confidence, _ = self._chances(self.batch)
        # In a fair sample these two sums are equal (Mantel and Haenszel 1959).
        doubted, trusted = (1 - confidence[right]).sum(), confidence[~right].sum()
        weights = np.where(right, 1, min(_ALLOWANCE * doubted / (trusted + 1e-9), 1))
        return weights * (self.batch.familiarity < SEEN)

    def resembles(self, usual: HeldOut) -> bool:
        """Whether the batch could be more of the rows that the model was measured on."""
        (right, _, own), (usually_right, _, usual_own) = map(self._chances, (self.batch, usual))
        found = self.batch.familiarity, self.batch.words, own
        expected = usual.familiarity, usual.words, usual_own
        off = abs(right.mean() - usually_right.mean())
        mixes = (np.cumsum(each.truth.sum(axis=0)) for each in (self.batch, usual))
        mix = np.abs(np.subtract(*(each / max(each[-1], 1) for each in mixes))).max()
        return bool(off <= _MOST_OFF and max(mix, *map(gap, found, expected)) <= _MOST_UNLIKE)
