"""Opinions as rows of a user's table."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.aspects.judge import Judge, Opinions
from bayes.aspects.matcher import Topics
from bayes.aspects.opinion_table import Columns
from bayes.classifier import Classifier
from bayes.files import Block, arrays, with_columns
from bayes.files.topic_lists import TopicWords
from bayes.labelling import joining_mark

_MOST_BYTES = 1 << 23  # in a table, since a long text is repeated for each of its topics


class OpinionTally:
    """How many texts there were, how many mention each topic, and with which labels."""

    def __init__(self, topics: int, classes: int) -> None:
        self.texts = self.mentioning = 0
        self.mentions = np.zeros(topics, np.int64)
        self.counts = np.zeros((topics, classes), np.int64)

    def add(self, found: Opinions, texts: int) -> None:
        self.texts += texts
        self.mentioning += len(np.unique(found.rows))
        self.mentions += np.bincount(found.topics, minlength=len(self.mentions))
        entries, labels = np.nonzero(found.given)
        np.add.at(self.counts, (found.topics[entries], labels), 1)

    def absorb(self, other: "OpinionTally") -> None:
        self.texts += other.texts
        self.mentioning += other.mentioning
        self.mentions += other.mentions
        self.counts += other.counts


class OpinionRows:
    """Gives each opinion beside its text's own columns, and counts what it has given."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self._columns = judge, Columns(judge)
        classes = judge.classifier.classes_
        self._mark = arrays.scalar(joining_mark(classes))
        self.tally = OpinionTally(len(judge.topics.names), len(classes))

    @staticmethod
    def of(classifier: Classifier, words: TopicWords) -> "OpinionRows":
        return OpinionRows(Judge(Topics(words), classifier))

    def _as_cells(self, found: Opinions) -> dict[str, pa.Array]:
        """Confidences are rounded and several labels are joined, as by `bayes predict`."""
        columns = self._columns(found)
        rounded = arrays.from_numpy(found.confidences.round(4).clip(0.0001, 0.9999))
        columns["confidence"] = arrays.nullify(
            rounded, arrays.flags(columns["confidence"].is_null())
        )
        if self.judge.classifier.multi_label_:
            names = columns["label"].cast(pa.list_(pa.string()))
            columns["label"] = pc.binary_join(names, self._mark)
        return columns

    def tables(self, batches: Iterable[Block]) -> Iterator[pa.Table]:
        for batch in batches:
            found = self.judge.read(batch.texts)
            self.tally.add(found, len(batch.texts))
            rows, cells = arrays.from_numpy(found.rows), self._as_cells(found)
            step = max(_MOST_BYTES * len(batch.table) // (batch.table.nbytes + 1), 1)
            for start in range(0, len(found) or 1, step):
                some = {name: column.slice(start, step) for name, column in cells.items()}
                yield with_columns(batch.table.take(rows.slice(start, step)), some)
