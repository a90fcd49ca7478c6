"""The HTML report. It reads a file twice: for a sample of its words, then to count every row."""

from base64 import b64encode
from dataclasses import dataclass

from bayes.classifier import Classifier
from bayes.files import Source
from bayes.parallel import Progress, unwatched
from bayes.web.pages import Language, Wording, render
from bayes.web.report.dates import DateOrder
from bayes.web.report.figures import Totals
from bayes.web.report.sample import Sample
from bayes.web.report.topics import Topics
from bayes.web.report.view import View
from bayes.web.report.workbook import topic_workbook


@dataclass(frozen=True)
class Report:
    html: str
    workbook: bytes  # the topic table, as .xlsx
    rows: int
    notes: list[str]  # in English, like the reader's


def make_report(
    source: Source,
    model: Classifier,
    *,
    title: str,
    model_name: str | None = None,
    topics: Topics | None = None,
    by: str | None = None,
    date: str | None = None,
    date_order: DateOrder | None = None,
    lang: Language | None = None,
    progress: Progress = unwatched,
) -> Report:
    totals = Totals(source, model, by, date, date_order)
    sample = Sample(source, model, lambda done: progress(done / 4))
    totals.run(
        topics or Topics(sample.frequent_topics()), lambda done: progress((1 + 3 * done) / 4)
    )
    say, english = Wording(lang or sample.language), Wording("en")
    view = View(totals, sample, say)
    workbook = topic_workbook(view)
    notes = [*sample.notes, *totals.notes]
    html = render(
        "report.html",
        say,
        view=view,
        title=title,
        model_name=model_name,
        own_topics=topics is not None,
        workbook=b64encode(workbook).decode(),
        notes=[say(key, **values) for key, values in notes],
    )
    return Report(html, workbook, totals.rows, [english(key, **values) for key, values in notes])
