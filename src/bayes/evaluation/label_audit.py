"""Find what is wrong with a labelled set: doubtful labels, repeats, conflicts and leaks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayes.answers.measuring.scoreboards import scoreboard
from bayes.classifier import Classifier
from bayes.columns import LabelColumn, TextColumn
from bayes.evaluation.folds import Labelled
from bayes.evaluation.giveaways import Giveaway, suspect_tokens, take_out
from bayes.evaluation.overlap import fingerprints
from bayes.evaluation.suspects import of_one_label, of_several_labels
from bayes.model.labelled.batch import Feed
from bayes.model.labelled.classes import Label
from bayes.parallel import Progress, unwatched
from bayes.text.buffers import from_list

FOLDS = 5
TINY_CLASS = 10  # rows
_LEAST_LOSS = 0.03  # of accuracy, without tokens that count as giving the label away


@dataclass(frozen=True)
class Audit:
    """Rows are counted from 0. Texts count as the same if only spelling or punctuation differs."""

    rows: int
    suspects: list[Any]  # of Suspect or LabelSuspect, the most doubtful first
    repeats: list[list[int]]  # groups of rows with the same text
    conflicts: list[list[int]]  # those groups whose labels differ
    tiny_classes: dict[Label, int]
    overlap: list[int]  # rows of the test texts that are also in the data
    accuracy: float  # by cross-validation; with several labels a row, the micro F1
    giveaways: list[Giveaway]  # tokens that settle the label almost alone
    accuracy_without: float | None  # with those tokens taken out, if there are any

    def __repr__(self) -> str:
        found = {name: each for name, each in vars(self).items() if isinstance(each, list | dict)}
        sizes = [f"{len(each):,} {name}" for name, each in found.items()]
        return f"<Audit of {self.rows:,} rows: {', '.join(sizes)}>"


def _folds(data: Labelled) -> int:
    return max(min(FOLDS, data.distinct), 2)


def _giveaways(
    data: Labelled, template: Classifier, accuracy: float
) -> tuple[list[Giveaway], float | None]:
    """Telling words are natural. They give the label away if the errors double without them."""
    if not (tokens := suspect_tokens(data.texts, data.truth)):
        return [], None
    bare, found = take_out(tokens, data.texts, data.truth, data.labels)
    if data.texts.tokens:
        texts = from_list([text.split() or ["_"] for text in bare])
    else:  # a text that was nothing else must still be a row
        texts = from_list([text.strip() or "_" for text in bare])
    without = replace(data, texts=texts).evaluate(template, _folds(data), unwatched).micro_f1
    return (found, without) if accuracy - without >= max(1 - accuracy, _LEAST_LOSS) else ([], None)


def inspect(data: Labelled, template: Classifier, test: Any, progress: Progress) -> Audit:
    _, group, sizes = np.unique(data.fingerprints, return_inverse=True, return_counts=True)
    groups: dict[int, list[int]] = {}
    for row in np.flatnonzero((sizes[group] > 1) & (data.fingerprints > 0)).tolist():
        groups.setdefault(int(group[row]), []).append(row)
    repeats = list(groups.values())
    truth, digests, rows = data.truth, data.truth.digests, data.sizes.tolist()
    tested = fingerprints([] if test is None else test)
    board = scoreboard(data.labels, truth.multi_label, curves=False)
    answers = data.marked(data.out_of_fold(template, _folds(data), progress), board)
    suspects: list[Any] = (of_several_labels if truth.multi_label else of_one_label)(data, answers)
    accuracy = board.result().micro_f1
    giveaways, without = _giveaways(data, template, accuracy)
    return Audit(
        rows=len(truth),
        suspects=suspects,
        repeats=repeats,
        conflicts=[same for same in repeats if len({*digests[same][truth.labelled[same]]}) > 1],
        tiny_classes={data.labels[k]: size for k, size in enumerate(rows) if 0 < size < TINY_CLASS},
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
    template = classifier or Classifier()
    return inspect(Labelled.read(Feed.of(texts, labels), template.other), template, test, unwatched)
