"""How sure a measured rate is."""

import math

import numpy as np


def effective_rows(weights: np.ndarray) -> float:
    """How many rows of equal weight would measure a rate as well as these do (Kish 1965)."""
    return float(weights.sum(dtype=float) ** 2 / np.square(weights, dtype=float).sum())


def wilson(hits: float, trials: float) -> tuple[float, float]:
    """The 95% interval of a proportion (Wilson 1927)."""
    z = 1.959964
    centre = (hits + z * z / 2) / (trials + z * z)
    margin = z * math.sqrt(max(hits * (trials - hits), 0) / trials + z * z / 4) / (trials + z * z)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def most_hits(trials: int, rate: float) -> int:
    """The most hits that still show, with 95% confidence, a rate of at most `rate`; -1 if none."""
    log_chance, total, hits = trials * math.log1p(-rate), 0.0, 0
    while (total := total + math.exp(log_chance)) <= 0.05:  # the binomial's lower tail
        log_chance += math.log((trials - hits) / (hits + 1) * rate / (1 - rate))
        hits += 1
    return hits - 1


def trials_needed(rate: float) -> int:
    """How many trials without a hit it takes to show a rate of at most `rate`."""
    return math.ceil(math.log(0.05) / math.log1p(-rate))
