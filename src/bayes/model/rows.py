"""Training rows, in the order of their digests, so that the order they came in does not matter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayes.model.labelled.label_matrix import LabelMatrix, joined
from bayes.text.buffers import Texts

ROW_BYTES = 32
LABELLED, UNLABELLED = range(2)  # the two classes of multi-label rows: with some label, and none


@dataclass(frozen=True, eq=False)
class Rows:
    texts: Texts  # prepared by the walker
    classes: np.ndarray
    digests: np.ndarray
    sizes: np.ndarray  # distinct features
    weights: np.ndarray  # what each counts for, with all its copies
    copies: np.ndarray  # how many rows each stands for
    labels: LabelMatrix | None = None  # of multi-label rows

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def _columns(self) -> tuple[np.ndarray, ...]:
        return self.classes, self.digests, self.sizes, self.weights, self.copies

    @property
    def nbytes(self) -> int:
        labels = self.labels.classes.nbytes if self.labels else 0
        return len(self.texts.bytes) + ROW_BYTES * len(self) + labels

    @property
    def answers(self) -> np.ndarray:
        """A number for each row, which rows that are labelled alike share."""
        return self.classes if self.labels is None else self.labels.digests

    @property
    def relative_weights(self) -> np.ndarray:
        """Each distinct row's say beside the others. Mere repeats add no evidence."""
        weights = self.weights / self.copies
        return weights / weights.mean()

    def truth(self, classes: int) -> np.ndarray:
        """Each row's class; for multi-label rows, bool[rows, classes]."""
        return self.classes if self.labels is None else self.labels.dense(classes)

    def take(self, chosen: np.ndarray) -> "Rows":
        return self._with(self.texts.take(chosen), chosen)

    def slice(self, start: int, stop: int) -> "Rows":
        return self._with(self.texts.slice(start, stop), slice(start, stop))

    def _with(self, texts: Texts, chosen: Any) -> "Rows":
        labels = None if self.labels is None else self.labels[chosen]
        return replace(Rows(texts, *(column[chosen] for column in self._columns)), labels=labels)

    def split(self, size: int) -> list["Rows"]:
        return [self.slice(*cut) for cut in self.texts.cuts(size)]

    def relabel(self, places: np.ndarray) -> "Rows":
        if self.labels is not None:
            return replace(self, labels=self.labels.relabel(places))
        return replace(self, classes=places[self.classes])

    def order(self) -> np.ndarray:
        """By digest, then label, then weight. The slow sort by all three takes ties alone."""
        order = np.argsort(self.digests)
        same = np.diff(self.digests[order]) == 0
        places = np.flatnonzero(np.append(same, False) | np.append(False, same))
        tied = np.sort(order[places])
        columns = self.weights[tied], self.answers[tied], self.digests[tied]
        order[places] = tied[np.lexsort(columns)]
        return order

    def in_order(self) -> "Rows":
        return self.take(self.order())

    @staticmethod
    def join(parts: Sequence["Rows"]) -> "Rows":
        if len(parts) == 1:
            return parts[0]
        columns: Any = map(np.concatenate, zip(*(part._columns for part in parts), strict=True))
        rows = Rows(Texts.join([part.texts for part in parts]), *columns)
        return replace(rows, labels=joined([part.labels for part in parts]))
