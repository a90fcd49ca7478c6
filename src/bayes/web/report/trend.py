"""The counts by period: of all texts, of each topic, and of each value of the --by column."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from bayes.errors import BayesError
from bayes.messages import Message
from bayes.web.report.tallies import dates
from bayes.web.report.tallies.breakdown import MOST_VALUES
from bayes.web.report.tallies.figures import ALL, Totals, only
from bayes.web.report.tallies.periods import Period, Periods, make_periods, strays
from bayes.web.report.tallies.sample import Note


def find_periods(
    totals: Totals, order: dates.DateOrder | None, period: Period | None
) -> tuple[Periods | None, list[Note]]:
    """The period of each of `totals.days`, or -1, and notes on what is left out."""
    if not totals.date_column:
        return None, [("note_no_dates", {})] if period else []
    typed, facts = list(totals.days.known), {"column": totals.date_column}
    if len(typed) > MOST_VALUES:
        return None, [("note_undated", {**facts, "n": int(totals.counts[ALL])})]
    try:
        read = dates.read_dates(typed, order)
    except dates.AmbiguousDates as error:
        return None, [("note_ambiguous_dates", {**facts, "value": error})]
    rows = totals.by_day.gather(np.arange(len(typed)), only(totals.width, ALL))[:, 0]
    left_out: dict[str, list[int]] = defaultdict(list)
    for at, text in enumerate(typed):
        if text not in read:
            left_out[dates.what_lacks(text) or "undated"].append(at)
    if not read and totals.date_asked and set(left_out) == {"undated"}:
        raise BayesError(Message("report.not_dates", column=totals.date_column))

    days = np.array([read.get(text) for text in typed], "M8[D]")
    kept = np.flatnonzero(~np.isnat(days))  # even if unlabelled: the span is the file's
    if rows[kept].any():
        far = strays(days[kept], rows[kept])
        left_out["stray"], kept = kept[far].tolist(), kept[~far]
    notes: list[Note] = [
        (f"note_{cause}", {**facts, "n": count, "value": typed[some[0]].strip()})
        for cause, some in left_out.items()
        if (count := int(rows[some].sum()))
    ]
    if len(np.unique(days[kept[rows[kept] > 0]])) < 2:
        return None, notes
    periods, places = make_periods(days[kept], rows[kept].sum(), period), np.full(len(typed), -1)
    places[kept] = periods.places
    if period and period != periods.unit:
        notes.append(("note_coarse_dates", {**facts, "period": period}))
    return replace(periods, places=places), notes


class Trend:
    def __init__(self, totals: Totals, periods: Periods, groups: np.ndarray | None) -> None:
        """`groups` gives each value of the --by column its row."""
        self.unit, self.names, self.span = periods.unit, periods.names, periods.span
        self.counts = totals.by_day.gather(periods.places)  # [periods, places]
        self.topics = totals.day_topics.gather(periods.places).T  # [topics, periods]
        self.groups = np.zeros((0, len(self.names), 2), np.int64)  # in focus, and all
        if groups is not None:
            self.groups = totals.group_days.gather(groups, periods.places)
