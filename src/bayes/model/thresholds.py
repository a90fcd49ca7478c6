"""A cap on a class's false positives, proven on held-out rows (after Tong et al. 2018)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from bayes.errors import BayesError
from bayes.intervals import most_hits, trials_needed
from bayes.model.classes import Label, LabelBook, class_number
from bayes.model.decision import Caps, Decision
from bayes.model.estimate import TOO_ALIKE, HeldOut
from bayes.model.state import Model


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


def prove(
    model: Model, rates: dict[int, float], shifts: np.ndarray, held_out: HeldOut | None
) -> Model:
    """The model with the probability that each capped class must reach to be chosen."""
    if model.unmeasured == TOO_ALIKE:
        raise BayesError(f"Cannot prove a false-positive rate: {TOO_ALIKE}. Remove the copies.")
    needs = {}
    for number, rate in rates.items():
        others = np.empty(0)
        if held_out:
            scores = held_out.scores[held_out.classes != number]
            others = Decision(model.curve, shifts).probabilities(scores)[:, number]
        if (allowed := most_hits(len(others), rate)) < 0:
            raise BayesError(
                f"Proving a false-positive rate of {100 * rate:g}% for {model.labels[number]!r} "
                f"needs {trials_needed(rate):,} distinct rows of other classes, and there are "
                f"{len(others):,}. Add rows, or allow a higher rate."
            )
        needs[number] = float(np.nextafter(np.sort(others)[-1 - allowed], 2))
    return replace(model, caps=Caps(needs, rates, shifts, proven=True))


def prove_again(model: Model, held_out: HeldOut | None) -> Model:
    """The model with its caps proven on new rows, or as it is if they do not suffice."""
    caps = model.caps
    if not caps or caps.rates.keys() != caps.needs.keys():
        return model
    try:
        return prove(model, caps.rates, caps.shifts, held_out)
    except BayesError:
        return model
