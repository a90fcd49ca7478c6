"""Two logistic regressions over the walk's features: a text's polarity, and whether it has any.

A feature's weight is its own part plus a linear function of its word's vector and valence. So a
word that no row holds still has a weight, and the whole is one layer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from corpora import Row
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from bayes.kernels import walk
from bayes.kernels.index import REPEAT_BITS
from bayes.kernels.linear import REPEAT_VALUE
from bayes.model.neutral import LABELS, NEUTRAL
from bayes.model.ratios import idf
from bayes.model.table import Sparse, kinds_of
from bayes.model.vectors.word_vectors import word_vectors
from bayes.model.vocabulary import Vocabulary
from bayes.model.weights import Weights
from bayes.text.buffers import from_list
from bayes.text.walker import Walker, unit_hash
from bayes.text.words import HAN
from bayes.training.reading.counting import count

_BANDS = 4, 8, 16, 32, 64, 128, 256  # of lengths, in units
_STEPS, _SAMPLED = 40, 20
_SIDE = 1, 0.3, 0  # how far a row of each class counts as negative
_CONCEDED = -1  # a word before a contrast, which has no kind of its own
# Such a word has its plain feature too. So negation leaves half the opposite, and conceding none.
_VALENCE_FACTORS = {walk.WORD: 1, walk.NEGATED: -1.5, _CONCEDED: -1}
_CURVE = 0.15  # p(1 - p) for a usual row


@dataclass(frozen=True)
class Settings:
    """Chosen on the training files of corpora that were left out whole."""

    # By kind of feature. Negated and contrasted words must outweigh the plain word.
    factors: tuple[float, ...] = (0.7, 0.9, 0.55, 1.5, 1.0, 0.4, 1.5, 1.1)
    floor: float = 100.0  # added to a text's squared length, which keeps scant evidence uncertain
    fewest_rows: int = 5  # of a feature without a vector
    pace: float = 1.0  # of a feature's own part, in its scale
    vector_pace: float = 7.0
    neutral_pace: float = 0.7
    neutral_vector_pace: float = 3.0
    lessons: float = 0.48  # the weight of a generated row
    counted_lessons: float = 0.04  # the same in Naive Bayes
    lean: float = 0.57  # a neutral row's polarity: plain talk goes with praise more than with blame
    naive_slope: float = 0.22
    valence_slope: float = 4.0  # the lexicon's say, beyond what the corpora would give it
    neutral_lift: float = 0.2  # so that a text with no evidence leans to neutral


class _Goal(NamedTuple):
    targets: np.ndarray  # each row's probability
    weights: np.ndarray
    offsets: np.ndarray | float = 0.0  # added to the log-odds


def _keys(words: Sequence[str], kind: int) -> np.ndarray:
    """The keys that the walk gives words of one unit."""
    units = np.array(list(map(unit_hash, words)), np.uint64)
    if kind == _CONCEDED:
        units, kind = ~units, walk.CONTRASTED
    mixed = (units + np.uint64(kind)) * walk.MIXER
    return (mixed >> (walk.LOW_BITS + 3) << 3 | kind) << walk.LOW_BITS


def _traits(valences: Mapping[str, float]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Blocks of keys with a row of numbers each. Each block gets a linear function."""
    table = word_vectors()
    units = np.flatnonzero(kinds_of(table.keys) == walk.WORD)
    spellings = [table.spellings[at] for at in units]
    strength = np.array(list(valences.values()), np.float32)[:, None]
    blocks = [(table.keys, table.vectors), (_keys(list(valences), walk.WORD), strength)]
    english = np.array([not HAN.search(each) for each in table.spellings])
    blocks += [(table.keys[english], table.vectors[english])]  # where the two languages differ
    for kind in walk.NEGATED, walk.CONTRASTED, _CONCEDED:
        blocks += [(_keys(spellings, kind), table.vectors[units])]
        blocks += [(_keys(list(valences), kind), strength)]
    return blocks


