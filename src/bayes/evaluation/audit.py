"""Find what is wrong with a labelled set: doubtful labels, repeats, conflicts and leaks."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayes.classifier import Classifier
from bayes.columns import in_step
from bayes.evaluation.folds import Labelled, gists
from bayes.model.classes import Label
from bayes.parallel import Progress, unwatched

FOLDS = 5
TINY_CLASS = 10  # rows
_LEAST_SHARE = 0.05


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

    def __repr__(self) -> str:
        sizes = [f"{len(found):,} {name}" for name, found in vars(self).items() if name != "rows"]
        return f"<Audit of {self.rows:,} rows: {', '.join(sizes)}>"


def _suspects(data: Labelled, template: Classifier, progress: Progress) -> list[Suspect]:
    """All rows where another class is likelier, and at least the top 5%."""
    own, other = np.ones((2, len(data.classes)))
    suggested = np.zeros(len(data.classes), int)
    folds = max(min(FOLDS, len(np.unique(data.gists[data.classes >= 0]))), 2)
    for rows, columns, predictions in data.out_of_fold(template, folds, progress):
        is_own = columns == data.classes[rows, None]
        others = np.where(is_own, -1, predictions.probabilities)
        own[rows] = (predictions.probabilities * is_own).sum(axis=1)
        other[rows], suggested[rows] = others.max(axis=1), columns[others.argmax(axis=1)]
    rows = np.flatnonzero((data.classes >= 0) & (data.gists > 0))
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
    ]


def inspect(data: Labelled, template: Classifier, test: Any, progress: Progress) -> Audit:
    _, group, sizes = np.unique(data.gists, return_inverse=True, return_counts=True)
    groups: dict[int, list[int]] = {}
    for row in np.flatnonzero((sizes[group] > 1) & (data.gists > 0)).tolist():
        groups.setdefault(int(group[row]), []).append(row)
    repeats = list(groups.values())
    rows = np.bincount(data.classes[data.classes >= 0]).tolist()
    tested = gists([] if test is None else test)
    return Audit(
        rows=len(data.classes),
        suspects=_suspects(data, template, progress),
        repeats=repeats,
        conflicts=[same for same in repeats if len(set(data.classes[same].tolist()) - {-1}) > 1],
        tiny_classes={data.labels[k]: size for k, size in enumerate(rows) if size < TINY_CLASS},
        overlap=np.flatnonzero(np.isin(tested, data.gists) & (tested > 0)).tolist(),
    )


def audit(
    texts: Any, labels: Any, *, test: Any = None, classifier: Classifier | None = None
) -> Audit:
    """Rank rows by how likely their label is wrong. `test` is texts to check for overlap."""
    return inspect(
        Labelled.read(in_step(texts, labels)), classifier or Classifier(), test, unwatched
    )
