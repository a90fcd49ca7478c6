"""Find a sample's topics: the usual ones, widened with its own words, and groups of other nouns."""

import functools
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, compress
from operator import or_
from pathlib import Path

import numpy as np

from bayes.aspects.matcher import Topics
from bayes.aspects.nouns import MARKUP, frequent_nouns
from bayes.evaluation.overlap import fingerprints
from bayes.files.topic_lists import TopicWords, parse_topics
from bayes.kernels.mentions import CLAUSE, PAIR, ROW, TOPIC
from bayes.model.vectors.text_vectors import embed
from bayes.model.vectors.word_vectors import unit_length, word_vectors
from bayes.text.buffers import from_list
from bayes.text.walker import Walker
from bayes.text.words import HAN
from bayes.training.reading.fillers import filler_texts

MOST_USUAL, MOST_TOPICS = 18, 20
_RAREST_TOPIC, _RAREST_WORD, _RAREST_GROUP = 0.01, 0.002, 0.02  # as shares of the texts
_FEWEST_ROWS = 3  # for a word that no usual topic lists
_DOUBTFUL = 3  # a word with other senses may be this many times as common as the plain words
# The cosines at which a noun joins a usual topic. Chinese words that share a character seem nearer.
_NEAR, _NEAR_IN_CHINESE = 0.6, 0.78
_GROWTH = 1.25  # of a usual topic's texts, by nouns that join it
_ALIKE = 0.65  # the cosine at which a noun joins a group, or is taken for a verdict
_VERDICTS = "差劲 恶心 太坑 糟糕 失望 好棒 完美 terrible disappointment great".split()
_SEGMENTED = 200_000  # the characters that are cut into words, which is the slow step
_MOST_NOUNS, _MOST_IN_GROUP = 600, 8


def _plural(word: str) -> str:
    if word.endswith(("s", "x", "ch", "sh")):
        return f"{word}es"
    return f"{word[:-1]}ies" if word[-1] == "y" and word[-2] not in "aeou" else f"{word}s"


def _forms(word: str) -> list[str]:
    return [word, _plural(word)] if word.isascii() else [word]


@functools.cache
def _usual() -> dict[str, dict[str, bool]]:
    """Each usual topic's words, and whether each is plain: it seldom means anything else."""
    path = Path(__file__).with_name("usual_topics.txt")
    return {
        name: {form: word[-1] != "?" for word in words for form in _forms(word.rstrip("?"))}
        for name, words in parse_topics(path.read_text("utf-8").splitlines(), path.name).items()
    }


def _each_word(words: Iterable[str]) -> Topics:
    return Topics({word: [word] for word in words})


@functools.cache
def _usual_words() -> Topics:
    return _each_word(chain(*_usual().values()))


def _directions(words: Sequence[str]) -> np.ndarray:
    """Each word's pretrained vector as a text, of length 1; or 0 for an unknown word."""
    return unit_length(embed(word_vectors(), Walker(), from_list(words))[:, :-1])


class _Usage:
    """Which texts hold each of some words."""

    def __init__(self, texts: Sequence[str], *matchers: Topics) -> None:
        self.rows: dict[str, int] = {}  # a bit for each text
        for each in matchers:
            pairs = each.find(from_list(texts))
            marks = np.zeros((len(each.names), len(texts)), bool)
            marks[pairs[:, TOPIC], pairs[:, ROW]] = True
            self.rows |= {
                each.names[word]: int.from_bytes(np.packbits(marks[word]).tobytes())
                for word in np.unique(pairs[:, TOPIC])
            }

    def count(self, words: Iterable[str]) -> int:
        return functools.reduce(or_, (self.rows.get(word, 0) for word in words), 0).bit_count()

    def commonest(self, topics: TopicWords, fewest: float, most: int | None = None) -> TopicWords:
        counts = {name: self.count(words) for name, words in topics.items()}
        ranked = sorted(topics, key=lambda name: -counts[name])[:most]
        return {name: topics[name] for name in ranked if counts[name] >= fewest}


def _in_use(usage: _Usage) -> TopicWords:
    """The usual topics with those of their words that the texts use in that sense."""
    listers: dict[str, list[str]] = {}
    for name, words in _usual().items():
        for word in filter(usage.rows.__contains__, words):
            listers.setdefault(word, []).append(name)
    support = {
        name: usage.count(w for w, plain in words.items() if plain and listers.get(w) == [name])
        for name, words in _usual().items()
    }
    topics: TopicWords = {name: [] for name in _usual()}
    for word, names in listers.items():
        name = max(names, key=support.__getitem__)
        if _usual()[name][word] or usage.count([word]) < _DOUBTFUL * (support[name] + 1):
            topics[name].append(word)
    return topics


