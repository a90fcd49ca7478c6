"""bayes opinions"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
)
from bayes.cli.output import note, one_line, progress_bar, translate_log
from bayes.cli.results import destination
from bayes.cli.row_output import write_rows
from bayes.errors import BayesError
from bayes.messages import Message

if TYPE_CHECKING:
    import numpy as np

    from bayes.aspects.opinion_rows import OpinionRows

_MOST_TOPICS, _MOST_LABELS = 20, 3  # in the summary


def opinions(
    files: list[str],
    /,
    *,
    topics: Annotated[str | None, FILE] = None,
    model: ModelPath = None,
    no_neutral: NoNeutral = False,
    output: Annotated[str | None, OUTPUT, FILE] = None,
    save_topics: Annotated[str | None, FILE] = None,
    min_confidence: MinConfidence = None,
    threads: Threads = None,
    cluster: Cluster = None,
    reading: Reading = ORDINARY,
) -> None:
    """Write a row for each text and topic: every column, plus topic, label, confidence and quote.

    Parameters
    ----------
    files
        Files, folders or globs; - is standard input.
    topics
        A file with lines such as battery=battery,charge. Default: topics found in the texts.
    output
        A .csv, .tsv, .jsonl, .parquet or .xlsx file. Default: CSV on standard output.
    save_topics
        A new file to write the topics and their words to, which you can edit and give as --topics.
    cluster
        The address of a Dask scheduler. With -o 'FOLDER/*.parquet', its workers write parts.
    """
    from bayes.aspects.opinion_rows import OpinionRows
    from bayes.atomic import atomic_write, check_writable
    from bayes.files import TableWriter
    from bayes.files.topic_lists import read_topics, topics_text

    if cluster is not None:
        from bayes.cluster import connection

        connection.refuse_pipes(files)
        translate_log()
    output = None if output == "-" else output
    source = options.open_data(files, reading, labelled=False)
    writer = TableWriter(output, [*source.paths, *filter(None, [model, topics])])
    if save_topics:
        target = Path(save_topics).expanduser()
        if target.exists() or (output and Path(output).expanduser().resolve() == target.resolve()):
            raise BayesError(Message("cli.name_taken", path=save_topics))
        check_writable(save_topics)
    classifier = options.open_model(model, min_confidence, threads, no_neutral)
    if topics is None:
        from bayes.aspects.discovery import find_topics
        from bayes.aspects.sampling import draw

        with progress_bar(Message("cli.finding_topics")) as progress:
            words = find_topics(draw(texts for texts, *_ in source.chunks(progress)))
    else:
        words = read_topics(topics)
    make = partial(OpinionRows.of, words=words)
    rows = write_rows(make, classifier, source, writer, output, cluster, Message("cli.reading"))
    if save_topics:
        with atomic_write(save_topics) as file:
            file.write(topics_text(words).encode())
    note(*source.notes, *_summary(rows, output))


def _largest(counts: "np.ndarray") -> list[int]:
    """The places of those above 0, the largest first."""
    return [at for at in (-counts).argsort(kind="stable").tolist() if counts[at]]


def _summary(rows: "OpinionRows", output: str | None) -> Iterator[str]:
    tally = rows.tally
    total = int(tally.mentions.sum())
    texts = {"mentioning": tally.mentioning, "texts": tally.texts}
    yield Message("cli.wrote_opinions", n=total, into=destination(output), **texts)
    labels = rows.judge.classifier.classes_
    topics = _largest(tally.mentions)
    for topic in topics[:_MOST_TOPICS]:
        counts = tally.counts[topic]
        parts = [f"{one_line(labels[at])}: {counts[at]:,}" for at in _largest(counts)]
        shown = ", ".join(parts[:_MOST_LABELS]) + ", …" * (len(parts) > _MOST_LABELS)
        name = one_line(rows.judge.topics.names[topic])
        yield f"  {name}: {tally.mentions[topic]:,}" + f" ({shown})" * bool(shown)
    if len(topics) > _MOST_TOPICS:
        yield Message("cli.more_topics", n=len(topics) - _MOST_TOPICS)
    if not total:
        yield Message("cli.name_topics")
