"""A fair sample of a file, for the work on whole words, which is too slow for every row."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.classifier import Classifier
from bayes.errors import BayesError
from bayes.files import Source, arrays
from bayes.kernels.linear import ANSWERED, FILLER
from bayes.parallel import Progress
from bayes.text.buffers import from_list
from bayes.text.phrases import Phrase, telling_phrases, words_of
from bayes.text.words import HAN
from bayes.web.pages import Language
from bayes.web.report.keywords import frequent_topics

Note = tuple[str, dict[str, Any]]  # a key of the wording, and its values
_ROWS, _BYTES, _LONGEST = 10_000, 1_500_000, 2_000


def _draw(source: Source, progress: Progress) -> list[str]:
    """Distinct texts in random order: every row draws a lot, and the lowest lots stay."""
    chance, lots, texts = np.random.default_rng(0), np.empty(0), arrays.strings([])
    for batch in source.batches():
        drawn = chance.random(len(batch.texts))
        entered = drawn < (lots[-1] if len(lots) == _ROWS else 1)
        new = pc.utf8_slice_codeunits(batch.texts.filter(arrays.from_numpy(entered)), 0, _LONGEST)
        lots = np.concatenate([lots, drawn[entered]])
        order = np.argsort(lots)[:_ROWS]
        lots, texts = lots[order], pa.concat_arrays([texts, new]).take(arrays.from_numpy(order))
        progress(source.fraction_read)
    distinct = list(dict.fromkeys(filter(None, texts.to_pylist())))
    return distinct[: np.searchsorted(np.cumsum([len(t.encode()) for t in distinct]), _BYTES)]


class Sample:
    def __init__(self, source: Source, model: Classifier, progress: Progress) -> None:
        self.notes: list[Note] = []
        try:
            texts = _draw(source, progress)
        except BayesError:  # a report needs no labels; any other fault comes again
            source.has_labels = False
            texts = _draw(source, progress)
            self.notes.append(("note_bad_labels", {"column": source.label_column}))
        chinese = sum(1 for text in texts if HAN.search(text))
        self.language: Language = "zh" if 2 * chinese > len(texts) else "en"
        answers = model.classify_many(texts)
        numbers = {label: number for number, label in enumerate(answers.classes)}
        self._classes = [[numbers[label] for label in labels] for labels in answers.label_lists]
        self._reasons = answers.reasons
        self._words = words_of(from_list(texts), model.model_.walker.dictionary) if texts else []

    def frequent_topics(self) -> dict[str, list[str]]:
        return frequent_topics([self._words[at] for at in np.flatnonzero(self._reasons != FILLER)])

    def phrases(self, most: int) -> list[Phrase]:
        rows = np.flatnonzero(self._reasons == ANSWERED)
        return telling_phrases(
            [self._words[at] for at in rows], [self._classes[at] for at in rows], most
        )
