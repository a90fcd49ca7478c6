"""Users' columns: lists, iterators, and NumPy, Arrow, pandas or Polars data."""

from collections.abc import Iterable, Iterator, KeysView, Mapping, Set, Sized
from itertools import islice
from typing import Any

from bayes.errors import BayesError

_ROWS_AT_ONCE = 8192


def as_column(values: Any, name: str) -> Any:
    """Check that `values` is one value a row, and unwrap a table of one column."""
    if type(values) is list:
        return values
    if isinstance(values, (str, bytes)):
        raise BayesError(
            f"{name} is a single string, where one value a row is expected. Put it in a list"
            + (", or call classify() for one text." if name == "texts" else ".")
        )
    unordered = isinstance(values, Mapping | Set) and not isinstance(values, KeysView)
    if unordered or not (isinstance(values, Iterable) or hasattr(values, "num_columns")):
        raise BayesError(f"{name} must be a list or a column, not {type(values).__name__}.")
    shape: Any = getattr(values, "shape", (0,))
    if len(shape) == 1:
        return values
    if len(shape) != 2 or shape[1] != 1:
        raise BayesError(f"{name} has the shape {shape}. Pass one column, such as table['review'].")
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


def in_step(texts: Any, labels: Any) -> Iterator[tuple[Any, Any]]:
    """Batches of texts with as many labels. Iterators are read once, a batch at a time."""
    texts, labels = as_column(texts, "texts"), as_column(labels, "labels")
    if isinstance(texts, Sized) and isinstance(labels, Sized):
        if len(texts) != len(labels):
            raise BayesError(
                f"There are {len(texts):,} texts but {len(labels):,} labels. "
                "Each text needs one label."
            )
        yield texts, labels
        return
    texts, labels = iter(texts), iter(labels)
    while True:
        # In lockstep, so that two views of one stream (itertools.tee) buffer little.
        some, their = list(islice(texts, _ROWS_AT_ONCE)), list(islice(labels, _ROWS_AT_ONCE))
        if len(some) != len(their):
            more, fewer = ("texts", "labels") if len(some) > len(their) else ("labels", "texts")
            raise BayesError(f"There are more {more} than {fewer}. Each text needs one label.")
        if not some:
            return
        yield some, their
