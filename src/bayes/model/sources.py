"""The sources of a model's scores. The head gives each score a slope, and adds them up.

A new source needs a class here, a learner in `training.learners` and a codec in `storage.codecs`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from bayes.kernels import sparse
from bayes.kernels.walk import LOW
from bayes.model.counts import Counts
from bayes.model.heads.head import Head
from bayes.model.heads.label_head import LabelHead
from bayes.model.ratios import RUNS, Ratios
from bayes.model.table import Sparse
from bayes.model.vectors.moments import Moments
from bayes.model.vectors.prior import PriorWeights
from bayes.model.vectors.seeds import Seeds
from bayes.model.weights import Weights

Slopes = Mapping[str, float]
OUTSIDE = -1.0  # the margin of a text that is not of a class


class Source(Protocol):
    def slopes(self, sources: Mapping[str, "Source"], classes: int) -> dict[str, float]:
        """The names of its scores, with their slopes beside these sources before calibration."""

    def layers(self, features: Ratios, slopes: Slopes) -> list[Weights]:
        """Its scores times their slopes, as weights. They need cover only `features`."""

    def relabel(self, places: np.ndarray, classes: int) -> Self:
        """Move class k to `places[k]`, among `classes` classes."""


@dataclass(frozen=True)
class NaiveBayes:
    """The log-ratios of the model's counts, summed apart for units, pairs and triples."""

    def slopes(self, sources: Mapping[str, Source], classes: int) -> dict[str, float]:
        # On a compressed model the counts are of a few chosen rows, often mistakes alone.
        slope = 0.002 if "compressed" in sources else 0.2 if len(sources) > 1 else 0.7
        return dict.fromkeys(RUNS, slope)

    def layers(self, features: Ratios, slopes: Slopes) -> list[Weights]:
        return [features.layer(features.weighted([slopes[name] for name in RUNS]))]

    def relabel(self, places: np.ndarray, classes: int) -> Self:
        return self


@dataclass(frozen=True, eq=False)
class Svm:
    """A text's margins are intercept + its vector of unit length · table.

    With two rival classes only the second has weights, and the first one's margin is the opposite.
    """

    table: Sparse  # float32
    intercept: np.ndarray
    multi_label: bool = False

    @property
    def _is_contrast(self) -> bool:
        return len(self.intercept) == 2 and not self.multi_label

    def slopes(self, sources: Mapping[str, Source], classes: int) -> dict[str, float]:
        return {"margins": 1.25 if classes == 2 else 2.5}

    def layers(self, features: Ratios, slopes: Slopes) -> list[Weights]:
        keys, slope = features.vocabulary.keys, slopes["margins"]
        slope *= 2 if self._is_contrast else 1
        table = (self.table.select(keys) if features.vocabulary.partial else self.table) * slope
        sparse.rescale(keys, features.scale, table.entries, table.values)
        return [features.layer(table, slope * self.intercept)]

    def relabel(self, places: np.ndarray, classes: int) -> Self:
        table, old = self.table, self.intercept
        if self._is_contrast and classes > 2:
            table += Sparse(table.entries & ~LOW, -table.values)
            old = np.array([-old[1], old[1]])
        intercept = np.full(classes, OUTSIDE)  # a new class starts with every text outside it
        intercept[places] = old
        return replace(self, table=table.relabel(places), intercept=intercept)

    @property
    def late(self) -> np.ndarray:
        """Marks the classes that came after the first training: updates move no intercept."""
        return self.intercept == OUTSIDE


@dataclass(frozen=True, eq=False)
class Prior:
    """A linear model on pretrained word vectors. Scoring needs only `weights`."""

    weights: PriorWeights
    moments: Moments  # of the rows so far, to add more to
    checksum: int  # of the table that they were taken with
    seeds: Seeds | None = None

    def slopes(self, sources: Mapping[str, Source], classes: int) -> dict[str, float]:
        return {"prior": 1.0}

    def layers(self, features: Ratios, slopes: Slopes) -> list[Weights]:
        layer = features.layer(Sparse.empty(np.float32))
        return [replace(layer, prior=self.weights * slopes["prior"])]

    def relabel(self, places: np.ndarray, classes: int) -> Self:
        move = places, classes
        weights, moments = self.weights.relabel(*move), self.moments.relabel(*move)
        return replace(
            self, weights=weights, moments=moments, seeds=self.seeds and self.seeds.relabel(*move)
        )


@dataclass(frozen=True, eq=False)
class Compressed:
    """An earlier model's pruned weights. More can be learned on top of them."""

    weights: tuple[Weights, ...]  # several, newest first, if learning came between compressions
    counts: Counts  # its rows, and its commonest features, which hold still when more is learned

    @property
    def rows(self) -> np.ndarray:
        return self.counts.rows

    @property
    def common(self) -> Sparse:
        return self.counts.table

    def slopes(self, sources: Mapping[str, Source], classes: int) -> dict[str, float]:
        return {"compressed": 1.0}

    def layers(self, features: Ratios | None, slopes: Slopes) -> list[Weights]:
        return [layer * slopes["compressed"] for layer in self.weights]

    def relabel(self, places: np.ndarray, classes: int) -> Self:
        return replace(
            self,
            weights=tuple(layer.relabel(places, classes) for layer in self.weights),
            counts=self.counts.relabel(places, classes),
        )


def usual_head(sources: Mapping[str, Source], classes: int, multi_label: bool = False) -> Head:
    """The head before calibration. Counts alone know nothing of how common each class is."""
    slopes = {k: v for each in sources.values() for k, v in each.slopes(sources, classes).items()}
    alone = list(sources) == ["counts"]
    if not multi_label:
        return Head(slopes, np.zeros(classes), 0.25 * alone)
    # An SVM that has each label's ratios already gains nothing from their sums.
    own = {"margins": 4.0, "prior": 0.25, **dict.fromkeys(RUNS, 1.2 * alone)}
    slopes = {name: own.get(name, slope) for name, slope in slopes.items()}
    return LabelHead.usual(slopes, classes, 1.0 * alone)
