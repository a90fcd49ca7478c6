"""The model that a lesson gives, and what it says in the lesson's own terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayes.classifier import Classifier, from_model, from_topics
from bayes.model.heads.held_out import NOT_A_SAMPLE
from bayes.teaching.dealing import legible
from bayes.teaching.lesson import Lesson


@dataclass(frozen=True)
class Guess:
    labels: list[int] | None  # None if the model cannot tell
    confidence: float  # that these are exactly the text's categories


def _of_rivals(lesson: Lesson, topics: dict[str, list[str]]) -> Classifier:
    """Texts of no category are one more class, and a text with several is a row of each."""
    rivals = topics if len(topics) > 1 else topics | {lesson.none: []}
    model = from_topics(rivals, legible(lesson.sample) or None)
    rows = [
        (answer.text, label)
        for answer in lesson.answers
        for label in lesson.named(answer.labels) or [lesson.none]
    ]
    if legible([text for text, _ in rows]):
        model.partial_fit([text for text, _ in rows], [name for _, name in rows], new_classes=True)
    return model


def _of_several(lesson: Lesson, topics: dict[str, list[str]]) -> Classifier:
    """Each category's name and words are rows too."""
    rows = [(word.replace("_", " "), [name]) for name in topics for word in (name, *topics[name])]
    rows += [(answer.text, lesson.named(answer.labels)) for answer in lesson.answers]
    texts, labels = zip(*rows, strict=True)
    return Classifier().partial_fit(texts, labels, lesson.names)


class Pupil:
    """Learns anew from the whole lesson, so that undoing and merging leave no trace.

    Its tables have a column for each category, and a last one for "none".
    """

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.multi_label = lesson, lesson.multi_label
        topics = {category.name: legible(category.words) for category in lesson.categories}
        model = (_of_several if self.multi_label else _of_rivals)(lesson, topics).model_
        # Texts chosen for being hard say nothing of the accuracy on the rest.
        self.model = from_model(model.changed(NOT_A_SAMPLE))
        places = {name: place for place, name in enumerate([*lesson.names, lesson.none])}
        self.places = [places[str(label)] for label in model.labels]  # of the model's classes

    def marks(self, answers: Sequence[list[int]]) -> np.ndarray:
        """Answers as a table."""
        table = np.zeros((len(answers), len(self.lesson.categories) + 1), bool)
        for row, labels in zip(table, answers, strict=True):
            row[labels or ([] if self.multi_label else -1)] = True
        return table

    def chances(self, texts: Sequence[str]) -> np.ndarray:
        table = np.zeros((len(texts), len(self.lesson.categories) + 1))
        table[:, self.places] = self.model.predict_proba(texts)
        return table

    def chance_of(self, texts: Sequence[str], answers: Sequence[list[int]]) -> np.ndarray:
        """How likely the model finds each answer."""
        chances, marks = self.chances(texts), self.marks(answers)
        if self.multi_label:
            return np.where(marks, chances, 1 - chances).prod(axis=1)
        return (chances * marks).sum(axis=1)

    def guesses(self, texts: Sequence[str]) -> list[Guess]:
        said, none = self.model.classify_many(texts), len(self.lesson.categories)
        places = np.array(self.places)
        labels = [sorted(set(places[row].tolist()) - {none}) for row in said.given]
        rows = zip(labels, self.chance_of(texts, labels).tolist(), said.reasons, strict=True)
        return [Guess(None, 0.0) if reason else Guess(own, chance) for own, chance, reason in rows]
