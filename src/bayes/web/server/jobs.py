"""The work on an uploaded file. It runs in a worker process, where it cannot hold up requests."""

import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from bayes.answers.minimums import min_confidence_of
from bayes.classifier import Classifier, load
from bayes.errors import BayesError, BayesWarning
from bayes.files import ReadOptions, Source, TableWriter
from bayes.labelling import Labeller
from bayes.model.labelled.batch import Feed
from bayes.web.pages import Language
from bayes.web.report import make_report
from bayes.web.report.dates import DateOrder
from bayes.web.report.periods import Period
from bayes.web.report.topics import parse_topics

MODEL = "model.bayes"


class Options(BaseModel):
    """Named as on the command line. None of them is a path."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field("upload.csv", max_length=255, description="The file's name, to show.")
    text: list[str] = []
    label: str | None = None
    weight: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    map: str | None = None
    per: Literal["line", "file"] | None = None
    split: str | None = None


class TrainOptions(Options):
    other: str | None = Field(None, description="The label for a text that fits no class.")


class ModelOptions(Options):
    model: str | None = Field(None, description="A key that /train gave.")
    min_confidence: list[str] = Field([], description="Such as 0.8, or spam=0.9 for one label.")


class PredictOptions(ModelOptions):
    label_columns: bool = False
    format: Literal["csv", "xlsx"] = "csv"


class ReportOptions(ModelOptions):
    topics: str | None = Field(None, description="The lines of a topics file.")
    by: str | None = None
    date: str | None = None
    date_order: DateOrder | None = None
    period: Period | None = None
    complaint: list[str] = Field([], description="The labels that mean a complaint.")
    lang: Language | None = None


@dataclass(frozen=True)
class Job:
    """An upload, in a folder that holds all of the job's files and goes when it ends."""

    upload: Path
    options: Any
    model_name: str | None

    @property
    def model(self) -> Path:
        return self.upload.with_name(MODEL)

    def classifier(self) -> Classifier:
        model = load(self.model)
        if typed := self.options.min_confidence:
            model.min_confidence = min_confidence_of(typed, model.model_.labels)
        return model

    def source(self, labelled: bool | None, **model: Any) -> Source:
        given = self.options.model_dump(include={field.name for field in fields(ReadOptions)})
        reading = replace(ReadOptions(**given), text=tuple(given["text"]))
        return Source([self.upload], reading, labelled=labelled, **model)

    def shown(self, message: object) -> str:
        """A message with the user's name for the file, and none of the server's paths."""
        named = str(message).replace(str(self.upload), self.options.name)
        return named.replace(str(self.upload.parent), "")

    def run(self, work: Callable[["Job"], Any]) -> Any:
        warnings.simplefilter("ignore", BayesWarning)  # they are sent as notes
        tempfile.tempdir = str(self.upload.parent)
        try:
            return work(self)
        except BayesError as error:
            raise BayesError(self.shown(error)) from None


def report(job: Job) -> dict[str, Any]:
    given, model = job.options, job.classifier()
    source = job.source(None, classes=model.model_.labels, multi_label=model.multi_label_)
    made = make_report(
        source,
        model,
        title=given.name,
        model_name=job.model_name,
        topics=parse_topics(given.topics.splitlines(), "Topics") if given.topics else None,
        **given.model_dump(include={"by", "date", "date_order", "period", "complaint", "lang"}),
    )
    return {
        "html": made.html,
        "rows": made.rows,
        "columns": source.columns,
        "notes": list(map(job.shown, source.notes + made.notes)),
    }


def predict(job: Job) -> Path:
    source = job.source(labelled=False)
    labeller = Labeller(job.classifier(), label_columns=job.options.label_columns)
    output = job.upload.with_name(f"labelled.{job.options.format}")
    labeller.write(source, TableWriter(output))
    return output


def train(job: Job) -> dict[str, Any]:
    source = job.source(labelled=True)
    model = Classifier(other=job.options.other).fit(Feed(source.chunks()))
    model.save(job.model)
    return {"info": model.info(), "notes": list(map(job.shown, source.notes + model.notes_))}
