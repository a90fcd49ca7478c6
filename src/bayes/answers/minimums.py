"""Minimum confidences as users type them: `0.8`, `80%` or `spam=0.9`."""

from collections.abc import Sequence

from bayes.errors import BayesError
from bayes.messages import Message
from bayes.model.labelled.classes import Label, LabelBook, class_number


def share(text: str) -> float:
    """0.8, or 80%. Both give the very same float."""
    return float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)


def parse_minimums(typed: Sequence[str]) -> dict[str | None, float]:
    """By label, with None for a value that names none."""
    minimums: dict[str | None, float] = {}
    for text in typed:
        label, named, value = text.rpartition("=")
        try:
            least = share(value)
        except ValueError:
            least = -1
        if not 0 <= least <= 1:
            raise BayesError(Message("model.bad_minimum", given=text))
        minimums[label if named else None] = least
    return minimums


def min_confidence_of(typed: Sequence[str], labels: Sequence[Label]) -> float | dict[Label, float]:
    """The setting `min_confidence`. A value that names no label is for the labels not named."""
    minimums, book = parse_minimums(typed), LabelBook(labels)
    usual = minimums.pop(None, 0.0)
    named = {labels[class_number(book, label)]: least for label, least in minimums.items()}
    return dict.fromkeys(labels if usual else (), usual) | named if named else usual
