"""Texts as one UTF-8 buffer and offsets, the layout that Arrow uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from numbers import Number
from typing import Any

import numpy as np

from bayes.columns import as_arrow, as_column, is_missing
from bayes.errors import BayesError, CallError
from bayes.kernels.fold import SEPARATOR
from bayes.kernels.sparse import gather
from bayes.messages import Message

LONGEST_TEXT = 32 << 20
_MOST_ROWS = 1 << 16
_LONGEST_WORD = 24  # bytes


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def check_length(size: int) -> int:
    if size > LONGEST_TEXT:
        raise BayesError(Message("model.text_too_long", size=size / 2**20, most=LONGEST_TEXT >> 20))
    return size


@dataclass(frozen=True)
class Texts:
    """`tokens` says whether they were lists of tokens, and is None if they could be either.

    A list of one string, as a table of one column gives, has the bytes of that string.
    """

    data: np.ndarray
    offsets: np.ndarray
    tokens: bool | None = False

    def __post_init__(self) -> None:
        self.data.flags.writeable = False  # Numba would compile again for a writable buffer

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts, (self.bytes, self.offsets - self.offsets[0], self.tokens)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def bytes(self) -> np.ndarray:
        return self.data[self.offsets[0] : self.offsets[-1]]

    @property
    def longest(self) -> int:
        return check_length(int(np.diff(self.offsets).max(initial=0)))

    def slice(self, start: int, stop: int) -> "Texts":
        return Texts(self.data, self.offsets[start : stop + 1], self.tokens)

    def take(self, rows: np.ndarray) -> "Texts":
        offsets = offsets_of(self.offsets[rows + 1] - self.offsets[rows])
        data = np.empty(offsets[-1], np.uint8)
        gather(self.data, self.offsets, 1, np.ascontiguousarray(rows), data)
        return Texts(data, offsets, self.tokens)

    def cuts(self, size: int) -> list[tuple[int, int]]:
        """Row ranges of about `size` bytes each."""
        marks = np.searchsorted(self.offsets, np.arange(self.offsets[0], self.offsets[-1], size))
        return list(
            pairwise(sorted({*marks.tolist(), *range(0, len(self), _MOST_ROWS), len(self)}))
        )

    @staticmethod
    def join(parts: Sequence["Texts"]) -> "Texts":
        lengths = np.concatenate([np.diff(part.offsets) for part in parts])
        data = np.concatenate([part.bytes for part in parts])
        return Texts(data, offsets_of(lengths), any(part.tokens for part in parts))


def encode_text(text: Any) -> tuple[bytes, bool | None]:
    """One text's bytes, and whether it was a list of tokens (None if it is missing or blank)."""
    if hasattr(text, "as_py"):
        text = text.as_py()
    elif isinstance(text, np.ndarray | np.generic):
        text = text.tolist()
    if is_missing(text):
        return b"", None
    tokens = isinstance(text, list | tuple)
    if tokens and len(text) == 1 and not isinstance(text[0], list | tuple):
        encoded = encode_text(text[0])[0]
        return encoded, True if encoded else None
    if tokens and all(isinstance(token, str | int) for token in text):
        text = chr(SEPARATOR).join(map(str, text))
    elif not isinstance(text, str | Number):  # a spreadsheet reads the review "666" as a number
        raise CallError(
            f"A text must be a string or a list of string tokens, not {repr(text)[:60]}."
            + (" Decode it first." if isinstance(text, bytes) else "")
        )
    encoded = str(text).encode(errors="surrogatepass")  # folding drops lone surrogates
    return encoded, tokens if encoded else None


def from_list(texts: Sequence[Any]) -> Texts:
    tokens: bool | None = False
    try:
        encoded = list(map(str.encode, texts))
    except (TypeError, UnicodeEncodeError):
        pairs = list(map(encode_text, texts))
        encoded, kinds = [pair[0] for pair in pairs], {pair[1] for pair in pairs} - {None}
        if len(kinds) > 1:
            raise CallError("Some texts are strings and some are lists of tokens.") from None
        tokens = kinds.pop() if kinds else None
        if tokens and not any(SEPARATOR in text for text in encoded):
            tokens = None
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    return Texts(
        np.frombuffer(b"".join(encoded), np.uint8), offsets, tokens if offsets[-1] else None
    )


def refuse_cells(texts: Texts) -> None:
    """Lists of tokens that are all as long, and hold sentences, are really the rows of a table."""
    marks = np.flatnonzero(texts.bytes == SEPARATOR) + texts.offsets[0]
    widths = np.unique(np.diff(np.searchsorted(marks, texts.offsets))) + 1
    sentences = (np.diff(np.union1d(marks, texts.offsets)) > _LONGEST_WORD).sum()
    if len(widths) == 1 and sentences > max(len(texts) / 4, 3):
        raise CallError(
            f"Each text is a list of {widths[0]} cells, some of them whole sentences. Pass one "
            "column, or join the columns into one string a row."
        )


def _from_strings(texts: Sequence[Any]) -> Texts:
    """`from_list` with one call to the encoder. Each text keeps a NUL, which folds to a space."""
    try:
        data = np.frombuffer("\0".join([*texts, ""]).encode(), np.uint8)
    except (TypeError, UnicodeEncodeError):
        return from_list(texts)
    ends = np.flatnonzero(data == 0)
    if len(ends) != len(texts) or len(data) == len(texts):  # NULs of their own, or all blank
        return from_list(texts)
    return Texts(data, np.append(0, ends + 1))


def _from_arrow(array: Any) -> Texts:
    import pyarrow as pa

    if pa.types.is_nested(array.type) or "binary" in str(array.type):
        return from_list(array.to_pylist())
    if array.type not in (pa.string(), pa.large_string()):
        array = array.cast(pa.large_string())
    if array.null_count:
        array = array.fill_null("")
    _, offsets, data = array.buffers()
    width = np.int32 if array.type == pa.string() else np.int64
    offsets = np.frombuffer(offsets, width, array.offset + len(array) + 1)[array.offset :]
    tokens = False if offsets[-1] > offsets[0] else None
    return Texts(np.frombuffer(data or b"", np.uint8), offsets.astype(np.int64), tokens)


def pieces(texts: Any, size: int, largest: int = 0) -> Iterator[Texts]:
    """Any column of texts as consecutive pieces of about `size` bytes. Arrow data is not copied.

    Pieces of strings grow toward `largest` as they go on, since each has a cost of its own.
    """
    if isinstance(texts, Texts):
        yield from (texts.slice(*cut) for cut in texts.cuts(size))
        return
    texts = as_column(texts, "texts")
    if (column := as_arrow(texts)) is not None:
        for chunk in filter(len, column.chunks):
            yield from pieces(_from_arrow(chunk), size)
        return
    rest, rows = iter(texts.to_numpy() if hasattr(texts, "iloc") else texts), 256
    while some := list(islice(rest, rows)):
        piece = _from_strings(some)
        yield from pieces(piece, size) if len(piece.data) > 2 * size else [piece]
        size = max(size, min(size + size // 16, largest))
        rows = min(max(size * len(some) // (len(piece.data) + 1), 1), _MOST_ROWS)
