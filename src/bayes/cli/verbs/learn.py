"""bayes learn"""

from typing import Annotated

from cyclopts import Parameter

from bayes.cli import options
from bayes.cli.options import (
    ORDINARY,
    Data,
    ModelOutput,
    ModelPath,
    NoNeutral,
    Reading,
    Test,
    Threads,
)
from bayes.cli.output import note, progress_bar
from bayes.cli.results import Trial, print_accuracy, save
from bayes.messages import Message


def learn(
    data: Data,
    /,
    *,
    model: ModelPath = None,
    no_neutral: NoNeutral = False,
    output: ModelOutput,
    new_classes: Annotated[bool, Parameter(show_default=False)] = False,
    test: Test = None,
    threads: Threads = None,
    reading: Reading = ORDINARY,
) -> None:
    """Add rows, words and classes to a model, without its old data.

    Parameters
    ----------
    new_classes
        Accept labels that have nothing in common with the model's.
    """
    classifier = options.open_model(model, threads=threads, no_neutral=no_neutral)
    source = options.open_data(data, reading, **options.labels_of(classifier))
    tested = options.open_beside([test], reading, **options.labels_of(classifier)) if test else None
    options.check_model_output(output, [*source.paths, *(tested.paths if tested else [])])
    trial = Trial(tested, threads) if tested else None
    with progress_bar(Message("cli.learning")) as progress:
        batches = source.chunks(progress)
        batches = trial.overlap.watch(batches) if trial else batches
        classifier.partial_fit(options.feed(batches), new_classes=new_classes)
    note(*source.notes)
    save(classifier, output)
    print_accuracy(classifier, trial)
