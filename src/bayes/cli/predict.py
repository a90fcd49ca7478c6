"""bayes predict"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from bayes.cli import options
from bayes.cli.options import (
    FILE,
    ORDINARY,
    OUTPUT,
    Cluster,
    MinConfidence,
    ModelPath,
    NoNeutral,
    Reading,
    Threads,
    Top,
)
from bayes.cli.output import note, one_line, progress_bar

if TYPE_CHECKING:
    from bayes.answers.predictions import Tally

_MOST_SHOWN = 20


def predict(
    files: list[str],
    /,
    *,
    model: ModelPath = None,
    no_neutral: NoNeutral = False,
    output: Annotated[str | None, OUTPUT, FILE] = None,
    min_confidence: MinConfidence = None,
    top: Top = 1,
    label_columns: Annotated[bool, Parameter(show_default=False)] = False,
    threads: Threads = None,
    cluster: Cluster = None,
    reading: Reading = ORDINARY,
) -> None:
    """Write every row and column, plus predicted, confidence and note.

    Parameters
    ----------
    files
        Files, folders or globs; - is standard input.
    output
        A .csv, .tsv, .jsonl, .parquet or .xlsx file. Default: CSV on standard output.
    label_columns
        Also write a column of 0 and 1 for each label.
    cluster
        The address of a Dask scheduler. With -o 'FOLDER/*.parquet', its workers write parts.
    """
    from bayes.answers.summary import unproven
    from bayes.files import TableWriter
    from bayes.labelling import Labeller

    if cluster is not None:
        from bayes.cluster import connection, prediction

        connection.refuse_pipes(files)
    output = None if output == "-" else output
    source = options.open_data(files, reading, labelled=False)
    writer = TableWriter(output, [*source.paths, *filter(None, [model])])
    labeller = Labeller(
        options.open_model(model, min_confidence, threads, no_neutral), top, label_columns
    )
    with progress_bar("Labelling", bool(output) or not sys.stdout.isatty()) as progress:
        if cluster is None:
            labeller.write(source, writer, progress)
        else:
            with connection.connect(cluster) as workers:
                job = prediction.Job(
                    workers, labeller.classifier, source, (top, label_columns), labeller.tally
                )
                if output and "*" in Path(output).name:
                    job.write_parts(output, progress)
                else:
                    job.write_table(writer, progress)
    if reading.map:
        note("--map had no effect: it renames a file's labels, and predict reads none.")
    state = labeller.classifier.model_
    note(*source.notes, *unproven(state), *summary(labeller.tally, output, state.multi_label))


def summary(tally: "Tally", output: str | None, multi_label: bool) -> list[str]:
    into = f" into {output}" if output else ""
    lines = [f"Labelled {tally.rows:,} row{'s' * (tally.rows != 1)}{into}."]
    labelled = tally.rows - tally.unanswered
    if labelled:
        shares, ranked = tally.shares, sorted(tally.counts.items(), key=lambda pair: -pair[1])
        lines += [
            f"  {one_line(label)}: {rows:,} ({rows / labelled:.1%})"
            + f"; estimated true share {shares[label]:.1%}" * tally.shares_corrected
            for label, rows in ranked[:_MOST_SHOWN]
        ]
        if others := sum(rows for _, rows in ranked[_MOST_SHOWN:]):
            lines.append(
                f"  other labels: {others:,}" + f" ({others / labelled:.1%})" * (not multi_label)
            )
    if tally.unanswered:
        lines.append(f"  no label: {tally.unanswered:,}, in no share; the note column says why")
    if labelled and multi_label:
        each = sum(tally.counts.values()) / labelled
        lines.append(f"These shares are plain counts, with {each:.2f} labels a text on average.")
    elif labelled and tally.shares_corrected:
        lines.append("The estimated shares are corrected for the model's known mistakes.")
    elif labelled:
        lines.append(f"These shares are plain counts, because {tally.why_counted}.")
    if tally.unlike_training:
        lines.append(
            "As a whole, these texts are unlike those that the model was trained on, so check a "
            "sample of the labels. A model trained with --other LABEL turns away texts that fit "
            "no class."
        )
    return lines
