"""The one pass over labelled texts: count them, sample them, and keep them if they are needed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from bayes.errors import BayesError
from bayes.model.classes import Label, LabelBook
from bayes.model.counts import PRUNED_NOTE, Accumulator, Counts, count, counts_of
from bayes.model.rows import Rows, RowStore, Sample
from bayes.parallel import in_threads
from bayes.text.buffers import Texts, pieces, refuse_cells
from bayes.text.walker import Walker

Batches = Iterable[tuple[Any, Any]]  # columns of texts and of as many labels
_PIECE, _LOOK_AHEAD = 1 << 20, 8 << 20


@dataclass(frozen=True)
class Corpus:
    """What the pass found, with the classes in their final order."""

    walker: Walker
    labels: tuple[Label, ...]
    counts: Counts
    sample: Rows
    store: RowStore | None
    places: np.ndarray  # the store's class numbers in the final order
    notes: list[str]


class Intake:
    """Takes in batches, or other intakes, and then gives a `Corpus`."""

    def __init__(
        self,
        walker: Walker,
        budget: int,
        known: Sequence[Label] = (),
        store: RowStore | None = None,
        sample: Sample | None = None,
        notes: Sequence[str] = (),
        fresh: bool = False,  # no model yet, so the texts decide between strings and tokens
    ) -> None:
        self.walker, self.store, self.notes = walker, store, notes
        self.book, self.sample = LabelBook(known), sample or Sample()
        self.counts = Accumulator(budget)
        self.blank_labels = self.blank_texts = 0
        self._known = len(self.book)
        self._kind_is_open = fresh and walker.tokenizer == "auto"

    def _labelled_pieces(self, batches: Batches) -> Iterator[tuple[Texts, np.ndarray]]:
        for texts, labels in batches:
            classes, done = self.book.encode(labels), 0
            for piece in pieces(texts, _PIECE):
                own, done = classes[done : done + len(piece)], done + len(piece)
                if len(labelled := np.flatnonzero(own >= 0)) < len(own):
                    self.blank_labels += len(own) - len(labelled)
                    piece, own = piece.take(labelled), own[labelled]
                yield piece, own

    def _settle_kind(self, jobs: Iterator[tuple[Texts, np.ndarray]]) -> list[Any]:
        """Read on until the texts show themselves as strings or tokens. Returns what was read."""
        read, size = [], 0
        while self._kind_is_open and size < _LOOK_AHEAD and (job := next(jobs, None)):
            read.append(job)
            size += len(job[0].bytes)
            if job[0].tokens:
                refuse_cells(job[0])
                self.walker = replace(self.walker, tokenizer="tokens")
            self._kind_is_open = job[0].tokens is None
        self._kind_is_open &= not size
        return read

    def _count(self, job: tuple[Texts, np.ndarray]) -> tuple[Rows, Counts, int]:
        texts, classes = job
        rows, table = count(self.walker, self.walker.prepare(texts), classes)
        if not rows.sizes.all():
            rows = rows.take(np.flatnonzero(rows.sizes))
        return rows, counts_of(rows, table, 0), len(texts) - len(rows)

    def read(self, batches: Batches, threads: int | None) -> "Intake":
        jobs = self._labelled_pieces(batches)
        jobs = chain(self._settle_kind(jobs), jobs)
        for rows, counts, blank in in_threads(self._count, jobs, threads):
            self.blank_texts += blank
            if len(rows):
                self.counts.add(counts)
                self.sample.add(rows)
                if self.store:
                    self.store.add(rows)
        return self

    def absorb(self, other: "Intake") -> None:
        """Add what another intake has read, leaving that one as it is."""
        numbers = self.book.absorb(other.book)
        self.blank_labels += other.blank_labels
        self.blank_texts += other.blank_texts
        if other.sample.parts:
            other.walker.check_kind(
                self.walker.tokenizer == "tokens" if self.sample.parts else None
            )
            self.walker = other.walker
            self.counts.add(other.counts.total().relabel(numbers, len(self.book)))
            for part in other.sample.parts:
                self.sample.add(part.relabel(numbers))

    def finish(self) -> Corpus:
        counts = self.counts.total()
        notes = list(self.notes)
        if self.blank_texts:
            notes.append(
                f"Skipped {self.blank_texts:,} of the rows for a blank text"
                + (", or one of stop words alone." if self.walker.stopwords else ".")
            )
        if self.blank_labels:
            notes.append(
                f"Skipped {self.blank_labels:,} of the rows for a blank label. To learn from "
                "unlabelled texts too, use --unlabelled FILE (in Python, unlabelled=)."
            )
        if not counts.rows.sum():
            raise BayesError(" ".join(["There are no rows with a text and a label.", *notes]))
        if not counts.exact:
            notes.append(PRUNED_NOTE)
        used = np.arange(len(self.book)) < self._known
        used[np.flatnonzero(counts.rows)] = True
        labels, places = self.book.arrange(used)
        self.sample.parts = [part.relabel(places) for part in self.sample.parts]
        counts = counts.relabel(places, len(labels))
        return Corpus(self.walker, labels, counts, self.sample.rows(), self.store, places, notes)
