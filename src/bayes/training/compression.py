"""Prune and quantise a model for shipping. The result has weights and few counts."""

import math
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayes.errors import BayesError
from bayes.kernels.walk import LOW, WORD
from bayes.messages import Message
from bayes.model.counts import Counts, recurrences
from bayes.model.labelled.policy import Policy
from bayes.model.sources import Compressed, usual_head
from bayes.model.table import Sparse, find, kinds_of
from bayes.model.trained import Model
from bayes.model.vectors.prior import PriorWeights
from bayes.model.vectors.text_vectors import table_for
from bayes.model.weights import Weights
from bayes.storage import writing
from bayes.text.walker import Walker
from bayes.training.held.out_of_scope import rescale_scope

_SCOPE_BYTES = 32  # by which its numbers may yet grow
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


def parse_size(size: str | int) -> int:
    found = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([kmg]i?|)b?\s*", str(size).lower())
    if not found:
        raise BayesError(Message("training.bad_size", size=size))
    return int(float(found[1]) * _UNITS[found[2]])


def _snap(values: np.ndarray, steps: int) -> np.ndarray:
    """Round to `steps` levels a side, which lie closer together near zero."""
    roots = np.sqrt(np.abs(values))
    step = max(float(roots.max(initial=0)), 1e-9) / steps
    return (np.sign(values) * (np.round(roots / step) * step) ** 2).astype(np.float32)


class _PriorPruner:
    """Ranks a prior's words by weight, and by how common they are in the rows and the table."""

    def __init__(
        self, prior: PriorWeights, keys: np.ndarray, rows: np.ndarray, walker: Walker
    ) -> None:
        table = table_for(walker)
        places, listed = find(table.keys, prior.keys)
        expected = np.exp2(np.where(listed, table.rarity[places], 80) / -4)
        places, seen = find(keys, prior.keys)
        expected[seen] += 5 * rows[places[seen]] / rows.max(initial=1)
        self.prior, self.mass = prior, expected * prior.lengths**2
        reach = np.einsum("fk,fk->f", prior.codes, prior.codes, dtype=np.int32)
        self.order = np.argsort(-self.mass * reach, kind="stable")

    def keep(self, share: float) -> PriorWeights:
        chosen = np.sort(self.order[: math.ceil(share * len(self.order))])
        # Dropped words no longer add to a text's length, so the step makes up for them.
        factor = math.sqrt(self.mass[chosen].sum() / self.mass.sum())
        return replace(self.prior[chosen], step=self.prior.step * factor)


class _Pruner:
    """Ranks a layer's weights by the squared error in scores that dropping each would cause."""

    def __init__(self, weights: Weights, frequency: np.ndarray, walker: Walker) -> None:
        self.weights, self.table = weights, weights.minimal_table().select(weights.keys)
        self.features = np.searchsorted(weights.keys, self.table.entries & ~LOW)
        self.expected = recurrences(frequency)
        self.order = np.argsort(-self.expected[self.features] * self.table.values**2, kind="stable")
        words = np.flatnonzero(kinds_of(weights.keys) == WORD)
        self._prior = (
            _PriorPruner(weights.prior, weights.keys, frequency, walker) if weights.prior else None
        )
        self.words = words[np.argsort(-frequency[words], kind="stable")]

    def keep(self, share: float) -> Weights:
        weights, count = self.weights, math.ceil(share * len(self.order))
        chosen = np.sort(self.order[:count])
        kept = np.zeros(len(weights.keys), bool)
        kept[self.features[chosen]] = True
        # Common words stay even without weight: they show that a text is not foreign.
        kept[self.words[: count // 8 if share < 1 else None]] = True
        # Dropped features no longer add to a text's length, so the others make up for them.
        mass = self.expected * weights.scale**2 + 1e-12
        stretch = np.sqrt(mass.sum() / max(mass[kept].sum(), 1e-12))
        seen = self.expected[self.words] + 1e-12
        coverage = weights.coverage * float(seen[kept[self.words]].sum() / max(seen.sum(), 1e-12))
        table = Sparse(self.table.entries[chosen], _snap(self.table.values[chosen], 63))
        keys, scale = weights.keys[kept], _snap(weights.scale[kept] * stretch, 31)
        kept_prior = self._prior.keep(share) if self._prior else None
        fields = keys, scale, table, weights.bias, weights.floor, coverage
        return Weights(*fields, None, weights.multi_label, kept_prior)


def _commonest(model: Model, room: int) -> Counts:
    """The model's rows, and the counts of as many of the commonest features as fit in `room`."""

    def whole(of: Callable[[Counts], Sparse]) -> Sparse:
        table = Sparse(of(model.counts).entries, of(model.counts).values // model.row_weight)
        table = Sparse(table.entries, table.values.astype(np.int32))
        if model.compressed:  # new rows alone would pass for the counts of all
            older = of(model.compressed.counts)
            table = table + older if len(model.compressed.counts.once.table) else older
        return table[table.values > 0]

    def counts(table: Sparse, rows: np.ndarray) -> Counts:
        table = table.select(keys)
        return Counts(table, rows.astype(float), table.by_class(len(rows)), exact=False)

    table, once = whole(lambda each: each.table), whole(lambda each: each.once.table)
    frequency, sizes = once.by_feature(), 7 + 2 * np.diff(once.starts)
    if model.multi_label:
        sizes = sizes + 7 + 2 * Sparse(table.entries, np.ones(len(table))).by_key(once.keys)
    order = np.argsort(-frequency, kind="stable")
    fitting = order[np.cumsum(sizes[order]) <= room]
    keys = once.keys[np.sort(fitting[frequency[fitting] > 2])]
    overall = counts(once, model.rows_once) if model.multi_label else None
    return replace(counts(table, model.rows), overall=overall)


def compress(model: Model, size: int, policy: Policy) -> Model:
    """The most of the model that fits in a file of `size` bytes."""
    # A layer that is already compressed has no counts, so its weights rank by size alone.
    frequencies = [np.full(len(layer.keys), 2.0) for layer in model.layers]
    if "counts" in model.sources:
        frequencies[0] = model.counts.once.table.select(model.layers[0].keys).by_feature()
    pruners = [_Pruner(*each, model.walker) for each in zip(model.layers, frequencies, strict=True)]
    bare, classes = (
        model.changed(counts=Counts.none(len(model.labels), model.multi_label), row_weight=1),
        len(model.labels),
    )
    if model.multi_label:  # a row learned on top has a higher floor under its length to overcome
        bare = replace(bare, recipe=replace(model.recipe, update_cost=3 * model.recipe.cost))
    if 8 * len(model.fillers) > size / 10:  # in a tiny file, words matter more
        bare = replace(bare, fillers=())
    common = _commonest(model, int(size * model.recipe.common_share))
    share, best, smallest_failure = 1.0, None, 1.0
    for _ in range(12):
        layers = tuple(pruner.keep(share) for pruner in pruners)
        sources = {"compressed": Compressed(layers, common)}
        head = model.head.over(usual_head(sources, classes))
        smaller = replace(bare, sources=sources, heads={model.recipe.method: head})
        taken = len(writing.as_bytes(smaller, policy)) + _SCOPE_BYTES * bool(model.scope)
        if taken <= size and any(len(layer.table) for layer in layers):
            best = smaller
            if share == 1 or taken > 0.98 * size:
                break
        else:
            smallest_failure = share
        share = min(share * 0.99 * size / taken, 0.99 * smallest_failure)
    if best is None:
        raise BayesError(Message("training.too_small", size=size))
    return rescale_scope(model, best)
