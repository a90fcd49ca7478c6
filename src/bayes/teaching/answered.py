"""A model that gives the user's own answer wherever there is one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.answers.predictions import Predictions
from bayes.classifier import Classifier
from bayes.files import arrays
from bayes.kernels.linear import ANSWERED, BEST, EXTRA, REASON
from bayes.teaching.dealing import as_asked
from bayes.teaching.pupil import Pupil


def places_among(texts: pa.Array, asked: pa.Array) -> pa.Array:
    """Where each of a file's texts is in `asked`, or null."""
    return pc.index_in(as_asked(texts), asked.cast(texts.type))


class Answered(Classifier):
    """For the report, whose counts must be those of the labelled file."""

    _texts: pa.Array
    _marks: np.ndarray

    @classmethod
    def of(cls, pupil: Pupil) -> "Answered":
        model, answers = cls(), pupil.lesson.answers
        vars(model).update(vars(pupil.model))
        model._texts = arrays.strings([answer.text for answer in answers])
        model._marks = pupil.marks([answer.labels for answer in answers])[:, pupil.places]
        return model

    def classify_stream(self, texts: Any) -> Iterator[Predictions]:
        places, done = np.asarray(places_among(texts, self._texts).fill_null(-1)), 0
        for part in super().classify_stream(texts):
            own, rows = places[done : (done := done + len(part))], part._answers
            marks = self._marks[own[own >= 0]]
            rows[own >= 0, :-EXTRA] = marks
            rows[own >= 0, BEST], rows[own >= 0, REASON] = marks.argmax(axis=1), ANSWERED
            yield part
