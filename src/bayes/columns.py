"""Users' columns: lists, iterators, and NumPy, Arrow, pandas or Polars data."""

from collections.abc import Iterable, Iterator, KeysView, Mapping, Sequence, Set, Sized
from itertools import islice
from typing import Any, Protocol, TypeAlias

import numpy as np

from bayes.errors import BayesError, CallError
from bayes.messages import Message

_ROWS_AT_ONCE = 8192
# Weights are whole multiples of this, so that their sums are exact in any order.
LEAST_WEIGHT = 2.0**-24


class Table(Protocol):
    """A NumPy, Arrow, pandas or Polars table of one column."""

    @property
    def shape(self) -> tuple[int, ...]: ...


Text: TypeAlias = str | Sequence[str] | None  # a string, a list of tokens, or nothing
TextColumn: TypeAlias = Iterable[Text] | Table
_Label: TypeAlias = str | int | float | bool
LabelColumn: TypeAlias = Iterable[_Label | Iterable[_Label] | None] | Table
WeightColumn: TypeAlias = Iterable[float] | Table


def as_column(values: Any, name: str) -> Any:
    """Check that `values` is one value a row, and unwrap a table of one column."""
    if type(values) is list:
        return values
    if isinstance(values, (str, bytes)):
        raise CallError(
            f"{name} is a single string, where one value a row is expected. Put it in a list"
            + (", or call classify() for one text." if name == "texts" else ".")
        )
    unordered = isinstance(values, Mapping | Set) and not isinstance(values, KeysView)
    if unordered or not (isinstance(values, Iterable) or hasattr(values, "num_columns")):
        raise CallError(f"{name} must be a list or a column, not {type(values).__name__}.")
    shape: Any = getattr(values, "shape", (0,))
    if len(shape) == 1:
        return values
    if len(shape) != 2 or shape[1] != 1:
        raise CallError(f"{name} has the shape {shape}. Pass one column, such as table['review'].")
    table: Any = values
    is_arrow = hasattr(type(table), "column")  # pandas makes an attribute of each column's name
    return table.column(0) if is_arrow else getattr(table, "iloc", table)[:, 0]


def as_arrow(column: Any) -> Any:
    """The column as a ChunkedArray if it is held in Arrow's format, and otherwise None."""
    exports = hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__")
    dtype = str(getattr(column, "dtype", "")).lower()
    if not exports or dtype.startswith(("object", "category", "sparse")):
        return None
    import pyarrow as pa

    column = pa.chunked_array([column] if isinstance(column, pa.Array) else column)
    if pa.types.is_dictionary(column.type):
        kind = column.type.value_type
        kind = pa.large_string() if kind == pa.string_view() else kind  # which `take` can handle
        column = column.cast(pa.dictionary(column.type.index_type, kind)).cast(kind)
    return column


def as_list(column: Any) -> list[Any]:
    """The column's values in Python's own types."""
    for method in "to_pylist", "to_list", "tolist":
        if hasattr(column, method):
            return getattr(column, method)()
    return list(column)


def is_missing(value: object) -> bool:
    """None, NaN, or pandas' NA and NaT."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float) and value != value


def as_weights(column: Any) -> np.ndarray:
    """A column of rows' weights, checked."""
    values = as_column(column, "sample_weight")
    values = values if isinstance(values, np.ndarray) else as_list(values)
    try:
        weights = np.array(values, float).reshape(len(values))
    except (TypeError, ValueError) as error:
        raise CallError(f"Each weight must be a number: {error}.") from None
    if len(bad := weights[~((weights >= 0) & (weights < 2**31))]):
        raise BayesError(Message("model.bad_weight", weight=bad[0]))
    return np.ceil(weights / LEAST_WEIGHT) * LEAST_WEIGHT


def as_row_counts(column: Any) -> np.ndarray | None:
    """Weights that add up to 1 are shares, as boosting gives them, and not one row in all."""
    if column is None:
        return None
    weights = as_weights(column)
    shares = len(weights) > 2 and abs(weights.sum() - 1) <= 1e-6 + len(weights) * LEAST_WEIGHT
    return weights * len(weights) if shares else weights


def in_step(texts: Any, labels: Any, weights: Any = None) -> Iterator[tuple[Any, Any, Any]]:
    """Chunks of texts with as many labels and weights. Iterators are read once, chunk by chunk."""
    texts, others = as_column(texts, "texts"), {"label": as_column(labels, "labels")}
    if weights is not None:
        others["weight"] = as_column(weights, "sample_weight")
    if sized := all(isinstance(column, Sized) for column in (texts, *others.values())):
        chunks: Iterable[list[Any]] = [[texts, *others.values()]]
    else:  # in lockstep, so that two views of one stream (itertools.tee) buffer little
        columns = list(map(iter, (texts, *others.values())))
        chunks = iter(
            lambda: [list(islice(c, _ROWS_AT_ONCE)) for c in columns], [[]] * len(columns)
        )
    for some, *their in chunks:
        for name, own in zip(others, their, strict=True):
            if len(some) != len(own):
                found = f"{len(some):,} texts but {len(own):,} {name}s"
                more = (
                    f"more texts than {name}s"
                    if len(some) > len(own)
                    else f"more {name}s than texts"
                )
                raise CallError(
                    f"There are {found if sized else more}. Each text needs one {name}."
                )
        yield some, their[0], their[1] if weights is not None else None
