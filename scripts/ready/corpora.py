"""Rows from the public corpora. Each is a folder with train.csv.gz and test.csv.gz (label,text)."""

import re
from itertools import cycle, islice
from pathlib import Path

from pyarrow import csv

Row = tuple[str, str]  # a text and its label: one of POLES, or "neutral"
POLES = ("negative", "positive")

# The rows that each corpus gives to each pole, so that no domain rules and no topic leans.
QUOTAS = {
    "shopping": 21_500,
    "takeaway": 5_000,
    "weibo": 4_000,
    "imdb": 9_000,
    "mr": 4_200,
    "uci-sentences": 2_400,
    "goemotions": 8_000,
    "dynasent": 1_400,
}
MOST_NEUTRAL = 1_500
# Weibo's topics, places, mentions and links, IMDb's line breaks and GoEmotions' masked names.
_MARKUP = re.compile(r"\{%.*?%\}|@[\w-]+|https?://\S+|<br />|\[(?:NAME|RELIGION)\]")


def read(path: Path) -> list[Row]:
    table = csv.read_csv(path, parse_options=csv.ParseOptions(newlines_in_values=True))
    return list(zip(table["text"].to_pylist(), table["label"].to_pylist(), strict=True))


def balanced(rows: list[Row], quota: int) -> list[Row]:
    """The shortest rows of each label, whose words bear on it most. Too few are repeated."""
    rows = sorted(
        ((_MARKUP.sub(" ", text), label) for text, label in rows), key=lambda r: len(r[0])
    )
    chosen = [row for row in rows if row[1] == "neutral"][:MOST_NEUTRAL]
    for pole in POLES:
        chosen += islice(cycle(row for row in rows if row[1] == pole), quota)
    return chosen