class Problem:
    """Rows as a sparse matrix of their features."""

    def __init__(self, rows: Sequence[Row], walker: Walker, valences: Mapping[str, float]) -> None:
        texts = [text for text, _ in rows]
        counted, table = count(walker, from_list(texts), np.zeros(len(rows), np.int32))
        blocks = _traits(valences)
        common = table.keys[table.values >= Settings.fewest_rows]
        self.keys = np.unique(np.concatenate([common, *(keys for keys, _ in blocks)]))
        self.valences = np.zeros(len(self.keys), np.float32)
        for kind, factor in _VALENCE_FACTORS.items():
            places = np.searchsorted(self.keys, _keys(list(valences), kind))
            self.valences[places] = factor * np.array(list(valences.values()))
        self.traits = [(np.searchsorted(self.keys, keys), values) for keys, values in blocks]
        known = Sparse(self.keys, np.full(len(self.keys), 2, np.int32))
        encoded = Vocabulary(known, np.full(8, 2)).encode(walker, counted)
        cells = REPEAT_VALUE[encoded.cells & walk.MOST_REPEATS], encoded.cells >> REPEAT_BITS
        self.amounts = csr_array(
            (cells[0], cells[1].astype(np.int32), encoded.offsets.astype(np.int32)),
            (len(rows), len(self.keys)),
        )
        self.squares = self.amounts.power(2)
        self.classes = np.array([LABELS.index(label) for _, label in rows])
        chinese = np.array([bool(HAN.search(text)) for text in texts])
        self.bands = 2 * np.searchsorted(_BANDS, counted.sizes / 3) + chinese

    def _evened(self, weights: np.ndarray) -> np.ndarray:
        """Weights under which neutral is a third of the rows at each length, in each language."""
        neutral = self.classes == NEUTRAL
        own, others = (np.bincount(self.bands, weights * each) for each in (neutral, ~neutral))
        shortfall = np.sqrt((others + 1) / (2 * own + 1))[self.bands]
        return weights * np.where(neutral, shortfall, 1 / shortfall)

    def _log_ratios(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's Naive Bayes log-ratio between the poles, and its idf."""
        sides = [weights * np.array(each)[self.classes] for each in (_SIDE, _SIDE[::-1])]
        counts = np.array([self.amounts.T @ side.astype(np.float32) for side in sides])
        against, towards = np.log1p(counts * counts.sum() / counts.sum(axis=1, keepdims=True))
        return towards - against, idf(counts.sum(axis=0), np.sum(sides))

    def _regress(
        self, lengths: np.ndarray, goal: _Goal, pace: np.ndarray, shared_pace: float
    ) -> np.ndarray:
        """The features' weights. The paces are their parts' prior standard deviations."""
        # The unknowns are rescaled to a like curvature, without which the descent would crawl.
        curves = (_CURVE * goal.weights / lengths**2).astype(np.float32)
        own = 1 / np.sqrt(1 + pace**2 * (self.squares.T @ curves))
        sample, axes = self.amounts[::_SAMPLED], []
        for places, values in self.traits:
            vectors = shared_pace * (sample[:, places] @ values)
            sizes, turned = np.linalg.eigh(_SAMPLED * (vectors.T * curves[::_SAMPLED]) @ vectors)
            axes.append(turned / np.sqrt(1 + sizes))
        ends = np.cumsum([len(pace), *map(len, axes)])

        def parts_of(unknowns: np.ndarray) -> list[np.ndarray]:
            first, *others = np.split(unknowns.astype(np.float32), ends[:-1])
            return [own * first, *map(np.matmul, axes, others)]

        def weights_of(parts: list[np.ndarray]) -> np.ndarray:
            weights = parts[0] * pace
            for (places, values), part in zip(self.traits, parts[1:], strict=True):
                weights[places] += values @ (shared_pace * part)
            return weights

        def objective(unknowns: np.ndarray) -> tuple[float, np.ndarray]:
            parts = parts_of(unknowns)
            odds = self.amounts @ weights_of(parts) / lengths + goal.offsets
            loss = goal.weights @ (np.logaddexp(0, odds) - goal.targets * odds)
            slopes = goal.weights * (expit(odds) - goal.targets) / lengths
            pull = self.amounts.T @ slopes.astype(np.float32)
            gradient = [own * (pull * pace + parts[0])] + [
                (shared_pace * (pull[places] @ values) + part) @ each
                for (places, values), part, each in zip(self.traits, parts[1:], axes, strict=True)
            ]
            return loss + sum(part @ part for part in parts) / 2, np.concatenate(
                gradient, dtype=float
            )

        options = {"maxiter": _STEPS, "maxcor": 5}
        found = minimize(
            objective, np.zeros(ends[-1]), jac=True, method="L-BFGS-B", options=options
        )
        return weights_of(parts_of(found.x))

    def solve(self, real: np.ndarray, taught: np.ndarray, settings: Settings) -> Weights:
        """A layer that scores negative -polarity / 2, positive +polarity / 2, and neutral.

        Each row has a weight from the corpora, and one from the lessons.
        """
        weights, neutral = real + settings.lessons * taught, self.classes == NEUTRAL
        ratios, rarity = self._log_ratios(weights)
        # As in NBSVM, a feature counts for more the more unevenly the two sides use it.
        scale = np.array(settings.factors)[kinds_of(self.keys)] * rarity
        scale = (scale * np.sqrt(0.1 + np.abs(ratios) / 2)).astype(np.float32)
        lengths = np.sqrt(settings.floor + self.squares @ scale**2)
        # Naive Bayes carries over to new kinds of text, but its small ratios are only of topics.
        ratios = self._log_ratios(real + settings.counted_lessons * taught)[0]
        naive = settings.naive_slope * scale * (ratios - ratios.clip(-0.5, 0.5))
        naive += settings.valence_slope * self.valences
        # The lessons must hold in spite of both. The corpora's rows are fitted without them.
        targets = np.array([0, settings.lean, 1])[self.classes]
        goal = _Goal(targets, weights, self.amounts @ naive / lengths * (real == 0))
        fitted = self._regress(lengths, goal, scale * settings.pace, settings.vector_pace)
        polarity = naive + fitted
        half = self.amounts @ polarity / lengths / 2
        goal = _Goal(
            neutral, self._evened(weights), settings.neutral_lift - np.logaddexp(half, -half)
        )
        neutrality = self._regress(
            lengths, goal, scale * settings.neutral_pace, settings.neutral_vector_pace
        )
        values = np.column_stack([-polarity / 2, neutrality, polarity / 2])
        table = Sparse((self.keys[:, None] | np.arange(3, dtype=np.uint64)).ravel(), values.ravel())
        bias = np.array([0, settings.neutral_lift, 0], float)
        return Weights(self.keys, scale, table, bias, settings.floor, 1.0)
