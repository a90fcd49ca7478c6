"""Stratified cross-validation that keeps near copies of a text in one fold."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from bayes.answers.measures import Evaluation
from bayes.answers.metrics import Scoreboard, slices
from bayes.answers.predictions import Predictions
from bayes.classifier import Classifier
from bayes.columns import LabelColumn, TextColumn, WeightColumn
from bayes.errors import BayesError, BayesWarning
from bayes.evaluation.overlap import copy_groups, fingerprints
from bayes.model.batch import Feed, LabelMatrix
from bayes.model.classes import Label, LabelBook, check_classes
from bayes.model.policy import class_shifts, plain_policy, without_unknown
from bayes.parallel import Progress, tracked, unwatched
from bayes.text.buffers import Texts
from bayes.training.holdout import split


@dataclass(frozen=True)
class Labelled:
    """A labelled set in memory. A row without a label has the class -1."""

    texts: Texts
    labels: tuple[Label, ...]
    classes: np.ndarray
    weights: np.ndarray
    fingerprints: np.ndarray
    groups: np.ndarray  # of near copies: a number for each row

    @staticmethod
    def read(feed: Feed) -> "Labelled":
        book = LabelBook()
        batches = list(feed.batches(book, 1 << 22))
        labels, places = book.arrange(np.ones(len(book)))
        numbers = np.concatenate([np.empty(0, np.int32), *(each.labels.first for each in batches)])
        classes = np.append(places, -1)[numbers]
        check_classes(labels, int((classes >= 0).sum()))
        texts = Texts.join([each.texts for each in batches])
        weights = np.concatenate([each.weights for each in batches])
        found = fingerprints(texts)
        order = np.lexsort((classes, found))  # so that the order of the rows does not matter
        groups = np.empty(len(order), np.int64)
        groups[order] = copy_groups(texts.take(order), None)
        return Labelled(texts, labels, classes, weights, found, groups)

    @property
    def distinct(self) -> int:
        return len(np.unique(self.groups[self.classes >= 0]))

    def out_of_fold(
        self, template: Classifier, folds: int, progress: Progress
    ) -> Iterator[tuple[np.ndarray, np.ndarray, Predictions]]:
        """Some held-out rows at a time, the class of each column of their answers, and those."""
        labelled = np.flatnonzero(self.classes >= 0)
        ordered = labelled[np.lexsort((self.classes[labelled], self.groups[labelled]))]
        if (distinct := self.distinct) < 2:
            raise BayesError("There are no two different texts: all are blank, or the same.")
        if not isinstance(folds, Integral) or not 2 <= folds <= distinct:
            raise BayesError(
                f"The number of folds must be from 2 to {distinct:,} (the distinct texts), "
                f"not {folds!r}."
            )
        # A fold may lack a class, so a weight for a misspelt one must be caught here.
        weights = plain_policy(template.class_weight)["class_weight"]
        class_shifts(self.labels, np.ones(len(self.labels)), weights)
        names = np.array(self.labels, object)
        numbers = {label: number for number, label in enumerate(self.labels)}
        parts = split(self.groups[ordered], self.classes[ordered], folds)
        for part in tracked(parts, parts, progress):
            seen, unseen = np.delete(ordered, part), ordered[part]
            model = Classifier(**template.get_params())
            with warnings.catch_warnings(action="ignore", category=BayesWarning):
                # Unlike fit, this accepts a fold that has lost a tiny class.
                alone = len(np.unique(self.classes[seen[self.fingerprints[seen] > 0]])) < 2
                feed = Feed(
                    [(self.texts.take(seen), names[self.classes[seen]], self.weights[seen])]
                )
                model.partial_fit(feed, classes=self.labels if alone else None)
            model.class_weight = without_unknown(model.class_weight, model.model_.labels)
            columns = np.array([numbers[label] for label in model.model_.labels])
            for some in slices(len(unseen), len(self.labels)):
                yield unseen[some], columns, model.classify_many(self.texts.take(unseen[some]))

    def evaluate(self, template: Classifier, folds: int, progress: Progress) -> Evaluation:
        board = Scoreboard(self.labels)
        board.unlabelled = int((self.classes < 0).sum())
        for rows, columns, predictions in self.out_of_fold(template, folds, progress):
            board.add(LabelMatrix.of(self.classes[rows]), predictions, self.weights[rows], columns)
        return board.result()


def cross_validate(
    texts: TextColumn,
    labels: LabelColumn,
    *,
    folds: int = 5,
    classifier: Classifier | None = None,
    sample_weight: WeightColumn | None = None,
) -> Evaluation:
    """Evaluate every row with a model that was not trained on it, with `classifier`'s settings.

    >>> texts = ["很好", "好用", "真好", "很差", "差劲", "真差"]
    >>> cross_validate(texts, [1, 1, 1, 0, 0, 0], folds=3).accuracy
    1.0
    """
    labelled = Labelled.read(Feed.of(texts, labels, sample_weight))
    return labelled.evaluate(classifier or Classifier(), folds, unwatched)
