"""Which labels each row has."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from bayes.errors import BayesError
from bayes.messages import Message
from bayes.model.table import MOST_CLASSES, ranges
from bayes.text.buffers import offsets_of


@functools.cache
def _tags() -> np.ndarray:
    return np.random.default_rng(0).integers(2**64, size=MOST_CLASSES, dtype=np.uint64)


@dataclass(frozen=True, eq=False)
class LabelMatrix:
    """A sparse rows × classes matrix of ones: row r has `classes[offsets[r] : offsets[r + 1]]`."""

    offsets: np.ndarray
    classes: np.ndarray
    labelled: np.ndarray  # False where the label is missing, which an empty list is not
    multi_label: bool = True  # given as lists, or as a matrix

    @staticmethod
    def of(numbers: np.ndarray) -> "LabelMatrix":
        """From one class a row, or -1 where it is missing."""
        labelled = numbers >= 0
        return LabelMatrix(offsets_of(labelled), numbers[labelled], labelled, multi_label=False)

    @staticmethod
    def of_cells(rows: np.ndarray, classes: np.ndarray, labelled: np.ndarray) -> "LabelMatrix":
        """From the row and the class of each one, in any order and with any repeats."""
        rows, classes = np.divmod(np.unique(rows * np.int64(MOST_CLASSES) + classes), MOST_CLASSES)
        offsets = offsets_of(np.bincount(rows, minlength=len(labelled)))
        return LabelMatrix(offsets, classes.astype(np.int32), labelled)

    def __len__(self) -> int:
        return len(self.labelled)

    def __getitem__(self, chosen: np.ndarray | slice) -> "LabelMatrix":
        starts = self.offsets[:-1][chosen]
        lengths = self.offsets[1:][chosen] - starts
        classes = self.classes[ranges(starts, lengths)]
        return LabelMatrix(offsets_of(lengths), classes, self.labelled[chosen], self.multi_label)

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def rows(self) -> np.ndarray:
        """The row of each of `classes`."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def first(self) -> np.ndarray:
        """Each row's one class, or -1 if it has none."""
        if self.multi_label and (self.lengths > 1).any():
            raise BayesError(Message("model.one_label_only"))
        numbers = np.append(self.classes, np.int32(-1))
        return numbers[np.where(self.lengths, self.offsets[:-1], -1)]

    @property
    def digests(self) -> np.ndarray:
        """A number for each row, which rows with the same labels share."""
        return np.diff(np.append(np.uint64(0), np.cumsum(_tags()[self.classes]))[self.offsets])

    def dense(self, classes: int) -> np.ndarray:
        """bool[rows, classes]"""
        matrix = np.zeros((len(self), classes), bool)
        matrix[self.rows, self.classes] = True
        return matrix

    def lists(self) -> list[list[int]]:
        classes = self.classes.tolist()
        return [classes[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def relabel(self, places: np.ndarray) -> "LabelMatrix":
        return replace(self, classes=places[self.classes].astype(np.int32))

    @staticmethod
    def join(parts: Sequence["LabelMatrix"]) -> "LabelMatrix":
        columns = ((part.lengths, part.classes, part.labelled) for part in parts)
        lengths, classes, labelled = map(np.concatenate, zip(*columns, strict=True))
        multi_label = any(part.multi_label for part in parts)
        return LabelMatrix(offsets_of(lengths), classes, labelled, multi_label)


def joined(parts: Sequence[LabelMatrix | None]) -> LabelMatrix | None:
    """The labels of several sets of rows, where those are multi-label."""
    matrices = [part for part in parts if part is not None]
    return LabelMatrix.join(matrices) if matrices else None
