"""A fair sample of a file, for the work on whole words, which is too slow for every row."""

from typing import Any

import numpy as np

from bayes.aspects.sampling import draw
from bayes.classifier import Classifier
from bayes.errors import BayesError
from bayes.files import Source
from bayes.kernels.linear import ANSWERED
from bayes.parallel import Progress
from bayes.text.buffers import from_list
from bayes.text.phrases import Phrase, telling_phrases, words_of
from bayes.text.words import HAN
from bayes.web.pages import Language

Note = tuple[str, dict[str, Any]]  # a key of the wording, and its values


def _draw(source: Source, progress: Progress) -> list[str]:
    return draw(texts for texts, *_ in source.chunks(progress))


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
        self.texts, answers = texts, model.classify_many(texts)
        self.commonest = int(np.argmax(list(answers.counts.values())))
        numbers = {label: number for number, label in enumerate(answers.classes)}
        self._classes = [[numbers[label] for label in labels] for labels in answers.label_lists]
        self._reasons = answers.reasons
        self._words = words_of(from_list(texts), model.model_.walker.dictionary) if texts else []

    def phrases(self, most: int) -> list[Phrase]:
        rows = np.flatnonzero(self._reasons == ANSWERED)
        return telling_phrases(
            [self._words[at] for at in rows], [self._classes[at] for at in rows], most
        )
