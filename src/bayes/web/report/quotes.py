"""The clauses to show for a topic."""

import numpy as np

from bayes.text.buffers import from_list
from bayes.web.marks import Mark
from bayes.web.report import excerpts
from bayes.web.report.tallies.figures import Totals

QUOTES = 3


def quotes_on(totals: Totals, topic: int, places: list[int]) -> list[tuple[int, list[Mark]]]:
    """Places and quotes, the places taking turns as parties do for seats (Sainte-Laguë).

    A clause's label owes something to its neighbours, which the reader does not see. So those
    come first that get the same label by themselves, and then those that name no other topic.
    """
    kept = [(at, e.text) for at in places for e in totals.quotes[topic * totals.width + at]]
    if not kept:
        return []
    texts = [text for _, text in kept]
    alone, found = totals.model.classify_many(texts).given, totals.topics.find(from_list(texts))
    crowd = np.bincount(found[:, 0], minlength=len(texts))
    spans = {row: span for row, own, *span in found.tolist() if own == topic}
    seats, claims = dict.fromkeys(places, 0), []
    for row in sorted(range(len(kept)), key=lambda r: (not alone[r, kept[r][0]], crowd[r] > 1)):
        place = kept[row][0]
        claims.append((-totals.mentions[topic, place] / (2 * seats[place] + 1), row))
        seats[place] += 1
    distinct: dict[str, int] = {}  # a clause with several labels has a claim under each
    for _, row in sorted(claims):
        distinct.setdefault("".join(filter(str.isalnum, texts[row].casefold())), row)
    chosen = sorted(list(distinct.values())[:QUOTES], key=lambda row: places.index(kept[row][0]))
    return [(kept[row][0], excerpts.quote(texts[row], *spans.get(row, (0, 0)))) for row in chosen]
