"""What an update does to texts that are yet to come, judged by counts alone."""

from dataclasses import replace

import numpy as np

from bayes.kernels.walk import LOW
from bayes.model.table import Sparse, kinds_of
from bayes.model.trained import Model

_UNEVEN = 3  # how many times smaller than the largest a class may be, and not be held back
_RARE = 4  # rows, from which a feature's count says well enough how often it will come again


def expected(counts: np.ndarray, amounts: np.ndarray, pools: np.ndarray) -> np.ndarray:
    """The features' `amounts` as they would be in other rows of the same kind (Good 1953).

    A rare feature gets what those of its pool have that were counted once more.
    """
    if not counts.any():
        return amounts
    one = np.median(counts[counts > 0])  # most features are in one row, whatever a row weighs
    levels = np.minimum(np.ceil(counts / one), _RARE + 1).astype(np.int64)
    places = pools.astype(np.int64) * (_RARE + 2) + levels
    once_more = np.bincount(places, amounts, places.max() + 2)[places + 1]
    return np.where(levels < _RARE, once_more / np.bincount(places)[places], amounts)


def _scores(model: Model, keys: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """The scores of a text that holds each of the keys at its rate."""
    (layer,) = model.layers
    squares = rates[np.searchsorted(keys, layer.keys)] * layer.scale**2
    table = layer.table * rates[np.searchsorted(keys, layer.table.entries & ~LOW)]
    return layer.bias + table.by_class(len(layer.bias)) / np.sqrt(layer.floor + squares.sum())


def _rarity(rows: np.ndarray) -> np.ndarray:
    """The log-odds by which each class is rarer than `_UNEVEN` allows."""
    return np.maximum(np.log(rows.max() / np.maximum(rows, 1e-9) / _UNEVEN), 0)


def steadied(before: Model, after: Model) -> Model:
    """`after`, with biases under which a text midway between the classes scores as it did.

    A batch of one class makes each of its new words evidence for that class, though texts of all
    classes will hold them. Only a rare class gains, by as much as it has become less rare.
    """
    table, rows = before.counts.table, before.counts.rows
    if not len(table):
        return after
    keys = np.union1d(table.keys, after.counts.table.keys)
    old = table.by_key(keys)
    added = np.maximum(after.counts.table.by_key(keys) - old, 0) / np.median(table.values)
    even = Sparse(
        table.entries, table.values / (rows * np.count_nonzero(rows))[table.classes]
    ).by_key(keys)
    rates = expected(old, even, np.log2(1 + added).astype(np.int64) * 8 + kinds_of(keys))
    drift = _scores(after, keys, rates) - _scores(before, keys, rates)
    drift -= np.maximum(_rarity(rows) - _rarity(after.counts.rows), 0) * (rows > 0)
    head = replace(after.head, bias=after.head.bias - drift + drift.mean())
    return replace(after, heads={**after.heads, after.recipe.method: head})
