"""Opinions as a table."""

import numpy as np
import pyarrow as pa

from bayes.aspects.judge import Judge, Opinions
from bayes.aspects.matcher import Topics
from bayes.aspects.sampling import sample_of
from bayes.classifier import Classifier
from bayes.columns import TextColumn
from bayes.errors import CallError
from bayes.files import arrays
from bayes.files.topic_lists import GivenTopics, read_topics
from bayes.kernels.fold import SEPARATOR
from bayes.kernels.linear import ANSWERED, UNCERTAIN
from bayes.ready import sentiment_model
from bayes.text.buffers import Texts, offsets_of

_REPLACEMENT = np.frombuffer("\ufffd".encode(), np.uint8)


def as_strings(quotes: Texts) -> pa.Array:
    """Tokens get spaces between them. Arrow cannot hold a lone surrogate, so that is replaced."""
    data = quotes.bytes
    if quotes.tokens:
        data = np.where(data == SEPARATOR, np.uint8(ord(" ")), data)
    leads = np.flatnonzero(data[:-1] == 0xED)
    if len(lone := leads[data[leads + 1] >= 0xA0]):
        data = data.copy()
        data[lone[:, None] + np.arange(3)] = _REPLACEMENT
    return arrays.cut(data.data, quotes.offsets[1:] - quotes.offsets[0])  # type: ignore[arg-type]


class Columns:
    """Gives `topic`, `label`, `confidence` and `quote`. Several labels are a list."""

    def __init__(self, judge: Judge) -> None:
        classes, self._several = judge.classifier.classes_, judge.classifier.multi_label_
        self._topics = arrays.strings(judge.topics.names)
        numeric = classes.dtype != object
        self._labels = (
            arrays.from_numpy(classes) if numeric else arrays.strings(list(map(str, classes)))
        )

    def _label(self, found: Opinions) -> pa.Array:
        withheld = found.reasons != ANSWERED
        if not self._several:
            return self._labels.take(arrays.nullify(arrays.from_numpy(found.best), withheld))
        offsets = arrays.from_numpy(offsets_of(found.given.sum(axis=1)).astype(np.int32))
        labels = self._labels.take(arrays.from_numpy(np.nonzero(found.given)[1].copy()))
        return pa.ListArray.from_arrays(offsets, labels, mask=arrays.from_numpy(withheld))

    def __call__(self, found: Opinions) -> dict[str, pa.Array]:
        unknown = (found.reasons != UNCERTAIN) & ~found.given.any(axis=1)
        return {
            "topic": self._topics.take(arrays.from_numpy(found.topics)),
            "label": self._label(found),
            "confidence": arrays.nullify(arrays.from_numpy(found.confidences), unknown),
            "quote": as_strings(found.quotes),
        }


def opinions(
    texts: TextColumn, topics: GivenTopics | None = None, model: Classifier | None = None
) -> pa.Table:
    """What each text says about each topic that it mentions: row, topic, label, confidence, quote.

    `topics` is a dict of names and their words, or a topics file; by default they are found in the
    texts. `model` is by default the ready-made sentiment model.

    >>> table = opinions(["味道不错，但是送得太慢"])
    >>> [(each["topic"], each["label"], each["quote"]) for each in table.to_pylist()]
    [('口味', 'positive', '味道不错'), ('配送', 'negative', '但是送得太慢')]
    """
    model = sentiment_model() if model is None else model
    if not isinstance(model, Classifier):
        raise CallError("model must be a Classifier. Open a saved one with bayes.load.")
    if topics is None:
        from bayes.aspects.discovery import find_topics

        sample, texts = sample_of(texts)
        words = find_topics(sample)
    else:
        words = read_topics(topics)
    judge = Judge(Topics(words), model)
    columns = Columns(judge)

    def table(found: Opinions) -> pa.Table:
        return pa.table({"row": arrays.from_numpy(found.rows), **columns(found)})

    return pa.concat_tables(list(map(table, judge.stream(texts))) or [table(judge.read([]))])
