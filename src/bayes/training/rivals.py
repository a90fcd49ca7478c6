"""Add rows to a model whose classes compete, so that a lopsided batch does not tip it over."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayes.messages import Message
from bayes.model.heads.held_out import HeldOut
from bayes.model.neutral import NEUTRAL, has_neutral
from bayes.model.recipe import Method
from bayes.model.sources import Compressed, usual_head
from bayes.model.table import Sparse
from bayes.model.trained import Model
from bayes.training.earlier.drift import steadied
from bayes.training.earlier.selection import MOST_LOPSIDED, lopsidedness
from bayes.training.reading.intake import Corpus

LARGE = 0.05  # the share of all rows from which a batch moves the head
# On a compressed model, rows of one class must be learned by their rarest features alone, or they
# would pull other texts along. So the largest class's share of a batch sets a factor on the cost.
_EFFORT = (0.7, 1), (1, 3)
_SETBACK, _HALF_SETBACK = 3.5, 700  # log-odds at most, and the rows that get half of it
_FEWEST_OF_A_CLASS, _MOST_GROWTH = 25, 3  # rows, and times as many added
_PRIOR_ALONE = 0.8  # the slope of the classes' shares when it must stand in for fitted biases
Train = Callable[[Model, Method], tuple[Model, HeldOut | None]]


def _set_back(model: Model, rows: np.ndarray) -> Model:
    """Start a compressed model's new classes the further behind, the more `rows` will pull them.

    It has too few counts to show which of their features the old classes share.
    """
    if not model.compressed or not rows.any():
        return model
    newest, *older = model.compressed.weights
    most = _SETBACK if len(model.compressed.common) else _SETBACK / 2  # see `missing_classes`
    newest = replace(newest, bias=newest.bias - most * rows / (rows + _HALF_SETBACK))
    compressed = replace(model.compressed, weights=(newest, *older))
    return replace(model, sources={**model.sources, "compressed": compressed})


def _costing(model: Model, cost: float) -> Model:
    same = cost == model.recipe.update_cost  # then it keeps the tables that were worked out
    return model if same else replace(model, recipe=replace(model.recipe, update_cost=cost))


def _has_sound_biases(model: Model, added: np.ndarray) -> bool:
    """Whether it had enough rows of each class to draw lines that a batch should leave in place."""
    rows = model.counts.rows / model.row_weight
    if model.compressed or rows[model.taught].min() < _FEWEST_OF_A_CLASS:
        return False
    if model.svm:
        return not model.svm.late.any()
    # Counts alone have the classes' shares to fall back on, and stay with those once they have.
    fitted = model.head.prior <= usual_head(model.sources, len(rows)).prior
    return fitted and bool((added <= _MOST_GROWTH * rows).all())


def _brings_second_class(model: Model, added: np.ndarray) -> bool:
    """Whether a large batch is nearly all of a class that a two-class model has hardly met."""
    if model.compressed or model.taught.sum() != 2:
        return False
    most = added.argmax()
    large = added[most] >= max(4 * _FEWEST_OF_A_CLASS, 0.9 * added.sum())
    return bool(large and model.rows[most] < _FEWEST_OF_A_CLASS)


def _scaled(model: Model, factor: float, compressed: Compressed) -> Model:
    """The model with its SVM's weights times `factor`, on top of `compressed`."""
    sources = {**model.sources, "compressed": compressed}
    if model.svm:
        sources["svm"] = replace(model.svm, table=model.svm.table * factor)
    return replace(model, sources=sources)


def _neutral_restored(before: Model, after: Model) -> Model:
    """Neutral gets back what it lost against the poles' mean, on features that rows share.

    The others are one row's own. There its halved change is made whole, so that the row can cease
    to be neutral.
    """
    assert after.svm
    change = after.svm.table + before.svm.table * -1 if before.svm else after.svm.table
    keys = change.keys
    found = after.counts.table.select(keys).by_key(keys)
    one = np.median(found) if len(keys) else 0  # most are in one row, whatever it weighs
    lost = (change * np.where(change.classes == NEUTRAL, -1, 0.5)).by_feature()
    own = (change * (change.classes == NEUTRAL)).by_feature()
    table = after.svm.table + Sparse(
        keys | np.uint64(NEUTRAL), np.where(found > 2 * one, lost, own)
    )
    return replace(after, sources={**after.sources, "svm": replace(after.svm, table=table)})


def _keeping_neutral(train: Train) -> Train:
    """For rows that are all positive or negative, which cannot show how common neutral texts are.

    Each moves both poles, so they are learned on doubled scores, and the result is halved.
    """

    def run(model: Model, method: Method) -> tuple[Model, HeldOut | None]:
        old = model.compressed
        assert old
        rows = old.rows * (np.arange(len(old.rows)) != NEUTRAL)  # or the batch would seem lopsided
        doubled = Compressed(
            tuple(each * 2 for each in old.weights), replace(old.counts, rows=rows)
        )
        learned, _ = train(_scaled(model, 2, doubled), method)
        return _neutral_restored(model, _scaled(learned, 0.5, old)), None

    return run


def add_to_rivals(
    model: Model, corpus: Corpus, method: Method, train: Train
) -> tuple[Model, HeldOut | None]:
    """`train` the model, which has the corpus's labels. Notes go to the corpus."""
    notes, weight = corpus.notes, model.row_weight
    model = _set_back(model, corpus.counts.rows / weight * (model.rows == 0))
    old, added = model.counts.rows, corpus.counts.rows
    share = added.sum() / (old + added).sum()
    if (
        method == "nbsvm"
        and not model.sources
        and np.count_nonzero(added[model.taught]) < max(model.taught.sum(), 2)
    ):
        notes.append(Message("training.svm_needs_classes"))
        method = "nb"
    late = model.svm.late if model.svm and not model.compressed else False
    if (late * (old + added)).sum() > (old + added).sum() / 2:
        notes.append(Message("training.svm_needs_commonest"))
        model, method = model.as_nb(), "nb"
    elif model.svm and _brings_second_class(model, added / weight):
        notes.append(Message("training.svm_needs_rows", n=_FEWEST_OF_A_CLASS))
        model, method = model.as_nb(), "nb"
    if has_neutral(model) and not added[NEUTRAL]:
        train = _keeping_neutral(train)
    before, head = model, model.heads.get("nb")
    off = lopsidedness(old / weight, added / weight) if old.any() else 0.0
    steady = share >= LARGE and off > MOST_LOPSIDED and _has_sound_biases(model, added / weight)
    if head and off * share > MOST_LOPSIDED and not (steady and method == "nb"):
        unbiased = replace(
            head, bias=0 * head.bias, prior=_PRIOR_ALONE
        )  # its mix of classes is gone
        model = replace(
            model, heads={**model.heads, "nb": head.toward(unbiased, min(4 * share, 1))}
        )
    cost = model.recipe.update_cost
    effort = float(np.interp(added.max() / added.sum(), *_EFFORT)) if model.compressed else 1
    learned, held_out = train(_costing(model, cost * effort), method)
    learned = _costing(learned, cost)
    if steady and not held_out:
        learned = steadied(before, learned)
    return learned, held_out
