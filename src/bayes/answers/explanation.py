"""Why a text got its label: the score, shared out over spans of the original text."""

import html
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayes.answers.label_decision import LabelDecision
from bayes.answers.predictions import Prediction
from bayes.answers.scorer import Scorer
from bayes.kernels.linear import FILLER, REPEAT_VALUE
from bayes.messages import Message
from bayes.model.heads.head import STRAIGHT
from bayes.model.labelled.classes import Label, LabelBook, class_number
from bayes.model.weights import Weights
from bayes.text.buffers import from_list
from bayes.text.trace import trace


@dataclass(frozen=True, slots=True)
class Span:
    """`text` is the original's `[start:end]`. A positive weight speaks for the label."""

    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Explanation:
    """`bias` plus the spans' weights is `log_odds`: ln P(`label`) / P(`runner_up`).

    Unless another was asked for, `label` is the class that `predict` gives; `prediction.reason`
    says if it is withheld. A multi-label model has no runner-up: the odds are against its absence.
    """

    text: str
    prediction: Prediction
    label: Label
    runner_up: Label | None
    bias: float
    spans: list[Span]

    def __iter__(self) -> Iterator[Span]:
        return iter(self.spans)

    @property
    def log_odds(self) -> float:
        return self.bias + sum(span.weight for span in self.spans)

    @property
    def summary(self) -> str:
        if self.prediction.reason:
            return Message("model.no_label", why=self.prediction.reason)
        said = {"label": self.label, "p": min(self.prediction.probabilities[self.label], 0.999)}
        if self.runner_up is not None:
            return Message("model.label_against", **said, runner_up=self.runner_up)
        given = self.label in self.prediction.labels
        return Message("model.label_given" if given else "model.label_not_given", **said)

    def parts(self) -> Iterator[tuple[str, float, float]]:
        """The whole text as (piece, weight, strength from 0 to 1), for highlighting."""
        strongest = max([0.5, *(abs(span.weight) for span in self.spans)])
        done = 0
        for span in self.spans:
            if span.start > done:
                yield self.text[done : span.start], 0.0, 0.0
            yield span.text, span.weight, abs(span.weight) / strongest
            done = span.end
        if done < len(self.text):
            yield self.text[done:], 0.0, 0.0

    def __str__(self) -> str:
        lines = [f"{span.weight:+7.2f}  {span.text}" for span in self.spans]
        return "\n".join([self.summary, *lines, f"{self.bias:+7.2f}  (bias)"])

    def _repr_html_(self) -> str:
        marks = []
        for piece, weight, strength in self.parts():
            colour, line = ("37,99,235", "solid") if weight > 0 else ("234,88,12", "dashed")
            style = f"background:rgba({colour},{strength / 2:.2f});"
            style += f"border-bottom:2px {line} rgba({colour},{strength:.2f})"
            marks.append(f'<span title="{weight:+.2f}" style="{style}">{html.escape(piece)}</span>')
        return (
            f"<p><b>{html.escape(self.summary)}</b></p>"
            f'<p style="white-space:pre-wrap">{"".join(marks)}</p>'
        )


def _contributions(
    layer: Weights, keys: np.ndarray, repeats: np.ndarray, label: int, runner_up: int
) -> np.ndarray:
    amounts, added = REPEAT_VALUE[np.minimum(repeats, len(REPEAT_VALUE)) - 1], np.zeros(len(keys))
    if layer.prior:
        classes = np.arange(len(layer.bias))
        added += layer.prior.contributions(
            keys, amounts, (classes == label) * 1.0 - (classes == runner_up)
        )
    if not len(layer.keys):
        return added
    places, known = layer.find(keys)
    length = np.sqrt(
        layer.floor + np.square(amounts * known * layer.scale[places], dtype=float).sum()
    )
    return added + amounts * known * layer.lean(keys, label, runner_up) / length


def explain(scorer: Scorer, text: Any, asked: Any = None) -> Explanation:
    """Each feature's weight is split evenly over its occurrences and the units in them."""
    texts = from_list([text])
    layers = scorer.layers(texts)
    answers = scorer.wrap(scorer.answers(texts, layers))
    label = int(answers.best[0]) if asked is None else class_number(LabelBook(scorer.labels), asked)
    runner_up, labels = len(scorer.labels), (*scorer.labels, None)  # no class, with a score of 0
    if not scorer.model.multi_label:
        rivals = scorer.model.rows if np.count_nonzero(scorer.model.rows) > 1 else [1] * runner_up
        ranked = np.argsort(-answers.probabilities[0], kind="stable")
        runner_up = next(int(k) for k in ranked if k != label and rivals[k])
    walked = trace(scorer.walker, texts)
    spans, bias = [], 0.0
    if answers.reasons[0] != FILLER or not scorer.model.even_fillers:
        keys, which, repeats = np.unique(walked.keys, return_inverse=True, return_counts=True)
        weights: Any = sum(
            _contributions(layer, keys, repeats, label, runner_up) for layer in layers
        )
        shifts = np.append(scorer.decision.shifts, 0)
        biases = np.append(np.sum([each.bias for each in layers], axis=0), 0)
        bias = float(biases[label] - biases[runner_up])
        shift, score = float(shifts[label] - shifts[runner_up]), bias + float(np.sum(weights))
        decision, chances = scorer.decision, np.append(answers.probabilities[0], 0)
        if decision.scope and decision.scope.other in (label, runner_up):
            # No word makes a text fit badly, so that part of the odds goes with the bias.
            odds = chances[label] / (chances[runner_up] or 1 - chances[label])
            bias, shift = math.log(odds) - float(np.sum(weights)), 0.0
        elif isinstance(decision, LabelDecision):
            start, end = (decision.log_odds(each, label) for each in (bias, score))
            weights, bias, shift = weights * (end - start) / (score - bias or 1), start, 0.0
        elif decision.curve != STRAIGHT and abs(score) > 1e-5:  # it stretches every part alike
            odds = chances[label] / chances[runner_up]
            stretch = (math.log(odds) - shift) / score
            weights, bias = weights * stretch, bias * stretch
        bias += shift
        # A run may reach over stop words, which get nothing: only the units in use are numbered.
        used, owners = np.unique(walked.owners, return_inverse=True)
        first, last = owners.reshape(-1, 2).T
        each = (weights / repeats)[which] / (last - first + 1)
        by_unit = np.zeros(len(walked.spans))
        for step in range(3):
            inside = first + step <= last
            np.add.at(by_unit, used[first[inside] + step], each[inside])
        starts = np.flatnonzero(walked.opens)
        if len(starts):
            ends = np.maximum.reduceat(walked.spans[:, 1], starts).tolist()
            sums = np.add.reduceat(by_unit, starts).tolist()
            places = zip(walked.spans[starts, 0].tolist(), ends, sums, strict=True)
            spans = [Span(walked.text[a:b], a, b, weight) for a, b, weight in places if weight]
    return Explanation(
        walked.text, answers[0], scorer.labels[label], labels[runner_up], bias, spans
    )
