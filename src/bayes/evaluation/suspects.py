"""The rows whose labels are most likely wrong, judged by models that did not see them."""

import math
from dataclasses import dataclass

import numpy as np

from bayes.answers.measuring.scoreboards import widened
from bayes.evaluation.folds import Answers, Labelled
from bayes.model.labelled.classes import Label

_LEAST_SHARE = 0.05


@dataclass(frozen=True, slots=True)
class Suspect:
    row: int  # counted from 0
    label: Label
    suggested: Label  # the likeliest other class
    confidence: float  # the probability of `suggested`
    label_probability: float


@dataclass(frozen=True, slots=True)
class LabelSuspect:
    """Of a multi-label set. `doubted` is in one of `labels` and `suggested`, and not in both."""

    row: int
    labels: list[Label]
    suggested: list[Label]  # what `predict` gives
    doubted: Label
    confidence: float  # the probability that `suggested` is right about `doubted`


def _ranked(data: Labelled, doubts: np.ndarray) -> list[int]:
    rows = np.flatnonzero(data.truth.labelled & (data.fingerprints > 0) & (doubts > -np.inf))
    return rows[np.argsort(-doubts[rows], kind="stable")].tolist()


def of_one_label(data: Labelled, answers: Answers) -> list[Suspect]:
    """All rows where another class is likelier, and at least the top 5%."""
    classes = data.truth.first
    own, other = np.ones((2, len(classes)))
    suggested = np.zeros(len(classes), int)
    for rows, columns, predictions in answers:
        is_own = columns == classes[rows, None]
        others = np.where(is_own, -1, predictions.probabilities)
        own[rows] = (predictions.probabilities * is_own).sum(axis=1)
        other[rows], suggested[rows] = others.max(axis=1), columns[others.argmax(axis=1)]
    ranked, names = _ranked(data, -own / other), data.labels
    wanted = max(math.ceil(_LEAST_SHARE * len(own)), int((own < other)[ranked].sum()))
    return [
        Suspect(row, names[classes[row]], names[suggested[row]], float(other[row]), float(own[row]))
        for row in ranked[:wanted]
    ]


def of_several_labels(data: Labelled, answers: Answers) -> list[LabelSuspect]:
    """The top 5%, each by the label on which the model disagrees most.

    A label that the row lacks is doubted by its log-odds. One that it has is doubted by how far
    its log-odds fall below that label's usual ones, since a rare label is always unlikely.
    """
    truth, count = data.truth, len(data.labels)
    totals, parts = np.zeros(count), []
    for rows, columns, predictions in answers:
        chances = widened(predictions.probabilities, columns, count).clip(1e-300)
        log_odds, true = np.log(chances) - np.log1p(-chances), truth[rows].dense(count)
        totals += (log_odds * true).sum(axis=0)
        at, places = np.nonzero(widened(predictions.chosen, columns, count) != true)
        parts.append((rows[at], places, log_odds[at, places], true[at, places]))
    rows, places, log_odds, has = map(np.concatenate, zip(*parts, strict=True))
    doubts = np.where(has, totals[places] / data.sizes[places].clip(1) - log_odds, log_odds)
    order = np.lexsort((-doubts, rows))
    starts = np.searchsorted(rows[order], np.arange(len(truth) + 1))
    worst = np.full(len(truth), -np.inf)
    np.maximum.at(worst, rows, doubts)

    def suspect(row: int) -> LabelSuspect:
        cells = order[starts[row] : starts[row + 1]]
        own, first = np.sort(truth[row : row + 1].classes), cells[0]
        labels, suggested = (
            [data.labels[k] for k in each] for each in (own, np.setxor1d(own, places[cells]))
        )
        chance = 1 / (1 + math.exp(log_odds[first] if has[first] else -log_odds[first]))
        return LabelSuspect(row, labels, suggested, data.labels[places[first]], chance)

    return list(map(suspect, _ranked(data, worst)[: math.ceil(_LEAST_SHARE * len(truth))]))
