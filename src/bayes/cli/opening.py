"""Opening a model, and the files that are read for it."""

from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from bayes.cli import options

if TYPE_CHECKING:
    from bayes.classifier import Classifier
    from bayes.files import Source

MinConfidence = Annotated[
    list[str] | None,
    Parameter(
        metavar="[LABEL=]P",
        help="Give no label below this confidence, such as 0.8 or 80%. Repeat it with spam=0.9 "
        "to set one label's own.",
    ),
]


def open_model(
    path: str | None, min_confidence: list[str] | None = None, threads: int | None = None
) -> "Classifier":
    from bayes.answers.minimums import min_confidence_of

    model = options.open_model(path, None, threads)
    if min_confidence:
        model.min_confidence = min_confidence_of(min_confidence, model.model_.labels)
    return model


def labels_of(*models: "Classifier") -> dict[str, Any]:
    """What the reader needs, to read a file's labels as these models' own."""
    classes = [label for model in models for label in model.model_.labels]
    return {"classes": classes, "multi_label": models[0].multi_label_}


def labels_like(source: "Source") -> dict[str, Any]:
    """The same for a model that is yet to be trained on `source`, going by its first rows."""
    labels: Any = next(source.batches(read_ahead=False)).labels
    classes = (labels.flatten() if source.multi_label else labels).unique().drop_null()
    return {"classes": classes.to_pylist(), "multi_label": source.multi_label}
