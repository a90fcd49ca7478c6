"""What a model's probabilities are worth at each threshold, gathered in bounded memory."""

from dataclasses import asdict, astuple, dataclass
from itertools import groupby
from typing import Any

import numpy as np

from bayes.model.labelled.classes import Label

_MOST_CELLS, _MOST_BINS = 1 << 21, 1 << 16  # of all classes, and of one
_HALF_WAY = 8.0  # the log-odds half way from the middle bin to the last
_MOST_POINTS = 100
_BANDS = 10
# Decimals that a user can type, so that a threshold read here selects the very same rows.
THRESHOLDS = np.append(np.arange(100) / 100, [0.995, 0.999])
_ROUND = 0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99


@dataclass(frozen=True)
class ClassCurve:
    """One class against the rest. Each point counts the rows at or over its threshold."""

    roc_auc: float
    average_precision: float
    thresholds: list[float]
    precision: list[float]
    recall: list[float]
    false_positive_rate: list[float]


class Ranking:
    """For each class, the weight of its own rows and of the others in narrow bins of log-odds.

    Rows in one bin count as tied, which is the only departure from sorting them all.
    """

    def __init__(self, classes: int) -> None:
        self._bins = min(_MOST_CELLS // classes, _MOST_BINS)
        self._weights = np.zeros((classes, self._bins, 2))

    def add(self, probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> None:
        """probabilities and truth: [rows, classes]."""
        odds = (probabilities + 1e-300) / (1 - probabilities + 1e-300)
        places = np.log(odds, out=odds)
        places /= np.abs(places) + _HALF_WAY
        cells = ((places + 1) * (self._bins / 2)).astype(np.intp)
        cells += np.arange(len(self._weights)) * self._bins
        repeated = np.repeat(weights, len(self._weights))
        np.add.at(self._weights.reshape(-1), (2 * cells + truth).ravel(), repeated)

    def curves(self) -> list[ClassCurve | None]:
        """None for a class that all rows have, or none."""
        return list(map(self._curve, self._weights))

    def pooled(self) -> ClassCurve | None:
        """Of every pair of a row and a class, as in a micro average."""
        return self._curve(self._weights.sum(axis=0))

    def _curve(self, weights: np.ndarray) -> ClassCurve | None:
        used = np.flatnonzero(weights[:, 0] + weights[:, 1])[::-1]
        others, own = weights[used].T
        if not (own.any() and others.any()):
            return None
        hits, false = own.cumsum(), others.cumsum()
        points = np.array([hits / (hits + false), hits / hits[-1], false / false[-1]])
        # The points that are kept lie evenly along the curve.
        along = np.abs(np.diff(points, prepend=points[:, :1])).sum(axis=0).cumsum()
        kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], _MOST_POINTS)))
        edges = used[kept] * (2 / self._bins) - 1
        log_odds = _HALF_WAY * edges / (1 - np.abs(edges) + 1e-300)
        return ClassCurve(
            float((others * (hits - own / 2)).sum() / (hits[-1] * false[-1])),
            float((own * points[0]).sum() / hits[-1]),
            [*np.exp(-np.logaddexp(0, -log_odds[:-1])).tolist(), 0.0],
            *points[:, kept].tolist(),
        )


@dataclass(frozen=True)
class Cutoff:
    """What a minimum confidence leaves: the rows that still get a label, and their accuracy."""

    min_confidence: float
    rows: float
    coverage: float
    accuracy: float | None


@dataclass(frozen=True)
class LabelCutoff:
    """The same for several labels a row, with the precision and recall of the labels left."""

    min_confidence: float
    rows: float
    coverage: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Band:
    """The answers with a confidence from `low` to `high`: its mean, and the share that is right."""

    low: float
    high: float
    rows: float
    confidence: float
    accuracy: float


class Confidences:
    """The weight of all answers, and of the right ones, from each of `THRESHOLDS` to the next."""

    def __init__(self) -> None:
        self._sums = np.zeros((3, len(THRESHOLDS)))

    def add(self, confidences: np.ndarray, right: np.ndarray, weights: np.ndarray) -> None:
        steps = np.searchsorted(THRESHOLDS, confidences, "right") - 1
        for sums, values in zip(self._sums, (1, right, confidences), strict=True):
            sums += np.bincount(steps, weights * values, len(THRESHOLDS))

    def left(self) -> list[tuple[float, float, float]]:
        """Each threshold, with the weight of the answers that reach it and of the right ones."""
        rows, right = self._sums[:2, ::-1].cumsum(axis=1)[:, ::-1].tolist()
        return list(zip(THRESHOLDS.tolist(), rows, right, strict=True))

    def bands(self) -> list[Band]:
        starts = np.searchsorted(THRESHOLDS, np.arange(_BANDS) / _BANDS)
        sums = np.add.reduceat(self._sums, starts, axis=1).T.tolist()
        return [
            Band(at / _BANDS, (at + 1) / _BANDS, rows, confidence / rows, right / rows)
            for at, (rows, right, confidence) in enumerate(sums)
            if rows
        ]


def shortlist(cutoffs: list[Any]) -> list[Any]:
    """The round thresholds that each withhold more than the one before, but not all."""
    rounded = (each for each in cutoffs if each.min_confidence in _ROUND and each.rows)
    return [next(same) for _, same in groupby(rounded, lambda each: astuple(each)[1:])]


@dataclass(frozen=True)
class Curves:
    coverage: list[Any]  # of Cutoff, or of LabelCutoff
    calibration: list[Band]
    pooled: ClassCurve | None
    classes: dict[Label, ClassCurve]

    def to_dict(self) -> dict[str, Any]:
        return {
            "coverage": list(map(asdict, self.coverage)),
            "calibration": list(map(asdict, self.calibration)),
            "pooled": self.pooled and dict(vars(self.pooled)),
            "classes": {str(label): dict(vars(curve)) for label, curve in self.classes.items()},
        }
