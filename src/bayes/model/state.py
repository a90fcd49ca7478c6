"""Everything that a trained model is. It never changes: each update makes a new one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayes.kernels import sparse
from bayes.model.calibration import FEWEST_ROWS, Head
from bayes.model.classes import Label
from bayes.model.counts import MAX_FEATURES, Counts
from bayes.model.decision import Caps, Curve, Decision
from bayes.model.estimate import CHANGED, NOT_MEASURED, Estimate, HeldOut
from bayes.model.phrases import Phrases
from bayes.model.policy import class_shifts
from bayes.model.ratios import RUNS, Ratios
from bayes.model.refinement import Refinement
from bayes.model.sparse import Sparse
from bayes.model.vocabulary import Vocabulary
from bayes.model.weights import Weights
from bayes.text.walker import Walker

METHODS = ("nbsvm", "nb")


@dataclass(frozen=True, eq=False)
class Base:
    """A compressed model: weights with few counts. More can be learned on top of it."""

    layers: tuple[Weights, ...]  # more than one if learning came between two compressions
    method: str
    rows: np.ndarray
    curve: Curve
    common: Sparse  # the counts of its commonest features, which hold them when more is learned


@dataclass(frozen=True, eq=False)
class Model:
    walker: Walker
    labels: tuple[Label, ...]
    counts: Counts  # empty in a compressed model
    heads: dict[str, Head]  # by method; `nbsvm` keeps one for `nb`, to fall back on
    refinement: Refinement | None = None
    base: Base | None = None
    held_out: HeldOut | None = None
    stated: Estimate | None = None  # an estimate that came without its rows
    unmeasured: str = NOT_MEASURED  # why there is no estimate, whenever there is none
    phrases: Phrases = field(default_factory=Phrases)
    caps: Caps | None = None
    fillers: tuple[int, ...] = ()  # gists of texts that get no answer
    budget: int = MAX_FEATURES
    row_weight: int = 1  # what a labelled row counts for, where unlabelled ones count for 1

    @property
    def method(self) -> str:
        if self.base and not self.heads:
            return self.base.method
        return "nbsvm" if self.refinement else "nb"

    @property
    def descends(self) -> bool:
        """Whether new rows go through the descent: on a compressed model, counts cannot help."""
        return bool(self.refinement or (self.base and not self.heads))

    @property
    def exact(self) -> bool:
        return self.counts.exact and not self.base

    @property
    def rows(self) -> np.ndarray:
        own = -(-self.counts.rows // self.row_weight)
        return own + self.base.rows if self.base else own

    @property
    def curve(self) -> Curve:
        return self.base.curve if self.base and not self.heads else self.heads[self.method].curve

    def decision(self, class_weight: Any = None) -> Decision:
        return Decision(self.curve, class_shifts(self.labels, self.rows, class_weight), self.caps)

    def estimate(self, class_weight: Any) -> Estimate | None:
        """The accuracy of the answers as they are given, caps and class weights included."""
        if self.held_out:
            return self.held_out.estimate(self.labels, self.decision(class_weight))
        return None if class_weight else self.stated

    @property
    def ground(self) -> Weights | None:
        """The first compressed layer, which all later ones were learned on."""
        return self.base.layers[-1] if self.base else None

    @cached_property
    def classes(self) -> np.ndarray:
        """The labels as an array that keeps their types."""
        numeric = len(set(map(type, self.labels))) == 1 and not isinstance(self.labels[0], str)
        # NumPy would turn integers past 64 bits into floats.
        fits = numeric and all(abs(label) < 2**63 for label in self.labels if type(label) is int)
        return np.array(self.labels, None if fits else object)

    @cached_property
    def layers(self) -> list[Weights]:
        """The weights whose scores add up to the log-odds."""
        if self.base and not self.heads:
            return list(self.base.layers)
        return self.layers_from(Ratios.of(Vocabulary.of(self.counts), self.counts).on(self.ground))

    def layers_for(self, keys: np.ndarray) -> list[Weights]:
        """Layers that score texts made of `keys`, in time that does not grow with the model."""
        if not self.heads or "layers" in vars(self):
            return self.layers
        some = self.refinement and replace(
            self.refinement, table=self.refinement.table.select(keys)
        )
        ratios = Ratios.of(Vocabulary.of(self.counts, keys), self.counts).on(self.ground)
        return replace(self, refinement=some).layers_from(ratios, coverage=0.0)

    def layers_from(self, ratios: Ratios, coverage: float | None = None) -> list[Weights]:
        head, vocabulary = self.heads[self.method], ratios.vocabulary
        slopes, bias, scale = head.slopes, head.offsets(self.counts.rows), ratios.scale
        table = ratios.weighted([slopes[name] for name in RUNS])
        if self.refinement:
            margins = self.refinement.table * slopes["margins"]
            sparse.rescale(vocabulary.keys, scale, margins.entries, margins.values)
            table += margins
            bias = bias + slopes["margins"] * self.refinement.intercept
        own = Weights(
            vocabulary.keys,
            scale,
            table,
            bias,
            ratios.floor,
            self.counts.coverage if coverage is None else coverage,
            vocabulary.index,
        )
        if not self.base:
            return [own]
        return [own, *(layer * slopes["base"] for layer in self.base.layers)]

    def as_nb(self) -> "Model":
        """The same counts without the refinement."""
        if not self.refinement:
            return self
        return self.changed(refinement=None, heads={"nb": self.heads["nb"]})

    def changed(self, unmeasured: str = CHANGED, **changes: Any) -> "Model":
        """A copy whose scores differ, so that what was measured on them no longer holds."""
        model = replace(self, held_out=None, stated=None, unmeasured=unmeasured, **changes)
        caps = model.caps
        return replace(model, caps=replace(caps, proven=False) if caps and caps.needs else None)

    def measured(self, rows: HeldOut | None) -> "Model":
        """A copy that keeps these held-out rows, if they are enough to estimate anything by."""
        return replace(self, held_out=rows.to_keep()) if rows and len(rows) >= FEWEST_ROWS else self

    def relabel(self, labels: tuple[Label, ...], places: np.ndarray) -> "Model":
        """Move class k to `places[k]` among `labels`."""
        if labels == self.labels:
            return self
        model, classes = self, len(labels)
        heads = {name: head.relabel(places, classes) for name, head in model.heads.items()}
        if model.refinement and len(model.labels) == 2 < classes:  # one margin becomes two
            slopes = heads["nbsvm"].slopes
            heads["nbsvm"] = replace(
                heads["nbsvm"], slopes=slopes | {"margins": slopes["margins"] / 2}
            )
        base = model.base and replace(
            model.base,
            layers=tuple(layer.relabel(places, classes) for layer in model.base.layers),
            rows=np.bincount(places, model.base.rows, classes).astype(np.int64),
            common=model.base.common.relabel(places),
        )
        return model.changed(
            labels=labels,
            counts=model.counts.relabel(places, classes),
            heads=heads,
            refinement=model.refinement and model.refinement.relabel(places, classes),
            base=base,
            phrases=model.phrases.relabel(places),
            caps=model.caps and model.caps.relabel(places, classes),
        )
