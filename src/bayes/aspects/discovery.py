"""Find a sample's topics: the usual ones, widened with its own words, and groups of other nouns."""

import functools
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from bayes.aspects.matcher import Topics
from bayes.aspects.nouns import frequent_nouns
from bayes.files.topic_lists import TopicWords, parse_topics
from bayes.kernels import passes
from bayes.kernels.index import REPEAT_BITS
from bayes.kernels.mentions import ROW, TOPIC
from bayes.model.vocabulary import build_index
from bayes.model.word_vectors import word_vectors
from bayes.text.buffers import from_list
from bayes.text.walker import Walker
from bayes.text.words import HAN

MOST_USUAL, MOST_TOPICS = 16, 20
_RAREST_TOPIC, _RAREST_WORD, _RAREST_GROUP = 0.01, 0.002, 0.02  # as shares of the texts
_FEWEST_ROWS = 3  # for a word that no usual topic lists
_NEAR, _ALIKE = 0.7, 0.6  # the cosines at which a noun joins a usual topic, and a group
_MOST_NOUNS, _MOST_IN_GROUP = 600, 12


def _plural(word: str) -> str:
    if word.endswith(("s", "x", "ch", "sh")):
        return f"{word}es"
    return f"{word[:-1]}ies" if word[-1] == "y" and word[-2] not in "aeou" else f"{word}s"


def _with_plurals(words: Iterable[str]) -> list[str]:
    return [form for word in words for form in [word, _plural(word)][: 1 + word.isascii()]]


@functools.cache
def _usual() -> TopicWords:
    path = Path(__file__).with_name("usual_topics.txt")
    topics = parse_topics(path.read_text("utf-8").splitlines(), path.name)
    return {name: _with_plurals(words) for name, words in topics.items()}


def _directions(words: Sequence[str]) -> np.ndarray:
    """Each word's pretrained vector as a text, of length 1; or 0 for an unknown word."""
    table, texts = word_vectors(), from_list(words)
    cells, ends = np.empty(8 * len(texts.data) + 1, np.uint32), np.empty(len(words) + 1, np.int64)
    passes.encode(*Walker().arguments(texts), build_index(table.keys), cells, ends)
    sums = np.zeros((len(words), table.vectors.shape[1]), np.float32)
    owners = np.repeat(np.arange(len(words)), np.diff(ends))
    np.add.at(sums, owners, table.vectors[cells[: ends[-1]] >> REPEAT_BITS])
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)


class _Usage:
    """Which texts hold each of some words."""

    def __init__(self, texts: Sequence[str], words: Iterable[str]) -> None:
        each = Topics({word: [word] for word in words})
        pairs = each.find(from_list(texts))
        self.rows: dict[str, set[int]] = {}
        for row, word in pairs[:, [ROW, TOPIC]].tolist():
            self.rows.setdefault(each.names[word], set()).add(row)

    def count(self, words: Iterable[str]) -> int:
        return len(set().union(*(self.rows.get(word, ()) for word in words)))

    def commonest(self, topics: TopicWords, fewest: float, most: int) -> TopicWords:
        counts = {name: self.count(words) for name, words in topics.items()}
        ranked = sorted(topics, key=lambda name: -counts[name])[:most]
        return {name: topics[name] for name in ranked if counts[name] >= max(fewest, 1)}


def _in_use(usage: _Usage) -> TopicWords:
    """The usual topics with the words that are used. A word of several goes to the commonest."""
    listers: dict[str, list[str]] = {}
    for name, words in _usual().items():
        for word in filter(usage.rows.__contains__, words):
            listers.setdefault(word, []).append(name)
    support = {
        name: usage.count(word for word in words if listers.get(word) == [name])
        for name, words in _usual().items()
    }
    topics: TopicWords = {name: [] for name in _usual()}
    for word, names in listers.items():
        topics[max(names, key=support.__getitem__)].append(word)
    return topics


def _holds(word: str, part: str) -> bool:
    """Whether to match `part` is to match `word` too."""
    return part in word if HAN.search(part) else part == word


def _widen(topics: TopicWords, nouns: list[str]) -> list[str]:
    """Add each noun to the topic of its nearest word, if that is near. Returns the other nouns."""
    listed = [(name, word) for name, words in topics.items() for word in words]
    nouns = [noun for noun in nouns if not any(_holds(noun, word) for _, word in listed)]
    if not nouns or not listed:
        return nouns
    vectors = _directions([*nouns, *(word for _, word in listed)])
    cosines = vectors[: len(nouns)] @ vectors[len(nouns) :].T
    others: list[str] = []
    for noun, row in zip(nouns, cosines, strict=True):
        (topics[listed[row.argmax()][0]] if row.max() >= _NEAR else others).append(noun)
    return others


def _groups(nouns: list[str]) -> TopicWords:
    """Each noun joins the likest commoner one that leads a group, or else leads its own."""
    if not nouns:
        return {}
    vectors = _directions(nouns)
    cosines = vectors @ vectors.T
    groups: dict[int, list[str]] = {}
    for at, noun in enumerate(nouns):
        leader = max(groups, key=cosines[at].__getitem__, default=at)
        groups.setdefault(leader if cosines[at, leader] >= _ALIKE else at, []).append(noun)
    return {words[0]: words[:_MOST_IN_GROUP] for words in groups.values()}


def find_topics(texts: Sequence[str]) -> TopicWords:
    """Up to `MOST_TOPICS` topics with their words, both the commonest first.

    The usual topics are named in the language of most of the texts.
    """
    size = len(texts)
    nouns = list(frequent_nouns(texts, max(_FEWEST_ROWS, round(_RAREST_WORD * size))))[:_MOST_NOUNS]
    usage = _Usage(texts, chain(*_usual().values(), nouns))
    usual = _in_use(usage)
    groups = _groups(_widen(usual, nouns))

    english = 2 * sum(1 for text in texts if HAN.search(text)) <= size
    usual = usage.commonest(usual, _RAREST_TOPIC * size, MOST_USUAL)
    topics = {name.split(" / ")[english]: words for name, words in usual.items()}
    groups = {name: words for name, words in groups.items() if name not in topics}
    topics |= usage.commonest(groups, _RAREST_GROUP * size, MOST_TOPICS - len(topics))
    return {
        name: sorted(words, key=lambda word: -usage.count([word]))
        for name, words in usage.commonest(topics, 0, MOST_TOPICS).items()
    }
