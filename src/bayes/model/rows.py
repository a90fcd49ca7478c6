"""Training rows, in the order of their digests, so that the order they came in does not matter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayes.text.buffers import Texts

ROW_BYTES = 32


@dataclass(frozen=True, eq=False)
class Rows:
    texts: Texts  # prepared by the walker
    classes: np.ndarray
    digests: np.ndarray
    sizes: np.ndarray  # distinct features
    weights: np.ndarray  # what each counts for, with all its copies
    copies: np.ndarray  # how many rows each stands for

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def _columns(self) -> tuple[np.ndarray, ...]:
        return self.classes, self.digests, self.sizes, self.weights, self.copies

    @property
    def nbytes(self) -> int:
        return len(self.texts.bytes) + ROW_BYTES * len(self)

    @property
    def relative_weights(self) -> np.ndarray:
        """Each distinct row's say beside the others. Mere repeats add no evidence."""
        weights = self.weights / self.copies
        return weights / weights.mean()

    def take(self, chosen: np.ndarray) -> "Rows":
        return Rows(self.texts.take(chosen), *(column[chosen] for column in self._columns))

    def slice(self, start: int, stop: int) -> "Rows":
        return Rows(self.texts.slice(start, stop), *(c[start:stop] for c in self._columns))

    def split(self, size: int) -> list["Rows"]:
        return [self.slice(*cut) for cut in self.texts.cuts(size)]

    def relabel(self, places: np.ndarray) -> "Rows":
        return replace(self, classes=places[self.classes])

    def order(self) -> np.ndarray:
        return np.lexsort((self.weights, self.classes, self.digests))

    def in_order(self) -> "Rows":
        return self.take(self.order())

    @staticmethod
    def join(parts: Sequence["Rows"]) -> "Rows":
        if len(parts) == 1:
            return parts[0]
        columns = map(np.concatenate, zip(*(part._columns for part in parts), strict=True))
        return Rows(Texts.join([part.texts for part in parts]), *columns)
