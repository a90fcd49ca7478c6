"""bayes evaluate"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from bayes.cli import options
from bayes.cli.options import (
    ORDINARY,
    USUAL,
    Data,
    Json,
    MinConfidence,
    NoNeutral,
    Reading,
    Threads,
    Training,
)
from bayes.cli.output import note, print_json, progress_bar
from bayes.cli.results import measure
from bayes.errors import BayesError
from bayes.messages import Message, option

if TYPE_CHECKING:
    from bayes.classifier import Classifier
    from bayes.files import Source


def _comparable(
    models: list["Classifier"], source: "Source", no_neutral: bool, rereadable: bool
) -> list["Classifier"]:
    """A paired test needs each row's verdict as it comes, so the labels are read beforehand."""
    from bayes.labels import label_key
    from bayes.model.neutral import POLES, has_neutral
    from bayes.ready import without_neutral

    if not any(has_neutral(each.model_) for each in models):
        return models
    if not no_neutral:
        if not rereadable:
            note(Message("cli.neutral_counts"))
            return models
        columns: Iterable[Any] = (batch.labels for batch in source.batches())
        labels = (label for each in columns for label in each.unique().drop_null().to_pylist())
        if any(label_key(label) not in POLES for label in labels):
            return models
        note(Message("model.two_way"))
    return [without_neutral(each) if has_neutral(each.model_) else each for each in models]


def evaluate(
    data: Data,
    /,
    *,
    model: Annotated[list[str] | None, Parameter(name=["--model", "-m"], metavar="MODEL")] = None,
    no_neutral: NoNeutral = False,
    folds: Annotated[int | None, Parameter(metavar="K")] = None,
    min_confidence: MinConfidence = None,
    json: Json = False,
    threads: Threads = None,
    training: Training = USUAL,
    reading: Reading = ORDINARY,
) -> None:
    """Measure a model on labelled texts, compare two, or cross-validate.

    Parameters
    ----------
    model
        A model file; give -m twice to compare two. Default: the ready-made sentiment model.
    folds
        Train and test on this many parts in turn, instead of using a saved model.
    """
    from bayes.answers.minimums import min_confidence_of, parse_minimums
    from bayes.cli.scores import show, show_comparison
    from bayes.evaluation.comparison import compare
    from bayes.evaluation.folds import Labelled

    paths = model or []
    if folds is not None and paths:
        raise BayesError(Message("cli.folds_alone", other=option("--model")))
    if folds is not None and no_neutral:
        raise BayesError(Message("cli.folds_alone", other=option("--no-neutral")))
    if folds is None and training != USUAL:
        raise BayesError(Message("cli.needs_folds"))
    if len(paths) > 2:
        raise BayesError(Message("cli.two_models", n=len(paths)))
    if folds is not None:
        source = options.open_data(data, reading)
        parse_minimums(min_confidence or [])  # a fault shows before the work
        template = training.classifier(threads=threads)
        with progress_bar(Message("cli.cross_validating")) as progress:
            labelled = Labelled.read(options.feed(source.chunks()), training.other)
            template.min_confidence = min_confidence_of(min_confidence or [], labelled.labels)
            result = labelled.evaluate(template, folds, progress)
    else:
        given: Sequence[str | None] = paths
        models = [
            options.open_model(path, min_confidence, threads, no_neutral and len(paths) < 2)
            for path in given or [None]
        ]
        source = options.open_data(data, reading, **options.labels_of(*models))
        if len(models) == 2:
            models = _comparable(models, source, no_neutral, "-" not in data)
            with progress_bar(Message("cli.comparing")) as progress:
                both = compare(models[0], models[1], options.feed(source.chunks(progress)))
            note(*source.notes, *both.notes)
            return print_json(both.to_dict()) if json else show_comparison(both, *paths)
        result = measure(models[0], source)
    note(*source.notes, *result.notes)
    return print_json(result.to_dict()) if json else show(result)
