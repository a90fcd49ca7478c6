"""`fit` and `predict` on Dask DataFrames."""

import re
from collections.abc import Hashable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from dask import delayed, is_dask_collection
from distributed import Client

from bayes.classifier import Classifier
from bayes.cluster.connection import Cluster
from bayes.cluster.map_reduce import Caps, Counted, check_method, count, fit_tree
from bayes.errors import BayesError, CallError
from bayes.files import ReadOptions, arrays
from bayes.files.detect.choice import choose_columns
from bayes.files.inputs import Input
from bayes.files.names import free_name
from bayes.files.part import in_memory, text_schema
from bayes.labelling import Labeller
from bayes.messages import listing
from bayes.training.reading.intake import Intake

if TYPE_CHECKING:
    from dask.dataframe import DataFrame


def fit(
    frame: "DataFrame",
    text: Hashable = "text",
    label: Hashable = "label",
    *,
    client: Client | None = None,
    max_false_positive: Caps = None,
    **settings: Any,
) -> Classifier:
    """Train an `nb` model on a Dask DataFrame. `settings` are those of `Classifier`."""
    method = check_method(settings.pop("method", None))
    model = Classifier(method=method).set_params(**settings)
    columns = [_column(frame, "text", text), _column(frame, "label", label)]
    if columns[0] == columns[1]:
        raise CallError(f"{columns[0]!r} cannot be both the text and the label.")
    partitions = frame[columns].to_delayed()

    def leaves(empty: Intake) -> list[Any]:
        return list(map(delayed(partial(_count_partition, empty), name="count"), partitions))

    names = [f"partition {number}" for number in range(len(partitions))]
    fit_tree(Cluster(client), model, leaves, names, max_false_positive)
    if all(re.fullmatch(r"\[.*\]", str(each)) for each in model.classes_) and any(
        "," in each for each in model.classes_
    ):
        raise CallError(
            f"The labels are lists that have become strings, such as {model.classes_[0]}. Dask "
            "does that to a column of objects: make it pd.ArrowDtype(pa.list_(pa.string()))."
        )
    return model


def predict(
    model: Classifier,
    frame: "DataFrame",
    text: Hashable = "text",
    *,
    top: int = 1,
    client: Client | None = None,
) -> "DataFrame":
    """The frame, lazily, with `predicted`, `confidence` and `note`, and `top` ranked labels.

    A new column whose name is taken gets a number, as in `predicted_2`.
    """
    if not isinstance(model, Classifier):
        raise CallError(f"model must be a Classifier, not {model!r:.60}. Open one with load().")
    text = _column(frame, "text", text)
    meta = _label_partition(frame._meta, model, text, top)
    shared = delayed(Cluster(client).send(model))
    return frame.map_partitions(_label_partition, shared, text, top, meta=meta)


def _column(frame: Any, role: str, name: Any) -> Any:
    """The column of that name, or, if the default is missing, one with a usual name."""
    if not is_dask_collection(frame) or not hasattr(frame, "columns"):
        raise CallError(
            f"frame must be a Dask DataFrame, not {type(frame).__name__}. Make one with "
            "dask.dataframe.read_parquet or from_pandas."
        )
    if name in frame.columns:
        return name
    columns = {str(column): column for column in frame.columns}
    # The reader judges the names alone, so that nothing is computed.
    part = in_memory(Input(Path(), ""), arrays.empty_table(text_schema([*columns])), 1)
    try:
        choice = choose_columns(part, ReadOptions())
        found = choice.text if role == "text" else choice.labels * choice.sure
    except BayesError:
        found = []
    if name != role or len(found) != 1:
        raise CallError(
            f"There is no column {name!r}, only {listing(frame.columns, 30)}. Name one as {role}=."
        )
    return columns[found[0]]


def _count_partition(empty: Intake, partition: Any) -> Counted:
    return count(empty, [(partition.iloc[:, 0], partition.iloc[:, 1], None)]), []


def _label_partition(partition: Any, model: Classifier, text: Any, top: int) -> Any:
    from pandas.arrays import ArrowExtensionArray

    labelled = partition.copy(deep=False)
    for name, column in Labeller(model, top).columns(partition[text]).items():
        name = free_name(name, map(str, labelled.columns))
        labelled[name] = ArrowExtensionArray(pa.chunked_array([column]))
    return labelled
