"""One pass over every row, which gathers the report's figures and examples in bounded memory."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bayes.answers.measuring.measures import Evaluation
from bayes.answers.measuring.neutral_board import NeutralBoard, scoreboard_for
from bayes.answers.measuring.scoreboards import Scoreboard
from bayes.answers.predictions import REASONS, Predictions
from bayes.aspects.judge import Judge, Opinions
from bayes.aspects.matcher import Topics
from bayes.aspects.opinion_table import as_strings
from bayes.classifier import Classifier
from bayes.errors import BayesError
from bayes.files import Block, Source, arrays
from bayes.files.names import look_up
from bayes.kernels.linear import ANSWERED, UNCERTAIN
from bayes.messages import Message, listing
from bayes.model.labelled.classes import map_example
from bayes.model.labelled.label_columns import label_matrix
from bayes.model.labelled.label_matrix import LabelMatrix
from bayes.model.neutral import NEGATIVE, POSITIVE
from bayes.parallel import Progress
from bayes.text.buffers import pieces
from bayes.web.report.tallies import dates
from bayes.web.report.tallies.breakdown import MOST_VALUES, Breakdown, Values
from bayes.web.report.tallies.sample import Note
from bayes.web.report.tallies.top_k import Entry, TopK

BINS = 20  # of confidence
# Counts have a place for each class, and then these: no label, a label in focus, and all.
NO_LABEL, FOCUS, ALL = -3, -2, -1
_PIECE, _KEPT_QUOTES = 1 << 22, 10


def only(width: int, *places: int) -> np.ndarray:
    """For `Breakdown.gather`, to keep these places of an axis."""
    move = np.full(width, -1)
    move[list(places)] = np.arange(len(places))
    return move


def _sureness(confidences: np.ndarray) -> np.ndarray:
    return np.log(-np.log1p(-0.998 * confidences) + 1e-9)


def _awkwardness(sizes: np.ndarray, best: int) -> np.ndarray:
    """A text worth showing is neither a bare word nor a page long. Sizes are in bytes."""
    return np.maximum(np.abs(np.log((sizes + 1) / best)) - 0.45, 0)


class _Places(NamedTuple):
    """Where some texts or opinions are counted: an entry for each of their places."""

    rows: np.ndarray
    places: np.ndarray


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

    @staticmethod
    def join(parts: list["_Answers"]) -> "_Answers":
        return _Answers(*map(np.concatenate, zip(*parts, strict=True)))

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
    """A text that the model could not label is in `tally` and `reasons`, and in no other count.

    The labels in focus are the complaints, or if there are none, the sample's commonest label.
    """

    def __init__(
        self,
        source: Source,
        model: Classifier,
        complaints: list[int],
        by: str | None,
        date_column: str | None,
    ) -> None:
        def column(name: str | None, option: str) -> str | None:
            return (
                name
                and source.columns[
                    look_up(name, source.columns, option, Message("report.the_input"))
                ]
            )

        self.source, self.model, self.tally = source, model, model.tally()
        self.by, self.date_column = column(by, "--by"), column(date_column, "--date")
        self.complaints, self.date_asked = complaints, bool(date_column)
        self.width = len(self.tally.classes) + 3
        self.notes: list[Note] = []
        self.reasons = np.zeros(len(REASONS), np.int64)
        self.counts = np.zeros(self.width, np.int64)
        self.confidence = np.zeros(BINS, np.int64)
        self.clearest = TopK(self.width, 3)
        self.doubtful = TopK(1, 6)
        self._mistakes = TopK(2, 8)  # among all labels, and with neutral ruled out
        self._board: Scoreboard | None = scoreboard_for(model._scorer)
        self.groups, self.days = Values(), Values()
        self.by_group = Breakdown(MOST_VALUES, self.width)
        self.by_day = Breakdown(MOST_VALUES, self.width)
        self.group_days = Breakdown(MOST_VALUES, MOST_VALUES, 2)  # in focus, and all

    @property
    def rows(self) -> int:
        return self.tally.rows

    @property
    def without_neutral(self) -> bool:
        """Whether the accuracy is that of the choice between positive and negative."""
        return isinstance(self._board, NeutralBoard) and self._board.two_way

    @property
    def mistakes(self) -> list[Entry]:
        return self._mistakes[int(self.without_neutral)]

    def run(self, topics: Topics, commonest: int, progress: Progress) -> None:
        self.topics, self.focus = topics, self.complaints or [commonest]
        self.mentions = np.zeros((len(topics.names), self.width), np.int64)
        self.quotes = TopK(self.mentions.size, _KEPT_QUOTES)
        self.group_topics = Breakdown(MOST_VALUES, len(topics.names) or 1, 2)
        self.day_topics = Breakdown(MOST_VALUES, len(topics.names) or 1)
        judge = Judge(topics, self.model)
        for batch in self.source.batches():
            if len(batch.texts):
                self._add(batch, judge.read(batch.texts))
            progress(self.source.fraction_read)
        if not self.rows:
            raise BayesError(Message("report.no_rows"))
        if self.tally.unlike_training:
            self.notes.append(("note_unlike", {}))
        self.evaluation = self._evaluate()

    def _add(self, batch: Block, opinions: Opinions) -> None:
        if not self.rows and not self.date_column:
            others = batch.table.drop_columns(self.source.text_columns)
            self.date_column = dates.find_date_column(others)
        truth = self._truth(batch.labels)
        answers, labelled = self._classify(batch.texts, truth)
        texts = self._places(answers.rows[answers.given], answers.classes[answers.given], labelled)
        self.counts += np.bincount(texts.places, minlength=self.width)
        self._split(batch.table, texts, labelled, opinions, self._add_opinions(opinions))

        sizes = np.concatenate([np.diff(part.offsets) for part in pieces(batch.texts, _PIECE)])
        awkward = _awkwardness(sizes, 64)[answers.rows]
        merit = _sureness(answers.confidences) - awkward / 10
        answers.offer(self.clearest, batch.texts, answers.given, answers.classes, merit)
        doubt = -answers.confidences - awkward / 100
        answers.offer(self.doubtful, batch.texts, slice(None), 0, doubt)

    def _add_opinions(self, opinions: Opinions) -> _Places:
        entries, classes = np.nonzero(opinions.given)
        said = self._places(entries, classes, np.ones(len(opinions), bool))
        np.add.at(self.mentions.ravel(), opinions.topics[said.rows] * self.width + said.places, 1)
        sizes = np.diff(opinions.quotes.offsets)
        merit = _sureness(opinions.confidences) - _awkwardness(sizes, 48)
        cells = opinions.topics[entries] * self.width + classes
        self.quotes.offer(as_strings(opinions.quotes), entries, cells, merit[entries])
        return said

    def _classify(self, texts: pa.Array, truth: LabelMatrix | None) -> tuple[_Answers, np.ndarray]:
        """The answers, and which texts got one."""
        parts, poles, done, labelled = [], [], 0, np.empty(len(texts), bool)
        for some in self.model.classify_stream(texts):
            self.tally.add(some)
            self.reasons += np.bincount(some.reasons, minlength=len(REASONS))
            parts.append(_Answers.of(some, done))
            own = slice(done, done := done + len(some))
            labelled[own] = some.reasons == ANSWERED
            if self._board and truth is not None:
                self._board.add(truth[own], some, np.ones(len(some)))
                if isinstance(self._board, NeutralBoard):
                    two = _Answers.of(self._board.between_poles(some), own.start)
                    poles.append(two._replace(classes=np.take([NEGATIVE, POSITIVE], two.classes)))
        answers = _Answers.join(parts)
        if truth is not None:
            self._find_mistakes(texts, answers, truth, 0)
            if poles:
                self._find_mistakes(texts, _Answers.join(poles), truth, 1)
        bins = np.minimum(answers.confidences * BINS, BINS - 1).astype(int)
        self.confidence += np.bincount(bins, minlength=BINS)
        return answers, labelled

    def _places(self, rows: np.ndarray, classes: np.ndarray, counted: np.ndarray) -> _Places:
        """From the labels given, and which rows count at all."""
        marked = np.zeros((3, len(counted)), bool)
        marked[NO_LABEL] = marked[ALL] = counted
        marked[NO_LABEL, rows] = False
        marked[FOCUS, rows[np.isin(classes, self.focus)]] = True
        places, more = np.nonzero(marked)
        return _Places(np.append(rows, more), np.append(classes, self.width - 3 + places))

    def _find_mistakes(
        self, texts: pa.Array, answers: _Answers, truth: LabelMatrix, view: int
    ) -> None:
        assert self._board
        own = truth[answers.rows]
        hits = np.bincount(own.rows, own.classes == answers.classes[own.rows], len(own))
        wrong = answers.given & own.labelled & (hits == 0)
        names = self._board.book.labels
        labels = np.fromiter(([names[k] for k in each] for each in own[wrong].lists()), object)
        answers.offer(self._mistakes, texts, wrong, view, answers.confidences, labels)

    def _split(
        self, table: pa.Table, texts: _Places, labelled: np.ndarray, found: Opinions, said: _Places
    ) -> None:
        """Count by date, by group and by both."""

        def in_focus_and_all(counted: _Places) -> tuple[np.ndarray, np.ndarray]:
            sides = counted.places - (self.width + FOCUS)
            return counted.rows[sides >= 0], sides[sides >= 0]

        entries, sides = in_focus_and_all(said)
        rows, topics, days = found.rows[entries], found.topics[entries], None
        if self.date_column:
            days = self.days.numbers(dates.without_time(table[self.date_column]))
        if days is not None:
            self.by_day.add(days[texts.rows], texts.places)
            # Complaints, or else all mentions. They are shown as a share of the labelled texts.
            hits = (sides == (0 if self.complaints else 1)) & labelled[rows]
            self.day_topics.add(days[rows[hits]], topics[hits])
        if not self.by:
            return
        if (groups := self.groups.numbers(arrays.as_text(table[self.by]))) is None:
            raise BayesError(Message("report.too_many_groups", column=self.by, most=MOST_VALUES))
        self.by_group.add(groups[texts.rows], texts.places)
        self.group_topics.add(groups[rows], topics, sides)
        if days is not None:
            rows, sides = in_focus_and_all(texts)
            self.group_days.add(groups[rows], days[rows], sides)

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

    def _evaluate(self) -> Evaluation | None:
        if not self._board:
            return None
        known, foreign = self.tally.classes, self._board.book.labels[self.width + NO_LABEL :]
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
