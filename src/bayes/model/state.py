"""Everything that a trained model is. It never changes: each update makes a new one."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bayes.intervals import wilson
from bayes.kernels import sparse
from bayes.model.calibration import Head
from bayes.model.classes import Label
from bayes.model.counts import MAX_FEATURES, Counts
from bayes.model.phrases import Phrases
from bayes.model.ratios import RUNS, Ratios
from bayes.model.refinement import Refinement
from bayes.model.vocabulary import Vocabulary
from bayes.model.weights import Weights
from bayes.text.walker import Walker

METHODS = ("nbsvm", "nb")
_LEAD = {"nbsvm": 0.1, "nb": 0.2}  # see `Weights.relabel`; more takes texts from the old classes


@dataclass(frozen=True)
class Estimate:
    """Accuracy on distinct training texts that were left out of the counts and the descent."""

    correct: int
    rows: int
    stale: bool = False  # the model has changed since

    @property
    def accuracy(self) -> float:
        return self.correct / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.correct, self.rows)

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"{self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}, on {self.rows:,} "
            f"held-out rows{'; the model has changed since' if self.stale else ''})"
        )


@dataclass(frozen=True, eq=False)
class Base:
    """A compressed model: weights without counts. More can be learned on top of it."""

    layers: tuple[Weights, ...]  # more than one if learning came between two compressions
    method: str
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Model:
    walker: Walker
    labels: tuple[Label, ...]
    counts: Counts  # empty in a compressed model
    heads: dict[str, Head]  # by method; `nbsvm` keeps one for `nb`, to fall back on
    refinement: Refinement | None = None
    base: Base | None = None
    estimate: Estimate | None = None
    phrases: Phrases = field(default_factory=Phrases)
    thresholds: dict[int, float] = field(default_factory=dict)  # probability that a class needs
    fillers: tuple[int, ...] = ()  # gists of texts that get no answer
    budget: int = MAX_FEATURES
    row_weight: int = 1  # what a labelled row counts for, where unlabelled ones count for 1

    @property
    def method(self) -> str:
        if self.base and not self.heads:
            return self.base.method
        return "nbsvm" if self.refinement else "nb"

    @property
    def exact(self) -> bool:
        return self.counts.exact and not self.base

    @property
    def rows(self) -> np.ndarray:
        own = -(-self.counts.rows // self.row_weight)
        return own + self.base.rows if self.base else own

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

    def layers_from(self, ratios: Ratios) -> list[Weights]:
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
            self.counts.coverage,
            vocabulary.index,
        )
        if not self.base:
            return [own]
        taught = np.flatnonzero(self.counts.rows)
        if len(taught) == 1 and self.base.rows[taught[0]]:
            # With nothing to set against them, many rows of one class would pull every text along.
            own *= float(min(1, (10 / self.counts.rows.sum()) ** 0.75))
        return [own, *(layer * slopes["base"] for layer in self.base.layers)]

    def as_nb(self) -> "Model":
        """The same counts without the refinement."""
        if not self.refinement:
            return self
        return self.changed(refinement=None, heads={"nb": self.heads["nb"]})

    def changed(self, **changes: object) -> "Model":
        """A copy whose scores differ, so that what was measured on them no longer holds."""
        estimate = self.estimate and replace(self.estimate, stale=True)
        return replace(self, estimate=estimate, **changes)  # type: ignore[arg-type]

    def relabel(self, labels: tuple[Label, ...], places: np.ndarray) -> "Model":
        """Move class k to `places[k]` among `labels`. New classes end the refinement."""
        if labels == self.labels:
            return self
        model, classes = self.as_nb(), len(labels)
        base = model.base and replace(
            model.base,
            layers=tuple(
                layer.relabel(places, classes, _LEAD[model.base.method])
                for layer in model.base.layers
            ),
            rows=np.bincount(places, model.base.rows, classes).astype(np.int64),
        )
        return model.changed(
            labels=labels,
            counts=model.counts.relabel(places, classes),
            heads={name: head.relabel(places, classes) for name, head in model.heads.items()},
            base=base,
            phrases=model.phrases.relabel(places),
            thresholds={int(places[number]): need for number, need in model.thresholds.items()},
        )
