"""`class_weight` and `min_confidence`: the settings that act on a trained model's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from bayes.errors import BayesError
from bayes.messages import Message
from bayes.model.labelled.classes import Label, LabelBook, class_number, plain_label

Policy = dict[str, Any]  # the two settings by name


def _spelled(numbers: Mapping[Any, Any], labels: Sequence[Label]) -> dict[str, float]:
    book = LabelBook(labels)
    return {
        str(plain_label(key) if (at := book.find(key)) is None else labels[at]): float(number)
        for key, number in numbers.items()
    }


def plain_policy(
    class_weight: Any = None, min_confidence: Any = None, labels: Sequence[Label] = ()
) -> Policy:
    """The two settings, checked, in the types that JSON has and in the spelling of `labels`."""
    if isinstance(class_weight, Mapping) and all(
        isinstance(weight, Real) and 0 < float(weight) < np.inf for weight in class_weight.values()
    ):
        class_weight = _spelled(class_weight, labels)
    elif not isinstance(class_weight, str | None) or class_weight not in (None, "balanced"):
        raise BayesError(Message("model.bad_class_weight", given=class_weight))
    if min_confidence is not None:
        each = isinstance(min_confidence, Mapping)
        for least in min_confidence.values() if each else [min_confidence]:
            if not (isinstance(least, Real) and 0 <= float(least) <= 1):
                raise BayesError(Message("model.minimum_range", given=least))
        min_confidence = _spelled(min_confidence, labels) if each else float(min_confidence)
    return {"class_weight": class_weight, "min_confidence": min_confidence}


def least_confidences(labels: Sequence[Label], min_confidence: Any) -> np.ndarray:
    """Each class's minimum. One that a dict does not name has none."""
    if not isinstance(min_confidence, Mapping):
        return np.full(len(labels), float(min_confidence or 0))
    book, least = LabelBook(labels), np.zeros(len(labels))
    for label, minimum in min_confidence.items():
        least[class_number(book, label)] = minimum
    return least


def class_shifts(labels: Sequence[Label], rows: np.ndarray, class_weight: Any) -> np.ndarray:
    """What `class_weight` adds to each class's log-odds."""
    if class_weight == "balanced":
        return -np.log((rows + 1) / (rows[rows > 0] + 1).mean()) * (rows > 0)
    shifts = np.zeros(len(labels))
    if class_weight:
        book = LabelBook(labels)
        for label, weight in class_weight.items():
            shifts[class_number(book, label)] = np.log(float(weight))
    return shifts


def without_unknown(setting: Any, labels: Sequence[Label]) -> Any:
    """Either setting without the classes that a model has lost, or has yet to meet."""
    if not isinstance(setting, Mapping):
        return setting
    book = LabelBook(labels)
    return {label: value for label, value in setting.items() if book.find(label) is not None}


@dataclass(frozen=True, eq=False)
class Caps:
    """Limits on false positives, by class number.

    A class's probability is compared with its need under the class weights that the need was
    chosen with, so that no later weight can lift a text over it.
    """

    needs: dict[int, float]
    rates: dict[int, float]  # what was asked for, where that is known
    shifts: np.ndarray  # the logarithms of those weights
    proven: bool

    def __add__(self, other: "Caps | None") -> "Caps":
        """These caps, and the other's for the classes that have none here."""
        if not other:
            return self
        return Caps(other.needs | self.needs, other.rates | self.rates, self.shifts, proven=False)

    def relabel(self, places: np.ndarray, classes: int) -> "Caps":
        """Move class k to `places[k]`, or drop it if that is negative."""
        shifts = np.zeros(classes)
        shifts[places[places >= 0]] = self.shifts[places >= 0]
        needs, rates = (
            {int(places[k]): value for k, value in each.items() if places[k] >= 0}
            for each in (self.needs, self.rates)
        )
        return replace(self, needs=needs, rates=rates, shifts=shifts)
