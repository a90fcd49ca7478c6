"""Everything that a trained model is. It never changes: each update makes a new one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from bayes.intervals import effective_rows
from bayes.model.class_phrases import Phrases
from bayes.model.counts import Counts
from bayes.model.heads.head import FEWEST_ROWS, Head
from bayes.model.heads.held_out import CHANGED, NOT_MEASURED, TOO_FEW, Estimate, HeldOut
from bayes.model.heads.scope import Scope
from bayes.model.label_ratios import LabelRatios
from bayes.model.labelled.classes import Label
from bayes.model.labelled.policy import Caps
from bayes.model.ratios import Ratios
from bayes.model.recipe import Recipe
from bayes.model.rows import UNLABELLED
from bayes.model.sources import Compressed, NaiveBayes, Prior, Source, Svm
from bayes.model.table import Sparse
from bayes.model.vocabulary import Encoded, Vocabulary
from bayes.model.weights import Weights
from bayes.text.walker import Walker


@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    walker: Walker
    labels: tuple[Label, ...]
    counts: Counts  # empty in a model that was just compressed
    sources: Mapping[str, Source] = field(default_factory=dict)  # none before training
    heads: Mapping[str, Head] = field(default_factory=dict)  # its method's, and any for `nb`
    held_out: HeldOut | None = None
    stated: Estimate | None = None  # an estimate that came without its rows
    unmeasured: str = NOT_MEASURED  # why there is no estimate, whenever there is none
    phrases: Phrases = field(default_factory=Phrases)
    caps: Caps | None = None
    fillers: tuple[int, ...] = ()  # fingerprints of texts that get no answer
    row_weight: int = 1  # what a labelled row counts for, where unlabelled ones count for 1
    scope: Scope | None = None
    topic_words: np.ndarray | None = None  # [classes]: words of topics, which count as rows
    even_fillers: bool = False  # as in format 1: a filler has even odds, whatever its scores

    @property
    def head(self) -> Head:
        return self.heads[self.recipe.method]

    @property
    def multi_label(self) -> bool:
        return self.counts.overall is not None

    @property
    def other(self) -> Label | None:
        """The label of texts that fit no class."""
        return self.labels[self.scope.other] if self.scope else None

    @property
    def taught(self) -> np.ndarray:
        """Marks the classes that are known by their rows: all but `other`."""
        return np.arange(len(self.labels)) != (self.scope.other if self.scope else -1)

    @property
    def svm(self) -> Svm | None:
        return cast(Svm | None, self.sources.get("svm"))

    @property
    def prior(self) -> Prior | None:
        return cast(Prior | None, self.sources.get("prior"))

    @property
    def compressed(self) -> Compressed | None:
        return cast(Compressed | None, self.sources.get("compressed"))

    @property
    def exact(self) -> bool:
        return self.counts.exact and not self.compressed

    def _learned(self, rows_of: Callable[[Counts], np.ndarray]) -> np.ndarray:
        own = np.ceil(rows_of(self.counts) / self.row_weight)
        return (own + (rows_of(self.compressed.counts) if self.compressed else 0)).astype(np.int64)

    @property
    def rows(self) -> np.ndarray:
        """The rows learned of each class, by their weights."""
        return self._learned(lambda counts: counts.rows)

    @property
    def rows_once(self) -> np.ndarray:
        """The same with each row in one class: see `Counts.once`."""
        return self._learned(lambda counts: counts.once.rows)

    @property
    def labelled(self) -> tuple[np.ndarray, int]:
        """`rows` and their number, without the words of any topics that it was made from."""
        words = 0 if self.topic_words is None else self.topic_words
        return self.rows - words, int((self.rows_once - words).sum())

    @property
    def one_at_least(self) -> bool:
        """Whether every row that it learned had a label."""
        return not (self.multi_label and self.rows_once[UNLABELLED])

    @cached_property
    def classes(self) -> np.ndarray:
        """The labels as an array that keeps their types."""
        numeric = len(set(map(type, self.labels))) == 1 and not isinstance(self.labels[0], str)
        # NumPy would turn integers past 64 bits into floats.
        fits = numeric and all(abs(label) < 2**63 for label in self.labels if type(label) is int)
        return np.array(self.labels, None if fits else object)

    def features(self, vocabulary: Vocabulary, without: Encoded | None = None) -> Ratios:
        """The log-ratios and scales of a vocabulary, as they would be without some counted rows."""
        given, older = (vocabulary, self.counts, self.recipe, without), self.compressed
        ratios = (
            LabelRatios.of(*given, older.counts if older else None)
            if self.multi_label
            else Ratios.of(*given)
        )
        return ratios.on(self.compressed.weights[-1], self.recipe) if self.compressed else ratios

    @cached_property
    def layers(self) -> list[Weights]:
        """The weights whose scores add up to the log-odds."""
        return self.layers_for(None)

    @property
    def coverage(self) -> float:
        """The share of a new text's words that should be known."""
        older = self.compressed.weights if self.compressed else ()
        return max([self.counts.coverage, *(layer.coverage for layer in older)])

    def excerpt(self, keys: np.ndarray) -> list[Weights]:
        """What `layers` hold for some sorted keys."""
        return [layer.select(keys) for layer in self.layers_for(keys, rare=False)]

    def layers_for(self, keys: np.ndarray | None, rare: bool = True) -> list[Weights]:
        """Layers that score texts made of `keys`, in time that does not grow with the model."""
        if self.compressed and len(self.sources) == 1:  # spares compiling what counts need
            return self.compressed.layers(None, self.head.slopes)
        return self.layers_from(self.features(Vocabulary.of(self.counts, self.recipe, keys, rare)))

    def layers_from(self, features: Ratios) -> list[Weights]:
        head, keys = self.head, features.vocabulary.keys
        parts = [each for s in self.sources.values() for each in s.layers(features, head.slopes)]
        # Layers over the same features become one, which a single look-up serves.
        shared = [each for each in parts if each.keys is keys]
        own = replace(
            shared[0],
            table=Sparse.total([each.table for each in shared]),
            bias=sum((each.bias for each in shared), head.offsets(self.counts.rows)),
            prior=next((each.prior for each in shared if each.prior), None),
            coverage=0.0 if features.vocabulary.partial else self.counts.coverage,
        )
        return [own, *(each for each in parts if each.keys is not keys)]

    def as_nb(self) -> "Model":
        """The same counts without the SVM."""
        if self.recipe.method == "nb":
            return self
        recipe, heads = replace(self.recipe, method="nb"), {"nb": self.heads["nb"]}
        return self.changed(recipe=recipe, sources={"counts": NaiveBayes()}, heads=heads)

    def without_prior(self) -> "Model":
        sources, older = dict(self.sources), self.compressed
        if older and any(layer.prior for layer in older.weights):
            layers = tuple(replace(layer, prior=None) for layer in older.weights)
            return self.changed(sources=sources | {"compressed": replace(older, weights=layers)})
        if not sources.pop("prior", None):
            return self
        slopes = {name: slope for name, slope in self.head.slopes.items() if name != "prior"}
        heads = {**self.heads, self.recipe.method: replace(self.head, slopes=slopes)}
        return self.changed(sources=sources, heads=heads)

    def changed(self, unmeasured: str = CHANGED, **changes: Any) -> "Model":
        """A copy whose scores differ, so that what was measured on them no longer holds."""
        model = replace(self, held_out=None, stated=None, unmeasured=unmeasured, **changes)
        caps = model.caps
        return replace(model, caps=replace(caps, proven=False) if caps and caps.needs else None)

    def measured(self, rows: HeldOut | None) -> "Model":
        """A copy that keeps these held-out rows, if they are enough to estimate anything by."""
        if rows and effective_rows(rows.weights) >= FEWEST_ROWS:
            return replace(self, held_out=rows.to_keep())
        return replace(self, unmeasured=TOO_FEW) if rows else self

    def relabel(self, labels: tuple[Label, ...], places: np.ndarray) -> "Model":
        """Move class k to `places[k]` among `labels`."""
        if labels == self.labels:
            return self
        move, words = (places, len(labels)), self.topic_words
        return self.changed(
            labels=labels,
            counts=self.counts.relabel(*move),
            sources={name: source.relabel(*move) for name, source in self.sources.items()},
            heads={name: head.relabel(*move) for name, head in self.heads.items()},
            phrases=self.phrases.relabel(places),
            topic_words=None
            if words is None
            else np.bincount(places, words, len(labels)).astype(int),
            scope=self.scope and self.scope.relabel(places),
            caps=self.caps and self.caps.relabel(*move),
        )
