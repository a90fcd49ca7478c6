"""The totals, chosen and arranged for a reader. report.html lays them out."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from bayes.answers.measuring.curves import shortlist
from bayes.answers.predictions import REASONS
from bayes.web.marks import COLOURS, Mark, colours
from bayes.web.pages import Wording
from bayes.web.report import charts, excerpts
from bayes.web.report.contrasts import Rate
from bayes.web.report.groups import LEADING, Groups
from bayes.web.report.quotes import quotes_on
from bayes.web.report.tallies.figures import ALL, BINS, FOCUS, Totals
from bayes.web.report.tallies.periods import SIDE_BY_SIDE, Periods
from bayes.web.report.tallies.sample import Sample
from bayes.web.report.tallies.top_k import Entry
from bayes.web.report.trend import Trend

_GRID_TOPICS, _GRID_GROUPS, _LINES, _PHRASES = 8, 12, 4, 14
_FEW = 5  # classes that fit side by side
_NO_LABEL = COLOURS + 1


class Tag(NamedTuple):
    """A class as it is shown. Its `place` is in the counts."""

    place: int
    name: str
    colour: int


@dataclass(frozen=True)
class Example:
    tag: Tag
    marks: list[Mark]
    confidence: float = 0.0
    truth: str | None = None


@dataclass(frozen=True)
class Topic:
    number: int
    name: str
    words: list[str]
    counts: np.ndarray
    quotes: list[Example]

    @property
    def rate(self) -> Rate:
        return Rate(*self.counts[FOCUS:].tolist())


class Grid(NamedTuple):
    """A table of shares, shaded against the highest."""

    columns: list[str]
    rows: list[tuple[str, list[Rate]]]

    @staticmethod
    def of(columns: list[str], names: list[str], hits: np.ndarray, totals: np.ndarray) -> "Grid":
        cells = np.stack(np.broadcast_arrays(hits, totals), axis=-1).tolist()
        rates = ([Rate(*cell) for cell in row] for row in cells)
        return Grid(columns, list(zip(names, rates, strict=True)))

    @property
    def wide(self) -> bool:
        return len(self.columns) > SIDE_BY_SIDE

    @property
    def highest(self) -> float:
        """Shades go by the interval's low end, so that a handful of texts stays pale."""
        return max([0.05, *(rate.interval[0] for _, rates in self.rows for rate in rates)])


