"""Which texts are the same as others, or near copies of them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from bayes.kernels.walk import FINGERPRINT_SHIFT
from bayes.model.labelled.batch import Chunk
from bayes.model.recipe import Recipe
from bayes.model.rows import Rows
from bayes.model.table import Sparse
from bayes.model.vocabulary import Encoded, Vocabulary
from bayes.parallel import in_threads
from bayes.text.buffers import Texts, from_list, pieces
from bayes.text.walker import Walker
from bayes.training.held.copies import near_copies
from bayes.training.reading.counting import count, counts_of
from bayes.training.reading.spill import Sample

_PIECE = 1 << 19
_EVERY_CLUE = Recipe(very_large=2**53)  # rare features are what shows a copy


def _walker(texts: Texts) -> Walker:
    return Walker("tokens" if texts.tokens else "auto")


def _count(piece: Texts) -> tuple[Rows, Sparse]:
    return count(_walker(piece), piece, np.zeros(len(piece), np.int32))


def _walk(texts: Any, threads: int | None) -> Iterator[Rows]:
    return (rows for rows, _ in in_threads(_count, pieces(texts, _PIECE), threads))


def _fingerprints(rows: Rows) -> np.ndarray:
    return ((rows.digests >> FINGERPRINT_SHIFT) + 1) * (rows.sizes > 0)


def fingerprints(texts: Any, threads: int | None = None) -> np.ndarray:
    """A number for each text, shared by those that differ only in spelling or punctuation.

    It is 0 for a blank text.
    """
    return np.concatenate([np.empty(0, np.uint64), *map(_fingerprints, _walk(texts, threads))])


def copy_groups(texts: Texts, threads: int | None, judged_from: int = 0) -> tuple[np.ndarray, bool]:
    """The groups of near copies, as `near_copies` gives them."""
    parts, tables = zip(*in_threads(_count, pieces(texts, _PIECE), threads), strict=True)
    vocabulary = Vocabulary.of(counts_of(Rows.join(parts), Sparse.total(tables), 1), _EVERY_CLUE)
    encoded = Encoded.join([vocabulary.encode(_walker(texts), rows) for rows in parts])
    return near_copies(encoded, vocabulary, len(texts), judged_from)


def _bare(digests: np.ndarray) -> np.ndarray:
    return digests >> FINGERPRINT_SHIFT << FINGERPRINT_SHIFT


def _counted(labels: Any, weights: np.ndarray | None) -> np.ndarray:
    return np.asarray(labels.is_valid()) & (True if weights is None else weights > 0)


class Overlap:
    """Watches training rows go by, to tell afterwards which test rows were among them."""

    def __init__(self, test: Iterable[Any], threads: int | None) -> None:
        """test: columns of the test texts."""
        walked = (rows.digests for texts in test for rows in _walk(texts, threads))
        digests = np.concatenate([np.zeros(1, np.uint64), *walked])
        # Each test text twice: whole, and without its punctuation.
        self._test = np.unique(np.append(digests, _bare(digests)))
        self._met, self.threads = np.zeros(len(self._test), bool), threads
        self._sample = Sample(100_000, 2e7)  # other near copies are looked for among these
        self.same = self.near = 0  # the test rows that `unseen` has left out

    def _places(self, digests: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._test, digests, "right") - 1

    def watch(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Pass on chunks of Arrow columns, noting the rows that have a label."""
        for texts, labels, weights in chunks:
            for rows in _walk(texts.filter(_counted(labels, weights)), self.threads):
                rows = rows.take(np.flatnonzero(rows.sizes))
                places = self._places(found := np.append(rows.digests, _bare(rows.digests)))
                self._met[places[self._test[places] == found]] = True
                if len(rows):
                    self._sample.add(rows)
            yield texts, labels, weights

    def absorb(self, other: "Overlap") -> None:
        self._met |= other._met
        for part in other._sample.parts:
            self._sample.add(part)

    def unseen(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """The test batches without the rows that training had, in any near form."""
        trained = self._sample.rows().texts
        for texts, labels, weights in chunks:
            tested = Texts.join([from_list([]), *pieces(texts, _PIECE)])
            walked = [rows.digests for rows in _walk(tested, self.threads)]
            digests = np.concatenate([np.empty(0, np.uint64), *walked])
            same, seen = (self._met[self._places(each)] for each in (digests, _bare(digests)))
            groups = copy_groups(Texts.join([trained, tested]), self.threads, len(trained))[0]
            seen |= groups[len(trained) :] < len(trained)
            counted = _counted(labels, weights)
            self.same += int((same & counted).sum())
            self.near += int((seen & ~same & counted).sum())
            yield (
                texts.filter(~seen),
                labels.filter(~seen),
                None if weights is None else weights[~seen],
            )
