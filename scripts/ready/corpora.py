"""Rows from the public corpora. Each is a folder with train.csv.gz and test.csv.gz."""

import random
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from pyarrow import Table, csv

from bayes.model.neutral import LABELS, POLES

Row = tuple[str, str]  # a text and its label: one of POLES, or "neutral"


class Quota(NamedTuple):
    """What a corpus weighs in rows, so that no domain rules and no topic leans."""

    pole: int  # for each of the two
    neutral: int = 0


QUOTAS = {
    "shopping": Quota(24_000),
    "takeaway": Quota(5_000),
    "weibo": Quota(4_000),
    "imdb": Quota(11_000),
    "mr": Quota(4_200),
    "uci-sentences": Quota(3_600),
    "goemotions": Quota(8_000, 6_000),
    "dynasent": Quota(3_600, 2_400),
    "three-class/nlpcc13-weibo": Quota(2_500, 5_000),
    "three-class/jd-clauses": Quota(2_500, 2_500),
    "three-class/finfe": Quota(2_000, 1_500),
    "three-class/sentfin": Quota(2_500, 2_500),
    "aspects/dianping": Quota(500),
    "aspects/makeup": Quota(2_500),
    "aspects/mams": Quota(800),
    "aspects/restaurant-terms": Quota(1_200, 400),
    "intents/clinc150": Quota(0, 2_000),
    "subj": Quota(0, 2_000),
}
_EITHER = "subjective"  # a label that does not say which pole
_JOINED = 2, 3, 4, 6, 10
# Weibo's topics and places, and GoEmotions' masked names.
_MARKUP = re.compile(r"\{%.*?%\}|\[(?:NAME|RELIGION)\]")


def _table(path: Path) -> Table:
    return csv.read_csv(path, parse_options=csv.ParseOptions(newlines_in_values=True))


def texts_of(path: Path) -> list[str]:
    return _table(path)["text"].to_pylist()


def read(path: Path) -> list[Row]:
    """A text has the one pole among its labels. With none it is neutral; with both, left out.

    So a text of several aspects gets one label, and a request or a film's plot is neutral.
    """
    table, poles = _table(path), defaultdict(set)
    for text, label in zip(table["text"].to_pylist(), table["label"].to_pylist(), strict=True):
        poles[text] |= {*POLES} if label == _EITHER else {label} & {*POLES}
    return [(text, min(own, default="neutral")) for text, own in poles.items() if len(own) < 2]


def weighed(rows: list[Row], quota: Quota) -> dict[Row, float]:
    """The shortest rows of each label, whose words bear on it most. Too few weigh more."""
    rows = sorted(((_MARKUP.sub(" ", t), label) for t, label in rows), key=lambda r: len(r[0]))
    weights: dict[Row, float] = {}
    for label in LABELS:
        wanted = quota.pole if label in POLES else quota.neutral
        own = [row for row in rows if row[1] == label]
        own = own[:wanted] if label in POLES else own[:: len(own) // (wanted + 1) + 1][:wanted]
        weights |= dict.fromkeys(own, wanted / max(len(own), 1))
    return weights | dict.fromkeys(_long_facts(list(weights), quota.neutral // 6), 1.0)


def _long_facts(rows: list[Row], count: int) -> list[Row]:
    """Neutral rows joined, since the corpora's own are all short."""
    facts, rng = [text for text, label in rows if label == "neutral"], random.Random(0)
    return [(" ".join(rng.sample(facts, rng.choice(_JOINED))), "neutral") for _ in range(count)]
