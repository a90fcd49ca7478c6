"""The values of the --by column, the worst first."""

from collections import defaultdict
from functools import cache

import numpy as np

from bayes.labels import label_key
from bayes.web.report.contrasts import Rate, exceeds
from bayes.web.report.tallies.figures import ALL, FOCUS, Totals, only

LEADING, _LISTED = 30, 500


class Groups:
    """Every value is compared with the rest. Those past the listed ones share a last row."""

    def __init__(self, totals: Totals) -> None:
        typed = list(totals.groups.known)
        each = totals.by_group.gather(np.arange(len(typed)), only(totals.width, FOCUS, ALL))
        spellings: dict[str | None, list[int]] = defaultdict(list)
        for at in np.argsort(-each[:, ALL], kind="stable").tolist():
            if each[at, ALL]:
                spellings[label_key(typed[at])].append(at)
        members = sorted(spellings.values(), key=lambda some: typed[some[0]])
        rates = [Rate(*each[some].sum(axis=0).tolist()) for some in members]
        self.whole = Rate(*each.sum(axis=0).tolist())

        @cache
        def badness(rate: Rate) -> tuple[bool, float]:
            """The interval's low end, so that one bad text of one does not head the list."""
            worse = exceeds(rate, self.whole.without(rate), len(rates))
            return worse, rate.interval[0] if rate.hits else 0

        order = sorted(range(len(rates)), key=lambda at: -rates[at].total)
        self.worse = 0  # how many are worse than the rest, beyond chance
        if totals.complaints:
            worst = sorted(order, key=lambda at: badness(rates[at]), reverse=True)
            self.worse = sum(badness(rate)[0] for rate in rates)
            listed = dict.fromkeys(worst[: max(LEADING, self.worse)] + order)  # then the largest
            order = list(listed)
            order[:_LISTED] = sorted(
                order[:_LISTED], key=lambda at: badness(rates[at]), reverse=True
            )
        self.names = [typed[members[at][0]].strip() for at in order[:_LISTED]]
        self.unlisted = len(order) - len(self.names)
        self.places = np.full(len(typed), -1)
        for place, at in enumerate(order):
            self.places[members[at]] = min(place, _LISTED)
        self.counts = totals.by_group.gather(self.places)  # [groups, places]
        self.topics = totals.group_topics.gather(self.places)  # [groups, topics, focus and all]

    def rate(self, place: int) -> Rate:
        return Rate(*self.counts[place, FOCUS:].tolist())
