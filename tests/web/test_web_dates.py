from datetime import date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

from bayes.web.report.dates import AmbiguousDates, find_date_column, read_dates, without_time
from bayes.web.report.trend import make_trend


def read(values, order=None):
    texts = without_time(pa.chunked_array([values])).to_pylist()
    found = read_dates(list(filter(None, texts)), order)
    return [found.get(text) for text in texts]


@pytest.mark.parametrize(
    "typed",
    [
        *"2026-03-04 2026/3/4 2026.03.04 20260304 20260304093000 2026年3月4日 26年3月4号".split(),
        *"２０２６／３／４ 4-Mar-26 04MAR2026 46085 46085.75 1772600000 1772600000123".split(),
        "2026-03-04T23:30:00-08:00",
        "2026/3/4 下午 9:05",
        "2026年3月4日 星期三 9时05分",
        "March 4th, 2026 at 9:05 PM",
        "Wed, 04 Mar 2026 09:05:00 +0800",
        "Wed Mar 04 09:05:00 CST 2026",
        date(2026, 3, 4),
        datetime(2026, 3, 4, 9, 5),
        20260304,
    ],
)
def test_spellings_of_one_date(typed):
    assert read([typed, None]) == [date(2026, 3, 4), None]


def test_the_whole_column_settles_the_order():
    assert read(["03/04/2026", "25/04/2026"])[0] == date(2026, 4, 3)
    assert read(["03/04/2026", "4/25/2026"])[0] == date(2026, 3, 4)
    assert read(["03/04/26"], "ymd") == [date(2003, 4, 26)]
    assert read(["3/3/2026", "2026-02-30", "N/A", "2026-03"]) == [
        date(2026, 3, 3),
        None,
        None,
        date(2026, 3, 1),
    ]


@pytest.mark.parametrize(
    "values", [["03/04/2026"], ["2026-01-13", "3.4.2026"], ["13/01/26"], ["13/1/2026", "1/13/2026"]]
)
def test_ambiguous_dates_are_not_guessed(values):
    with pytest.raises(AmbiguousDates):
        read(values)


def test_the_date_column_is_found_by_its_values():
    day = ["2026-03-04"]
    others = {"订单号": ["20260304"], "version": ["1.2.30"], "birthday": day, "time": ["fast"]}
    assert find_date_column(pa.table(others)) is None
    assert find_date_column(pa.table({**others, "x": day})) == "x"
    assert find_date_column(pa.table({"下单时间": day, "评价时间": day})) == "评价时间"


@pytest.mark.parametrize(
    ("days", "unit", "first"),
    [(9, "day", "2026-01-01"), (90, "week", "2025-12-29"), (400, "month", "2026-01")],
)
def test_periods_suit_the_span_and_lose_no_row(days, unit, first):
    trend = make_trend({date(2026, 1, 1) + timedelta(n): np.array([9, 12]) for n in range(days)})
    assert (trend.unit, trend.periods[0]) == (unit, first)
    assert trend.counts.sum(axis=0).tolist() == [9 * days, 12 * days]


def test_empty_periods_stay_but_a_stray_date_adds_none():
    days = [date(1970, 1, 1), *(date(2026, 1, day) for day in (1, 2, 3, 5, 6))]
    trend = make_trend(dict.fromkeys(days, np.array([50])))
    assert trend.periods == ["1970-01-01", *(f"2026-01-0{day}" for day in range(1, 7))]
