"""The one pass over labelled texts: count them, sample them, and keep them if they are needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from bayes.errors import BayesError
from bayes.messages import Message, sentences
from bayes.model.counts import Counts
from bayes.model.heads.scope import Scope
from bayes.model.labelled.batch import Batch, Feed
from bayes.model.labelled.classes import Label, LabelBook, align, class_number
from bayes.model.recipe import Recipe
from bayes.model.rows import Rows
from bayes.model.trained import Model
from bayes.parallel import in_threads
from bayes.text.buffers import refuse_cells
from bayes.text.walker import Walker
from bayes.training.reading.counting import Accumulator, count, count_labels, counts_of
from bayes.training.reading.fillers import filler_fingerprints, fillers_among
from bayes.training.reading.spill import RowStore, Sample

_PIECE, _LOOK_AHEAD = 1 << 19, 8 << 20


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
    size: int  # rows, whatever their weights
    fillers: set[int]  # the fingerprints of those that its rows have labelled

    @property
    def multi_label(self) -> bool:
        return self.counts.overall is not None

    def untrained(self, recipe: Recipe, other: Label | None = None) -> Model:
        recipe = recipe.for_several_labels() if self.multi_label else recipe
        counts = Counts.none(len(self.labels), self.multi_label)
        model = Model(recipe, self.walker, self.labels, counts)
        model = replace(model, fillers=filler_fingerprints(self.walker))
        if other is None:
            return model
        return replace(model, scope=Scope(class_number(LabelBook(self.labels), other)))

    def with_label(self, label: Label | None) -> "Corpus":
        """The same with a class of that name, whether or not a row has it."""
        if label is None:
            return self
        labels, (places, _) = align(self.labels, (label,), keep_order=self.multi_label)
        counts, sample = self.counts.relabel(places, len(labels)), self.sample.relabel(places)
        places = places[self.places].astype(np.int32)
        return replace(self, labels=labels, counts=counts, sample=sample, places=places)


class Intake:
    """Takes in a feed, or other intakes, and then gives a `Corpus`."""

    def __init__(
        self,
        walker: Walker,
        recipe: Recipe,
        known: Sequence[Label] = (),
        store: RowStore | None = None,
        sample: Sample | None = None,
        fresh: bool = False,  # no model yet, so the texts decide between strings and tokens
        multi_label: bool | None = None,  # if None, the first label decides
    ) -> None:
        self.walker, self.store = walker, store
        self.book, self.sample = LabelBook(known), sample or Sample()
        self.counts = Accumulator(recipe.max_features)
        self.size = self.blank_labels = self.blank_texts = 0
        self.fillers: set[int] = set()
        self._known = len(self.book)
        self.multi_label = multi_label
        self.book.keeps_order = bool(multi_label)  # a model's columns stay where they are
        self._kind_is_open = fresh and walker.tokenizer == "auto"

    def corpus(self, feed: Feed, threads: int | None) -> Corpus:
        return (feed.remote(self) if feed.remote else self.read(feed, threads))._finish()

    def _settle_kind(self, batches: Iterator[Batch]) -> list[Batch]:
        """Read on until the texts show themselves as strings or tokens. Returns what was read."""
        read, size = [], 0
        while self._kind_is_open and size < _LOOK_AHEAD and (batch := next(batches, None)):
            read.append(batch)
            size += len(batch.texts.bytes)
            if batch.texts.tokens:
                refuse_cells(batch.texts)
                self.walker = replace(self.walker, tokenizer="tokens")
            self._kind_is_open = batch.texts.tokens is None
        self._kind_is_open &= not size
        return read

    def _note_labels(self, batch: Batch) -> Batch:
        if self.multi_label is None and batch.labels.labelled.any():
            self.multi_label = batch.labels.multi_label
        return batch

    def _count(self, given: Batch) -> tuple[Rows, Counts, int, int]:
        batch = given.take(np.flatnonzero(given.labels.labelled))
        texts = self.walker.prepare(batch.texts)
        if self.multi_label:
            counted = count_labels(self.walker, texts, batch.labels, batch.weights)
            return *counted, len(given.texts), len(texts)
        rows, table = count(self.walker, texts, batch.labels.first, batch.weights)
        if not rows.sizes.all():
            rows = rows.take(np.flatnonzero(rows.sizes))
        return rows, counts_of(rows, table, 0), len(given.texts), len(texts)

    def read(self, feed: Feed, threads: int | None) -> "Intake":
        batches: Iterator[Batch] = map(self._note_labels, feed.batches(self.book, _PIECE))
        batches = chain(self._settle_kind(batches), batches)
        for rows, counts, given, labelled in in_threads(self._count, batches, threads):
            self.size += len(rows)
            self.blank_labels += given - labelled
            self.blank_texts += labelled - len(rows)
            if len(rows):
                self.counts.add(counts)
                self.sample.add(rows)
                self.fillers |= fillers_among(rows.digests, self.walker)
                if self.store:
                    self.store.add(rows)
        return self

    def absorb(self, other: "Intake") -> None:
        """Add what another intake has read, leaving that one as it is."""
        numbers = self.book.absorb(other.book)
        self.size += other.size
        self.fillers |= other.fillers
        self.blank_labels += other.blank_labels
        self.blank_texts += other.blank_texts
        if other.sample.parts:
            other.walker.check_kind(
                self.walker.tokenizer == "tokens" if self.sample.parts else None
            )
            if self.sample.parts and self.multi_label != other.multi_label:
                raise BayesError(Message("training.mixed_parts"))
            self.walker, self.multi_label = other.walker, other.multi_label
            self.counts.add(other.counts.total().relabel(numbers, len(self.book)))
            for part in other.sample.parts:
                self.sample.add(part.relabel(numbers))

    def _finish(self) -> Corpus:
        counts = self.counts.total()
        notes: list[str] = []
        if self.blank_texts:
            code = "training.blank_or_stopped" if self.walker.stopwords else "training.blank_texts"
            notes.append(Message(code, n=self.blank_texts))
        if self.blank_labels:
            notes.append(Message("training.blank_labels", n=self.blank_labels))
        if not counts.once.rows.sum():
            raise BayesError(sentences(Message("training.no_rows"), *notes))
        if not counts.exact:
            notes.append(Message("training.pruned"))
        used = np.arange(len(self.book)) < self._known
        used[np.flatnonzero(counts.rows)] = True
        labels, places = self.book.arrange(used)
        self.sample.parts = [part.relabel(places) for part in self.sample.parts]
        counts = counts.relabel(places, len(labels))
        sample = self.sample.rows()
        return Corpus(
            self.walker, labels, counts, sample, self.store, places, notes, self.size, self.fillers
        )
