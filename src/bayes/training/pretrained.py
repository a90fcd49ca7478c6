"""Learn the prior's source: a linear discriminant on the texts' pretrained vectors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes.kernels.linear import EXTRA
from bayes.kernels.walk import WORD
from bayes.model.heads.head import FEWEST_ROWS, Head, Scores
from bayes.model.rows import Rows
from bayes.model.sources import Prior
from bayes.model.table import Sparse, find
from bayes.model.trained import Model
from bayes.model.vectors.moments import Moments
from bayes.model.vectors.prior import PriorWeights
from bayes.model.vectors.text_vectors import embed, table_for
from bayes.model.weights import Weights, add_up
from bayes.parallel import in_threads
from bayes.training.held.holdout import Fold
from bayes.training.reading.intake import Corpus

MOST_ROWS = 20_000  # from which the rows themselves teach all that it knows
MOST_CLASSES = 256  # it takes a byte for each word and class
_LEAST_KNOWN = 0.5  # of the words in the rows
_FIRST_SAY, _ROWS_A_CLASS = 0.07, 3
_PIECE = 1 << 18


def may_help(corpus: Corpus) -> bool:
    """Whether the rows are few enough, and in a language that the table has."""
    if corpus.size > MOST_ROWS or len(corpus.labels) > MOST_CLASSES:
        return False
    table = corpus.counts.once.table
    words = table[table.of_kind(WORD)]
    known = find(table_for(corpus.walker).keys, words.keys)[1]
    return bool(words.by_feature()[known].sum() > _LEAST_KNOWN * words.values.sum())


def unfitted_prior(model: Model) -> Prior:
    table, classes = table_for(model.walker), len(model.labels)
    moments = Moments.of(table.vectors[:0], np.zeros((0, classes)), np.zeros(0))
    nothing = PriorWeights(
        table.keys[:0], table.lengths[:0], np.zeros((0, classes), np.int8), 0, np.zeros(classes)
    )
    return Prior(nothing, moments, table.checksum)


def _line(model: Model, prior: Prior) -> tuple[np.ndarray, np.ndarray]:
    """The discriminant, made the less sure the fewer rows it rests on."""
    real = prior.moments.rows[-1]
    moments = prior.seeds.with_rows(prior.moments) if prior.seeds else prior.moments
    weights, bias = moments.discriminant(not model.multi_label)
    sureness = 0.07 + 0.6 * real / (real + 256)
    if not model.multi_label:  # a class without rows would win wherever no other fits
        bias = np.where(moments.rows[:-1] > 1e-6, bias, bias.min() - 1 / sureness)
    return weights * sureness, bias * sureness


def refolded(model: Model, prior: Prior) -> Prior:
    """The prior with the weights that its moments give."""
    weights = PriorWeights.fold(
        table_for(model.walker), *_line(model, prior), not model.multi_label
    )
    return replace(prior, weights=weights, moments=prior.moments.rounded())


def own_say(model: Model) -> float:
    """Beside topics, the counts and the SVM gain their say as labelled rows come."""
    if not model.prior or not model.prior.seeds:
        return 1.0
    rows, half = max(model.labelled[1], 0), FEWEST_ROWS + _ROWS_A_CLASS * len(model.labels)
    return (rows + _FIRST_SAY * half) / (rows + half)


def with_own_say(head: Head, factor: float) -> Head:
    slopes = {name: slope * (name == "prior" or factor) for name, slope in head.slopes.items()}
    return replace(head, slopes=slopes)


def vectors_of(model: Model, rows: Rows, threads: int | None) -> np.ndarray:
    table, pieces = table_for(model.walker), rows.split(_PIECE)
    return np.vstack([*in_threads(lambda r: embed(table, model.walker, r.texts), pieces, threads)])


def learn_prior(
    model: Model, rows: Rows, folds: Sequence[Fold], threads: int | None
) -> tuple[Prior, Sequence[Scores]]:
    """The model's prior with the rows added, and each fold's scores without that fold."""
    old, classes = model.prior or unfitted_prior(model), len(model.labels)
    if old.checksum != table_for(model.walker).checksum:  # another release's: it stays as it is
        return old, [{"prior": _frozen(old, model, fold.scored)} for fold in folds]
    vectors, weights = vectors_of(model, rows, threads), rows.weights / model.row_weight
    marks = (
        rows.truth(classes) if model.multi_label else rows.classes[:, None] == np.arange(classes)
    )
    moments, scores = old.moments + Moments.of(vectors[:, :-1], marks, weights), []
    for fold in folds:
        held = ~fold.trains_on(rows.digests)
        rest = moments - Moments.of(vectors[held, :-1], marks[held], weights[held])
        scored = vectors[np.searchsorted(rows.digests, fold.scored.digests)]
        scores.append({"prior": scored @ np.vstack(_line(model, replace(old, moments=rest)))})
    return refolded(model, replace(old, moments=moments)), scores


def _frozen(prior: Prior, model: Model, rows: Rows) -> np.ndarray:
    none = prior.weights.keys[:0], prior.weights.lengths[:0], Sparse.empty(np.float32)
    layer = Weights(
        *none, np.zeros(len(model.labels)), 1.0, 0.0, None, model.multi_label, prior.weights
    )
    return add_up([layer], model.walker.arguments(rows.texts))[:, :-EXTRA]
