"""Counts by day, gathered into periods that suit the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

_MOST_PERIODS, _FEWEST_ROWS = 45, 10


@dataclass(frozen=True)
class Trend:
    unit: str
    periods: list[str]
    counts: np.ndarray  # [periods, classes + 1]


def make_trend(by_day: Mapping[date, np.ndarray]) -> Trend:
    """In the shortest periods that are few enough to draw and full enough to compare."""
    days, counts = np.array(list(by_day), "datetime64[D]"), np.array(list(by_day.values()))
    mondays = days - (days.astype(int) + 3) % 7
    units = {
        "day": days,
        "week": mondays,
        "month": days.astype("M8[M]"),
        "year": days.astype("M8[Y]"),
    }
    if all(day.day == 1 for day in by_day):  # the column holds months
        del units["day"], units["week"]
    sizes = {unit: len(np.unique(starts)) for unit, starts in units.items()}
    drawable = [unit for unit, size in sizes.items() if 1 < size <= _MOST_PERIODS]
    full = [unit for unit in drawable if counts.sum() >= _FEWEST_ROWS * sizes[unit]]
    unit = (full or drawable[::-1] or [max(reversed(sizes), key=lambda u: sizes[u] > 1)])[0]
    starts = units[unit]
    periods = np.arange(starts.min(), starts.max() + 1, 7 if unit == "week" else 1)
    if len(periods) > 3 * _MOST_PERIODS:  # a stray date must not squeeze the rest
        periods = np.unique(starts)
    summed = np.zeros((len(periods), counts.shape[1]), np.int64)
    np.add.at(summed, np.searchsorted(periods, starts), counts)
    return Trend(unit, list(map(str, periods)), summed)
