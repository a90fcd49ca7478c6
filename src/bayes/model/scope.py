"""Where the training classes end, and "none of these" begins."""

from dataclasses import astuple, dataclass, replace

import numpy as np

from bayes.model.held_out import HeldOut

TURNED_AWAY = 0.03  # of the texts that belong to a class
FEWEST_ROWS = 20
_STEEPNESS, _FAMILIARITY = 6.0, 0.5


@dataclass(frozen=True)
class Scope:
    """Class `other` is for texts whose best class leads by little, or that are mostly new.

    Its log-odds against the best class are at least
    `threshold` − `by_lead` × that class's lead over the mean − `by_familiarity` × familiarity.
    """

    other: int
    by_lead: float = 0.0
    by_familiarity: float = 0.0
    threshold: float = -1e9

    @property
    def measured(self) -> bool:
        return self.by_lead > 0

    def fitted(self, held: HeldOut, away: np.ndarray) -> "Scope":
        """Set by rows that are in scope, of which the class itself has turned some `away`."""
        if len(held) < FEWEST_ROWS:
            return self
        scores, weights = held.scores.astype(float), held.weights.astype(float)
        leads = np.delete(scores, self.other, axis=1).max(axis=1) - scores.mean(axis=1)
        signs = np.stack([leads, held.familiarity.astype(float)])
        spreads = np.sqrt(np.cov(signs, aweights=weights).diagonal()).clip(0.05)
        slopes = _STEEPNESS * np.array([1, _FAMILIARITY]) / spreads
        fits = slopes @ signs
        order = np.lexsort((fits, ~away))
        last = np.searchsorted(np.cumsum(weights[order]), TURNED_AWAY * weights.sum())
        threshold = fits.min() if away[order[last]] else fits[order[last]]
        return Scope(self.other, *np.append(slopes, threshold).round(5).tolist())

    def times(self, factors: np.ndarray) -> "Scope":
        slopes = np.array(astuple(self)[1:-1]) * factors[:2]
        return Scope(self.other, *np.append(slopes, self.threshold).round(5).tolist())

    def relabel(self, places: np.ndarray) -> "Scope":
        return replace(self, other=int(places[self.other]))
