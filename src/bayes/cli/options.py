"""Options that several commands share, so that they are spelled and explained alike."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

import bayes
from bayes.errors import BayesError
from bayes.files import ReadOptions
from bayes.messages import Message
from bayes.parallel import Progress, unwatched

if TYPE_CHECKING:
    from bayes.files import Source
    from bayes.model.labelled.batch import Feed

_DATA_SUFFIXES = ".csv .tsv .txt .json .jsonl .parquet .xls .xlsx .gz .zip".split()

FILE = Parameter(metavar="FILE")
OUTPUT = Parameter(name=["--output", "-o"])


def _some_threads(_: type, threads: int | None) -> None:
    if threads is not None and threads < 1:
        raise BayesError(Message("cli.few_threads", threads=threads))


Data = Annotated[
    list[str],
    Parameter(
        help="Files, folders or globs; - is standard input; LABEL=FILE is a file of one class."
    ),
]
ModelPath = Annotated[
    str | None,
    Parameter(
        name=["--model", "-m"],
        metavar="MODEL",
        help="A model file. Default: the ready-made sentiment model.",
    ),
]
ModelOutput = Annotated[str, OUTPUT, Parameter(metavar="MODEL", help="The model file to write.")]
MinConfidence = Annotated[
    list[str] | None,
    Parameter(
        metavar="[LABEL=]P",
        help="Give no label below this confidence, such as 0.8 or 80%. Repeat it with spam=0.9 "
        "to set one label's own.",
    ),
]
NoNeutral = Annotated[
    bool,
    Parameter(
        help="Have the ready-made model choose between positive and negative alone.",
        show_default=False,
    ),
]
Top = Annotated[int, Parameter(metavar="K", help="How many ranked labels to give.")]
Json = Annotated[bool, Parameter(help="Print JSON.", show_default=False)]
Threads = Annotated[
    int | None,
    Parameter(metavar="N", validator=_some_threads, help="Cores to use. Default: all."),
]
Test = Annotated[str | None, FILE, Parameter(help="A labelled file to measure the accuracy on.")]
DropSvm = Annotated[
    Literal["nb"] | None, Parameter(help="Drop the SVM of an nbsvm model and go ahead.")
]
Cluster = Annotated[str | None, Parameter(metavar="ADDRESS")]
Column = Annotated[str | None, Parameter(metavar="COLUMN")]


@dataclass(frozen=True)
class ReadingOptions(ReadOptions):
    text: Annotated[tuple[str, ...], Parameter(metavar="COLUMN")] = ()
    """The text column: a name, a number from 1, or a nested field such as data.text. Several, as
    in title,body, are joined."""
    label: Column = None
    """The label column, by name or by number from 1. Several, as in price,delivery, are a
    yes-or-no column for each label."""
    weight: Column = None
    """A column that says how many rows each row counts for, in training and in measuring."""
    sheet: Annotated[str | None, Parameter(metavar="SHEET")] = None
    """The sheet of a workbook, table of a web page or list in JSON, by name or by number from 1."""
    encoding: Annotated[str | None, Parameter(metavar="NAME")] = None
    """The encoding of text files, such as gb18030. Detected by default."""
    map: Annotated[str | None, Parameter(metavar="RULES")] = None
    """Rename labels and leave rows out, as in 1-2=negative,4-5=positive,3=."""
    per: Literal["line", "file"] | None = None
    """Whether each line of a text file is one text, or the whole file is."""
    split: Annotated[str | None, Parameter(metavar="MARK")] = None
    """The mark between several labels in a cell, such as "|" or space, or none to keep each cell
    as one class. Detected by default."""


Reading = Annotated[ReadingOptions, Parameter(name="*", group="Reading files", show_default=False)]
ORDINARY = ReadingOptions()


@dataclass(frozen=True)
class TrainingOptions:
    method: Literal["nbsvm", "nb"] | None = None
    """nbsvm, the default, is more accurate; nb is faster and can forget and merge."""
    tokenizer: Literal["auto", "words"] | None = None
    """auto, the default, reads Chinese by characters; words cuts it into words."""
    stopwords: Annotated[str | None, Parameter(metavar="zh|en|FILE")] = None
    """Words to leave out: zh, en, or a file with one a line."""
    dictionary: Annotated[str | None, FILE] = None
    """A file of your own Chinese words, one a line."""
    pretrained: Annotated[bool, Parameter(negative="--no-pretrained")] = True
    """Whether nbsvm may start from the pretrained word vectors."""
    balanced: bool = False
    """Treat all classes as equally common."""
    other: Annotated[str | None, Parameter(metavar="LABEL")] = None
    """The label for a text that fits no class. It needs no rows of its own."""
    max_features: Annotated[int | None, Parameter(metavar="N")] = None
    """The vocabulary's budget. Past it the rarest features go."""

    def classifier(self, **more: Any) -> "bayes.Classifier":
        given = {name: value for name, value in asdict(self).items() if value is not None}
        class_weight = "balanced" if given.pop("balanced") else None
        return bayes.Classifier(**given, class_weight=class_weight, **more)

    @property
    def files(self) -> list[str]:
        return [name for name in (self.stopwords, self.dictionary) if name]


