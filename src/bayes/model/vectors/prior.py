"""The pretrained prior as weights: a linear model on text vectors, worked out for each word."""

from dataclasses import dataclass, replace

import numpy as np

from bayes.model.table import find
from bayes.model.vectors.word_vectors import WordVectors

_LEVELS = 127


@dataclass(frozen=True, eq=False)
class PriorWeights:
    """Scores gain (`step` × Σ amount × length × codes + `bias` × √S) / √(1 + S).

    S is Σ (amount × length)², so a text without such words gains nothing. With two rival classes
    there is one column of codes, which is the second class's.
    """

    keys: np.ndarray
    lengths: np.ndarray  # float32, of few distinct values
    codes: np.ndarray  # int8[keys, classes]
    step: float
    bias: np.ndarray

    @staticmethod
    def fold(
        table: WordVectors, weights: np.ndarray, bias: np.ndarray, rivals: bool = True
    ) -> "PriorWeights":
        """`weights` is [dimensions, classes]."""
        if rivals:  # only their differences count
            two, bias = weights.shape[1] == 2, bias - bias.mean()
            weights = np.diff(weights) if two else weights - weights.mean(axis=1, keepdims=True)
        values = table.vectors @ weights.astype(np.float32)
        values /= table.rounded_lengths[:, None]
        step = max(float(values.max()), -float(values.min()), 1e-9) / _LEVELS
        values /= np.float32(step)
        codes = np.rint(values, out=values).astype(np.int8)
        return PriorWeights(table.keys, table.rounded_lengths, codes, step, bias)

    def __mul__(self, slope: float) -> "PriorWeights":
        return replace(self, step=self.step * slope, bias=self.bias * slope)

    def __getitem__(self, chosen: np.ndarray) -> "PriorWeights":
        keys, lengths, codes = self.keys[chosen], self.lengths[chosen], self.codes[chosen]
        return replace(self, keys=keys, lengths=lengths, codes=codes)

    def relabel(self, places: np.ndarray, classes: int) -> "PriorWeights":
        """A new class gets no weights."""
        old, step, bias = self.codes, self.step, np.full(classes, self.bias.min())
        bias[places] = self.bias
        if old.shape[1] < len(places):
            if classes == 2:
                return replace(self, step=step * (1 if places[0] == 0 else -1), bias=bias)
            old, step = np.hstack([-old, old]), step / 2
        codes = np.zeros((len(old), classes), np.int8)
        codes[:, places] = old
        return replace(self, codes=codes, step=step, bias=bias)

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each key's position, and whether it is really there."""
        return find(self.keys, keys)

    def contributions(self, keys: np.ndarray, amounts: np.ndarray, signs: np.ndarray) -> np.ndarray:
        """What each of a text's keys adds to the sum of the classes' scores times `signs`."""
        places, known = self.find(keys)
        values = amounts * known * self.lengths[places]
        leans = self.codes[places] @ signs[-self.codes.shape[1] :]
        squares = np.square(values, dtype=float)
        shares = squares / np.sqrt(squares.sum() or 1)  # of the bias
        return (self.step * values * leans + shares * (self.bias @ signs)) / np.sqrt(
            1 + squares.sum()
        )

    def beside(self, own: np.ndarray, own_rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A layer's keys followed by those that it lacks, and the rows of both for `add_scores`."""
        places, shared = find(own, self.keys)
        places[~shared] = len(own) + np.arange(np.count_nonzero(~shared))
        keys = np.append(own, self.keys[~shared])
        rows = np.zeros((len(keys) + 1, 4), np.float32)
        rows[: len(own), :2], rows[len(own) :, :2] = own_rows[:-2].reshape(-1, 2), own_rows[-2:]
        rows[places, 2] = self.lengths
        rows.view(np.uint32)[places, 3] = np.arange(len(places))
        return keys, rows
