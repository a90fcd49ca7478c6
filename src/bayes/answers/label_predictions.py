"""What a multi-label classifier answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from bayes.answers.label_decision import LabelDecision
from bayes.answers.predictions import REASONS, Prediction, Predictions
from bayes.answers.shares import Reference
from bayes.kernels.linear import BEST, REASON
from bayes.model.labelled.classes import Label
from bayes.text.buffers import offsets_of


@dataclass(slots=True)
class LabelPrediction(Prediction):
    """`labels` has the likeliest first, which is `label`. With no `reason`, none is an answer."""

    labels: list[Label] = field(default_factory=list)


class LabelPredictions(Predictions):
    def __init__(
        self,
        classes: tuple[Label, ...],
        answers: np.ndarray,
        reference: Reference | None,
        decision: LabelDecision,
    ) -> None:
        super().__init__(classes, answers, reference)
        self._decision = decision

    def _part(self, answers: np.ndarray) -> "LabelPredictions":
        return LabelPredictions(self.classes, answers, self._reference, self._decision)

    def _one(self, answer: np.ndarray) -> Prediction:
        return next(iter(self._part(answer[None])))

    def __iter__(self) -> Iterator[Prediction]:
        for row, labels in zip(self._answers, self.label_lists, strict=True):
            answer = row.tolist()
            first, confidence = labels[0] if labels else None, answer[int(answer[BEST])]
            probabilities = dict(zip(self.classes, answer, strict=False))
            reason = REASONS[int(answer[REASON])]
            yield LabelPrediction(first, confidence, probabilities, reason, labels)

    @property
    def chosen(self) -> np.ndarray:
        return self._decision.chosen(self._answers)

    @cached_property
    def given(self) -> np.ndarray:
        return self._decision.given(self._answers)

    @property
    def ranked(self) -> tuple[np.ndarray, np.ndarray]:
        """The labels given, the likeliest first: where each text's begin, and their places."""
        rows, places = np.nonzero(self.given)
        order = np.lexsort((-self._answers[rows, places], rows))
        return offsets_of(np.bincount(rows, minlength=len(self))), places[order]

    @property
    def label_lists(self) -> list[list[Label]]:
        offsets, places = self.ranked
        labels = [self.classes[place] for place in places.tolist()]
        return [labels[start:stop] for start, stop in pairwise(offsets.tolist())]

    @property
    def labels(self) -> list[Label | None]:
        return [labels[0] if labels else None for labels in self.label_lists]

    @property
    def _counts(self) -> np.ndarray:
        return self.given.sum(axis=0)
