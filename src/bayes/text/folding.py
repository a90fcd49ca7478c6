"""Folded text as Python strings, for what happens outside the kernels."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bayes.kernels.fold import CHARACTERS, GROWTH, SEPARATOR, fold_lines
from bayes.text.buffers import Texts, from_list


@functools.cache
def folding_table() -> np.ndarray:
    with np.load(Path(__file__).with_name("folding.npz")) as stored:
        return np.cumsum(stored["steps"], dtype=np.uint32)


def fold_texts(texts: Texts, mode: int = CHARACTERS) -> tuple[np.ndarray, np.ndarray]:
    """The folded characters, with a line feed after each text, and each one's first byte."""
    room = GROWTH * len(texts.bytes) + len(texts)
    chars, origin = np.empty((2, room), np.uint64)
    count = fold_lines(texts.data, texts.offsets, folding_table(), mode, chars, origin)
    return chars[:count], origin[:count].view(np.int64)


def as_string(chars: np.ndarray) -> str:
    codes = (chars >> 8).astype("<u4")
    codes[codes == SEPARATOR] = ord(" ")
    return codes.tobytes().decode("utf-32-le")


def fold_words(words: Sequence[str]) -> list[str]:
    """Fold each word or short text."""
    lines = as_string(fold_texts(from_list(words))[0]).split("\n")[:-1] if words else []
    return [line.strip() for line in lines]
