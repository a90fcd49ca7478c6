"""bayes report"""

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
    Reading,
    Threads,
)
from bayes.cli.output import note, progress_bar
from bayes.errors import BayesError


def report(
    files: list[str],
    /,
    *,
    output: Annotated[str, OUTPUT, FILE],
    model: ModelPath = None,
    topics: Annotated[str | None, FILE] = None,
    by: Column = None,
    date: Column = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    lang: Literal["zh", "en"] | None = None,
    title: Annotated[str | None, Parameter(metavar="TEXT")] = None,
    min_confidence: MinConfidence = None,
    threads: Threads = None,
    reading: Reading = ORDINARY,
) -> None:
    """Write one HTML file with shares, topics, quotes and trends, and the topics for Excel.

    Parameters
    ----------
    files
        Files, folders or globs; - is standard input.
    output
        The .html file to write. For report.html, the topic table goes to report.topics.xlsx.
    topics
        A file with lines such as battery=battery,charge. Default: the most frequent nouns.
    by
        A column to split the results by, such as the product or the shop.
    date
        The date column for the trend. Found by default.
    date_order
        How to read a date such as 01/02/2026, if the column does not show it.
    lang
        The report's language. Default: that of the texts.
    title
        The report's heading. Default: the file's name.
    """
    from bayes.atomic import atomic_write, check_writable
    from bayes.files import read_lines, refuse_overwrite
    from bayes.web.report import make_report
    from bayes.web.report.topics import parse_topics

    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise BayesError(f"The report is a web page, so {output} must end in .html.")
    classifier = options.open_model(model, min_confidence, threads)
    source = options.open_data(files, reading, labelled=None, **options.labels_of(classifier))
    workbook = Path(output).with_suffix(".topics.xlsx")
    for path in output, workbook:
        refuse_overwrite(path, [*source.paths, *filter(None, [model, topics])])
        check_writable(path)
    names = [path.name for path in source.paths] or ["-"]
    with progress_bar("Reading") as progress:
        made = make_report(
            source,
            classifier,
            title=title or ", ".join(names[:3]) + ", …" * (len(names) > 3),
            model_name=model and Path(model).name,
            topics=parse_topics(read_lines(topics), topics) if topics else None,
            by=by,
            date=date,
            date_order=date_order,
            lang=lang,
            progress=progress,
        )
    with atomic_write(output) as page, atomic_write(workbook) as table:
        page.write(made.html.encode(errors="replace"))
        table.write(made.workbook)
    note(*source.notes, *made.notes, f"Wrote {output} and {workbook}, on {made.rows:,} rows.")