def _surest(texts: Sequence[str], topics: TopicWords) -> TopicWords:
    """The `MOST_USUAL` topics whose plain words most often have a clause to themselves."""
    plain = Topics({name: list(filter(_usual()[name].get, each)) for name, each in topics.items()})
    found = plain.scan(from_list(texts))
    clauses, pairs = found.mentions[:, CLAUSE], found.mentions[:, PAIR]
    alone = found.pairs[pairs[np.bincount(clauses)[clauses] == 1], TOPIC]
    ranked = np.argsort(-np.bincount(alone, minlength=len(topics)), kind="stable")[:MOST_USUAL]
    return {plain.names[at]: topics[plain.names[at]] for at in ranked}


def _widen(
    topics: TopicWords, nouns: list[str], vectors: dict[str, np.ndarray], usage: _Usage
) -> None:
    """Add nouns to the topics whose centres they are near, but not so as to swamp a topic."""
    if not nouns or not topics:
        return
    mean = np.mean(list(vectors.values()), axis=0)  # what all words of these texts share
    centres = [
        sum(unit_length(vectors[word] - mean) * usage.count([word]) ** 0.5 for word in words)
        for words in topics.values()
    ]
    cosines = (
        unit_length(np.array([vectors[noun] for noun in nouns]) - mean)
        @ unit_length(np.array(centres)).T
    )
    lists, room = list(topics.values()), [_GROWTH * usage.count(each) for each in topics.values()]
    for at in np.argsort(-cosines.max(axis=1), kind="stable"):
        noun, topic = nouns[at], cosines[at].argmax()
        near = cosines[at, topic] >= (_NEAR_IN_CHINESE if HAN.search(noun) else _NEAR)
        if near and usage.count([*lists[topic], noun]) <= room[topic]:
            lists[topic].append(noun)


def _groups(nouns: list[str], vectors: dict[str, np.ndarray]) -> TopicWords:
    """Each noun joins the likest commoner one that leads a group, or else leads its own."""
    directions = np.array([vectors[noun] for noun in nouns])
    cosines = directions @ directions.T
    groups: dict[int, list[str]] = {}
    for at, noun in enumerate(nouns):
        leader = max(groups, key=cosines[at].__getitem__, default=at)
        groups.setdefault(leader if cosines[at, leader] >= _ALIKE else at, []).append(noun)
    return {words[0]: words[:_MOST_IN_GROUP] for words in groups.values()}


def _uncovered(nouns: list[str], topics: TopicWords, usage: _Usage) -> list[str]:
    """Those that neither hold a topic's word, nor are mostly a piece of one."""

    def covers(word: str, noun: str) -> bool:
        if not HAN.search(noun):  # which is matched whole
            return word == noun
        return word in noun or 2 * usage.count([word]) > usage.count([noun])

    words = list(chain(*topics.values()))
    return [
        noun
        for noun in nouns
        if not any(covers(word, noun) for word in words if word in noun or noun in word)
    ]


def find_topics(texts: Sequence[str]) -> TopicWords:
    """Up to `MOST_TOPICS` topics with their words, both the commonest first.

    The usual topics are named in the language of most of the texts.
    """
    written = ~np.isin(fingerprints(texts), fingerprints(filler_texts()))
    texts, size = [MARKUP.sub(" ", text) for text in compress(texts, written)], int(written.sum())
    some = texts[: 1 + bisect(list(accumulate(map(len, texts))), _SEGMENTED)]
    nouns = frequent_nouns(some, max(_FEWEST_ROWS, _RAREST_WORD * len(some)))[:_MOST_NOUNS]
    usage = _Usage(texts, _usual_words(), _each_word(nouns))
    in_use = _in_use(usage)
    usual = _surest(texts, usage.commonest(in_use, max(_RAREST_TOPIC * size, 1)))
    groups: TopicWords = {}
    if nouns := _uncovered(nouns, in_use, usage):
        words = [*nouns, *chain(*usual.values())]
        directions = _directions([*words, *_VERDICTS])
        vectors = dict(zip(words, directions, strict=False))
        verdicts = directions[len(words) :]
        nouns = [noun for noun in nouns if (verdicts @ vectors[noun]).max() < _ALIKE]
        _widen(usual, nouns, vectors, usage)
        groups = _groups(_uncovered(nouns, usual, usage), vectors)

    english = 2 * sum(1 for text in texts if HAN.search(text)) <= size
    topics = {name.split(" / ")[english]: words for name, words in usual.items()}
    groups = {name: words for name, words in groups.items() if name not in topics}
    topics |= usage.commonest(groups, _RAREST_GROUP * size, MOST_TOPICS - len(topics))
    return {
        name: sorted(words, key=lambda word: -usage.count([word]))
        for name, words in usage.commonest(topics, 0).items()
    }
