"""bayes forget"""

from bayes.cli import options
from bayes.cli.options import (
    ORDINARY,
    Data,
    DropSvm,
    ModelOutput,
    ModelPath,
    Reading,
    Threads,
)
from bayes.cli.output import note, progress_bar
from bayes.cli.results import save
from bayes.messages import Message


def forget(
    data: Data,
    /,
    *,
    model: ModelPath = None,
    output: ModelOutput,
    method: DropSvm = None,
    threads: Threads = None,
    reading: Reading = ORDINARY,
) -> None:
    """Take rows that a model was trained on out of its counts."""
    classifier = options.open_model(model, threads=threads)
    source = options.open_data(data, reading, **options.labels_of(classifier))
    options.check_model_output(output, source.paths)
    with progress_bar(Message("cli.forgetting")) as progress:
        classifier.forget(options.feed(source.chunks(progress)), method=method)
    note(*source.notes)
    save(classifier, output)
