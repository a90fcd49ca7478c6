"""Topics: names with their words, and the clauses of texts that mention them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from bayes.aspects.clauses import MARKS
from bayes.kernels.fold import CODES, GROWTH
from bayes.kernels.mentions import CODE_BITS, ROW, START, fill_edges, restore_digits, scan
from bayes.text.buffers import Texts, from_list, offsets_of
from bayes.text.folding import as_string, fold_texts, folding_table


def _folded(words: Sequence[str]) -> list[str]:
    texts = from_list(words)
    chars, origin = fold_texts(texts)
    restore_digits(texts.data, chars, origin)
    return [re.sub(r"\s+", " ", line) for line in as_string(chars).split("\n")[:-1]]


def _trie(owners: Mapping[str, list[int]], marks: Mapping[str, int]) -> tuple[np.ndarray, ...]:
    """The arrays that `kernels.mentions` describes."""
    prefixes = (word[:end] for word in chain(owners, marks) for end in range(len(word) + 1))
    nodes = {prefix: node for node, prefix in enumerate(dict.fromkeys(prefixes))}
    keys = np.array([nodes[p[:-1]] << CODE_BITS | ord(p[-1]) for p in nodes if p], np.int64)
    first, edges = np.zeros(CODES, np.int32), np.zeros((8 << len(keys).bit_length(), 2), np.int64)
    first[keys[keys < CODES]] = 1 + np.flatnonzero(keys < CODES)
    fill_edges(keys, edges)
    ending = [owners.get(prefix, []) for prefix in nodes]
    ends, topics = (
        offsets_of(np.array(list(map(len, ending)))),
        np.fromiter(chain(*ending), np.int64),
    )
    return first, edges, ends, topics, np.array([marks.get(p, 0) for p in nodes], np.int8)


@dataclass(frozen=True)
class Scan:
    """Some texts, cut up. `kernels.mentions` names the columns; positions are in `texts.data`."""

    texts: Texts  # the clauses themselves
    clauses: np.ndarray
    mentions: np.ndarray  # one for each clause and topic
    pairs: np.ndarray  # one for each text and topic, with its first word


class Topics:
    """Matches on folded text, and words of spaced scripts only as whole words."""

    def __init__(self, words: Mapping[str, Sequence[str]]) -> None:
        self.names = list(words)
        self.words = [list(dict.fromkeys(each)) for each in words.values()]
        owners: dict[str, list[int]] = {}
        numbers = (topic for topic, each in enumerate(self.words) for _ in each)
        for word, topic in zip(_folded(list(chain(*self.words))), numbers, strict=True):
            owners.setdefault(word.strip(), []).append(topic)
        self._trie = _trie(owners, dict(zip(_folded(list(MARKS)), MARKS.values(), strict=True)))

    def scan(self, texts: Texts) -> Scan:
        size, room = len(texts.bytes) + 2 * len(texts) + 1, GROWTH * texts.longest + 2
        scratch = np.empty(room, np.uint64), np.empty(room, np.int64)
        starts, clauses = np.empty(size, np.int64), np.empty((size, 2), np.int64)
        found, most = -1, size // 16 + 16
        while found < 0:
            most *= 4
            mentions, pairs = np.empty((most, 3), np.int64), np.empty((most, 4), np.int64)
            count, found, paired = scan(
                texts.data, texts.offsets, folding_table(), bool(texts.tokens), *self._trie,
                *scratch, np.full((len(self.names), 3), -1), starts, clauses, mentions, pairs,
            )  # fmt: skip
        cut = Texts(texts.data, starts[: count + 1], texts.tokens)
        return Scan(cut, clauses[:count], mentions[:found], pairs[:paired])

    def find(self, texts: Texts) -> np.ndarray:
        """[pairs, 4]: row, topic, and the bytes of the text that first mention it there."""
        pairs = self.scan(texts).pairs
        pairs[:, START:] -= texts.offsets[pairs[:, ROW, None]]
        return pairs
