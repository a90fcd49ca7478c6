"""One pass over every row, which gathers the report's figures and examples in bounded memory."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bayes.answers.measures import Evaluation
from bayes.answers.predictions import REASONS, Predictions
from bayes.answers.scoreboards import Scoreboard, scoreboard
from bayes.classifier import Classifier
from bayes.errors import BayesError, listing
from bayes.files import Block, Source, arrays
from bayes.files.names import look_up
from bayes.kernels.linear import ANSWERED, UNCERTAIN
from bayes.model.classes import map_example
from bayes.model.label_columns import label_matrix
from bayes.model.label_matrix import LabelMatrix
from bayes.parallel import Progress, in_threads
from bayes.text.buffers import offsets_of, pieces
from bayes.web.report import dates
from bayes.web.report.breakdown import MOST_VALUES, Breakdown
from bayes.web.report.sample import Note
from bayes.web.report.top_k import TopK
from bayes.web.report.topics import Topics

BINS = 20  # of confidence
_PIECE = 1 << 17


class _Answers(NamedTuple):
    """A batch's answers, without the probabilities, which are large for many classes.

    There is an entry for each label that `predict` gives, in the order of the texts.
    """

    rows: np.ndarray
    classes: np.ndarray
    confidences: np.ndarray
    given: np.ndarray  # and not withheld

    @staticmethod
    def of(predictions: Predictions, first_row: int) -> "_Answers":
        """Only for the texts that the model can judge."""
        reasons = predictions.reasons
        scored = (reasons == ANSWERED) | (reasons == UNCERTAIN)
        rows, classes = np.nonzero(predictions.chosen & scored[:, None])
        cells = predictions.probabilities[rows, classes], predictions.given[rows, classes]
        return _Answers(first_row + rows, classes, *cells)

    def offer(
        self,
        top: TopK,
        texts: pa.Array,
        where: np.ndarray | slice,
        groups: np.ndarray | int,
        scores: np.ndarray,
        *facts: np.ndarray,
    ) -> None:
        """Each entry's facts are its class, its confidence and `facts`, which are for `where`."""
        columns = np.broadcast_arrays(self.rows, groups, scores, self.classes, self.confidences)
        top.offer(texts, *(column[where] for column in columns), *facts)


