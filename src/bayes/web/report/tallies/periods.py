"""Days, gathered into periods that suit the data."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from bayes.errors import BayesError
from bayes.messages import Message

Period = Literal["day", "week", "month", "quarter", "year"]
_UNITS: tuple[Period, ...] = get_args(Period)
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
SIDE_BY_SIDE, _MOST_PERIODS, _FEWEST_ROWS = 18, 1000, 10


@dataclass(frozen=True)
class Periods:
    unit: Period
    names: list[str]
    places: np.ndarray  # each day's period
    span: tuple[str, str]  # the first date and the last, as exact as they were given


def strays(days: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Which days a long gap parts from the middle nine tenths of the rows."""
    distinct, places = np.unique(days.astype(int), return_inverse=True)
    ends = np.cumsum(np.bincount(places, rows))
    outer = max(ends[-1] // 20, ends[-1] >= 5)
    first, last = np.searchsorted(ends, [outer + 1, ends[-1] - outer])
    gaps = np.diff(distinct)
    usual = np.median(gaps[first:last]) if last > first else 31
    long = gaps > max((distinct[last] - distinct[first]) / 2, 2 * usual, 7)
    stretches = np.concatenate([[0], np.cumsum(long)])
    return ((stretches < stretches[first]) | (stretches > stretches[last]))[places]


def _numbers(days: np.ndarray, unit: Period) -> np.ndarray:
    """Each day's period, counted from 1970. Weeks start on Monday."""
    if unit in _MONTHS:
        return days.astype("M8[M]").astype(int) // _MONTHS[unit]
    return (days.astype(int) + 3) // 7 if unit == "week" else days.astype(int)


def _name(number: int, unit: Period) -> str:
    if unit == "quarter":
        return f"{1970 + number // 4}Q{number % 4 + 1}"
    if unit == "week":
        return _name(7 * number - 3, "day")
    return str(np.array(number, f"M8[{unit[0].upper()}]"))


def _grain(days: np.ndarray) -> Period:
    """How exact the dates are: 2026-03 and 2026Q1 were read as their first days."""
    coarse = (u for u in _UNITS[:1:-1] if (_numbers(days, u) != _numbers(days - 1, u)).all())
    return next(coarse, "day")


def make_periods(days: np.ndarray, rows: int, asked: Period | None) -> Periods:
    """By default the shortest that fit side by side and are full enough to compare."""
    grain = _grain(days)
    sizes = {unit: np.ptp(_numbers(days, unit)) + 1 for unit in _UNITS[_UNITS.index(grain) :]}
    fitting = [unit for unit, size in sizes.items() if 1 < size <= SIDE_BY_SIDE]
    full = [unit for unit in fitting if rows >= _FEWEST_ROWS * sizes[unit]]
    unit = (full or fitting[::-1] or _UNITS[-1:])[0]
    if asked:
        unit = asked if asked in sizes else grain
    if sizes[unit] > _MOST_PERIODS:
        raise BayesError(Message("report.too_many_periods", period=unit, most=_MOST_PERIODS))
    numbers, exact = _numbers(days, unit), _numbers(days, grain)
    names = [_name(number, unit) for number in range(numbers.min(), numbers.max() + 1)]
    span = _name(int(exact.min()), grain), _name(int(exact.max()), grain)
    return Periods(unit, names, numbers - numbers.min(), span)
