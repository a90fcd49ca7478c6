"""A model's answers as columns to add to a user's table."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.answers.label_predictions import LabelPredictions
from bayes.answers.predictions import REASONS, Predictions, Tally, check_top
from bayes.classifier import Classifier
from bayes.files import Block, arrays, with_columns
from bayes.kernels.linear import ANSWERED, UNCERTAIN
from bayes.messages import Language, entries


def _choose(options: pa.Array, places: np.ndarray, shown: np.ndarray) -> pa.Array:
    return options.take(arrays.nullify(arrays.from_numpy(places), ~shown))


def _rounded(probabilities: np.ndarray, shown: np.ndarray) -> pa.Array:
    return arrays.nullify(arrays.from_numpy(probabilities.round(4).clip(0.0001, 0.9999)), ~shown)


def joining_mark(labels: Iterable[object]) -> str:
    """A mark that the reader splits at, and that no label holds."""
    used = set("".join(map(str, labels)))
    return next((mark for mark in "|;,、#" if mark not in used), "\n")


class Labeller:
    """Gives `predicted`, `confidence` and `note`, and with `top` the runners-up too.

    Several labels are joined in `predicted`. `label_columns` adds a column of 0 and 1 for each.
    `tally` holds the counts and shares of all texts so far.
    """

    def __init__(
        self,
        classifier: Classifier,
        top: int = 1,
        label_columns: bool = False,
        language: Language = "en",
    ) -> None:
        self.classifier, self._several = classifier, classifier.multi_label_
        self.tally: Tally = classifier.tally()
        labels = self.tally.classes
        self._top = min(check_top(top), len(labels))
        self._label_columns, self._mark = label_columns, arrays.scalar(joining_mark(labels))
        numeric = classifier.classes_.dtype != object
        self._names = arrays.strings(list(map(str, labels)))
        self._labels = arrays.from_numpy(classifier.classes_) if numeric else self._names
        wording = entries(language, "common")["reasons"] if language != "en" else {}
        self._reasons = arrays.strings([wording.get(reason, reason or "") for reason in REASONS])

    def _predicted(self, predictions: Predictions, answered: np.ndarray) -> pa.Array:
        if not isinstance(predictions, LabelPredictions):
            return _choose(self._labels, predictions.best, answered)
        offsets, places = predictions.ranked
        names = self._names.take(arrays.from_numpy(places))
        lists = pa.ListArray.from_arrays(arrays.from_numpy(offsets.astype(np.int32)), names)
        return arrays.nullify(pc.binary_join(lists, self._mark), ~answered)

    def _table(self, predictions: Predictions) -> pa.Table:
        reasons, best = predictions.reasons, predictions.best
        informative = (reasons == ANSWERED) | (reasons == UNCERTAIN)
        # Where no label applies, the likeliest one's low probability would read as doubt.
        labelled = informative & predictions.chosen.any(axis=1) if self._several else informative
        columns = {
            "predicted": self._predicted(predictions, reasons == ANSWERED),
            "confidence": _rounded(predictions.confidences, labelled),
            "note": _choose(self._reasons, reasons, reasons != ANSWERED),
        }
        if self._top > 1:
            rows, others = np.arange(len(best)), predictions.probabilities.copy()
            for rank in range(2, self._top + 1):
                others[rows, best] = -1
                best = others.argmax(axis=1)
                columns[f"top{rank}"] = _choose(self._labels, best, informative)
                columns[f"top{rank}_confidence"] = _rounded(others[rows, best], informative)
        if self._label_columns:
            given = np.ascontiguousarray(predictions.given.T, np.int8)
            for label, flags in zip(predictions.classes, given, strict=True):
                column = arrays.nullify(arrays.from_numpy(flags), reasons != ANSWERED)
                columns[f"predicted_{label}"] = column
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
