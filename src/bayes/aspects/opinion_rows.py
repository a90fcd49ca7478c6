"""Opinions as rows of a user's table."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.aspects.judge import Judge, Opinions
from bayes.aspects.opinion_table import Columns
from bayes.files import Block, arrays, with_columns
from bayes.labelling import joining_mark

_MOST_BYTES = 1 << 23  # in a table, since a long text is repeated for each of its topics


class OpinionRows:
    """Gives each opinion beside its text's own columns, and counts what it has given."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self._columns = judge, Columns(judge)
        classes = judge.classifier.classes_
        self._mark = arrays.scalar(joining_mark(classes))
        self.texts = self.mentioning = 0
        self.mentions = np.zeros(len(judge.topics.names), np.int64)
        self.counts = np.zeros((len(self.mentions), len(classes)), np.int64)

    def _count(self, found: Opinions) -> None:
        self.mentioning += len(np.unique(found.rows))
        self.mentions += np.bincount(found.topics, minlength=len(self.mentions))
        entries, labels = np.nonzero(found.given)
        np.add.at(self.counts, (found.topics[entries], labels), 1)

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
            self.texts += len(batch.texts)
            self._count(found)
            rows, cells = arrays.from_numpy(found.rows), self._as_cells(found)
            step = max(_MOST_BYTES * len(batch.table) // (batch.table.nbytes + 1), 1)
            for start in range(0, len(found) or 1, step):
                some = {name: column.slice(start, step) for name, column in cells.items()}
                yield with_columns(batch.table.take(rows.slice(start, step)), some)