class View:
    def __init__(
        self, totals: Totals, sample: Sample, periods: Periods | None, say: Wording
    ) -> None:
        self.totals, self._sample, self.say = totals, sample, say
        labels = totals.tally.classes
        self.counts, self.multi_label = totals.counts, totals.model.multi_label_
        self.answered = totals.rows - totals.tally.unanswered
        self.shares = list(totals.tally.shares.values())
        order = sorted(range(len(labels)), key=lambda k: (-self.shares[k], -self.counts[k]))
        self.many = len(labels) > _FEW
        self.few = not self.many and not self.multi_label
        self.two_way = self.few and len(labels) == 2
        paints = colours([labels[k] for k in order], [labels[k] for k in totals.complaints])
        self.ranked = [Tag(k, say.label(labels[k]), c) for k, c in zip(order, paints, strict=True)]
        if self.few:  # grey is for a neutral label, which goes in the middle
            self.ranked.sort(key=lambda t: (t.place not in totals.complaints, t.colour != COLOURS))
        self.estimated = [(tag, self.shares[tag.place]) for tag in self.ranked]
        self.leading = [tag for tag in self.ranked[:COLOURS] if self.counts[tag.place]]
        self.no_label = Tag(len(labels), say("none" if self.multi_label else "no_label"), _NO_LABEL)
        self.tags = sorted([*self.ranked, self.no_label])
        focus = [self.tags[place] for place in totals.focus]
        self.focus = Tag(FOCUS, " / ".join(tag.name for tag in focus), focus[0].colour)
        self.groups = groups = Groups(totals) if totals.by and self.answered else None
        self.group_names = [name or say("blank") for name in groups.names] if groups else []
        if groups and groups.unlisted:
            self.group_names.append(say("other_groups", n=groups.unlisted))
        self.trend = periods and Trend(totals, periods, groups.places if groups else None)

    def mix(self, counts: np.ndarray) -> list[tuple[Tag, float]]:
        """The shares of one bar: of many classes only the largest."""
        total, tags = max(counts[-1], 1), self.ranked
        if len(tags) > _FEW or self.multi_label:
            tags = sorted(tags, key=lambda tag: -counts[tag.place])[:3]
        parts = [(tag, counts[tag.place]) for tag in [*tags, self.no_label]]
        if not self.multi_label:
            rest = counts[-1] - sum(count for _, count in parts)
            parts.insert(-1, (Tag(-1, self.say("other"), COLOURS), rest))
        return [(tag, count / total) for tag, count in parts if count]

    def reasons(self) -> list[str]:
        """Why texts got no label."""
        return [
            self.say("reason", reason=self.say.phrases["reasons"].get(reason, reason), n=count)
            for reason, count in zip(REASONS, self.totals.reasons, strict=True)
            if reason and count
        ]

    @cached_property
    def topics(self) -> list[Topic]:
        """In order of complaints, and then of mentions."""
        totals, counts = self.totals, self.totals.mentions
        order = np.lexsort((-counts[:, ALL], -counts[:, FOCUS] * bool(totals.complaints)))
        names, words, places = (
            totals.topics.names,
            totals.topics.words,
            [t.place for t in self.ranked],
        )
        return [
            Topic(at, names[at], words[at], counts[at], self.quotes(at, places))
            for at in order.tolist()
        ]

    def quotes(self, topic: int, places: list[int]) -> list[Example]:
        return [
            Example(self.tags[at], marks) for at, marks in quotes_on(self.totals, topic, places)
        ]

    def _grid_topics(self) -> tuple[list[str], list[int]]:
        shown = [topic for topic in self.topics[:_GRID_TOPICS] if topic.counts.any()]
        return [topic.name for topic in shown], [topic.number for topic in shown]

    def group_rows(self) -> list[list[tuple[str, np.ndarray, bool]]]:
        """The leading rows and the others: name, counts, and whether it is worse than the rest."""
        assert self.groups
        named = enumerate(zip(self.group_names, self.groups.counts, strict=True))
        rows = [(name, counts, at < self.groups.worse) for at, (name, counts) in named]
        return [rows[:LEADING], rows[LEADING:]]

    def groups_by_topic(self) -> Grid:
        assert self.groups
        names, numbers = self._grid_topics()
        cells = self.groups.topics[:LEADING, numbers]
        return Grid.of(names, self.group_names[:LEADING], cells[..., FOCUS], cells[..., ALL])

    def topics_by_period(self) -> Grid:
        assert self.trend
        trend, (names, numbers) = self.trend, self._grid_topics()
        return Grid.of(trend.names, names, trend.topics[numbers], trend.counts[:, ALL])

    def groups_by_period(self) -> Grid:
        assert self.trend
        names, cells = self.group_names[:_GRID_GROUPS], self.trend.groups[:_GRID_GROUPS]
        return Grid.of(self.trend.names, names, cells[..., FOCUS], cells[..., ALL])

    def trend_charts(self) -> dict[str, Any]:
        assert self.trend
        trend, tags = self.trend, self.leading[:_LINES] or [self.no_label]
        shares = [
            (
                tag.colour,
                [row[tag.place] / row[ALL] if row.any() else None for row in trend.counts],
            )
            for tag in tags
        ]
        volume = [(COLOURS, trend.counts[:, ALL].tolist())]
        return {
            "tags": tags,
            "rows": list(zip(trend.names, trend.counts, strict=True)),
            "shares": charts.lines(trend.names, shares, self.say("trend_shares")),
            "volume": charts.bars(trend.names, volume, self.say("trend_volume")),
        }

    def phrases(self) -> list[tuple[Tag, list[str]]]:
        phrases = self._sample.phrases(_PHRASES)
        found = [(t, [p.text for p in phrases if p.number == t.place]) for t in self.ranked]
        return [(tag, texts) for tag, texts in found if texts]

    def confidence(self) -> dict[str, Any]:
        counts = self.totals.confidence
        two = len(self.ranked) == 2 and not counts[: BINS // 2].any()
        shown = counts[BINS // 2 :] if two else counts.reshape(-1, 2).sum(axis=1)
        edges = np.linspace(50 * two, 100, len(shown) + 1, dtype=int)
        steps = [f"{low}–{high}%" for low, high in pairwise(edges)]
        bands = {"high": counts[18:], "middle": counts[14:18], "low": counts[:14]}
        return {
            "chart": charts.bars(steps, [(COLOURS, shown.tolist())], self.say("confidence")),
            "bands": [
                (band, part.sum(), part.sum() / counts.sum()) for band, part in bands.items()
            ],
        }

    def examples(self, entries: list[Entry]) -> list[Example]:
        shown = []
        for _, text, (place, confidence, *truth) in entries:
            names = [self.say.label(label) for own in truth for label in own]
            true = self.say("comma").join(names) or self.say("none") if truth else None
            marks = excerpts.evidence(self.totals.model, text, self.totals.tally.classes[place])
            shown.append(Example(self.tags[place], marks, confidence, true))
        return shown

    def clearest(self) -> list[Example]:
        each = max(6 // max(len(self.leading), 1), 1)
        return self.examples(
            [e for t in self.leading for e in self.totals.clearest[t.place][:each]]
        )

    def thresholds(self) -> dict[str, Any]:
        """What the file's labels show of the probabilities."""
        assert self.totals.evaluation
        say, curves, labels = self.say, self.totals.evaluation.curves, self.totals.tally.classes
        drawn = [
            (t, curves.classes[k]) for t in self.ranked if (k := labels[t.place]) in curves.classes
        ]
        if len(drawn) > _LINES and curves.pooled:
            drawn = [(Tag(-1, say("all_labels"), COLOURS), curves.pooled), *drawn[: _LINES - 1]]
        # A curve starts level, at the precision of its highest threshold.
        paths = [
            (tag.colour, [(0.0, c.precision[0]), *zip(c.recall, c.precision, strict=True)])
            for tag, c in drawn
        ]
        precision = map(say, ("precision_recall", "recall", "precision"))
        calibration = map(say, ("calibration", "stated", "found_right"))
        return {
            "tags": [tag for tag, _ in drawn],
            "precision": drawn and charts.curves(paths, *precision),
            "calibration": curves.calibration
            and charts.calibration(curves.calibration, *calibration),
            "cutoffs": shortlist(curves.coverage),
        }
