"""Measure the ready-made model without its neutral class, where no true label is neutral."""

from dataclasses import replace

import numpy as np

from bayes.answers.decision import Decision
from bayes.answers.measuring.measures import Evaluation
from bayes.answers.measuring.scoreboards import Scoreboard, SingleLabelBoard, scoreboard
from bayes.answers.predictions import Predictions
from bayes.answers.scorer import Scorer
from bayes.kernels.linear import ANSWERED, EXTRA, REASON, UNCERTAIN
from bayes.messages import Message
from bayes.model.heads.head import STRAIGHT
from bayes.model.labelled.label_matrix import LabelMatrix
from bayes.model.neutral import LABELS, NEGATIVE, NEUTRAL, POLE_PLACES, POLES, POSITIVE, has_neutral


class NeutralBoard(SingleLabelBoard):
    """Keeps both scores, because a neutral label may come in the last batch."""

    def __init__(self, scorer: Scorer, curves: bool = True) -> None:
        super().__init__(LABELS, curves)
        self.two_way = True  # until a row has a third label
        self._poles = SingleLabelBoard(POLES, curves)
        least = np.broadcast_to(scorer.decision.least_confidence, len(LABELS))
        self._decision = Decision(STRAIGHT, np.zeros(2), least_confidence=np.delete(least, NEUTRAL))

    def between_poles(self, predictions: Predictions) -> Predictions:
        """The same texts' predictions with neutral ruled out."""
        answers = np.delete(predictions._answers, NEUTRAL, axis=1)
        answers[:, :-EXTRA] = np.log(answers[:, :-EXTRA])
        answers[answers[:, REASON] == UNCERTAIN, REASON] = ANSWERED
        return Predictions(POLES, self._decision.apply(answers), None)

    def add(
        self,
        truth: LabelMatrix,
        predictions: Predictions,
        weights: np.ndarray,
        columns: np.ndarray | None = None,
    ) -> np.ndarray:
        """Tells which rows are right in the view that holds so far."""
        right = super().add(truth, predictions, weights, columns)
        self.two_way &= bool(np.isin(truth.classes, (NEGATIVE, POSITIVE)).all())
        if not self.two_way:
            return right
        return self._poles.add(truth.relabel(POLE_PLACES), self.between_poles(predictions), weights)

    def result(self) -> Evaluation:
        if not self.two_way:
            return super().result()
        found = self._poles.result()
        return replace(found, notes=(Message("model.two_way"), *found.notes))


def scoreboard_for(scorer: Scorer, curves: bool = True) -> Scoreboard:
    if has_neutral(scorer.model):
        return NeutralBoard(scorer, curves)
    return scoreboard(scorer.labels, scorer.model.multi_label, curves)
