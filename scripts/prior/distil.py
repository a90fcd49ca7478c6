"""Fit the rows, so that their sum over a passage points where the teachers' vector does."""

from dataclasses import dataclass
from itertools import compress

import numba
import numpy as np
from passages import Corpus
from scipy.sparse import csr_array
from teacher import Teacher
from word_list import WordList

from bayes.kernels import passes
from bayes.kernels.index import REPEAT_BITS
from bayes.kernels.linear import REPEAT_VALUE
from bayes.kernels.walk import MOST_REPEATS
from bayes.model.vocabulary import build_index
from bayes.text.buffers import from_list
from bayes.text.walker import Walker
from bayes.text.words import HAN

DIMENSIONS = 128
QUOTA = 15_000  # passages from each corpus, so that no domain rules
_ENGLISH_WEIGHT = 1.5  # of the English teacher, beside the multilingual one
_COMMON = 1e-3  # a word this frequent starts at half length (Arora et al. 2017)
_CHARACTER = 0.4  # a Chinese character starts shorter, since its words have rows too
_EPOCHS, _PACE, _GAIN_PACE, _CAUTION = 3, 0.25, 0.3, 0.3
_CONTEXT, _FEW_TEXTS = 2.0, 10


@dataclass(frozen=True)
class Teachers:
    multilingual: Teacher
    english: Teacher

    def centred(self, texts: list[str], chinese: bool) -> np.ndarray:
        """The multilingual vectors, and for English the English ones after them."""
        vectors = self.multilingual.encode(texts)
        if not chinese:
            vectors = np.hstack([vectors, _ENGLISH_WEIGHT * self.english.encode(texts)])
        return vectors - vectors.mean(axis=0)


def amounts(texts: list[str], keys: np.ndarray) -> csr_array:
    """[texts, keys]: what each feature counts for in each text, as in scoring."""
    batch = from_list(texts)
    cells = np.empty(3 * len(batch.bytes) + 1, np.uint32)
    ends = np.empty(len(texts) + 1, np.int64)
    passes.encode(*Walker().arguments(batch), build_index(keys), cells, ends)
    cells = cells[: ends[-1]]
    values, columns = REPEAT_VALUE[cells & MOST_REPEATS], cells >> REPEAT_BITS
    return csr_array((values, columns, ends), shape=(len(texts), len(keys)))


def _is_chinese(texts: list[str]) -> np.ndarray:
    return np.array([bool(HAN.search(text)) for text in texts])


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors, axis=1, keepdims=True)


def _project(
    passages: list[str], words: WordList, teachers: Teachers
) -> tuple[np.ndarray, np.ndarray]:
    """The passages' and the words' vectors, on the principal axes of their language's passages.

    The English axes are then turned to match the Chinese ones, by way of the teacher that reads
    both, so that a word lies near its translation.
    """
    targets = np.zeros((len(passages), DIMENSIONS), np.float32)
    own = np.zeros((len(words.keys), DIMENSIONS), np.float32)
    chinese_axes = None
    for chinese in True, False:
        some = _is_chinese(passages) == chinese
        vectors = teachers.centred(list(compress(passages, some)), chinese)
        axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
        if chinese_axes is None:
            chinese_axes = axes
        else:
            left, _, right = np.linalg.svd(axes[: len(chinese_axes)].T @ chinese_axes)
            axes = axes @ left @ right
        targets[some] = vectors @ axes
        alone = np.array([len(each) == 1 for each in words.spellings])  # symbols and emoji too
        rows = (_is_chinese(words.spellings) == chinese) & (words.is_word | alone)
        vectors = teachers.centred(list(compress(words.spellings, rows)), chinese) @ axes
        own[rows] = vectors / np.sqrt((vectors**2).sum(axis=1).mean())
    return targets / _lengths(targets), own


def _starting_gains(counted: csr_array, words: WordList) -> np.ndarray:
    counts, chinese = counted.sum(axis=0), _is_chinese(words.spellings)
    characters = chinese & np.array([len(each) == 1 for each in words.spellings])
    totals = np.where(chinese, counts[characters].sum(), counts[~chinese & words.is_word].sum())
    gains = _COMMON / (_COMMON + counts / totals) * np.where(characters, _CHARACTER, 1)
    return gains.astype(np.float32)


@numba.njit(fastmath=True)
def _epoch(
    ends: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    own: np.ndarray,
    rows: np.ndarray,
    squares: np.ndarray,
) -> float:
    """One pass of AdaGrad up the cosine, whose mean it returns.

    A row moves faster along its word's own vector: how much a word matters takes fewer passages
    to learn than what it means.
    """
    total = 0.0
    for passage in order:
        target, cells = targets[passage], range(ends[passage], ends[passage + 1])
        vector = np.zeros_like(target)
        for at in cells:
            for axis in range(DIMENSIONS):
                vector[axis] += values[at] * rows[features[at], axis]
        length = np.float32(np.sqrt(vector @ vector + 1e-6))
        cosine = vector @ target / length
        gradient = (target - cosine / length * vector) / length
        total, square = total + cosine, gradient @ gradient
        for at in cells:
            row, start = rows[features[at]], own[features[at]]
            squares[features[at]] += values[at] ** 2 * square
            rate = values[at] / np.sqrt(squares[features[at]])
            step, along = (
                np.float32(rate * _PACE),
                np.float32(rate * _GAIN_PACE) * (gradient @ start),
            )
            for axis in range(DIMENSIONS):
                row[axis] += step * gradient[axis] + along * start[axis]
    return total / len(order)


def _contexts(rows: np.ndarray, corpora: list[Corpus], keys: np.ndarray) -> np.ndarray:
    """For each row, the mean direction of the rest of the texts that hold it.

    This adds what a word goes with to what it means: 退货 keeps company with complaints. Each
    corpus is centred first, or its words would learn only which corpus they are from.
    """
    sums, own, texts = np.zeros_like(rows), np.zeros(len(rows)), np.zeros(len(rows))
    for corpus in corpora:
        counted = amounts(corpus.texts, keys)
        vectors = counted @ rows
        inverse = 1 / np.hypot(1, _lengths(vectors))
        vectors *= inverse
        holds = counted.sign().T
        sums += holds @ (vectors - vectors.mean(axis=0))
        own += counted.T @ inverse[:, 0]
        texts += holds.sum(axis=1)
    return (sums - own[:, None] * rows) / (texts[:, None] + _FEW_TEXTS)


def distil(corpora: list[Corpus], words: WordList, teachers: Teachers) -> np.ndarray:
    """float32[words, DIMENSIONS]"""
    passages = [passage for corpus in corpora for passage in corpus.passages[:QUOTA]]
    targets, own = _project(passages, words, teachers)
    counted = amounts(passages, words.keys)
    rows = own * _starting_gains(counted, words)[:, None]
    squares, random = np.full(len(rows), _CAUTION, np.float32), np.random.default_rng(0)
    cells = counted.indptr, counted.indices, counted.data
    for _ in range(_EPOCHS):
        cosine = _epoch(*cells, targets, random.permutation(len(passages)), own, rows, squares)
        print(f"Mean cosine on {len(passages):,} passages: {cosine:.3f}", flush=True)
    rows += _CONTEXT * _lengths(rows) * _contexts(rows, corpora, words.keys)
    return rows
