"""Which differences between two shares are beyond chance."""

import math
from typing import NamedTuple

import numpy as np

from bayes.intervals import wilson

_LONGEST_SPELL = 4  # periods


class Rate(NamedTuple):
    hits: int
    total: int

    @property
    def share(self) -> float:
        return self.hits / max(self.total, 1)

    @property
    def interval(self) -> tuple[float, float]:
        low, high = wilson(*self) if self.total else (0.0, 1.0)
        return round(low, 12), round(high, 12)  # so that the ends can be exactly 0 and 1

    def without(self, part: "Rate") -> "Rate":
        return Rate(self.hits - part.hits, self.total - part.total)


def _log_ways(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)


def fisher(high: Rate, low: Rate) -> float:
    """The chance of so many hits or more in `high`, if both had one rate (Fisher's exact test)."""
    ways = _log_ways(high.total + low.total, high.hits + low.hits)
    term = tail = math.exp(_log_ways(*high[::-1]) + _log_ways(*low[::-1]) - ways)
    here, there = high.hits, low.hits
    while term > tail * 1e-9:
        term *= (high.total - here) * there / ((here + 1) * (low.total - there + 1))
        tail, here, there = tail + term, here + 1, there - 1
    return tail


def exceeds(high: Rate, low: Rate, comparisons: int) -> bool:
    """The intervals must be apart, and the test must allow for all that were tried (Bonferroni)."""
    return high.interval[0] > low.interval[1] and 2 * comparisons * fisher(high, low) < 0.05


class Change(NamedTuple):
    """The periods from `start` to before `stop`, against all others."""

    series: int
    start: int
    stop: int
    within: Rate
    outside: Rate


def _spells(periods: int) -> np.ndarray:
    """Starts and stops: from each period to the end, and the short spells that end sooner."""
    lasting = [(start, periods) for start in range(1, periods)]
    short = [(a, a + n) for n in range(1, _LONGEST_SPELL + 1) for a in range(1, periods - n)]
    return np.array(lasting + short).T


def changes(hits: np.ndarray, totals: np.ndarray, searches: int = 1) -> list[Change]:
    """The clearest change in each row of [series, periods] that has one, the clearest first.

    `searches` is the number of such calls whose results are shown together.
    """
    if not hits.size or hits.shape[1] < 2:
        return []
    starts, stops = _spells(hits.shape[1])
    found = []
    for series, pair in enumerate(zip(hits, np.broadcast_to(totals, hits.shape), strict=True)):
        sums = np.pad(np.cumsum(pair, axis=1), ((0, 0), (1, 0)))
        whole, (own, sizes) = Rate(*sums[:, -1].tolist()), sums[:, stops] - sums[:, starts]
        spread = (1.0 * sizes) * (whole.total - sizes) * whole.share * (1 - whole.share)
        clearness = np.square(own - sizes * whole.share) * whole.total / (spread + 1e-9)
        at = clearness.argmax()
        within = Rate(int(own[at]), int(sizes[at]))
        outside = whole.without(within)
        low, high = sorted([within, outside], key=lambda rate: rate.share)
        if exceeds(high, low, len(starts) * len(hits) * searches):
            change = Change(series, int(starts[at]), int(stops[at]), within, outside)
            found.append((-clearness[at], change))
    return [change for _, change in sorted(found)]
