"""Set the threshold for "none of these" by held-out rows."""

from dataclasses import replace

import numpy as np

from bayes.answers.estimate import decision_of
from bayes.kernels.walk import WORD
from bayes.model.counts import recurrences
from bayes.model.heads.held_out import HeldOut
from bayes.model.table import Sparse, find, kinds_of
from bayes.model.trained import Model


def fit_scope(model: Model, held: HeldOut | None, trust: float = 1.0) -> Model:
    """The model as it is, if it has no such class or the rows are too few."""
    if not model.scope or not held:
        return model
    scope, other = model.scope, model.scope.other
    held = held[np.flatnonzero(np.delete(held.truth, other, axis=1).any(axis=1))]
    chosen = decision_of(replace(model, scope=None)).judge(held)[1]
    away = chosen[:, other] if model.multi_label else chosen == other
    return replace(model, scope=scope.toward(scope.fitted(held, away), trust))


def _usual_signs(model: Model, counts: Sparse) -> np.ndarray:
    """In proportion to the mean lead, familiarity and known words of new texts, by the counts."""
    keys, frequency = counts.keys, counts.by_feature()
    expected = recurrences(frequency) / frequency
    counts = Sparse(counts.entries, counts.values * np.repeat(expected, np.diff(counts.starts)))
    lead, known, mass = 0.0, np.zeros(len(keys), bool), expected * frequency
    for layer in model.layers:
        places, found = layer.find(keys)
        table = layer.table.select(keys)
        at, counted = find(counts.entries, table.entries)
        own = (counts.values[at] * table.values)[counted].sum()
        mean = (mass * table.by_key(keys)).sum() / len(model.labels)
        lead += (own - mean) / np.sqrt((mass * found * layer.scale[places] ** 2).sum() + 1e-9)
        known |= found
    return np.array([lead, mass[known].sum(), mass[known & (kinds_of(keys) == WORD)].sum()])


def rescale_scope(whole: Model, small: Model) -> Model:
    """A compressed model whose scope allows for the features that it has lost."""
    counts = (
        whole.counts.table + whole.compressed.common if whole.compressed else whole.counts.table
    )
    if not small.scope or not len(counts):
        return small
    before, after = (_usual_signs(each, counts).clip(1e-9) for each in (whole, small))
    return replace(small, scope=small.scope.shrunk((after / before).clip(0, 2)))
