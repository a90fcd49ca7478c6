"""The ready-made model's neutral class, and the model as it is without it."""

from dataclasses import replace

import numpy as np

from bayes.model.class_phrases import Phrases
from bayes.model.counts import Counts
from bayes.model.sources import Compressed, usual_head
from bayes.model.table import Sparse
from bayes.model.trained import Model
from bayes.model.weights import Weights

LABELS, POLES = ("negative", "neutral", "positive"), ("negative", "positive")
NEGATIVE, NEUTRAL, POSITIVE = range(3)
POLE_PLACES = np.array([0, 0, 1])  # of the labels, once neutral is gone


def has_neutral(model: Model) -> bool:
    """Whether it is the ready-made model, or taught from it: no other reads posts."""
    return model.walker.posts and model.labels == LABELS


def _of_poles(table: Sparse) -> Sparse:
    return table[table.classes != NEUTRAL].relabel(POLE_PLACES)


def _layer(layer: Weights) -> Weights:
    return replace(layer, table=_of_poles(layer.table), bias=np.delete(layer.bias, NEUTRAL))


def two_way(model: Model) -> Model:
    """A compressed model of positive against negative, with the same odds between them."""
    rows = np.delete(model.rows, NEUTRAL).astype(float)
    counts = replace(Counts.none(len(POLES)), rows=rows, exact=False)
    sources = {"compressed": Compressed(tuple(map(_layer, model.layers)), counts)}
    phrases = [each for each in model.phrases.listed(()) if each.number != NEUTRAL]
    return model.changed(
        unmeasured=model.unmeasured,
        labels=POLES,
        counts=Counts.none(len(POLES)),
        sources=sources,
        heads={model.recipe.method: model.head.over(usual_head(sources, len(POLES)))},
        phrases=Phrases(tuple(phrases)).relabel(POLE_PLACES),
    )
