"""The totals, chosen and arranged for a reader. report.html lays them out."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from bayes.answers.curves import shortlist
from bayes.answers.predictions import REASONS
from bayes.intervals import wilson
from bayes.labels import label_key
from bayes.web.marks import COLOURS, Mark, colours, is_complaint
from bayes.web.pages import Wording, percent
from bayes.web.report import charts, excerpts
from bayes.web.report.figures import BINS, Totals
from bayes.web.report.sample import Sample
from bayes.web.report.top_k import Entry
from bayes.web.report.trend import make_trend

_GROUPS, _GROUP_TOPICS, _LINES, _PHRASES = 30, 8, 4, 14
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


class View:
    def __init__(self, totals: Totals, sample: Sample, say: Wording) -> None:
        self.totals, self._sample, self.say = totals, sample, say
        labels = totals.tally.classes
        self.counts, self.multi_label = totals.counts, totals.model.multi_label_
        self.answered = totals.rows - totals.tally.unanswered
        self.shares = list(totals.tally.shares.values())
        order = sorted(range(len(labels)), key=lambda k: (-self.shares[k], -self.counts[k]))
        if len(order) <= _FEW and not self.multi_label:
            order.sort(key=lambda k: not is_complaint(labels[k]))
        paints = colours([labels[k] for k in order])
        self.ranked = [Tag(k, say.label(labels[k]), c) for k, c in zip(order, paints, strict=True)]
        self.estimated = [(tag, self.shares[tag.place]) for tag in self.ranked]
        self.leading = [tag for tag in self.ranked[:COLOURS] if self.counts[tag.place]]
        self.no_label = Tag(len(labels), say("none" if self.multi_label else "no_label"), _NO_LABEL)
        self.tags = sorted([*self.ranked, self.no_label])
        # Where there is room for one share only, complaints matter most, or else the rarer of two.
        usual = self.ranked[len(labels) == 2 and not self.multi_label]
        self.focus = next((tag for tag in self.ranked if is_complaint(labels[tag.place])), usual)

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

    def standout(self) -> str | None:
        """A sentence on the topic with the most complaints, if its excess is beyond chance."""
        place, labels = self.focus.place, self.totals.tally.classes
        overall = self.counts[place] / self.totals.rows
        rates = [
            (wilson(topic["counts"][place], total)[0], topic["name"], topic["counts"][place], total)
            for topic in self.topics
            if (total := topic["counts"][-1]) >= 10
        ]
        if not is_complaint(labels[place]) or not rates or max(rates)[0] <= overall:
            return None
        _, topic, hits, total = max(rates)
        shares = {"share": percent(hits / total), "overall": percent(overall)}
        return self.say("standout", topic=topic, n=total, label=self.focus.name, **shares)

    @cached_property
    def topics(self) -> list[dict[str, Any]]:
        totals = self.totals
        return [
            {
                "number": topic,
                "name": totals.topics.names[topic],
                "words": totals.topics.words[topic],
                "counts": totals.mentions[topic],
                "quotes": self._quotes(topic),
            }
            for topic in np.argsort(-totals.mentions[:, -1], kind="stable")
        ]

    def _quotes(self, topic: int) -> list[Example]:
        """Three, shared among the labels as seats are among parties (Sainte-Laguë)."""
        counts = self.totals.mentions[topic]
        claims = [
            ((tag != self.no_label, counts[tag.place] / (2 * rank + 1)), tag, entry)
            for tag in self.tags
            for rank, entry in enumerate(self.totals.quotes[topic * len(counts) + tag.place])
        ]
        claims.sort(key=lambda claim: claim[0], reverse=True)
        distinct: dict[str, Any] = {}  # a text with several labels has a claim under each
        for claim in claims:
            distinct.setdefault(claim[2].text, claim)
        chosen = list(distinct.values())[:3]
        chosen.sort(key=lambda claim: [*self.ranked, self.no_label].index(claim[1]))
        return [Example(tag, excerpts.quote(e.text, *map(int, e.facts))) for _, tag, e in chosen]

    def groups(self) -> dict[str, Any]:
        """The largest values of the --by column. Their counts are [1 + topics, classes + 2]."""
        totals = self.totals
        spellings: dict[str | None, Counter[str]] = defaultdict(Counter)
        for value, cell, count in totals.groups:
            if cell == totals.width - 1:
                spellings[label_key(value)][value] += count
        ranked = sorted(spellings.values(), key=lambda each: (-each.total(), min(each)))
        names = [
            each.most_common(1)[0][0].strip() or self.say("blank") for each in ranked[:_GROUPS]
        ]
        if len(ranked) > _GROUPS:
            names.append(self.say("other_groups", n=len(ranked) - _GROUPS))
        places = {value: min(at, _GROUPS) for at, each in enumerate(ranked) for value in each}
        counts = np.zeros((len(names), totals.width + totals.mentions.size), np.int64)
        for value, cell, count in totals.groups:
            counts[places[value], cell] += count
        return {
            "rows": list(zip(names, counts.reshape(len(names), -1, totals.width), strict=True)),
            "topics": [topic for topic in self.topics[:_GROUP_TOPICS] if topic["counts"].any()],
        }

    def trend(self) -> dict[str, Any]:
        trend = make_trend(self.totals.days)
        totals, tags = trend.counts[:, -1], self.leading[:_LINES] or [self.no_label]
        shares = [
            (
                tag.colour,
                [row[tag.place] / row[-1] if row.any() else None for row in trend.counts],
            )
            for tag in tags
        ]
        volume = [(COLOURS, totals.tolist())]
        return {
            "unit": trend.unit,
            "tags": tags,
            "rows": list(zip(trend.periods, trend.counts, strict=True)),
            "shares": charts.lines(trend.periods, shares, self.say("trend_shares")),
            "volume": charts.bars(trend.periods, volume, self.say("trend_volume")),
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
            result = self.totals.evaluation
            names = [self.say.label(result.labels[k]) for own in truth if result for k in own]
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
