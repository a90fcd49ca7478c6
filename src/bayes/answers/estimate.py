"""A model's decision, and how right it is on the held-out rows."""

from typing import Any

import numpy as np

from bayes.answers.decision import Decision
from bayes.answers.label_decision import LabelDecision
from bayes.intervals import effective_rows
from bayes.model.heads.held_out import Estimate, Found, HeldOut, LabelEstimate
from bayes.model.heads.label_head import LabelHead
from bayes.model.labelled.policy import class_shifts
from bayes.model.trained import Model


def decision_of(model: Model, class_weight: Any = None) -> Decision:
    """The model's decision, which never abstains."""
    shifts = class_shifts(model.labels, model.rows, class_weight)
    common = model.head.curve, shifts, model.caps, model.scope
    if not isinstance(model.head, LabelHead):
        return Decision(*common)
    return LabelDecision(*common, head=model.head, one_at_least=model.one_at_least)


def _missed(model: Model, held: HeldOut, truth: np.ndarray, hits: np.ndarray) -> dict[Any, Found]:
    """The largest first, which matter most. A class with no held-out row was never found."""
    right, rows = (np.einsum("n,nk->k", held.weights, each) for each in (hits, truth))
    found, sizes, learned = hits.sum(axis=0), truth.sum(axis=0), model.rows
    return {
        model.labels[k]: Found(int(found[k]), int(sizes[k]))
        for k in np.argsort(-rows, kind="stable")
        if (2 * right[k] < rows[k] or not rows[k]) and learned[k]
    }


def estimate_of(model: Model, class_weight: Any = None) -> Estimate | None:
    """The accuracy of the answers as they are given, caps and class weights included."""
    if not (held := model.held_out):
        return None if class_weight else model.stated
    truth, chosen = held.truth, decision_of(model, class_weight).judge(held)[1]
    kinds, weights = held.classes, held.weights / held.weights.sum(dtype=float)
    if model.multi_label:
        kinds = np.unique(np.packbits(truth, axis=1), axis=0, return_inverse=True)[1].ravel()
    else:
        chosen = chosen[:, None] == np.arange(len(model.labels))
    figures = (
        float(np.average((truth == chosen).all(axis=1), weights=held.weights)),
        round(effective_rows(held.weights)),
        float(np.bincount(kinds, weights).max()),
        _missed(model, held, truth, hits := truth & chosen),
    )
    if not model.multi_label:
        return Estimate(*figures)
    right, true, called = (np.einsum("n,nk->k", weights, each) for each in (hits, truth, chosen))
    sizes = true + called
    macro = (2 * right[sizes > 0] / sizes[sizes > 0]).sum() / max(np.count_nonzero(sizes), 1)
    return LabelEstimate(*figures, float(2 * right.sum() / (sizes.sum() or 1)), float(macro))
