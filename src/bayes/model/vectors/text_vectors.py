"""Texts as the sums of their words' vectors."""

import functools

import numpy as np

from bayes.kernels import descent, passes
from bayes.kernels.fold import GROWTH
from bayes.kernels.walk import WORD
from bayes.model.table import kinds_of
from bayes.model.vectors.word_vectors import WordVectors, word_vectors
from bayes.model.vocabulary import build_index
from bayes.text.buffers import Texts, from_list
from bayes.text.walker import Walker
from bayes.text.words import HAN


@functools.cache
def _index(table: WordVectors) -> np.ndarray:
    return build_index(table.keys)


def _sums(table: WordVectors, walker: Walker, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    """Each prepared text's summed rows, and 1 / its length."""
    cells = np.empty(4 * (GROWTH * len(texts.bytes) + len(texts)) + 1, np.uint32)
    ends = np.empty(len(texts) + 1, np.int64)
    passes.encode(*walker.arguments(texts), _index(table), cells, ends)
    sums = np.empty((len(texts), table.vectors.shape[1]), np.float32)
    inverses = np.empty(len(texts), np.float32)
    descent.dot_rows(cells, ends, (0,) * sums.shape[1], table.vectors.reshape(-1), sums)
    descent.measure(cells, ends, table.rounded_lengths, 1.0, inverses)
    return sums, inverses


def embed(table: WordVectors, walker: Walker, prepared: Texts) -> np.ndarray:
    """float32[texts, dimensions + 1]. The last is what multiplies the bias: see `PriorWeights`."""
    sums, inverses = _sums(table, walker, prepared)
    return np.column_stack([sums * inverses[:, None], np.sqrt(1 - inverses**2)])


@functools.cache
def _with_whole_words() -> WordVectors:
    """The table with each Chinese word as one unit, in place of its runs of characters."""
    table = word_vectors()
    chinese = np.array([len(word) > 1 and bool(HAN.match(word)) for word in table.spellings])
    rows = np.flatnonzero(chinese & table.is_word)
    texts = from_list([table.spellings[row] for row in rows])
    entries, sizes = np.empty(8 * len(rows), np.uint64), np.zeros(len(rows), np.int64)
    out = np.zeros(len(rows), np.int32), entries, sizes, np.zeros(len(rows), np.uint64)
    passes.list_entries(*Walker("tokens").arguments(texts), *out)
    entries, kept = entries[: sizes.sum()], np.flatnonzero(~chinese)
    keys = np.append(table.keys[kept], entries[kinds_of(entries) == WORD])
    keys, order = np.unique(keys, return_index=True)
    vectors = np.vstack([table.vectors[kept], _sums(table, Walker(), texts)[0]])[order]
    vectors.flags.writeable = False
    rows = np.append(kept, rows)[order]
    spellings = [table.spellings[row] for row in rows]
    return WordVectors(keys, vectors, spellings, table.is_word[rows], table.rarity[rows])


def table_for(walker: Walker) -> WordVectors:
    """The packaged table, under the keys that the walker makes."""
    return word_vectors() if walker.tokenizer == "auto" else _with_whole_words()
