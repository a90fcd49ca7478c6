"""Users' labels as a `LabelMatrix`: one a row, a list a row, or a 0/1 matrix."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from enum import Enum
from itertools import chain
from typing import Any

import numpy as np

from bayes.columns import as_arrow, as_list, is_missing
from bayes.errors import BayesError, CallError
from bayes.messages import Message, listing
from bayes.model.labelled.classes import LabelBook, plain_label
from bayes.model.labelled.label_matrix import LabelMatrix


@dataclass(frozen=True)
class Indicators:
    """A 0/1 matrix with a column for each label."""

    ones: LabelMatrix  # whose classes are the columns' numbers
    width: int
    names: list[Any] | None

    def __len__(self) -> int:
        return len(self.ones)

    def numbered(self, book: LabelBook) -> LabelMatrix:
        """Columns without names stand for the classes that the book has, in their order."""
        if self.names is None and len(book):
            if self.width != len(book):
                raise CallError(
                    f"The matrix of labels has {self.width:,} columns, and the model has "
                    f"{len(book):,} labels. Its columns must follow classes_, or be named."
                )
            book.keeps_order = True
            return self.ones
        names = list(map(plain_label, range(self.width) if self.names is None else self.names))
        numbers = [book.note(name, 1) for name in names if name is not None]
        if len(set(numbers)) < self.width:
            raise BayesError(Message("model.label_columns_alike", names=listing(names)))
        book.keeps_order = True
        return self.ones.relabel(np.array(numbers))


def as_indicators(labels: Any) -> Indicators | None:
    """An array, sparse matrix or frame of two or more columns, as a 0/1 matrix."""
    shape: Any = getattr(labels, "shape", ())
    if len(shape) != 2 or shape[1] < 2:
        return labels if isinstance(labels, Indicators) else None
    names = getattr(labels, "column_names" if hasattr(type(labels), "column") else "columns", None)
    if hasattr(labels, "tocoo"):
        matrix = labels.tocsr().tocoo()  # which adds up any repeated cell
        rows, columns, values = matrix.row, matrix.col, matrix.data
    else:
        matrix = np.asarray(labels)
        if matrix.dtype.kind not in "biuf":  # text or missing values, on which `!=` may fail
            matrix = np.vectorize(lambda v: "" if is_missing(v) else v, "O")(matrix)
        rows, columns = np.nonzero(matrix != 0)
        values = matrix[rows, columns]
    if len(odd := np.flatnonzero((values != 0) & (values != 1))):
        raise CallError(
            f"labels has {shape[1]:,} columns, so it must be a matrix of 0 and 1, but row "
            f"{rows[odd[0]]:,} holds {values[odd[:1]].tolist()[0]!r:.40}. Pass one column, such as "
            "table['label'], or a list of labels for each row."
        )
    ones = LabelMatrix.of_cells(rows[values == 1], columns[values == 1], np.ones(shape[0], bool))
    names = None if names is None or list(names) == [*range(shape[1])] else list(names)
    return Indicators(ones, shape[1], names)


def _is_list(kind: type) -> bool:
    listed = hasattr(kind, "__len__") and hasattr(kind, "__iter__")
    return listed and not issubclass(kind, str | bytes | Mapping | Enum)


def _plain_row(row: Any) -> Any:
    row = row.as_py() if hasattr(row, "as_py") else row
    return as_list(row) if _is_list(type(row)) else row


def _is_matrix(rows: list[Any], classes: int) -> bool:
    """Whether these are a 0/1 matrix after `tolist()`: as lists of labels they say nothing."""
    width = len(rows[0]) if isinstance(rows[0], list) else 0
    return (
        width >= 2
        and classes in (0, width)
        and all(isinstance(row, list) and len(row) == width for row in rows)
        and all(value in (0, 1) for row in rows for value in row)
    )


def _from_lists(book: LabelBook, values: Any, lengths: Any, labelled: Any) -> LabelMatrix:
    numbers, rows = book.encode(values), np.repeat(np.arange(len(lengths)), lengths)
    return LabelMatrix.of_cells(rows[numbers >= 0], numbers[numbers >= 0], np.asarray(labelled))


def _arrow_lists(book: LabelBook, column: Any) -> LabelMatrix:
    lists = column.combine_chunks()
    lengths = np.asarray(lists.value_lengths().fill_null(0))
    return _from_lists(book, lists.flatten(), lengths, lists.is_valid())


def label_matrix(book: LabelBook, labels: Any) -> LabelMatrix:
    """The labels of some rows, numbered by `book`."""
    if (matrix := as_indicators(labels)) is not None:
        return matrix.numbered(book)
    if (column := as_arrow(labels)) is not None:
        if not hasattr(column.type, "value_field"):
            return LabelMatrix.of(book.encode(column))
        if "list_size" not in dir(column.type):
            return _arrow_lists(book, column)
    rows = labels if type(labels) is list else as_list(labels)
    if not any(map(_is_list, set(map(type, rows)))):
        return LabelMatrix.of(book.encode(rows))
    sequences = not isinstance(rows[0], Set)
    rows = [row if type(row) is list else _plain_row(row) for row in rows]
    if sequences and _is_matrix(rows, len(book)):
        return label_matrix(book, np.array(rows))
    labelled = [isinstance(row, list) or plain_label(row) is not None for row in rows]
    lists = [row if isinstance(row, list) else [row] for row in rows]
    return _from_lists(book, list(chain.from_iterable(lists)), list(map(len, lists)), labelled)
