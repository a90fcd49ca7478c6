"""From scores to several labels: each has its own probability, and its own threshold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayes.answers.decision import Decision
from bayes.kernels import passes
from bayes.kernels.linear import BEST, EXTRA, REASON, linked
from bayes.model.heads.label_head import SCORES, LabelHead


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    """Never 0 or 1."""
    return 1 / (1 + np.exp(-log_odds.clip(-690, 36)))


def logit(chances: Any) -> np.ndarray:
    chances = np.clip(chances, 0, 1)
    with np.errstate(divide="ignore"):
        return np.log(chances) - np.log1p(-chances)


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelDecision(Decision):
    head: LabelHead
    one_at_least: bool  # every training row had a label, so every text gets its likeliest

    @cached_property
    def _needs(self) -> np.ndarray:
        """The log-odds that the caps ask for, under the present class weights."""
        needs = np.full(len(self.shifts), -np.inf)
        if not self.caps:
            return needs
        needs[list(self.caps.needs)] = logit(list(self.caps.needs.values()))
        return needs + self.shifts - self.caps.shifts

    @cached_property
    def _cuts(self) -> np.ndarray:
        head = self.head
        return np.maximum(np.interp(head.cuts, SCORES, head.link) + head.lifts, self._needs)

    @cached_property
    def thresholds(self) -> np.ndarray:
        """The probability from which each label is given."""
        return sigmoid(self._cuts)

    @cached_property
    def policy(self) -> np.ndarray:
        """What `kernels.linear.decide_labels` takes."""
        head, fallbacks = self.head, self._needs if self.one_at_least else self._cuts
        least = np.broadcast_to(logit(self.least_confidence), len(self.shifts))
        parts = head.lifts + self.shifts, self._cuts, fallbacks, head.link, least, self._limits
        return np.concatenate(parts)

    def log_odds(self, score: float, label: int) -> float:
        lift = self.head.lifts[label] + self.shifts[label]
        return float(linked(score, self.head.link) + lift)

    def apply(self, answers: np.ndarray) -> np.ndarray:
        passes.decide_all_labels(answers, self.policy)
        answers[:, :-EXTRA] = sigmoid(answers[:, :-EXTRA])
        return answers

    def choose(self, answers: np.ndarray) -> np.ndarray:
        """`chosen(apply(answers))`, without the cost of the probabilities."""
        passes.decide_all_labels(answers, self.policy)
        return self._passing(answers, self._cuts)

    def chosen(self, answers: np.ndarray) -> np.ndarray:
        """bool[texts, labels]: what `predict` gives."""
        return self._passing(answers, self.thresholds)

    def _passing(self, answers: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        chosen = answers[:, :-EXTRA] >= thresholds
        if self.one_at_least:
            chosen[np.arange(len(chosen)), answers[:, BEST].astype(np.intp)] = True
        if self.scope:  # "none of these" stands alone
            away = answers[:, BEST] == self.scope.other
            chosen[away] = np.arange(chosen.shape[1]) == self.scope.other
        return chosen

    def given(self, answers: np.ndarray) -> np.ndarray:
        """The same without what `classify` withholds."""
        sure = answers[:, :-EXTRA] >= self.least_confidence
        return self.chosen(answers) & sure & (answers[:, REASON, None] == 0)
