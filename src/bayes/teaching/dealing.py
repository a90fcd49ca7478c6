"""Shuffle a file's texts, and set a share of them aside to be drawn at random."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import accumulate, compress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from bayes.text.folding import fold_words

LONGEST = 5_000  # characters of a text that are shown and learned
DRAWN = 4  # one text in so many is drawn at random
POOL, POOL_CHARACTERS = 1_000, 200_000  # the texts that the model looks through at a time
_MOST, _MOST_CHARACTERS = 200_000, 30_000_000  # that a browser is to hold


class Deal(NamedTuple):
    """The model never chooses from `drawn`, so those stay a fair sample however small the file."""

    drawn: list[str]
    others: list[str]
    sample: list[str]  # of both, to place the categories among
    distinct: int


def as_asked(texts: pa.Array) -> pa.Array:
    """Texts as they are put to the user. Those that are then the same share one answer."""
    return pc.utf8_slice_codeunits(pc.utf8_trim_whitespace(texts), 0, LONGEST)


def legible(texts: Sequence[str]) -> list[str]:
    """Those that hold more than spaces and invisible marks."""
    return list(compress(texts, fold_words(texts)))


def _first(texts: list[str], most: int, characters: int) -> list[str]:
    return texts[: bisect(list(accumulate(map(len, texts[:most]))), characters)]


def deal(texts: Iterable[str | None], seed: int = 0) -> Deal:
    """A text's place depends on itself alone, so a file that is sorted anew is dealt alike."""

    def lot(text: str) -> bytes:
        return blake2b(text.encode(), digest_size=8, salt=seed.to_bytes(8)).digest()

    lots = {text: lot(text) for text in legible([*filter(None, set(texts))])}
    kept = _first(sorted(lots, key=lots.__getitem__), _MOST, _MOST_CHARACTERS)
    return Deal(
        [text for text in kept if lots[text][-1] % DRAWN == 0],
        [text for text in kept if lots[text][-1] % DRAWN],
        _first(kept, POOL, POOL_CHARACTERS),
        len(lots),
    )
