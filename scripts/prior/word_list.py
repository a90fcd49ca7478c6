"""Which words get a row, and the walk's key for each."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources
from itertools import pairwise

import numpy as np
from passages import Corpus

from bayes.kernels import passes
from bayes.kernels.walk import PAIR, SYMBOL, TRIPLE, WORD
from bayes.model.table import kinds_of
from bayes.text.buffers import from_list
from bayes.text.folding import fold_words
from bayes.text.walker import Walker
from bayes.text.words import segmenter
from bayes.training.reading import counting

# A saved model holds a weight for each row, so their number also bounds its size.
CHARACTERS, CHINESE_WORDS, ENGLISH_WORDS, PAIRS, SYMBOLS = 5_000, 35_000, 26_000, 9_000, 300
_MOST_PASSAGES = 100_000  # counted in each corpus
_DICTIONARY_SHARE, _TOKEN_COUNT = 1 / 16, 4  # what the outside lists count for, beside a corpus
_CHINESE = re.compile("[\u3400-\u9fff]{1,4}")
_ENGLISH = re.compile("[a-z0-9]+(?:'[a-z]+)?")
_UNIT = re.compile(_ENGLISH.pattern + r"|\S")


@dataclass(frozen=True)
class WordList:
    keys: np.ndarray  # sorted
    spellings: list[str]
    is_word: np.ndarray


def _spread(sources: Iterable[Counter]) -> Counter:
    """Add up the roots of the counts, which favours what many sources use."""
    total: Counter = Counter()
    for counts in sources:
        total.update({each: count**0.5 for each, count in counts.items()})
    return total


def _first(scores: Counter, count: int) -> list[str]:
    return sorted(scores, key=lambda each: (-scores[each], each))[:count]


def _only(scores: Counter, pattern: re.Pattern) -> Counter:
    return Counter({each: score for each, score in scores.items() if pattern.fullmatch(each)})


def _dictionary() -> Counter:
    lines = (resources.files("jieba") / "dict.txt").read_text("utf-8").splitlines()
    words, counts, _ = zip(*map(str.split, lines), strict=True)
    found: Counter = Counter()
    for word, count in zip(fold_words(words), counts, strict=True):
        found[word] += int(count) * _DICTIONARY_SHARE
    return found


def _pairs(passages: list[str]) -> Counter:
    """Neighbouring units, spelled as they are written."""
    counts = Counter(pair for passage in passages for pair in pairwise(_UNIT.findall(passage)))
    return Counter({(" " * a.isascii()).join([a, b]): count for (a, b), count in counts.items()})


def _keys(spellings: list[str]) -> list[int]:
    """The key of the feature that spans each spelling, or its first three units."""
    count = len(spellings)
    entries, sizes = np.empty(32 * count, np.uint64), np.empty(count, np.int64)
    classes, digests = np.zeros(count, np.int64), np.empty(count, np.uint64)
    passes.list_entries(*Walker().arguments(from_list(spellings)), classes, entries, sizes, digests)
    keys = []
    for own in np.split(entries, np.cumsum(sizes))[:-1]:
        kinds = kinds_of(own)
        pairs, triples = own[kinds == PAIR], own[kinds == TRIPLE]
        units = own[(kinds == WORD) | (kinds == SYMBOL)]
        # There is a triple for each unit, and the first pair and triple begin before the text.
        keys.append(int(units[0] if len(triples) == 1 else (pairs, triples)[len(triples) > 2][1]))
    return keys


def choose_words(corpora: list[Corpus], tokens: list[str]) -> WordList:
    """`tokens` are a teacher's: they widen the English words, as the dictionary does Chinese."""
    samples = [corpus.passages[:_MOST_PASSAGES] for corpus in corpora]
    joined = ["\n".join(sample) for sample in samples]
    chinese = _only(_spread([*(Counter(segmenter()(t)) for t in joined), _dictionary()]), _CHINESE)
    units = _spread(Counter(_UNIT.findall(text)) for text in joined)
    listed = _spread([Counter({token: _TOKEN_COUNT for token in tokens if token.isalpha()})])
    characters: Counter = Counter()
    for word, score in chinese.items():
        characters.update(dict.fromkeys(word, score))
    words = [
        *_first(characters, CHARACTERS),
        *_first(_only(chinese, re.compile("..+")), CHINESE_WORDS),
        *_first(_only(units + listed, _ENGLISH), ENGLISH_WORDS),
    ]
    pairs = _spread(map(_pairs, samples))
    for word in words:
        del pairs[word]
    others = [
        *_first(_only(pairs, _CHINESE), PAIRS),
        *_first(_only(pairs, re.compile(f"{_ENGLISH.pattern} {_ENGLISH.pattern}")), PAIRS),
        *_first(_only(units, re.compile(r"\W")), SYMBOLS),
    ]
    spellings = words + others
    keys, firsts = np.unique(np.array(_keys(spellings), np.uint64), return_index=True)
    return WordList(keys, [spellings[at] for at in firsts], firsts < len(words))


def rarities(corpora: list[Corpus], keys: np.ndarray) -> np.ndarray:
    """`WordVectors.rarity`, with each corpus given the same say."""
    shares = np.zeros(len(keys))
    for corpus in corpora:
        texts = from_list(corpus.passages[:_MOST_PASSAGES])
        table = counting.count(Walker(), texts, np.zeros(len(texts), np.int32))[1]
        shares += table.select(keys).by_key(keys) / len(texts) / len(corpora)
    return np.rint(-4 * np.log2(shares + 1e-6)).clip(0).astype(np.uint8)
