from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pytest

from bayes.web.report.tallies.dates import (
    AmbiguousDates,
    find_date_column,
    read_dates,
    without_time,
)
from bayes.web.report.tallies.periods import make_periods, strays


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
        "Reviewed in the United States on March 4, 2026",
        "Reviewed in the United Arab Emirates 🇦🇪 on Wednesday, 4 March 2026",
        "发表于2026-03-04",
        "发表于 2026-03-04 09:05 来自上海",
        "2026年3月4日在中国评论",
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


@pytest.mark.parametrize(
    "typed",
    [
        202604,
        *"2026Q2 2026-q2 2026年第二季度 2026年2季度 发表于2026年4月".split(),
        "Q2 2026",
        "Apr 2026",
    ],
)
def test_a_period_is_its_first_day(typed):
    assert read([typed]) == [date(2026, 4, 1)]


@pytest.mark.parametrize(
    "typed", ["iPhone 12 2020", "4 mars 2026", "210304", "202613", "3天前", "3月4日", "Q5 2026"]
)
def test_what_is_no_date(typed):
    assert read([typed]) == [None]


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


def days_from(first, count, step=1):
    return np.datetime64(first) + step * np.arange(count)


@pytest.mark.parametrize(
    ("days", "asked", "first", "last"),
    [
        (9, None, "2026-01-01", "2026-01-09"),
        (90, None, "2025-12-29", "2026-03-30"),
        (181, None, "2026-01", "2026-06"),
        (730, None, "2026Q1", "2027Q4"),
        (90, "month", "2026-01", "2026-03"),
        (400, "year", "2026", "2027"),
    ],
)
def test_periods_suit_the_span_or_are_as_asked(days, asked, first, last):
    periods = make_periods(days_from("2026-01-01", days), 12 * days, asked)
    assert (periods.names[0], periods.names[-1]) == (first, last)
    assert np.unique(periods.places).tolist() == list(range(len(periods.names)))


def test_periods_are_no_shorter_than_the_dates_allow():
    periods = make_periods(np.array(["2026-01-01", "2026-07-01"], "M8[D]"), 100, "month")
    assert periods.names == ["2026Q1", "2026Q2", "2026Q3"] and periods.span == ("2026Q1", "2026Q3")


@pytest.mark.parametrize("stray", ["1970-01-01", "2025-02-03", "2062-03-04"])
@pytest.mark.parametrize(("count", "step"), [(6, 1), (180, 1), (6, 30)])
def test_only_a_stray_date_is_left_out(stray, count, step):
    days, rows = days_from("2026-01-01", count, step), np.ones(count + 1)
    assert strays(np.append(days, np.datetime64(stray)), rows).tolist() == [0] * count + [1]
    assert not strays(days, rows[1:]).any()


def test_a_thin_past_and_a_second_season_are_not_strays():
    assert not strays(days_from("2020-01-01", 60, 30), 1.1 ** np.arange(60) // 1).any()
    seasons = np.append(days_from("2024-06-01", 20), days_from("2026-06-01", 80))
    assert not strays(seasons, np.ones(100)).any()
