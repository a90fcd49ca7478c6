"""A model's answers as columns to add to a user's table."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from bayes.answers.predictions import REASONS, Predictions, Tally, check_top
from bayes.classifier import Classifier
from bayes.files import Block, Source, TableWriter, arrays, with_columns
from bayes.kernels.linear import ANSWERED, UNCERTAIN
from bayes.parallel import Progress, ahead, unwatched


def _choose(options: pa.Array, places: np.ndarray, shown: np.ndarray) -> pa.Array:
    return options.take(arrays.nullify(arrays.from_numpy(places), ~shown))


def _rounded(probabilities: np.ndarray, shown: np.ndarray) -> pa.Array:
    return arrays.nullify(arrays.from_numpy(probabilities.round(4).clip(0.0001, 0.9999)), ~shown)


class Labeller:
    """Gives `predicted`, `confidence` and `note`, and with `top` the runners-up too.

    `tally` holds the counts and shares of all texts so far.
    """

    def __init__(self, classifier: Classifier, top: int = 1) -> None:
        self.classifier = classifier
        self.tally: Tally = classifier.tally()
        labels = self.tally.classes
        self._top = min(check_top(top), len(labels))
        numeric = classifier.classes_.dtype != object
        self._labels = (
            arrays.from_numpy(classifier.classes_)
            if numeric
            else arrays.strings(list(map(str, labels)))
        )
        self._reasons = arrays.strings([reason or "" for reason in REASONS])

    def _table(self, predictions: Predictions) -> pa.Table:
        reasons, best = predictions.reasons, predictions.best
        informative = (reasons == ANSWERED) | (reasons == UNCERTAIN)
        columns = {
            "predicted": _choose(self._labels, best, reasons == ANSWERED),
            "confidence": _rounded(predictions.confidences, informative),
            "note": _choose(self._reasons, reasons, reasons != ANSWERED),
        }
        if self._top > 1:
            rows, others = np.arange(len(best)), predictions.probabilities.copy()
            for rank in range(2, self._top + 1):
                others[rows, best] = -1
                best = others.argmax(axis=1)
                columns[f"top{rank}"] = _choose(self._labels, best, informative)
                columns[f"top{rank}_confidence"] = _rounded(others[rows, best], informative)
        return pa.table(columns)

    def columns(self, texts: pa.Array) -> dict[str, pa.Array]:
        tables = [self._table(self.classifier.classify_many([]))]
        for predictions in self.classifier.classify_stream(texts):
            self.tally.add(predictions)
            tables.append(self._table(predictions))
        table = pa.concat_tables(tables)
        return {name: table[name].combine_chunks() for name in table.column_names}

    def tables(self, batches: Iterable[Block]) -> Iterator[pa.Table]:
        """Each batch's own columns and the answers."""
        return (with_columns(batch.table, self.columns(batch.texts)) for batch in batches)

    def write(self, source: Source, writer: TableWriter, progress: Progress = unwatched) -> None:
        with writer:
            for table in ahead(self.tables(source.batches())):
                writer.write(table)
                progress(source.fraction_read)
