"""Write rows for each row of an input, on this machine or on a cluster."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from bayes.cli.output import progress_bar
from bayes.messages import Message
from bayes.parallel import ahead

if TYPE_CHECKING:
    from bayes.classifier import Classifier
    from bayes.cluster.prediction import Rows
    from bayes.files import Source, TableWriter

Made = TypeVar("Made", bound="Rows")


def write_rows(
    make: "Callable[[Classifier], Made]",
    model: "Classifier",
    source: "Source",
    writer: "TableWriter",
    output: str | None,
    cluster: str | None,
    title: Message,
) -> Made:
    """Returns what `make` gave, whose tally then covers every row."""
    rows = make(model)
    with progress_bar(title, bool(output) or not sys.stdout.isatty()) as progress:
        if cluster is None:
            with writer:
                for table in ahead(rows.tables(source.batches())):
                    writer.write(table)
                    progress(source.fraction_read)
        else:
            from bayes.cluster import connection, prediction

            with connection.connect(cluster) as workers:
                job = prediction.Job(workers, model, source, make, rows.tally)
                job.write(output, writer, progress)
    return rows