class Totals:
    """Counts have a place for each class, one for the texts without a label, and one for all."""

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
        self.width = len(self.tally.classes) + 2
        self.notes: list[Note] = []
        self.reasons = np.zeros(len(REASONS), np.int64)
        self.counts = np.zeros(self.width, np.int64)
        self.confidence = np.zeros(BINS, np.int64)
        self.clearest = TopK(self.width, 3)
        self.doubtful, self.mistakes = TopK(1, 6), TopK(1, 8)
        self._board: Scoreboard | None = scoreboard(self.tally.classes, model.multi_label_)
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
        if self.tally.unlike_training:
            self.notes.append(("note_unlike", {}))
        self.evaluation, self.days = self._evaluate(), self._read_days()

    def _add(self, batch: Block) -> None:
        if not self.rows and not self.date_column:
            others = batch.table.drop_columns(self.source.text_columns)
            self.date_column = dates.find_date_column(others)
        truth = self._truth(batch.labels)
        answers = self._classify(batch.texts, truth)
        places = self._places(answers, len(batch.texts))
        self.counts += np.bincount(places.classes, minlength=self.width)
        found, sizes = self._find_topics(batch.texts)
        mentions = np.bincount(found[:, 0], minlength=len(sizes))
        under = places[found[:, 0]]  # each mention counts under each of its text's places
        found = found[under.rows]
        rows, cells = found[:, 0], found[:, 1] * self.width + under.classes
        self.mentions += np.bincount(cells, minlength=self.mentions.size).reshape(-1, self.width)
        self._split(batch.table, places, rows, cells)
        if truth is not None:
            self._find_mistakes(batch.texts, answers, truth)

        # An example should be sure of its label, and neither a bare word nor a page long.
        awkward = np.maximum(np.abs(np.log((sizes + 1) / 64)) - 0.45, 0)
        sureness = np.log(-np.log1p(-0.998 * answers.confidences))
        merit = sureness - awkward[answers.rows] / 10
        answers.offer(self.clearest, batch.texts, answers.given, answers.classes, merit)
        doubt = -answers.confidences - awkward[answers.rows] / 100
        answers.offer(self.doubtful, batch.texts, slice(None), 0, doubt)
        # A quote should be sure of all its labels. A text on one topic alone says most about it.
        least = np.full(len(sizes), np.inf)
        np.minimum.at(least, answers.rows, sureness)
        merit = (np.nan_to_num(least, posinf=0) - awkward - 0.3 * mentions)[rows]
        own = under.classes < self.width - 1
        self.quotes.offer(batch.texts, rows[own], cells[own], merit[own], *found[own, 2:].T)

    def _classify(self, texts: pa.Array, truth: LabelMatrix | None) -> _Answers:
        parts, done = [], 0
        for some in self.model.classify_stream(texts):
            self.tally.add(some)
            self.reasons += np.bincount(some.reasons, minlength=len(REASONS))
            parts.append(_Answers.of(some, done))
            own = slice(done, done := done + len(some))
            if self._board and truth is not None:
                self._board.add(truth[own], some, np.ones(len(some)))
        answers = _Answers(*map(np.concatenate, zip(*parts, strict=True)))
        bins = np.minimum(answers.confidences * BINS, BINS - 1).astype(int)
        self.confidence += np.bincount(bins, minlength=BINS)
        return answers

    def _places(self, answers: _Answers, texts: int) -> LabelMatrix:
        """Where each text is counted."""
        rows = answers.rows[answers.given]
        sizes = np.bincount(rows, minlength=texts)
        offsets = offsets_of(np.maximum(sizes, 1) + 1)
        places = np.full(offsets[-1], self.width - 2)
        ranks = np.arange(len(rows)) - offsets_of(sizes)[rows]
        places[offsets[rows] + ranks] = answers.classes[answers.given]
        places[offsets[1:] - 1] = self.width - 1
        return LabelMatrix(offsets, places, np.ones(texts, bool))

    def _find_mistakes(self, texts: pa.Array, answers: _Answers, truth: LabelMatrix) -> None:
        own = truth[answers.rows]
        hits = np.bincount(own.rows, own.classes == answers.classes[own.rows], len(own))
        wrong = answers.given & own.labelled & (hits == 0)
        labels = np.fromiter(own[wrong].lists(), object)
        answers.offer(self.mistakes, texts, wrong, 0, answers.confidences, labels)

    def _split(
        self, table: pa.Table, places: LabelMatrix, rows: np.ndarray, cells: np.ndarray
    ) -> None:
        """Count by date and by group. `rows` and `cells` are those of the mentions."""
        every, classes = places.rows, places.classes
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

    def _truth(self, labels: pa.Array | None) -> LabelMatrix | None:
        if labels is None or not self._board:
            return None
        try:
            truth = label_matrix(self._board.book, labels)
            return truth if self.model.multi_label_ else LabelMatrix.of(truth.first)
        except BayesError:  # too many labels, in all or in a row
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
        known, foreign = self.tally.classes, self._board.book.labels[self.width - 2 :]
        names = {"found": listing(foreign), "known": listing(known)}
        try:
            result = self._board.result()
        except BayesError:
            if foreign:
                rule = map_example(foreign, known) or f"{foreign[0]}=…"
                self.notes.append(("note_other_labels", {**names, "rule": rule}))
            return None
        if foreign:
            rows = int(sum(result.classes[label].rows for label in foreign))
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
        if undated := self.rows - int(sum(counts[-1] for counts in days.values())):
            self.notes.append(("note_undated", {**facts, "n": undated}))
        return days
