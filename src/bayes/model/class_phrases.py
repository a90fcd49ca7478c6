"""The only readable text that a model keeps: each class's telling phrases."""

from dataclasses import dataclass, field

import numpy as np

from bayes.kernels.walk import FINGERPRINT_SHIFT
from bayes.model.rows import Rows
from bayes.text.phrases import Phrase, best_phrases, telling_phrases, words_of

PER_CLASS = 20
_SAMPLE_BYTES = 1 << 20


@dataclass(frozen=True, eq=False)
class Phrases:
    """Cutting words is slower than training, so a sample waits in memory until they are asked for.

    The sample is never saved or pickled.
    """

    found: tuple[Phrase, ...] = ()
    waiting: tuple[Rows, ...] = ()
    _listed: list[Phrase] = field(default_factory=list)

    def including(self, sample: Rows) -> "Phrases":
        first = sample.take(np.arange(sample.texts.cuts(_SAMPLE_BYTES)[0][1]))
        waiting = (*self.waiting, first)
        if len(waiting) > 8:  # many updates must not pile up: keep a fair sample of them all
            return Phrases(self.found).including(Rows.join(waiting).in_order())
        return Phrases(self.found, waiting)

    def __add__(self, other: "Phrases") -> "Phrases":
        return Phrases(self.found + other.found, self.waiting + other.waiting)

    def relabel(self, places: np.ndarray) -> "Phrases":
        found = tuple(each._replace(number=int(places[each.number])) for each in self.found)
        return Phrases(found, tuple(rows.relabel(places) for rows in self.waiting))

    def listed(self, dictionary: tuple[str, ...]) -> list[Phrase]:
        if not self._listed:
            phrases = list(self.found)
            if self.waiting:
                rows = Rows.join(self.waiting)
                # One person's text counts once, however it was punctuated.
                rows = rows.take(np.unique(rows.digests >> FINGERPRINT_SHIFT, return_index=True)[1])
                words = words_of(rows.texts, dictionary)
                labels = rows.classes.tolist() if rows.labels is None else rows.labels.lists()
                phrases += telling_phrases(words, labels, PER_CLASS)
            self._listed[:] = best_phrases(phrases, PER_CLASS)
        return self._listed
