"""Learn the prior's source: a linear discriminant on the texts' pretrained vectors."""

from collections.abc import Sequence

import numpy as np

from bayes.kernels.linear import EXTRA
from bayes.kernels.walk import WORD
from bayes.model.head import Scores
from bayes.model.moments import Moments
from bayes.model.prior import PriorWeights, find
from bayes.model.rows import Rows
from bayes.model.sources import Prior
from bayes.model.table import Sparse, kinds_of
from bayes.model.text_vectors import embed, table_for
from bayes.model.trained import Model
from bayes.model.weights import Weights, add_up
from bayes.parallel import in_threads
from bayes.training.holdout import Fold
from bayes.training.intake import Corpus

MOST_ROWS = 20_000  # from which the rows themselves teach all that it knows
MOST_CLASSES = 256  # it takes a byte for each word and class
_LEAST_KNOWN = 0.5  # of the words in the rows
_PIECE = 1 << 18


def may_help(corpus: Corpus) -> bool:
    """Whether the rows are few enough, and in a language that the table has."""
    if corpus.size > MOST_ROWS or len(corpus.labels) > MOST_CLASSES:
        return False
    table = corpus.counts.once.table
    words = table[kinds_of(table.entries) == WORD]
    known = find(table_for(corpus.walker).keys, words.keys)[1]
    return bool(words.by_feature()[known].sum() > _LEAST_KNOWN * words.values.sum())


def unfitted_prior(model: Model) -> Prior:
    table, classes = table_for(model.walker), len(model.labels)
    moments = Moments.of(table.vectors[:0], np.zeros((0, classes)), np.zeros(0))
    nothing = PriorWeights(
        table.keys[:0], table.lengths[:0], np.zeros((0, classes), np.int8), 0, np.zeros(classes)
    )
    return Prior(nothing, moments, table.checksum)


def _line(model: Model, moments: Moments) -> tuple[np.ndarray, np.ndarray]:
    """The discriminant, made the less sure the fewer rows it rests on."""
    weights, bias = moments.discriminant(not model.multi_label)
    sureness = 0.07 + 0.6 * moments.rows[-1] / (moments.rows[-1] + 256)
    if not model.multi_label:  # a class without rows would win wherever no other fits
        bias = np.where(moments.rows[:-1] > 1e-6, bias, bias.min() - 1 / sureness)
    return weights * sureness, bias * sureness


def learn_prior(
    model: Model, rows: Rows, folds: Sequence[Fold], threads: int | None
) -> tuple[Prior, list[Scores]]:
    """The model's prior with the rows added, and each fold's scores without that fold."""
    table, classes = table_for(model.walker), len(model.labels)
    old = model.prior or unfitted_prior(model)
    if old.checksum != table.checksum:  # another release's table: its weights stay as they are
        return old, [{"prior": _frozen(old, model, fold.scored)} for fold in folds]
    pieces = rows.split(_PIECE)
    vectors = np.vstack(
        [*in_threads(lambda each: embed(table, model.walker, each.texts), pieces, threads)]
    )
    marks = (
        rows.truth(classes) if model.multi_label else rows.classes[:, None] == np.arange(classes)
    )
    weights = rows.weights / model.row_weight
    moments, scores = old.moments + Moments.of(vectors[:, :-1], marks, weights), []
    for fold in folds:
        held = ~fold.trains_on(rows.digests)
        line = _line(model, moments + Moments.of(vectors[held, :-1], marks[held], -weights[held]))
        scored = vectors[np.searchsorted(rows.digests, fold.scored.digests)]
        scores.append({"prior": scored @ np.vstack(line)})
    line = _line(model, moments)
    folded = PriorWeights.fold(table, *line, not model.multi_label)
    return Prior(folded, moments.rounded(), old.checksum), list(scores)


def _frozen(prior: Prior, model: Model, rows: Rows) -> np.ndarray:
    none = prior.weights.keys[:0], prior.weights.lengths[:0], Sparse.empty(np.float32)
    layer = Weights(
        *none, np.zeros(len(model.labels)), 1.0, 0.0, None, model.multi_label, prior.weights
    )
    return add_up([layer], model.walker.arguments(rows.texts))[:, :-EXTRA]
