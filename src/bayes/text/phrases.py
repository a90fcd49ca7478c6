"""Whole words, and the phrases of them that tell classes apart."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from bayes.kernels.fold import CHARACTERS, TOKENS
from bayes.text.buffers import Texts
from bayes.text.folding import as_string, fold_texts
from bayes.text.stopwords import BUILT_IN
from bayes.text.walker import NEGATIONS
from bayes.text.words import HAN, segmenter

FEWEST_ROWS = 5  # a rarer phrase could be one person's words
_HAN_RUN = re.compile(f"{HAN.pattern}+")
_WORD = re.compile(r"\w+(?:'\w+)*|\S")
_PLAIN = frozenset(chain(*BUILT_IN.values()))  # may not begin or end a phrase
# These may, but cannot be all of one.
_WEAK = _PLAIN | {
    *NEGATIONS,
    *"""
    很 太 挺 真 最 更 非常 十分 特别 比较 有点 一点 根本 简直 完全 才 都 也 还
    就 又 再 只 并 却 但 但是 不过 还是 就是 而且 竟然 居然 什么 怎么 为什么
    这么 那么 这样 这种 一 二 两 三 几 两个 一次 说 有 要 会 能 到 让 去
    very so too really quite most more just even also only but if what why how when who which all
    any some one two will would can could should
    """.split(),
}


class Phrase(NamedTuple):
    text: str
    number: int  # its class
    score: float


def words_of(texts: Texts, dictionary: tuple[str, ...] = ()) -> list[list[str]]:
    """Each text's folded words and punctuation marks."""
    folded = as_string(fold_texts(texts, TOKENS if texts.tokens else CHARACTERS)[0])
    folded = unicodedata.normalize("NFC", folded)
    if texts.tokens:
        return [line.split() for line in folded.split("\n")[:-1]]
    folded = _HAN_RUN.sub(lambda run: f" {' '.join(segmenter(dictionary)(run[0]))} ", folded)
    return [_WORD.findall(line) for line in folded.split("\n")[:-1]]


def _is_word(word: str) -> bool:
    return any(map(str.isalpha, word)) or unicodedata.category(word[0]) == "So"


def _runs(words: Sequence[str], usable: set[str]) -> Iterator[tuple[str, ...]]:
    run: tuple[str, ...] = ()
    for word in words:
        run = (*run[-2:], word) if word in usable else ()
        if run and word not in _PLAIN:
            yield from (run[at:] for at in range(len(run)) if run[at] not in _PLAIN)


def _spell(words: tuple[str, ...]) -> str:
    return ("" if any(map(HAN.search, words)) else " ").join(words)


def telling_phrases(
    texts: Sequence[Sequence[str]], classes: Sequence[int | list[int]], most: int
) -> list[Phrase]:
    """Up to `most` phrases a class from texts cut by `words_of`, by their log-odds' z-score."""
    common = Counter(chain.from_iterable(map(set, texts)))
    usable = {word for word, rows in common.items() if rows >= FEWEST_ROWS and _is_word(word)}
    found: dict[int, Counter[tuple[str, ...]]] = defaultdict(Counter)
    overall: Counter[tuple[str, ...]] = Counter()
    for words, labels in zip(texts, classes, strict=True):
        runs = set(_runs(words, usable))
        for number in labels if isinstance(labels, list) else [labels]:
            found[number].update(runs)
        overall.update(runs)
    total, phrases = overall.total(), []
    for number, counts in found.items():
        share = (counts.total() + 1) / (total + 2)  # by features, since long texts hold more of all
        for run, inside in counts.items():
            if inside >= FEWEST_ROWS and not _WEAK.issuperset(run):
                own, other = inside + 2 * share, overall[run] - inside + 2 * (1 - share)
                log_ratio = math.log(own / share * (1 - share) / other)
                if log_ratio > 0.6:
                    # The extra factor favours what is telling over what is merely frequent.
                    score = log_ratio**1.5 / math.sqrt(1 / own + 1 / (other + 1))
                    phrases.append(Phrase(_spell(run), number, round(score, 3)))
    return best_phrases(phrases, most)


def _core(text: str) -> str:
    return text if HAN.search(text) else "".join(f" {word[:5]} " for word in text.split())


def best_phrases(phrases: Sequence[Phrase], most: int) -> list[Phrase]:
    """The best of each class, without those that hold, or are held by, a better one."""
    cores: dict[int, list[str]] = {}
    best = []
    for phrase in sorted(phrases, key=lambda each: (each.number, -each.score, each.text)):
        chosen = cores.setdefault(phrase.number, [])
        if len(chosen) < most:
            core = _core(phrase.text)
            if not any(core in other or other in core for other in chosen):
                chosen.append(core)
                best.append(phrase)
    return best
