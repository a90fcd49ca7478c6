"""bayes predict"""

from functools import partial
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
from bayes.cli.output import note, one_line, translate_log
from bayes.cli.results import destination
from bayes.cli.row_output import write_rows
from bayes.messages import Message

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
        from bayes.cluster import connection

        connection.refuse_pipes(files)
        translate_log()
    output = None if output == "-" else output
    source = options.open_data(files, reading, labelled=False)
    writer = TableWriter(output, [*source.paths, *filter(None, [model])])
    make = partial(Labeller, top=top, label_columns=label_columns)
    classifier = options.open_model(model, min_confidence, threads, no_neutral)
    labeller = write_rows(
        make, classifier, source, writer, output, cluster, Message("cli.labelling")
    )
    if reading.map:
        note(Message("cli.map_idle"))
    state = labeller.classifier.model_
    note(*source.notes, *unproven(state), *summary(labeller.tally, output, state.multi_label))


def summary(tally: "Tally", output: str | None, multi_label: bool) -> list[str]:
    lines: list[str] = [Message("cli.labelled", n=tally.rows, into=destination(output))]
    labelled = tally.rows - tally.unanswered
    if labelled:
        shares, ranked = tally.shares, sorted(tally.counts.items(), key=lambda pair: -pair[1])
        code = "cli.true_share" if tally.shares_corrected else "cli.share"
        lines += [
            Message(code, label=one_line(label), n=n, share=n / labelled, true=shares[label])
            for label, n in ranked[:_MOST_SHOWN]
        ]
        if others := sum(rows for _, rows in ranked[_MOST_SHOWN:]):
            code = "cli.other_labels" if multi_label else "cli.other_share"
            lines.append(Message(code, n=others, share=others / labelled))
    if tally.unanswered:
        lines.append(Message("cli.unanswered", n=tally.unanswered))
    if labelled and multi_label:
        each = sum(tally.counts.values()) / labelled
        lines.append(Message("cli.counted_several", each=each))
    elif labelled and tally.shares_corrected:
        lines.append(Message("cli.corrected"))
    elif labelled:
        lines.append(Message("cli.counted_because", why=tally.why_counted))
    if tally.unlike_training:
        lines.append(Message("cli.unlike"))
    return lines
