"""A fair sample of texts, for the work on whole words, which is too slow for every row.

Every row draws a lot, and the lowest lots stay. So the same rows give the same sample, whether they
come from a file or from a list.
"""

from collections.abc import Iterable, Iterator, Sized
from itertools import chain, islice
from typing import Any

import numpy as np

from bayes.columns import as_arrow, as_column
from bayes.text.buffers import Texts, from_list, pieces

ROWS = 10_000
_BYTES, _LONGEST, _PIECE = 1_500_000, 6_000, 1 << 22


def _as_strings(texts: Texts) -> list[str]:
    """Tokens keep their separators. `pieces` may have put a NUL after each text."""
    spans = zip(texts.offsets[:-1].tolist(), texts.offsets[1:].tolist(), strict=True)
    cut = (texts.data[start : min(stop, start + _LONGEST)].tobytes() for start, stop in spans)
    return [text.decode(errors="ignore").rstrip("\0") for text in cut]


def _distinct(texts: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(filter(None, texts)))
    return distinct[: np.searchsorted(np.cumsum([len(t.encode()) for t in distinct]), _BYTES)]


def draw(batches: Iterable[Any]) -> list[str]:
    """Distinct texts in random order, from columns that follow one another."""
    chance, lots, texts = np.random.default_rng(0), np.empty(0), from_list([])
    for piece in chain.from_iterable(pieces(batch, _PIECE) for batch in batches):
        drawn = chance.random(len(piece))
        entered = np.flatnonzero(drawn < (lots[-1] if len(lots) == ROWS else 1))
        lots = np.concatenate([lots, drawn[entered]])
        order = np.argsort(lots)[:ROWS]
        lots, texts = lots[order], Texts.join([texts, piece.take(entered)]).take(order)
    return _distinct(_as_strings(texts))


def sample_of(texts: Any) -> tuple[list[str], Any]:
    """A sample of a column, and the column to go on with. An iterator gives its first rows."""
    texts = as_column(texts, "texts")
    if isinstance(texts, Sized) or as_arrow(texts) is not None:
        return draw([texts]), texts
    rest: Iterator[Any] = iter(texts)
    first = list(islice(rest, ROWS))
    return draw([first]), chain(first, rest)
