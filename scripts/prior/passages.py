"""The texts of the corpora's training files, whole and in passages: no label and no test text."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pyarrow import csv

from bayes.text.folding import fold_words

_SHARED_RUN = 48  # bytes of letters: 16 Chinese characters, or about 11 English words
_SHORTEST, _LONGEST = 8, 130  # bytes
# Weibo's topics, places, mentions and links, and the placeholders of other corpora.
_MARKUP = re.compile(r"\{%.*?%\}|@[\w-]+|https?://\S+|\[[A-Z]+\]|-[LR]RB-")
_SENTENCE = re.compile(r".+?(?:[。!?;]+|\.+ |$)")
_CLAUSE = re.compile(r".+?(?:[,、:]+|(?<=[^\x00-\x7f]) |$)")
_NOT_LETTERS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Corpus:
    texts: list[str]
    passages: list[str]  # shuffled


def read_texts(path: Path) -> list[str]:
    """The distinct texts of a file, folded as the walk folds them."""
    table = csv.read_csv(
        path,
        parse_options=csv.ParseOptions(newlines_in_values=True),
        convert_options=csv.ConvertOptions(include_columns=["text"]),
    )
    texts = dict.fromkeys(_MARKUP.sub(" ", text) for text in table["text"].to_pylist())
    return [" ".join(text.split()) for text in fold_words(list(texts))]


def digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def cut(text: str) -> Iterator[str]:
    """Sentences; a long one as runs of its clauses. Short passages say most about each word."""
    for sentence in _SENTENCE.findall(text):
        passage = ""
        for clause in _CLAUSE.findall(sentence):
            if len((passage + clause).encode()) > _LONGEST:
                yield passage.strip()
                passage = ""
            passage += clause
        yield passage.strip()


def _letters(texts: list[str]) -> list[bytes]:
    return [_NOT_LETTERS.sub("", text).encode() for text in texts]


def _runs(letters: list[bytes]) -> np.ndarray:
    """A hash of the `_SHARED_RUN` bytes from each place in the joined texts."""
    hashes = np.frombuffer(b"\n".join(letters) + bytes(_SHARED_RUN), np.uint8).astype(np.uint64)
    width = 1
    while width < _SHARED_RUN:
        step = min(width, _SHARED_RUN - width)
        hashes = hashes[:-step] * np.uint64(digest(str(width)) | 1) + hashes[step:]
        width += step
    return hashes


class Unseen:
    """The test texts. Corpora overlap, so a training file can hold one, spelled otherwise."""

    def __init__(self, texts: list[str]) -> None:
        parts = [part for text in texts for part in (text, *_SENTENCE.findall(text), *cut(text))]
        self._whole, self._runs = set(_letters(parts)), np.sort(_runs(_letters(texts)))

    def remove_from(self, texts: list[str]) -> list[str]:
        """Drop what has the letters of a test text or its sentence, or a long run of them."""
        letters = _letters(texts)
        runs = _runs(letters)
        order = np.argsort(runs)  # a search in order is many times as fast
        places = np.minimum(np.searchsorted(self._runs, runs[order]), len(self._runs) - 1)
        ends = np.cumsum([len(each) + 1 for each in letters])
        shared = set(np.searchsorted(ends, order[self._runs[places] == runs[order]], "right"))
        return [
            text
            for row, text in enumerate(texts)
            if row not in shared and letters[row] not in self._whole
        ]


def read_corpora(folder: Path, left_out: Collection[str] = ()) -> list[Corpus]:
    """Every corpus at any depth. What several of them hold goes to the first."""
    tests = Unseen([text for path in folder.rglob("test.csv.gz") for text in read_texts(path)])
    corpora = []
    earlier_texts: set[str] = set()
    earlier_pieces: set[str] = set()
    for path in sorted(folder.rglob("train.csv.gz")):
        texts = set(tests.remove_from(read_texts(path))) - earlier_texts
        pieces = {piece for text in texts for piece in cut(text)} - earlier_pieces
        earlier_texts |= texts
        earlier_pieces |= pieces
        fitting = [piece for piece in pieces if _SHORTEST <= len(piece.encode()) <= 2 * _LONGEST]
        if fitting and path.parent.name not in left_out:
            corpora.append(Corpus(sorted(texts), tests.remove_from(sorted(fitting, key=digest))))
    return corpora
