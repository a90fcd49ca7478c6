"""Stratified cross-validation that keeps near copies of a text in one fold."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from bayes.answers.measuring.measures import Evaluation
from bayes.answers.measuring.metrics import slices
from bayes.answers.measuring.scoreboards import Scoreboard, scoreboard
from bayes.answers.predictions import Predictions
from bayes.classifier import Classifier
from bayes.columns import LabelColumn, TextColumn, WeightColumn
from bayes.errors import BayesError, BayesWarning
from bayes.evaluation.overlap import copy_groups, fingerprints
from bayes.messages import Message
from bayes.model.labelled.batch import Feed
from bayes.model.labelled.classes import Label, LabelBook, check_classes, class_number, plain_label
from bayes.model.labelled.label_columns import Indicators
from bayes.model.labelled.label_matrix import LabelMatrix
from bayes.model.labelled.policy import (
    class_shifts,
    least_confidences,
    plain_policy,
    without_unknown,
)
from bayes.model.table import MOST_CLASSES
from bayes.parallel import Progress, tracked, unwatched
from bayes.text.buffers import Texts
from bayes.training.held.holdout import split

Answers = Iterator[tuple[np.ndarray, np.ndarray, Predictions]]


@dataclass(frozen=True)
class Labelled:
    """A labelled set in memory."""

    texts: Texts
    labels: tuple[Label, ...]
    truth: LabelMatrix
    weights: np.ndarray
    fingerprints: np.ndarray
    groups: np.ndarray  # of near copies: a number for each row
    clear: bool  # whether those can be told from texts that are merely alike

    @staticmethod
    def read(feed: Feed, other: Label | None = None) -> "Labelled":
        """`other` is a class too, whether or not a row has it."""
        book = LabelBook()
        batches = list(feed.batches(book, 1 << 22))
        if len(book) and (other := plain_label(other)) is not None:
            book.note(other, 0)
        labels, places = book.arrange(np.ones(len(book)))
        nothing = LabelMatrix.of(np.empty(0, np.int32))
        truth = LabelMatrix.join([nothing, *(each.labels for each in batches)]).relabel(places)
        if not (truth.multi_label and labels):
            check_classes(labels, int(truth.labelled.sum()))
        texts = Texts.join([each.texts for each in batches])
        weights = np.concatenate([each.weights for each in batches])
        found = fingerprints(texts)
        order = np.lexsort((truth.digests, found))  # so that the order of the rows does not matter
        groups = np.empty(len(order), np.int64)
        groups[order], clear = copy_groups(texts.take(order), None)
        return Labelled(texts, labels, truth, weights, found, groups, clear)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The rows of each label."""
        return np.bincount(self.truth.classes, minlength=len(self.labels))

    @cached_property
    def _strata(self) -> np.ndarray:
        """Each row's rarest label, which most needs spreading over the folds."""
        keys = np.full(len(self.truth), np.iinfo(np.int64).max)
        classes = self.truth.classes
        np.minimum.at(keys, self.truth.rows, self.sizes[classes] * MOST_CLASSES + classes)
        return keys % MOST_CLASSES

    @property
    def distinct(self) -> int:
        return len(np.unique(self.groups[self.truth.labelled]))

    def out_of_fold(self, template: Classifier, folds: int, progress: Progress) -> Answers:
        """Some held-out rows at a time, the class of each column of their answers, and those."""
        ordered = np.lexsort((self.truth.digests, self._strata, self.groups))
        ordered = ordered[self.truth.labelled[ordered]]
        if (distinct := self.distinct) < 2:
            raise BayesError(Message("training.no_two_texts"))
        if not isinstance(folds, Integral) or not 2 <= folds <= distinct:
            raise BayesError(Message("training.bad_folds", most=distinct, folds=folds))
        # A fold may lack a class, so a setting for a misspelt one must be caught here.
        policy = plain_policy(template.class_weight, template.min_confidence)
        class_shifts(self.labels, np.ones(len(self.labels)), policy["class_weight"])
        least_confidences(self.labels, policy["min_confidence"])
        book = LabelBook(self.labels)
        parts = split(self.groups[ordered], self._strata[ordered], folds)
        for part in tracked(parts, parts, progress):
            model, unseen = self._trained(template, np.delete(ordered, part)), ordered[part]
            columns = np.array([class_number(book, label) for label in model.model_.labels])
            for some in slices(len(unseen), len(self.labels)):
                yield unseen[some], columns, model.classify_many(self.texts.take(unseen[some]))

    def _trained(self, template: Classifier, rows: np.ndarray) -> Classifier:
        model, truth = Classifier(**template.get_params()), self.truth[rows]
        if truth.multi_label:
            labels: Any = Indicators(truth, len(self.labels), list(self.labels))
            alone = False
        else:
            labels = np.array(self.labels, object)[truth.first]
            alone = len(np.unique(truth.first[self.fingerprints[rows] > 0])) < 2
        with warnings.catch_warnings(action="ignore", category=BayesWarning):
            # Unlike fit, this accepts a fold that has lost a tiny class.
            feed = Feed([(self.texts.take(rows), labels, self.weights[rows])])
            model.partial_fit(feed, classes=self.labels if alone else None)
        model.class_weight = without_unknown(model.class_weight, model.model_.labels)
        model.min_confidence = without_unknown(model.min_confidence, model.model_.labels)
        return model

    def marked(self, answers: Answers, board: Scoreboard) -> Answers:
        """Pass on the answers, adding each to the board."""
        board.unlabelled = int((~self.truth.labelled).sum())
        for rows, columns, predictions in answers:
            board.add(self.truth[rows], predictions, self.weights[rows], columns)
            yield rows, columns, predictions

    def evaluate(self, template: Classifier, folds: int, progress: Progress) -> Evaluation:
        board = scoreboard(self.labels, self.truth.multi_label)
        for _ in self.marked(self.out_of_fold(template, folds, progress), board):
            pass
        result = board.result()
        if self.clear:
            return result
        return replace(result, notes=(*result.notes, Message("training.kept_together")))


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
    template = classifier or Classifier()
    labelled = Labelled.read(Feed.of(texts, labels, sample_weight), template.other)
    return labelled.evaluate(template, folds, unwatched)
