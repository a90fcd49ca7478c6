"""Where each of one text's features stands in the original."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from bayes.kernels import fold, passes
from bayes.text.buffers import Texts, check_length, from_list
from bayes.text.folding import as_string, fold_texts
from bayes.text.walker import NEGATIONS, Walker
from bayes.text.words import HAN, segmenter


@dataclass(frozen=True)
class Trace:
    text: str  # the original; tokens are joined by spaces
    keys: np.ndarray  # one for each occurrence of a feature
    owners: np.ndarray  # [occurrences, 2]: its first and last unit
    spans: np.ndarray  # [units, 2]: each unit's range in `text`
    opens: np.ndarray  # [units]: whether the unit begins a word, or a negation and its word


def trace(walker: Walker, text: Texts) -> Trace:
    """Walk a batch of one text."""
    walker.check_kind(text.tokens)
    check_length(len(text.bytes))
    _, roles, mode, posts = walker.rules
    chars, origin = fold_texts(text, fold.CHARACTERS if walker.segments else mode)
    # Byte positions to character positions: count the bytes that begin a character.
    origin = np.append(0, np.cumsum(text.bytes & 0xC0 != 0x80))[origin - text.offsets[0]]
    folded = as_string(chars[:-1])
    if walker.segments:  # keeps every folded character, but for a stop word's spaces
        chars = fold_texts(from_list([walker.mark_words(folded)]), mode)[0]
        if len(chars) != len(origin):  # an entity spelled with entities, decoded once more
            origin = origin[np.linspace(0, len(origin) - 1, len(chars)).astype(int)]
            folded = as_string(chars[:-1])

    room = len(chars) + 4
    units, stems, keys = (np.empty(size, np.uint64) for size in (room, room, 5 * room))
    spans, owners = np.empty((room, 2), np.int64), np.empty((5 * room, 2), np.int64)
    count, total = passes.trace(
        chars[:-1], roles, mode, posts, units, stems, spans, keys, owners, np.empty(room, np.int64)
    )
    spans = spans[1 : count + 1]

    opens = np.ones(count, bool)
    if mode == fold.CHARACTERS and HAN.search(folded):
        word_starts = list(accumulate(map(len, segmenter(walker.dictionary)(folded)), initial=0))
        opens = np.isin(spans[:, 0], word_starts)
    starts = np.flatnonzero(opens)
    for first, following in zip(starts.tolist(), starts[1:].tolist(), strict=False):
        word = folded[spans[first, 0] : spans[following - 1, 1]]
        if word in NEGATIONS and folded[spans[following, 0]].isalnum():
            opens[following] = False

    # One character may have become several units, which then share its place.
    ends = origin[np.searchsorted(origin, origin[spans[:, 1] - 1], "right")]
    places = np.column_stack([origin[spans[:, 0]], ends])
    opens[1:] &= places[1:, 0] >= places[:-1, 1]
    opens[:1] = True
    original = text.bytes.tobytes().decode(errors="surrogatepass")
    if text.tokens:
        original = original.replace(chr(fold.SEPARATOR), " ")
    return Trace(original, keys[:total], owners[:total] - 1, places, opens)
