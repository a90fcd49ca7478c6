"""From scores to several labels: each has its own probability, and its own threshold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayes.answers.decision import Decision
from bayes.kernels import passes
from bayes.kernels.linear import BEST, EXTRA, REASON, linked
from bayes.model.label_head import SCORES, LabelHead


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds.clip(-700, 700)))


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelDecision(Decision):
    head: LabelHead
    one_at_least: bool  # every training row had a label, so every text gets its likeliest

    kernel = staticmethod(passes.decide_all_labels)

    @cached_property
    def _needs(self) -> np.ndarray:
        """The probabilities that the caps ask for, under the present class weights."""
        needs = np.zeros(len(self.shifts))
        for number, need in self.caps.needs.items() if self.caps else ():
            assert self.caps
            odds = need * np.exp(self.shifts[number] - self.caps.shifts[number])
            needs[number] = odds / (odds + 1 - need) if need < 1 else need
        return needs

    @cached_property
    def thresholds(self) -> np.ndarray:
        head = self.head
        return np.maximum(
            sigmoid(np.interp(head.cuts, SCORES, head.link) + head.lifts), self._needs
        )

    @cached_property
    def policy(self) -> np.ndarray:
        """What `kernels.linear.decide_labels` takes."""
        lifts = self.head.lifts + self.shifts
        fallbacks = self._needs if self.one_at_least else self.thresholds
        return np.concatenate([lifts, self.thresholds, fallbacks, self.head.link, self._limits])

    def log_odds(self, score: float, label: int) -> float:
        lift = self.head.lifts[label] + self.shifts[label]
        return float(linked.py_func(score, self.head.link) + lift)

    def chosen(self, answers: np.ndarray) -> np.ndarray:
        """bool[texts, labels]: what `predict` gives."""
        chosen = answers[:, :-EXTRA] >= self.thresholds
        if self.one_at_least:
            chosen[np.arange(len(chosen)), answers[:, BEST].astype(np.intp)] = True
        if self.scope:  # "none of these" stands alone
            away = chosen[:, self.scope.other] | ~chosen.any(axis=1)
            chosen[away] = np.arange(chosen.shape[1]) == self.scope.other
        return chosen

    def given(self, answers: np.ndarray) -> np.ndarray:
        """The same without what `classify` withholds."""
        sure = answers[:, :-EXTRA] >= self.least_confidence
        return self.chosen(answers) & sure & (answers[:, REASON, None] == 0)

    def judge(self, scores: np.ndarray, familiarity: Any = 1.0) -> tuple[np.ndarray, Any]:
        answers = self.answers_to(scores, familiarity)
        return answers[:, :-EXTRA], self.chosen(answers)
