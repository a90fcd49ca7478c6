"""`fit`, `predict` and `opinions` on Dask DataFrames."""

import re
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from dask import delayed, is_dask_collection
from distributed import Client

from bayes.aspects.judge import Judge
from bayes.aspects.matcher import Topics
from bayes.aspects.opinion_table import Columns
from bayes.aspects.sampling import draw
from bayes.classifier import Classifier
from bayes.cluster.connection import Cluster
from bayes.cluster.map_reduce import Caps, Counted, check_method, count, fit_tree
from bayes.errors import BayesError, CallError
from bayes.files import ReadOptions, arrays
from bayes.files.detect.choice import choose_columns
from bayes.files.inputs import Input
from bayes.files.names import free_name
from bayes.files.part import in_memory, text_schema
from bayes.files.topic_lists import GivenTopics, TopicWords, read_topics
from bayes.labelling import Labeller
from bayes.messages import listing
from bayes.model.labelled.batch import Feed
from bayes.ready import sentiment_model
from bayes.training.reading.intake import Intake

if TYPE_CHECKING:
    from dask.dataframe import DataFrame


def fit(
    frame: "DataFrame",
    text: Hashable = "text",
    label: Hashable | list[Hashable] = "label",
    *,
    weight: Hashable = None,
    client: Client | None = None,
    max_false_positive: Caps = None,
    **settings: Any,
) -> Classifier:
    """Train an `nb` model on a Dask DataFrame. `settings` are those of `Classifier`.

    `label` may be a list of columns of 0 and 1. A row counts as often as its `weight` column says.
    """
    method = check_method(settings.pop("method", None))
    model = Classifier(method=method).set_params(**settings)
    text, several = _column(frame, "text", text), isinstance(label, list)
    labels = [
        _column(frame, "label", each) for each in (label if isinstance(label, list) else [label])
    ]
    weights = [] if weight is None else [_column(frame, "weight", weight)]
    if text in labels:
        raise CallError(f"{text!r} cannot be both the text and the label.")
    partitions = frame[list(dict.fromkeys([text, *labels, *weights]))].to_delayed()
    columns = [text, labels if several else labels[0], *weights]

    def leaves(empty: Intake) -> list[Any]:
        return list(
            map(delayed(partial(_count_partition, empty, columns), name="count"), partitions)
        )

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
    label_columns: bool = False,
    client: Client | None = None,
) -> "DataFrame":
    """The frame, lazily, with `predicted`, `confidence` and `note`, and `top` ranked labels.

    `label_columns` adds a column of 0 and 1 for each label. A new column whose name is taken gets
    a number, as in `predicted_2`.
    """
    label = partial(_label_partition, _column(frame, "text", text), top, label_columns)
    return _mapped(frame, label, model, client)


def opinions(
    frame: "DataFrame",
    topics: GivenTopics | None = None,
    model: Classifier | None = None,
    *,
    text: Hashable = "text",
    client: Client | None = None,
) -> "DataFrame":
    """Each row, lazily, once for each topic it mentions, with topic, label, confidence and quote.

    `topics` and `model` are as for `bayes.opinions`. Without topics, the texts are read at once.
    """
    text = _column(frame, "text", text)
    words = _found_topics(Cluster(client), frame[text]) if topics is None else read_topics(topics)
    model = sentiment_model() if model is None else model
    return _mapped(frame, partial(_judge_partition, text, words), model, client)


def _found_topics(cluster: Cluster, texts: Any) -> TopicWords:
    """The partitions come to the client in turn, so that the sample is one machine's."""
    from bayes.aspects.discovery import find_topics

    columns = (
        cluster.result(cluster.client.compute(partition), f"partition {number}")
        for number, partition in enumerate(texts.to_delayed())
    )
    return find_topics(draw(columns))


def _mapped(frame: Any, task: Callable[..., Any], model: Classifier, client: Client | None) -> Any:
    if not isinstance(model, Classifier):
        raise CallError(f"model must be a Classifier, not {model!r:.60}. Open one with load().")
    meta = task(frame._meta, model)
    return frame.map_partitions(task, delayed(Cluster(client).send(model)), meta=meta)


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
    if name != role or role == "weight" or len(found) != 1:
        raise CallError(
            f"There is no column {name!r}, only {listing(frame.columns, 30)}. Name one as {role}=."
        )
    return columns[found[0]]


def _count_partition(empty: Intake, columns: list[Any], partition: Any) -> Counted:
    return count(empty, Feed.of(*(partition[name] for name in columns)).chunks), []


def _label_partition(text: Any, top: int, flags: bool, partition: Any, model: Classifier) -> Any:
    return _with_columns(partition, Labeller(model, top, flags).columns(partition[text]))


def _judge_partition(text: Any, words: TopicWords, partition: Any, model: Classifier) -> Any:
    judge = Judge(Topics(words), model)
    found = judge.read(partition[text])
    return _with_columns(partition.iloc[found.rows], Columns(judge)(found))


def _with_columns(partition: Any, columns: dict[str, pa.Array]) -> Any:
    from pandas.arrays import ArrowExtensionArray

    labelled = partition.copy(deep=False)
    for name, column in columns.items():
        name = free_name(name, map(str, labelled.columns))
        labelled[name] = ArrowExtensionArray(pa.chunked_array([column]))
    return labelled
