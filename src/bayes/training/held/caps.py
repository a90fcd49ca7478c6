"""A cap on a class's false positives, proven on held-out rows (after Tong et al. 2018)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from bayes.answers.estimate import decision_of
from bayes.errors import BayesError, CallError
from bayes.intervals import effective_rows, most_hits, trials_needed
from bayes.messages import Message
from bayes.model.heads.held_out import TOO_ALIKE, UNCLEAR, HeldOut
from bayes.model.labelled.classes import Label, LabelBook, class_number
from bayes.model.labelled.policy import Caps
from bayes.model.trained import Model


def check_caps(caps: Any, labels: Sequence[Label]) -> dict[int, float]:
    """The capped rates by class number."""
    if not isinstance(caps, Mapping) or not all(
        isinstance(rate, Real) and 0 < float(rate) < 1 for rate in caps.values()
    ):
        raise CallError(
            f"max_false_positive must give each label a rate between 0 and 1, such as "
            f"{{'spam': 0.005}}, not {caps!r}."
        )
    book = LabelBook(labels)
    rates = {class_number(book, label): float(rate) for label, rate in caps.items()}
    if len(rates) == len(labels):
        raise BayesError(Message("training.all_capped"))
    return rates


def prove(
    model: Model, rates: dict[int, float], shifts: np.ndarray, held_out: HeldOut | None
) -> Model:
    """The model with the probability that each capped class must reach to be chosen."""
    if model.unmeasured in (TOO_ALIKE, UNCLEAR) and not model.held_out:
        raise BayesError(Message("training.cap_copies", why=model.unmeasured))
    needs, decision = {}, replace(decision_of(model), shifts=shifts, caps=None, scope=None)
    for number, rate in rates.items():
        others = held_out[~held_out.truth[:, number]] if held_out else None
        trials = round(effective_rows(others.weights)) if others else 0
        if not others or (allowed := most_hits(trials, rate)) < 0:
            raise BayesError(
                Message(
                    "training.cap_needs_rows",
                    percent=100 * rate,
                    label=model.labels[number],
                    needed=trials_needed(rate),
                    rows=trials,
                )
            )
        chances = decision.judge(others)[0][:, number]
        order = np.argsort(-chances)
        passed = np.cumsum(others.weights[order]) / others.weights.sum() * trials
        needs[number] = float(np.nextafter(chances[order][np.argmax(passed > allowed + 1e-6)], 2))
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
