"""The HTML report. It reads a file twice: for a sample of its words, then to count every row."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass

from bayes.aspects.discovery import find_topics
from bayes.aspects.matcher import Topics
from bayes.classifier import Classifier
from bayes.files import Source
from bayes.files.topic_lists import topics_text
from bayes.parallel import Progress, unwatched
from bayes.web.marks import complaint_places
from bayes.web.pages import Language, Wording, render
from bayes.web.report.findings import Findings
from bayes.web.report.tallies.dates import DateOrder
from bayes.web.report.tallies.figures import Totals
from bayes.web.report.tallies.periods import Period
from bayes.web.report.tallies.sample import Sample
from bayes.web.report.trend import find_periods
from bayes.web.report.view import View
from bayes.web.report.workbook import topic_workbook


@dataclass(frozen=True)
class Report:
    html: str
    workbook: bytes  # the topic table, as .xlsx
    topics: str  # the topics and their words, as a topics file
    rows: int
    notes: list[str]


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
    period: Period | None = None,
    complaint: Sequence[str] = (),
    lang: Language | None = None,
    page: bool = False,
    progress: Progress = unwatched,
) -> Report:
    """With `page`, the report's advice names the page's controls in place of options."""
    totals = Totals(source, model, complaint_places(model.model_.labels, complaint), by, date)
    sample = Sample(source, model, lambda done: progress(done / 4))
    used = topics or Topics(find_topics(sample.texts))
    totals.run(used, sample.commonest, lambda done: progress((1 + 3 * done) / 4))
    periods, date_notes = find_periods(totals, date_order, period)
    say = Wording(lang or sample.language, "report", page)
    view = View(totals, sample, periods, say)
    workbook = topic_workbook(view)
    notes = [*sample.notes, *totals.notes, *date_notes]
    if not totals.complaints and view.few:
        notes.append(("note_no_complaint", {}))
    words = topics_text(dict(zip(used.names, used.words, strict=True)))
    html = render(
        "report.html",
        say,
        view=view,
        findings=Findings(view),
        title=title,
        model_name=model_name,
        own_topics=topics is not None,
        workbook=b64encode(workbook).decode(),
        topics_file=b64encode(words.encode(errors="replace")).decode(),
        notes=[say(key, **values) for key, values in notes],
    )
    said: list[str] = [say.message(key, **values) for key, values in notes]
    return Report(html, workbook, words, totals.rows, said)
