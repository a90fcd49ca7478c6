"""Stratified cross-validation that keeps near copies of a text in one fold."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from bayes.classifier import Classifier
from bayes.columns import in_step
from bayes.errors import BayesError, BayesWarning
from bayes.evaluation.overlap import copy_groups, gists
from bayes.model.answers import Predictions
from bayes.model.classes import Label, LabelBook, check_classes
from bayes.model.holdout import deal
from bayes.model.intake import Batches
from bayes.model.metrics import Evaluation, Scoreboard
from bayes.model.policy import without_lost
from bayes.parallel import Progress, unwatched
from bayes.text.buffers import Texts, from_list, pieces


@dataclass(frozen=True)
class Labelled:
    """A labelled set in memory. A row without a label has the class -1."""

    texts: Texts
    labels: tuple[Label, ...]
    classes: np.ndarray
    gists: np.ndarray
    groups: np.ndarray  # of near copies: a number for each row

    @staticmethod
    def read(batches: Batches) -> "Labelled":
        book, parts, numbers = LabelBook(), [from_list([])], [np.empty(0, np.int32)]
        for texts, labels in batches:
            numbers.append(book.encode(labels))
            parts += pieces(texts, 1 << 22)
        labels, places = book.arrange(np.ones(len(book)))
        classes = np.append(places, -1)[np.concatenate(numbers)]
        check_classes(labels, int((classes >= 0).sum()))
        texts = Texts.join(parts)
        found = gists(texts)
        order = np.lexsort((classes, found))  # so that the order of the rows does not matter
        groups = np.empty(len(order), np.int64)
        groups[order] = copy_groups(texts.take(order), None)
        return Labelled(texts, labels, classes, found, groups)

    @property
    def distinct(self) -> int:
        return len(np.unique(self.groups[self.classes >= 0]))

    def out_of_fold(
        self, template: Classifier, folds: int, progress: Progress
    ) -> Iterator[tuple[np.ndarray, np.ndarray, Predictions]]:
        """For each fold: its rows, the class of each column of their predictions, and those."""
        labelled = np.flatnonzero(self.classes >= 0)
        ordered = labelled[np.lexsort((self.classes[labelled], self.groups[labelled]))]
        _, first, group = np.unique(self.groups[ordered], return_index=True, return_inverse=True)
        if len(first) < 2:
            raise BayesError("There are no two different texts: all are blank, or the same.")
        if not isinstance(folds, Integral) or not 2 <= folds <= len(first):
            raise BayesError(
                f"The number of folds must be from 2 to {len(first):,} (the distinct texts), "
                f"not {folds!r}."
            )
        fold = deal(first[group], self.classes[ordered], folds)
        names = np.array(self.labels, object)
        numbers = {label: number for number, label in enumerate(self.labels)}
        for number in range(folds):
            seen, unseen = ordered[fold != number], ordered[fold == number]
            model = Classifier(**template.get_params())
            with warnings.catch_warnings(action="ignore", category=BayesWarning):
                # Unlike fit, this accepts a fold that has lost a tiny class.
                alone = len(np.unique(self.classes[seen[self.gists[seen] > 0]])) < 2
                batch = self.texts.take(seen), names[self.classes[seen]]
                model.partial_fit_batches([batch], self.labels if alone else None)
            model.class_weight = without_lost(model.class_weight, self.labels, model.model_.labels)
            columns = np.array([numbers[label] for label in model.model_.labels])
            yield unseen, columns, model.classify_many(self.texts.take(unseen))
            progress((number + 1) / folds)

    def evaluate(self, template: Classifier, folds: int, progress: Progress) -> Evaluation:
        board = Scoreboard(self.labels)
        unlabelled = self.classes[self.classes < 0]
        board.add(unlabelled, unlabelled, unlabelled)  # only to be counted
        for rows, columns, predictions in self.out_of_fold(template, folds, progress):
            board.add(self.classes[rows], columns[predictions.best], predictions.reasons)
        return board.result()


def cross_validate(
    texts: Any, labels: Any, *, folds: int = 5, classifier: Classifier | None = None
) -> Evaluation:
    """Evaluate every row with a model that was not trained on it, with `classifier`'s settings."""
    return Labelled.read(in_step(texts, labels)).evaluate(
        classifier or Classifier(), folds, unwatched
    )
