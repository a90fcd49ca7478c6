"""The query of a route that takes a file. Options are named as on the command line."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt

from bayes.messages import Language
from bayes.web.report.tallies.dates import DateOrder
from bayes.web.report.tallies.periods import Period

MOST_FILES = 200


def _unquoted(typed: str) -> str:
    """The docs show a rule as a shell needs it, and people copy it so."""
    bare = re.sub(r"^\s*--\w+[ =]\s*", "", typed)
    quoted = re.fullmatch(r"""\s*['"‘’“”「](.+)['"‘’“”」]\s*""", bare)
    return quoted[1] if quoted else bare


Rule = Annotated[str, AfterValidator(_unquoted)]
Name = Annotated[str, Field(max_length=255)]


class Upload(BaseModel):
    """No option is a path."""

    model_config = ConfigDict(extra="forbid")

    name: list[Name] = Field(
        ["upload.csv"], max_length=MOST_FILES, description="Each file's name, to show."
    )
    size: list[NonNegativeInt] = Field(
        [], description="For several files, sent one after another: each one's bytes."
    )


class Options(Upload):
    text: list[str] = []
    label: str | None = None
    weight: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    map: Rule | None = None
    per: Literal["line", "file"] | None = None
    split: Rule | None = None


class TrainOptions(Options):
    other: str | None = Field(None, description="The label for a text that fits no class.")


class ModelOptions(Options):
    model: str | None = Field(None, description="A key that /train or /model gave.")
    min_confidence: list[str] = Field([], description="Such as 0.8, or spam=0.9 for one label.")


class PredictOptions(ModelOptions):
    label_columns: bool = False
    lang: Language = Field("en", description="Of the notes in the file.")
    format: Literal["csv", "xlsx"] = "csv"


class OpinionOptions(ModelOptions):
    topics: str | None = Field(None, description="The lines of a topics file.")
    format: Literal["csv", "xlsx"] = "csv"


class Reporting(Options):
    topics: str | None = Field(None, description="The lines of a topics file.")
    by: str | None = None
    date: str | None = None
    date_order: DateOrder | None = None
    period: Period | None = None
    complaint: list[str] = Field([], description="The labels that mean a complaint.")
    lang: Language | None = None


class ReportOptions(Reporting, ModelOptions):
    pass


class LessonOptions(Reporting):
    lesson: NonNegativeInt = Field(description="The bytes of JSON that come before the files.")
    format: Literal["csv", "xlsx"] = "csv"
