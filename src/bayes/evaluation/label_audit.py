"""Find what is wrong with a labelled set: doubtful labels, repeats, conflicts and leaks."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayes.classifier import Classifier
from bayes.columns import LabelColumn, TextColumn
from bayes.evaluation.folds import Labelled
from bayes.evaluation.giveaways import Giveaway, suspect_tokens, take_out
from bayes.evaluation.overlap import fingerprints
from bayes.model.batch import Feed
from bayes.model.classes import Label
from bayes.parallel import Progress, unwatched
from bayes.text.buffers import from_list

FOLDS = 5
TINY_CLASS = 10  # rows
_LEAST_SHARE = 0.05
_LEAST_LOSS = 0.03  # of accuracy, without tokens that count as giving the label away


@dataclass(frozen=True, slots=True)
class Suspect:
    row: int  # counted from 0
    label: Label
    suggested: Label  # the likeliest other class
    confidence: float  # the probability of `suggested`
    label_probability: float


@dataclass(frozen=True)
class Audit:
    """Rows are counted from 0. Texts count as the same if only spelling or punctuation differs."""

    rows: int
    suspects: list[Suspect]  # the least likely labels first
    repeats: list[list[int]]  # groups of rows with the same text
    conflicts: list[list[int]]  # those groups whose labels differ
    tiny_classes: dict[Label, int]
    overlap: list[int]  # rows of the test texts that are also in the data
    accuracy: float  # by cross-validation
    giveaways: list[Giveaway]  # tokens that settle the label almost alone
    accuracy_without: float | None  # with those tokens taken out, if there are any

    def __repr__(self) -> str:
        found = {name: each for name, each in vars(self).items() if isinstance(each, list | dict)}
        sizes = [f"{len(each):,} {name}" for name, each in found.items()]
        return f"<Audit of {self.rows:,} rows: {', '.join(sizes)}>"


def _folds(data: Labelled) -> int:
    return max(min(FOLDS, data.distinct), 2)


def _suspects(
    data: Labelled, template: Classifier, progress: Progress
) -> tuple[list[Suspect], float]:
    """All rows where another class is likelier, and at least the top 5%. Then the accuracy."""
    own, other = np.ones((2, len(data.classes)))
    suggested, right = np.zeros(len(data.classes), int), 0
    for rows, columns, predictions in data.out_of_fold(template, _folds(data), progress):
        right += int((columns[predictions.best] == data.classes[rows]).sum())
        is_own = columns == data.classes[rows, None]
        others = np.where(is_own, -1, predictions.probabilities)
        own[rows] = (predictions.probabilities * is_own).sum(axis=1)
        other[rows], suggested[rows] = others.max(axis=1), columns[others.argmax(axis=1)]
    rows = np.flatnonzero((data.classes >= 0) & (data.fingerprints > 0))
    ranked = rows[np.argsort(own[rows] / other[rows], kind="stable")]
    wanted = max(math.ceil(_LEAST_SHARE * len(own)), int((own[rows] < other[rows]).sum()))
    return [
        Suspect(
            row,
            data.labels[data.classes[row]],
            data.labels[suggested[row]],
            float(other[row]),
            float(own[row]),
        )
        for row in ranked[:wanted].tolist()
    ], right / int((data.classes >= 0).sum())


def _giveaways(
    data: Labelled, template: Classifier, accuracy: float
) -> tuple[list[Giveaway], float | None]:
    """Telling words are natural. They give the label away if the errors double without them."""
    if not (tokens := suspect_tokens(data.texts, data.classes)):
        return [], None
    bare, found = take_out(tokens, data.texts, data.classes, data.labels)
    if data.texts.tokens:
        texts = from_list([text.split() or ["_"] for text in bare])
    else:  # a text that was nothing else must still be a row
        texts = from_list([text.strip() or "_" for text in bare])
    without = replace(data, texts=texts).evaluate(template, _folds(data), unwatched).accuracy
    return (found, without) if accuracy - without >= max(1 - accuracy, _LEAST_LOSS) else ([], None)


def inspect(data: Labelled, template: Classifier, test: Any, progress: Progress) -> Audit:
    _, group, sizes = np.unique(data.fingerprints, return_inverse=True, return_counts=True)
    groups: dict[int, list[int]] = {}
    for row in np.flatnonzero((sizes[group] > 1) & (data.fingerprints > 0)).tolist():
        groups.setdefault(int(group[row]), []).append(row)
    repeats = list(groups.values())
    rows = np.bincount(data.classes[data.classes >= 0]).tolist()
    tested = fingerprints([] if test is None else test)
    suspects, accuracy = _suspects(data, template, progress)
    giveaways, without = _giveaways(data, template, accuracy)
    return Audit(
        rows=len(data.classes),
        suspects=suspects,
        repeats=repeats,
        conflicts=[same for same in repeats if len(set(data.classes[same].tolist()) - {-1}) > 1],
        tiny_classes={data.labels[k]: size for k, size in enumerate(rows) if size < TINY_CLASS},
        overlap=np.flatnonzero(np.isin(tested, data.fingerprints) & (tested > 0)).tolist(),
        accuracy=accuracy,
        giveaways=giveaways,
        accuracy_without=without,
    )


def audit(
    texts: TextColumn,
    labels: LabelColumn,
    *,
    test: TextColumn | None = None,
    classifier: Classifier | None = None,
) -> Audit:
    """Rank rows by how likely their label is wrong. `test` is texts to check for overlap.

    >>> audit(["很好", "很差", "很好！", "真差"], [1, 0, 0, 0]).conflicts
    [[0, 2]]
    """
    return inspect(
        Labelled.read(Feed.of(texts, labels)), classifier or Classifier(), test, unwatched
    )
