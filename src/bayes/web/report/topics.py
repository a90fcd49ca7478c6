"""Topics: names with their words, and where texts mention them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np

from bayes.errors import BayesError
from bayes.kernels.fold import CODES
from bayes.kernels.mentions import CODE_BITS, find_topics, restore_digits
from bayes.labels import label_key
from bayes.text.buffers import Texts, from_list, offsets_of
from bayes.text.folding import as_string, fold_texts

MOST_TOPICS, LONGEST_WORD = 500, 100
_EXAMPLE = "Write one topic a line, as in battery=battery,charge."
_EDGES = ' \t\u3000\xa0"“”'


def _fold(texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    chars, origin = fold_texts(texts)
    restore_digits(texts.data, chars, origin)
    return chars, origin


def _folded(words: Sequence[str]) -> list[str]:
    lines = as_string(_fold(from_list(words))[0]).split("\n")[:-1]
    return [" ".join(line.split()) for line in lines]


def _split(words: str) -> list[str]:
    # Chinese has no phrases with spaces, so there a space parts words too.
    parts = re.split(r"[,，、;；|\t]|(?<=[\u3400-\u9fff])\s+(?=[\u3400-\u9fff])", words)
    return [word for part in parts if (word := part.strip(_EDGES))]


def parse_topics(lines: Iterable[str], where: str) -> "Topics":
    """Lines of `NAME=WORD,WORD`. Without a name, the first word is the name."""
    names: dict[str | None, str] = {}
    topics: dict[str, list[str]] = {}
    for line in lines:
        line = line.strip(_EDGES + ",;")
        if not line or line.startswith("#"):
            continue
        *named, rest = re.split("[=＝]" if re.search("[=＝]", line) else "[:：]", line, maxsplit=1)
        words = _split(rest)
        name = (named or words or [""])[0].strip(_EDGES)
        if not name or not words or re.search("[=＝]", rest) or not all(_folded(words)):
            raise BayesError(f"{where}: cannot read the topic {line[:60]!r}. {_EXAMPLE}")
        if max(map(len, [name, *words])) > LONGEST_WORD:
            raise BayesError(
                f"{where}: {line[:30]!r}… has a word of over {LONGEST_WORD} characters. {_EXAMPLE}"
            )
        topics.setdefault(names.setdefault(label_key(name), name), []).extend(words)
        if len(topics) > MOST_TOPICS:
            raise BayesError(f"{where}: there are over {MOST_TOPICS} topics. Keep the main ones.")
    if not topics:
        raise BayesError(f"{where}: there are no topics. {_EXAMPLE}")
    return Topics(topics)


class Topics:
    """Matches on folded text, and words of spaced scripts only as whole words."""

    def __init__(self, words: Mapping[str, Sequence[str]]) -> None:
        self.names = list(words)
        self.words = [list(dict.fromkeys(each)) for each in words.values()]
        owners: dict[str, list[int]] = {}
        for topic, each in enumerate(self.words):
            for word in _folded(each):
                owners.setdefault(word, []).append(topic)
        # Numbered by length and then spelling, the trie's nodes are in the order of their edges.
        prefixes = {word[: end + 1] for word in owners for end in range(len(word))}
        nodes = {p: n for n, p in enumerate(["", *sorted(prefixes, key=lambda p: (len(p), p))])}
        edges = np.array([nodes[p[:-1]] << CODE_BITS | ord(p[-1]) for p in nodes if p], np.int64)
        first = np.zeros(CODES, np.int32)
        first[edges[edges < CODES]] = 1 + np.flatnonzero(edges < CODES)
        ending = [owners.get(prefix, []) for prefix in nodes]
        ends = offsets_of(np.array(list(map(len, ending))))
        self._trie = first, edges, ends, np.fromiter(chain(*ending), np.int64)

    def find(self, texts: Texts) -> np.ndarray:
        """[mentions, 4]: row, topic, and the bytes of the text that first mention it there."""
        chars, origin = _fold(texts)
        count, found = 4 * len(texts), np.empty((0, 4), np.int64)
        while count > len(found):
            found = np.empty((count, 4), np.int64)
            count = find_topics(chars, *self._trie, np.full(len(self.names), -1), found)
        found = found[:count]
        found[:, 2:] = origin[found[:, 2:]] - texts.offsets[found[:, :1]]
        return found
