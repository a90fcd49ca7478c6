"""bayes report"""

import zlib
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from bayes.cli import options
from bayes.cli.options import (
    FILE,
    ORDINARY,
    OUTPUT,
    Column,
    MinConfidence,
    ModelPath,
    NoNeutral,
    Reading,
    Threads,
)
from bayes.cli.output import note, progress_bar
from bayes.errors import BayesError
from bayes.messages import Message


def report(
    files: list[str],
    /,
    *,
    output: Annotated[str, OUTPUT, FILE],
    model: ModelPath = None,
    no_neutral: NoNeutral = False,
    topics: Annotated[str | None, FILE] = None,
    by: Column = None,
    date: Column = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    period: Literal["day", "week", "month", "quarter", "year"] | None = None,
    complaint: Annotated[list[str] | None, Parameter(metavar="LABEL", negative=())] = None,
    lang: Literal["zh", "en"] | None = None,
    title: Annotated[str | None, Parameter(metavar="TEXT")] = None,
    min_confidence: MinConfidence = None,
    threads: Threads = None,
    reading: Reading = ORDINARY,
) -> None:
    """Write one HTML file with the main complaints, where they are worst and what changed.

    Parameters
    ----------
    files
        Files, folders or globs; - is standard input.
    output
        The .html file to write. For report.html, the topic table goes to report.topics.xlsx,
        and the topics that were found go to report.topics.
    topics
        A file with lines such as battery=battery,charge. Default: topics found in the texts.
    by
        A column to split the results by, such as the product or the shop.
    date
        The date column for the trend. Found by default.
    date_order
        How to read a date such as 01/02/2026, if the column does not show it.
    period
        The periods of the trend. Default: whichever suits the dates.
    complaint
        The label that means a complaint; may repeat. Default: one named like negative, if any.
    lang
        The language of the report and of messages. Default for the report: that of the texts.
    title
        The report's heading. Default: the file's name.
    """
    from bayes.atomic import atomic_write, check_writable
    from bayes.files import read_lines, refuse_overwrite
    from bayes.web.report import make_report
    from bayes.web.report.topics import parse_topics

    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise BayesError(Message("cli.not_html", path=output))
    classifier = options.open_model(model, min_confidence, threads, no_neutral)
    source = options.open_data(files, reading, labelled=None, **options.labels_of(classifier))
    workbook = Path(output).with_suffix(".topics.xlsx")
    for path in output, workbook:
        refuse_overwrite(path, [*source.paths, *filter(None, [model, topics])])
        check_writable(path)
    names = [path.name for path in source.paths] or ["-"]
    with progress_bar(Message("cli.reading")) as progress:
        made = make_report(
            source,
            classifier,
            title=title or ", ".join(names[:3]) + ", …" * (len(names) > 3),
            model_name=model and Path(model).name,
            topics=parse_topics(read_lines(topics), topics) if topics else None,
            by=by,
            date=date,
            date_order=date_order,
            period=period,
            complaint=complaint or (),
            lang=lang,
            progress=progress,
        )
    with atomic_write(output) as page, atomic_write(workbook) as table:
        page.write(made.html.encode(errors="replace"))
        table.write(made.workbook)
    wrote = Message("cli.wrote_report", report=output, workbook=workbook, n=made.rows)
    note(*source.notes, *made.notes, wrote)
    if made.topics and not topics:
        # Not .txt, which a later *.txt would take for data.
        note(_save_topics(made.topics, Path(output).expanduser().with_suffix(".topics")))


def _heading(lines: bytes) -> bytes:
    """Its checksum shows whether the lines below have been edited since."""
    return b"# Edit these topics, and give the file as --topics. (%08x)" % zlib.crc32(lines)


def _save_topics(text: str, path: Path) -> str:
    """Never over a file that holds someone's own work."""
    from bayes.atomic import atomic_write

    if path.exists():
        first, _, rest = (path.read_bytes() if path.is_file() else b"").partition(b"\n")
        if first != _heading(rest):
            return Message("cli.topics_left", path=path)
    lines = text.encode(errors="replace")
    with atomic_write(path) as file:
        file.write(_heading(lines) + b"\n" + lines)
    return Message("cli.topics_saved", path=path)
