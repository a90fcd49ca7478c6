"""One pass over every row, which gathers the report's figures and examples in bounded memory."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bayes.answers.measures import Evaluation
from bayes.answers.metrics import Scoreboard
from bayes.answers.predictions import REASONS
from bayes.classifier import Classifier
from bayes.errors import BayesError, listing
from bayes.files import Block, Source, arrays
from bayes.files.names import look_up
from bayes.kernels.linear import ANSWERED, UNCERTAIN
from bayes.model.batch import LabelMatrix
from bayes.model.classes import map_example
from bayes.parallel import Progress, in_threads
from bayes.text.buffers import pieces
from bayes.web.report import dates
from bayes.web.report.breakdown import MOST_VALUES, Breakdown
from bayes.web.report.sample import Note
from bayes.web.report.top_k import TopK
from bayes.web.report.topics import Topics

BINS = 20  # of confidence
_PIECE = 1 << 17


class _Answers(NamedTuple):
    """A batch's answers, without the probabilities, which are large for many classes."""

    texts: pa.Array
    best: np.ndarray
    reasons: np.ndarray
    confidences: np.ndarray

    @property
    def scored(self) -> np.ndarray:
        return (self.reasons == ANSWERED) | (self.reasons == UNCERTAIN)

    def offer(
        self,
        top: TopK,
        where: np.ndarray,
        groups: np.ndarray | int,
        scores: np.ndarray,
        *facts: np.ndarray,
    ) -> None:
        """Each entry's facts start with its class and its confidence."""
        rows = np.flatnonzero(where)
        columns = np.broadcast_arrays(groups, scores, self.best, self.confidences, *facts)
        top.offer(self.texts, rows, *(column[rows] for column in columns))