Training = Annotated[TrainingOptions, Parameter(name="*", group="Training", show_default=False)]
USUAL = TrainingOptions()


def open_model(
    path: str | None,
    min_confidence: list[str] | None = None,
    threads: int | None = None,
    no_neutral: bool = False,
) -> "bayes.Classifier":
    from bayes.answers.minimums import min_confidence_of
    from bayes.ready import without_neutral

    model = bayes.sentiment_model() if path is None else bayes.load(path)
    if no_neutral:
        model = without_neutral(model)
    if min_confidence:
        model.min_confidence = min_confidence_of(min_confidence, model.model_.labels)
    return model.set_params(threads=threads)


def labels_of(*models: "bayes.Classifier") -> dict[str, Any]:
    """What the reader needs, to read a file's labels as these models' own."""
    classes = [label for model in models for label in model.model_.labels]
    return {"classes": classes, "multi_label": models[0].multi_label_}


def labels_like(source: "Source") -> dict[str, Any]:
    """The same for a model that is yet to be trained on `source`, going by its first rows."""
    labels: Any = next(source.batches(read_ahead=False)).labels
    classes = (labels.flatten() if source.multi_label else labels).unique().drop_null()
    return {"classes": classes.to_pylist(), "multi_label": source.multi_label}


def open_data(
    paths: Sequence[str], options: ReadOptions, labelled: bool | None = True, **model: Any
) -> "Source":
    """`model` comes from `labels_of` or `labels_like`."""
    from bayes.files import Source

    return Source(paths, options, labelled=labelled, **model)


def open_beside(
    paths: Sequence[str], options: ReadOptions, labelled: bool = True, **model: Any
) -> "Source":
    """A test or unlabelled file, which need not have the columns or sheet named for the data."""
    from bayes.files.names import NoSuchName

    try:
        return open_data(paths, options, labelled, **model)
    except NoSuchName as error:
        if "-" in paths:  # it cannot be read again
            raise
        name = error.option.removeprefix("--")
        fewer = replace(options, **{name: getattr(ORDINARY, name)})
        return open_beside(paths, fewer, labelled, **model)


def refuse_files(texts: Sequence[str]) -> None:
    """A file's name where a text belongs would get a label of its own."""
    for text in texts:
        suffix = os.path.splitext(text)[1].lower()  # noqa: PTH122
        if text == "-" or (suffix in (*_DATA_SUFFIXES, ".bayes") and os.path.isfile(text)):  # noqa: PTH113
            code = "cli.model_for_text" if suffix == ".bayes" else "cli.file_for_text"
            raise BayesError(Message(code, path=text))


def check_model_output(output: str, inputs: Sequence[Any]) -> None:
    """Before any work: the model may replace only a model, and not the ready-made one."""
    from bayes.atomic import check_writable
    from bayes.files.inputs import is_model, refuse_overwrite
    from bayes.ready import PATH

    refuse_overwrite(output, [*inputs, PATH])
    check_writable(output)
    target = Path(output).expanduser()
    if target.is_file() and target.stat().st_size and not is_model(target):
        raise BayesError(Message("cli.not_a_model", path=output))
    if output == "-" or target.suffix.lower() in _DATA_SUFFIXES:
        raise BayesError(Message("cli.output_is_model", path=output))


def feed(chunks: Iterable[Any], progress: Progress = unwatched) -> "Feed":
    from bayes.model.labelled.batch import Feed

    return Feed(chunks, progress)
