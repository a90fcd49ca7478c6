"""Counts by day, gathered into periods that suit the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

_UNITS = {"day": "M8[D]", "week": "M8[D]", "month": "M8[M]", "year": "M8[Y]"}
_MOST_PERIODS, _FEWEST_ROWS = 45, 10


@dataclass(frozen=True)
class Trend:
    unit: str
    periods: list[str]
    counts: np.ndarray  # [periods, classes + 2], as in `Totals`


def _starts(days: np.ndarray, unit: str) -> np.ndarray:
    """Each day's period. Weeks start on Monday."""
    return days - (days.astype(int) + 3) % 7 if unit == "week" else days.astype(_UNITS[unit])


def _periods(days: np.ndarray, unit: str) -> np.ndarray:
    """Those with rows, and the empty ones between, except on the way to a stray date."""
    starts = np.unique(_starts(days, unit))
    step = 7 if unit == "week" else 1
    low, high = np.percentile(starts.astype(int), [25, 75])
    near = starts[np.abs(starts.astype(int) - (low + high) / 2) <= 4 * (high - low) + step]
    return np.union1d(starts, np.arange(near[0], near[-1], step))


def make_trend(by_day: Mapping[date, np.ndarray]) -> Trend:
    """In the shortest periods that are few enough to draw and full enough to compare."""
    days, counts = np.array(list(by_day), "M8[D]"), np.array(list(by_day.values()))
    only_months = all(day.day == 1 for day in by_day)
    choices = {unit: _periods(days, unit) for unit in list(_UNITS)[2 * only_months :]}
    drawable = [unit for unit, periods in choices.items() if 1 < len(periods) <= _MOST_PERIODS]
    full = [unit for unit in drawable if counts[:, -1].sum() >= _FEWEST_ROWS * len(choices[unit])]
    unit = (full or drawable[::-1] or ["year"])[0]
    summed = np.zeros((len(choices[unit]), counts.shape[1]), np.int64)
    np.add.at(summed, np.searchsorted(choices[unit], _starts(days, unit)), counts)
    return Trend(unit, list(map(str, choices[unit])), summed)