class Totals:
    """Counts have a place for each class, and a last one for the texts without a label."""

    def __init__(
        self,
        source: Source,
        model: Classifier,
        by: str | None,
        date_column: str | None,
        date_order: dates.DateOrder | None,
    ) -> None:
        def column(name: str | None, option: str) -> str | None:
            return name and source.columns[look_up(name, source.columns, option, "The input")]

        self.source, self.model, self.tally = source, model, model.tally()
        self.by, self.date_column = column(by, "--by"), column(date_column, "--date")
        self._date_order, self._dates_asked = date_order, bool(date_column)
        self.width = len(self.tally.classes) + 1
        self.notes: list[Note] = []
        self.reasons = np.zeros(len(REASONS), np.int64)
        self.confidence = np.zeros(BINS, np.int64)
        self.clearest = TopK(self.width, 3)
        self.doubtful, self.mistakes = TopK(1, 6), TopK(1, 8)
        self._board: Scoreboard | None = Scoreboard(self.tally.classes)
        self._days = Breakdown(self.width)

    @property
    def rows(self) -> int:
        return self.tally.rows

    def run(self, topics: Topics, progress: Progress) -> None:
        self.topics, cells = topics, len(topics.names) * self.width
        self.mentions = np.zeros((len(topics.names), self.width), np.int64)
        self.quotes = TopK(cells, 3)
        self.groups = Breakdown(self.width + cells)  # all of a group's texts, then each topic's
        for batch in self.source.batches():
            if len(batch.texts):
                self._add(batch)
            progress(self.source.fraction_read)
        if not self.rows:
            raise BayesError("There are no rows to report on.")
        self.evaluation, self.days = self._evaluate(), self._read_days()

    def _add(self, batch: Block) -> None:
        if not self.rows and not self.date_column:
            others = batch.table.drop_columns(self.source.text_columns)
            self.date_column = dates.find_date_column(others)
        truth = self._truth(batch.labels)
        answers = self._classify(batch.texts, truth)
        classes = np.where(answers.reasons == ANSWERED, answers.best, self.width - 1)
        found, sizes = self._find_topics(batch.texts)
        rows, cells = found[:, 0], found[:, 1] * self.width + classes[found[:, 0]]
        self.mentions += np.bincount(cells, minlength=self.mentions.size).reshape(-1, self.width)
        self._split(batch.table, classes, rows, cells)
        if truth is not None:
            wrong = (truth >= 0) & (truth != answers.best) & (answers.reasons == ANSWERED)
            answers.offer(self.mistakes, wrong, 0, answers.confidences, truth)

        # An example should be sure of its label, and neither a bare word nor a page long.
        awkward = np.maximum(np.abs(np.log((sizes + 1) / 64)) - 0.45, 0)
        sureness = np.log(-np.log1p(-0.998 * answers.confidences))
        answers.offer(self.clearest, answers.scored, classes, sureness - awkward / 10)
        answers.offer(self.doubtful, answers.scored, 0, -answers.confidences - awkward / 100)
        # A text on one topic alone says most about it.
        merit = (sureness - awkward)[rows] - 0.3 * np.bincount(rows)[rows]
        self.quotes.offer(batch.texts, rows, cells, merit, *found[:, 2:].T)

    def _classify(self, texts: pa.Array, truth: np.ndarray | None) -> _Answers:
        columns, done = [], 0
        for some in self.model.classify_stream(texts):
            self.tally.add(some)
            own = slice(done, done := done + len(some))
            if self._board and truth is not None:
                self._board.add(LabelMatrix.of(truth[own]), some, np.ones(len(some)))
            columns.append((some.best, some.reasons, some.confidences))
        answers = _Answers(texts, *map(np.concatenate, zip(*columns, strict=True)))
        self.reasons += np.bincount(answers.reasons, minlength=len(REASONS))
        bins = np.minimum(answers.confidences[answers.scored] * BINS, BINS - 1).astype(int)
        self.confidence += np.bincount(bins, minlength=BINS)
        return answers

    def _split(
        self, table: pa.Table, classes: np.ndarray, rows: np.ndarray, cells: np.ndarray
    ) -> None:
        """Count by date and by group. `rows` and `cells` are those of the mentions."""
        every = np.arange(len(table))
        if self.date_column:
            self._days.add(dates.without_time(table[self.date_column]), every, classes)
        if self.by:
            both = np.concatenate([every, rows]), np.concatenate([classes, self.width + cells])
            self.groups.add(arrays.as_text(table[self.by]), *both)
            if self.groups.overflows:
                raise BayesError(
                    f"--by {self.by!r} has over {MOST_VALUES:,} different values. "
                    "Choose a column such as the product or the shop."
                )

    def _truth(self, labels: pa.Array | None) -> np.ndarray | None:
        if labels is None or not self._board:
            return None
        try:
            return self._board.book.encode(labels)
        except BayesError:  # too many labels
            self._board = None
            self.notes.append(("note_bad_labels", {"column": self.source.label_column}))
            return None

    def _find_topics(self, texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """The mentions, as `Topics.find` gives them, and each text's size in bytes."""
        parts = list(pieces(texts, _PIECE))
        found, start = list(in_threads(self.topics.find, parts, self.model.threads)), 0
        for part, mentions in zip(parts, found, strict=True):
            mentions[:, 0] += start
            start += len(part)
        return np.concatenate(found), np.concatenate([np.diff(part.offsets) for part in parts])

    def _evaluate(self) -> Evaluation | None:
        if not self._board:
            return None
        known, foreign = self.tally.classes, self._board.book.labels[self.width - 1 :]
        names = {"found": listing(foreign), "known": listing(known)}
        try:
            result = self._board.result()
        except BayesError:
            if foreign:
                rule = map_example(foreign, known) or f"{foreign[0]}=…"
                self.notes.append(("note_other_labels", {**names, "rule": rule}))
            return None
        if foreign:
            rows = int(result.confusion[len(known) :].sum())
            self.notes.append(("note_some_labels", {**names, "n": rows}))
        return result

    def _read_days(self) -> dict[date, np.ndarray]:
        days: dict[date, np.ndarray] = defaultdict(lambda: np.zeros(self.width, np.int64))
        if not self.date_column:
            return days
        facts = {"column": self.date_column}
        try:
            typed = () if self._days.overflows else dict.fromkeys(text for text, *_ in self._days)
            read = dates.read_dates(typed, self._date_order)
        except dates.AmbiguousDates as error:
            self.notes.append(("note_ambiguous_dates", {**facts, "value": error}))
            return days
        if not read and self._dates_asked:
            raise BayesError(f"--date {self.date_column!r} holds no dates such as 2026-01-31.")
        for text, place, count in self._days:
            if text in read:
                days[read[text]][place] += count
        if undated := self.rows - int(sum(counts.sum() for counts in days.values())):
            self.notes.append(("note_undated", {**facts, "n": undated}))
        return days
