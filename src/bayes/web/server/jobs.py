"""The work on uploaded files. It runs in a worker process, where it cannot hold up requests."""

import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from bayes.answers.minimums import min_confidence_of
from bayes.aspects.discovery import find_topics
from bayes.aspects.judge import Judge
from bayes.aspects.opinion_rows import OpinionRows
from bayes.aspects.sampling import draw
from bayes.classifier import Classifier, load
from bayes.errors import BayesError, BayesWarning
from bayes.files import ReadOptions, Source, TableWriter
from bayes.labelling import Labeller
from bayes.messages import Message, option
from bayes.model.labelled.batch import Feed
from bayes.storage.writing import unpacked_size
from bayes.web.report import make_report
from bayes.web.report.topics import Topics, parse_topics
from bayes.web.server import request_limits

MODEL, LESSON = "model.bayes", "lesson.json"


@dataclass(frozen=True)
class Job:
    """Uploads, in a folder that holds all of the job's files and goes when it ends."""

    folder: Path
    uploads: dict[Path, str]  # with the user's name for each
    options: Any
    model_name: str | None = None

    @property
    def model(self) -> Path:
        return self.folder / MODEL

    @property
    def title(self) -> str:
        names = list(self.uploads.values())
        return ", ".join(names[:3]) + ", …" * bool(names[3:])

    @property
    def reading(self) -> ReadOptions:
        given = self.options.model_dump(include={field.name for field in fields(ReadOptions)})
        return replace(ReadOptions(**given), text=tuple(given["text"]))

    def classifier(self) -> Classifier:
        model = load(self.model)
        if typed := self.options.min_confidence:
            model.min_confidence = min_confidence_of(typed, model.model_.labels)
        return model

    def source(self, labelled: bool | None, **model: Any) -> Source:
        return Source(list(self.uploads), self.reading, labelled=labelled, **model)

    def topics(self) -> Topics | None:
        lines = self.options.topics
        return parse_topics(lines.splitlines(), option("--topics")) if lines else None

    def write(self, tables: Iterable[pa.Table], stem: str) -> Path:
        with TableWriter(output := self.folder / f"{stem}.{self.options.format}") as writer:
            for table in tables:
                writer.write(table)
        return output

    def shown(self, said: str) -> str:
        """A message with the user's names for the files, and none of the server's paths."""
        longest_first = sorted(self.uploads.items(), key=lambda pair: -len(str(pair[0])))
        for path, name in [*longest_first, (self.folder, "")]:
            swap = said.replacing if isinstance(said, Message) else said.replace
            said = swap(str(path), name)
        return said

    def run(self, work: Callable[["Job"], Any]) -> Any:
        warnings.simplefilter("ignore", BayesWarning)  # they are sent as notes
        tempfile.tempdir = str(self.folder)
        try:
            return work(self)
        except BayesError as error:
            raise BayesError(self.shown(error.args[0])) from None


def report_on(job: Job, source: Source, model: Classifier, name: str | None) -> dict[str, Any]:
    given = job.options.model_dump(
        include={"by", "date", "date_order", "period", "complaint", "lang"}
    )
    made = make_report(
        source, model, title=job.title, model_name=name, topics=job.topics(), page=True, **given
    )
    return {
        "html": made.html,
        "rows": made.rows,
        "columns": source.columns,
        "notes": list(map(job.shown, source.notes + made.notes)),
    }


def report(job: Job) -> dict[str, Any]:
    model = job.classifier()
    source = job.source(None, classes=model.model_.labels, multi_label=model.multi_label_)
    return report_on(job, source, model, job.model_name)


def predict(job: Job) -> Path:
    given = job.options
    labeller = Labeller(job.classifier(), label_columns=given.label_columns, language=given.lang)
    return job.write(labeller.tables(job.source(labelled=False).batches()), "labelled")


def opinions(job: Job) -> Path:
    source = job.source(labelled=False)
    topics = job.topics() or Topics(find_topics(draw(texts for texts, *_ in source.chunks())))
    rows = OpinionRows(Judge(topics, job.classifier()))
    return job.write(rows.tables(source.batches()), "opinions")


def train(job: Job) -> dict[str, Any]:
    source = job.source(labelled=True)
    model = Classifier(other=job.options.other).fit(Feed(source.chunks()))
    model.save(job.model)
    notes = list(map(job.shown, source.notes + model.notes_))
    return {"info": model.info(), "columns": source.columns, "notes": notes}


def open_model(job: Job) -> dict[str, Any]:
    """A visitor's file is tried here first, where a failure costs the server nothing."""
    path, name = next(iter(job.uploads.items()))
    most, size = request_limits.MODEL_BYTES, 0
    with suppress(Exception), zipfile.ZipFile(path) as archive:  # `load` names any fault
        size = unpacked_size(archive)
    if size > most:
        raise BayesError(Message("page.large_model", name=name, most=most >> 20))
    model = load(path)
    model.explain("warm")
    path.rename(job.model)
    return {"info": model.info(), "notes": []}
