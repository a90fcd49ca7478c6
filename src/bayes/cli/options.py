"""Options that several commands share, so that they are spelled and explained alike."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

import bayes
from bayes.files import ReadOptions
from bayes.parallel import Progress

if TYPE_CHECKING:
    from bayes.files import Source

Data = Annotated[
    list[str],
    Parameter(
        help="Files, folders or globs; - is standard input; LABEL=FILE is a file of one class."
    ),
]
ModelPath = Annotated[
    str | None,
    Parameter(
        name=["--model", "-m"], help="A model file. Default: the ready-made sentiment model."
    ),
]
ModelOutput = Annotated[str, Parameter(name=["--output", "-o"], help="The model file to write.")]
MinConfidence = Annotated[
    float | None, Parameter(help="Give no label below this confidence, from 0 to 1.")
]
Top = Annotated[int, Parameter(help="How many ranked labels to give.")]
Json = Annotated[bool, Parameter(help="Print JSON.")]
Threads = Annotated[int | None, Parameter(help="Cores to use. Default: all.")]
Test = Annotated[str | None, Parameter(help="A labelled file to measure the accuracy on.")]
DropRefinement = Annotated[
    Literal["nb"] | None, Parameter(help="Drop the refinement of an nbsvm model and go ahead.")
]
Reading = Annotated[ReadOptions, Parameter(name="*", group="Reading files")]
ORDINARY = ReadOptions()


@dataclass(frozen=True)
class TrainingOptions:
    method: Literal["nbsvm", "nb"] | None = None
    """nbsvm, the default, is more accurate; nb is faster and can forget and merge."""
    tokenizer: Literal["auto", "words"] | None = None
    """auto, the default, reads Chinese by characters; words cuts it into words."""
    stopwords: str | None = None
    """Words to leave out: zh, en, or a file with one a line."""
    dictionary: str | None = None
    """A file of your own Chinese words, one a line."""
    balanced: bool = False
    """Treat all classes as equally common."""
    max_features: int | None = None
    """The vocabulary's budget. Past it the rarest features go."""

    def classifier(self, **more: Any) -> "bayes.Classifier":
        given = {name: value for name, value in asdict(self).items() if value is not None}
        class_weight = "balanced" if given.pop("balanced") else None
        return bayes.Classifier(**given, class_weight=class_weight, **more)

    @property
    def files(self) -> list[str]:
        return [name for name in (self.stopwords, self.dictionary) if name]


Training = Annotated[TrainingOptions, Parameter(name="*", group="Training")]
USUAL = TrainingOptions()


def open_model(
    path: str | None, min_confidence: float | None = None, threads: int | None = None
) -> "bayes.Classifier":
    model = bayes.sentiment_model() if path is None else bayes.load(path)
    if min_confidence is not None:
        model.min_confidence = min_confidence
    return model.set_params(threads=threads)


def open_data(paths: Sequence[str], options: ReadOptions, labelled: bool | None = True) -> "Source":
    from bayes.files import Source

    return Source(paths, options, labelled=labelled)


def check_model_output(output: str, inputs: Sequence[Any]) -> None:
    """Before any work: the model must not replace an input, or the ready-made model."""
    from bayes.atomic import check_writable
    from bayes.files import refuse_overwrite
    from bayes.ready import PATH

    refuse_overwrite(output, [*inputs, PATH])
    check_writable(output)


def labelled_batches(source: "Source", progress: Progress) -> Iterator[tuple[Any, Any]]:
    for batch in source.batches():
        yield batch.texts, batch.labels
        progress(source.fraction_read)
