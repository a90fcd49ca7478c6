"""What the report leads with, in sentences that claim no more than the counts support."""

from typing import NamedTuple

from bayes.web.pages import percent
from bayes.web.report.contrasts import Change, Rate, changes
from bayes.web.report.tallies.figures import ALL, FOCUS
from bayes.web.report.view import Topic, View

_COMPLAINTS, _GROUPS, _CHANGES = 5, 5, 3


class Finding(NamedTuple):
    subject: str
    claim: str
    basis: str


class Findings:
    def __init__(self, view: View) -> None:
        self._view, self._say = view, view.say
        ranked = [topic for topic in view.topics if topic.counts[FOCUS]]
        self.complaints: list[Topic] = ranked[:_COMPLAINTS] if view.totals.complaints else []

    def lead(self) -> str:
        """Names the chief complaint only if it is clearly ahead of the next."""
        if not self.complaints:
            return self._say("no_complaints")
        names = [topic.name for topic in self.complaints]
        first, second, *_ = [topic.rate.hits for topic in self.complaints] + [0]
        if Rate(first, first + second).interval[0] > 0.5:
            return self._say("lead_clear", topic=names[0])
        if second:
            return self._say("lead_close", topic=names[0], next=names[1])
        return self._say("lead_few")

    def _basis(self, rate: Rate) -> str:
        low, high = (percent(end, 1) for end in rate.interval)
        return self._say("basis", hits=rate.hits, n=rate.total, low=low, high=high)

    def worst(self) -> list[Finding]:
        view, groups, found = self._view, self._view.groups, []
        assert groups
        for place in range(min(groups.worse, _GROUPS)):
            rate, topics = groups.rate(place), groups.topics[place, :, FOCUS]
            shares = {
                "share": percent(rate.share),
                "rest": percent(groups.whole.without(rate).share),
            }
            claim = self._say("worse", label=view.focus.name, **shares)
            if topics.any():
                name = view.totals.topics.names[topics.argmax()]
                claim += self._say("its_complaint", topic=name, n=topics.max())
            found.append(Finding(view.group_names[place], claim, self._basis(rate)))
        return found

    def _changed(self, subject: str, what: str, change: Change) -> Finding:
        assert self._view.trend
        names, (_, start, stop, within, outside) = self._view.trend.names, change
        when = names[start]
        if start + 1 < stop < len(names):
            when = self._say("period", first=when, last=names[stop - 1])
        if self._view.trend.unit == "week":
            when = self._say("weeks", n=1 if stop == len(names) else stop - start, when=when)
        way = "rose" if within.share > outside.share else "fell"
        claim = self._say(
            way if stop == len(names) else f"{way}_briefly",
            what=what,
            when=when,
            share=percent(within.share, 1),
            rest=percent(outside.share, 1),
        )
        return Finding(subject, claim, self._basis(within))

    def changes(self) -> list[Finding]:
        """Of complaints if there is such a label, and otherwise of labels and mentions."""
        view, say, trend = self._view, self._say, self._view.trend
        assert trend
        complaints, texts = view.totals.complaints, trend.counts[:, ALL]
        tags = [view.focus] if complaints or view.two_way else view.ranked
        labels = [(say("all_texts"), say("share_labelled", label=tag.name)) for tag in tags]
        on_topic = say("share_complaining" if complaints else "share_mentioning")
        # For each search: every series' subject and what it counts, the hits and the totals.
        searches = [
            (labels, trend.counts.T[[tag.place for tag in tags]], texts),
            ([(name, on_topic) for name in view.totals.topics.names], trend.topics, texts),
        ]
        if complaints and view.groups:
            groups = [(name, labels[0][1]) for name in view.group_names]
            searches.append((groups, trend.groups[..., FOCUS], trend.groups[..., ALL]))
        return [
            self._changed(*names[change.series], change)
            for names, hits, totals in searches
            for change in changes(hits, totals, len(searches))[:_CHANGES]
        ]
