"""Where the training classes end, and "none of these" begins."""

from dataclasses import dataclass, field, replace

import numpy as np

from bayes.model.heads.held_out import HeldOut

TURNED_AWAY = 0.03  # of the texts that belong to a class
FEWEST_ROWS = 20
SIGNS = 3
_STEEPNESS = 6.0
_SAYS = np.array([1, 0.4, 2.5])  # of each sign: the first two by their spread, the last as it is


@dataclass(frozen=True, eq=False)
class Scope:
    """Class `other` is for texts whose best class leads by little, or that are mostly new.

    A text's signs are its best class's lead over the mean score, the share of its features that
    the model knows, and that of its words. The log-odds of `other` against the best class are at
    least `threshold` − `slopes` · signs.
    """

    other: int
    threshold: float = -1e9
    slopes: np.ndarray = field(default_factory=lambda: np.zeros(SIGNS))
    usual: np.ndarray = field(default_factory=lambda: np.zeros(SIGNS))  # the signs' means

    @property
    def measured(self) -> bool:
        return bool(self.slopes.any())

    def fitted(self, held: HeldOut, away: np.ndarray) -> "Scope":
        """Set by rows that are in scope, of which the class itself has turned some `away`."""
        if min(len(held), held.weights.sum()) < FEWEST_ROWS:
            return self
        scores, weights = held.scores.astype(float), held.weights.astype(float)
        leads = np.delete(scores, self.other, axis=1).max(axis=1) - scores.mean(axis=1)
        signs = np.stack([leads, held.familiarity, held.known_words / held.words.clip(1)])
        spreads = np.sqrt(np.cov(signs[:2], aweights=weights).diagonal()).clip(0.05)
        slopes = _STEEPNESS * _SAYS / np.append(spreads, 1)
        fits = np.einsum("s,sn->n", slopes, signs)
        order = np.lexsort((fits, ~away))
        last = order[np.searchsorted(np.cumsum(weights[order]), TURNED_AWAY * weights.sum())]
        threshold = round(float(fits.min() if away[last] else fits[last]), 5)
        return Scope(self.other, threshold, slopes.round(5), np.average(signs, 1, weights).round(5))

    def toward(self, other: "Scope", share: float) -> "Scope":
        """A weighted average, with `share` of the other."""
        if not (self.measured and other.measured):
            return self if self.measured else replace(other, other=self.other)
        mixed = {
            name: (1 - share) * getattr(self, name) + share * getattr(other, name)
            for name in ("threshold", "slopes", "usual")
        }
        return replace(self, **mixed)

    def shrunk(self, factors: np.ndarray) -> "Scope":
        """The same line for a model whose signs are on average `factors` times as large."""
        usual = (self.usual * factors).round(5)
        threshold = round(float(self.threshold - self.slopes @ (self.usual - usual)), 5)
        return replace(self, threshold=threshold, usual=usual)

    def relabel(self, places: np.ndarray) -> "Scope":
        return replace(self, other=int(places[self.other]))
