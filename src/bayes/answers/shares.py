"""The true mix of classes among texts, where they are of the kind that the model was trained on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayes.answers.decision import Decision
from bayes.intervals import effective_rows
from bayes.kernels.linear import EXTRA, FAMILIARITY, WORDS
from bayes.model.heads.held_out import HeldOut, gap

_MOST_UNLIKE = 0.12  # see `Reference.distance`


def likeliest_mix(probabilities: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """The mix of classes that best explains the probabilities (Saerens et al. 2002)."""
    ratios = np.ascontiguousarray((probabilities / priors).T, np.float32)
    # A few more rows in the training mix: without them a handful of texts gives 0% or 100%, and
    # with a hundred classes the estimate is noisier than counting.
    shares, ballast = priors, priors * (2 * len(priors) - 3)
    for _ in range(500):
        now = shares.astype(np.float32)
        inverse = 1 / np.einsum("k,kn->n", now, ratios)
        expected = np.einsum("kn,n->k", ratios, inverse) * shares + ballast
        shares, before = expected / expected.sum(), shares
        if np.abs(shares - before).max() < 1e-5:
            break
    return shares


def _verdicts(probabilities: np.ndarray) -> np.ndarray:
    """One number a text, which orders texts by their likeliest class and then by its chance."""
    return probabilities.argmax(axis=1) + probabilities.max(axis=1)


@dataclass(frozen=True, eq=False)
class Reference:
    """How the model answers texts of its own kind."""

    held_out: HeldOut
    decision: Decision

    @property
    def can_correct(self) -> bool:
        """Only where each text is of one of the classes that were measured."""
        return not (self.held_out.multi_label or self.decision.scope)

    @cached_property
    def _probabilities(self) -> np.ndarray:
        """Without class weights, which would only blur the comparison."""
        plain = replace(self.decision, shifts=0 * self.decision.shifts)
        return plain.judge(self.held_out)[0]

    def _unweighted(self, answers: np.ndarray) -> np.ndarray:
        shifts = self.decision.shifts
        odds = answers[:, :-EXTRA] * np.exp(shifts.min() - shifts) + 1e-300
        return odds / odds.sum(axis=1, keepdims=True)

    def distance(self, answers: np.ndarray, mix: np.ndarray) -> float:
        """How unlike the held-out texts these are, from 0 to 1, once those have the same `mix`.

        It is the largest gap between the two in familiarity, in length or in the model's verdicts.
        """
        held = self.held_out
        weights = (
            held.weights * mix[held.classes] / np.bincount(held.classes, held.weights)[held.classes]
        )
        pairs = [
            (answers[:, FAMILIARITY].astype(np.float16), held.familiarity),
            (answers[:, WORDS], held.words),
            (_verdicts(self._unweighted(answers)), _verdicts(self._probabilities)),
        ]
        return max(gap(found, usual, weights) for found, usual in pairs)

    def _mix(self, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The texts' probabilities, the usual mix of classes, and theirs."""
        probabilities = self._unweighted(answers)
        priors = np.average(self._probabilities, 0, self.held_out.weights)
        return probabilities, priors, likeliest_mix(probabilities, priors)

    def is_unlike(self, answers: np.ndarray) -> bool:
        """Whether the texts fail the check by more than chance could explain."""
        held = self.held_out
        if held.multi_label:  # with no one class to weigh the rows by
            pairs = (
                (answers[:, FAMILIARITY].astype(np.float16), held.familiarity),
                (answers[:, WORDS], held.words),
            )
            distance = max(gap(found, usual, held.weights) for found, usual in pairs)
        else:
            distance = self.distance(answers, self._mix(answers)[2])
        chance = 1.63 * np.sqrt(1 / len(answers) + 1 / effective_rows(held.weights))  # once in 100
        return bool(distance > _MOST_UNLIKE + chance)

    def true_shares(self, answers: np.ndarray, counted: np.ndarray) -> np.ndarray | None:
        """None unless the texts differ from the training texts in their mix of classes alone."""
        if not self.can_correct:
            return None
        probabilities, priors, mix = self._mix(answers)
        if (distance := self.distance(answers, mix)) > _MOST_UNLIKE:
            return None
        # A correction is cut by as much as could be noise, or could come from the distance left.
        posteriors = probabilities * (mix / priors)
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        spread = (mix * (1 - mix)).sum()
        unexplained = spread * max(spread / (posteriors.var(axis=0).sum() + 1e-9) - 1, 0)
        noise = unexplained * (1 / len(answers) + 1 / effective_rows(self.held_out.weights))
        size = np.square(mix - counted).sum() + 1e-12
        return counted + (mix - counted) * max(1 - 2 * (noise + distance**2) / size, 0)
