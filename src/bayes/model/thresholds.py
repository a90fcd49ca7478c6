"""A cap on a class's false positives, proven on left-out rows (after Tong et al. 2018)."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from bayes.errors import BayesError
from bayes.intervals import most_hits, trials_needed
from bayes.model.calibration import softmax
from bayes.model.classes import Label, LabelBook, class_number
from bayes.model.training import LeftOut


def check_caps(caps: Any, labels: Sequence[Label]) -> dict[int, float]:
    """The capped rates by class number."""
    if not isinstance(caps, Mapping) or not all(
        isinstance(rate, Real) and 0 < float(rate) < 1 for rate in caps.values()
    ):
        raise BayesError(
            f"max_false_positive must give each label a rate between 0 and 1, such as "
            f"{{'spam': 0.005}}, not {caps!r}."
        )
    book = LabelBook(labels)
    rates = {class_number(book, label): float(rate) for label, rate in caps.items()}
    if len(rates) == len(labels):
        raise BayesError("Leave one class without a false-positive cap: doubtful texts go to it.")
    return rates


def thresholds(
    rates: Mapping[int, float],
    labels: Sequence[Label],
    left_out: LeftOut | None,
    shifts: np.ndarray,
) -> dict[int, float]:
    """The probability that each capped class must reach to be chosen."""
    needs = {}
    for number, rate in rates.items():
        others = np.empty(0)
        if left_out:
            others = softmax(left_out.logits[left_out.classes != number] + shifts)[:, number]
        allowed = most_hits(len(others), rate)
        if allowed < 0:
            raise BayesError(
                f"Proving a false-positive rate of {100 * rate:g}% for {labels[number]!r} needs "
                f"{trials_needed(rate):,} distinct rows of other classes, and there are "
                f"{len(others):,}. Add rows, or allow a higher rate."
            )
        needs[number] = float(np.nextafter(np.sort(others)[-1 - allowed], 2))
    return needs
