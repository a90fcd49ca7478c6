"""From a corpus to a calibrated model, new or carried on from an earlier one.

Part of the sample is held out, fold by fold, beside the training on all rows. Those rows' scores
give the head and the estimate of accuracy.
"""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bayes.answers.estimate import estimate_of
from bayes.model.heads.head import FEWEST_ROWS, Head, Scores
from bayes.model.heads.held_out import (
    BEYOND_DOUBT,
    NOT_A_SAMPLE,
    NOT_MEASURED,
    SEEN,
    TOO_ALIKE,
    TOO_FEW,
    UNCLEAR,
    HeldOut,
)
from bayes.model.heads.label_head import LabelHead
from bayes.model.recipe import Method
from bayes.model.rows import Rows
from bayes.model.sources import Source, usual_head
from bayes.model.trained import Model
from bayes.model.vocabulary import Vocabulary
from bayes.parallel import Progress, in_threads, unwatched
from bayes.training.earlier.previous import Previous, PreviousLabels
from bayes.training.held.calibration import Targets, fit_head
from bayes.training.held.holdout import FOLDS, MOST_FOLDS, Fold, hold_out
from bayes.training.held.label_calibration import fit_label_head, weigh_prior
from bayes.training.held.out_of_scope import fit_scope
from bayes.training.learners import Task, learn_all, unfitted_sources
from bayes.training.pretrained import own_say, with_own_say
from bayes.training.reading.intake import Corpus

_BESIDE_PRIOR = 0.6
_MODESTY = 0.6  # of a head that too few rows have vouched for


def _starting_heads(
    start: Model, model: Model, sources: Mapping[str, Source], modest: bool
) -> Mapping[str, Head]:
    """The heads that calibration starts from. `nbsvm` keeps one for `nb`, to fall back on."""
    if "counts" in model.sources:
        method, growth = model.recipe.method, own_say(model) / own_say(start)
        return {**model.heads, method: with_own_say(model.heads[method], growth)}
    classes, method = len(model.labels), model.recipe.method
    if model.compressed:
        (old,) = model.heads.values()
        return {method: old.over(usual_head(sources, classes, model.multi_label))}
    both = {"nb": {"counts": sources["counts"]}, method: sources}
    heads: dict[str, Head] = {
        name: usual_head(own, classes, model.multi_label) for name, own in both.items()
    }
    if modest:
        heads = {name: head * _MODESTY for name, head in heads.items()}
    if "prior" in sources and not model.multi_label:  # which is as modest as its rows call for
        head = heads[method] * _BESIDE_PRIOR
        heads[method] = replace(head, slopes=head.slopes | {"prior": 1.0})
    return heads


def _fit_head(task: Task, method: str, scores: Scores, targets: Targets) -> tuple[Head, np.ndarray]:
    """A method's head, and the held-out rows' scores under it."""
    model, previous, rows = task.model, task.previous, task.model.counts.rows
    head, trust = model.heads[method], previous.trust if previous else 1.0
    before = head.logits(scores, rows)
    if isinstance(head, LabelHead):
        if "prior" in head.slopes and not previous:
            head = weigh_prior(head, scores, rows, targets.classes, targets.weights)
            before = head.logits(scores, rows)
        fitted = fit_label_head(head, before, targets.classes, targets.weights, model.one_at_least)
        return head.toward(fitted, trust), before
    # Counts favour no batch, so even one class shows how steep their slopes should be.
    slopes_only = method == "nb" and bool(previous and previous.lopsided)
    aim = replace(targets, skew=0.0 * rows) if slopes_only else targets
    line, logits = fit_head(head, scores, aim, rows, keep_bias=slopes_only)
    if len(rows) > 2 and not previous:  # as many new texts will be of classes that it never met
        lone = np.count_nonzero(rows == 1) / rows.sum()
        line = replace(
            line, curve=line.curve._replace(doubt=line.curve.doubt + lone / (1.01 - lone))
        )
    return head.toward(line, trust), trust * logits + (1 - trust) * before


def _calibrate(task: Task, by_fold: Sequence[Scores], leaky: bool) -> tuple[Model, HeldOut | None]:
    """The model with its heads and scope, and the held-out rows that can stand for new texts."""
    model, previous, rows = task.model, task.previous, task.model.counts.rows
    if not task.folds or not (model.multi_label or (len(rows) > 1 and rows[model.taught].all())):
        return model, None
    scores = {name: np.concatenate([each[name] for each in by_fold]) for name in by_fold[0]}
    held = Rows.join([fold.scored for fold, _ in task.folds])
    traits = [task.features.vocabulary.traits(fold.encoded) for fold, _ in task.folds]
    familiarity, words, known_words = map(np.concatenate, zip(*traits, strict=True))
    usable = familiarity < SEEN if leaky else np.ones(len(held), bool)
    if not model.multi_label:  # a row whose whole class was held out with it says nothing
        usable &= np.concatenate([each.rows[fold.scored.classes] > 0 for fold, each in task.folds])
    targets = Targets(held.truth(len(rows)), held.relative_weights * usable, 0.0 * rows)
    fair = np.ones(len(held), bool)
    if previous:
        targets, fair = previous.targets(held, targets.weights)
    fit = partial(_fit_head, task, scores=scores, targets=targets)
    fits = dict(zip(model.heads, in_threads(fit, model.heads, task.threads), strict=True))
    logits = fits[model.recipe.method][1]
    found = HeldOut(targets.classes, logits, familiarity, words, known_words, targets.weights)
    model = replace(model, heads={method: head for method, (head, _) in fits.items()})
    model = fit_scope(model, found, previous.trust if previous else 1.0)
    return model, replace(found, weights=held.relative_weights)[fair]


def measured(model: Model, held_out: HeldOut | None, lack: str | None) -> Model:
    """The model with its held-out rows, unless `lack` is a reason to doubt them."""
    kept = model.measured(held_out)
    if lack == UNCLEAR and (estimate := estimate_of(kept)):
        return kept if estimate.accuracy >= BEYOND_DOUBT else model
    return model if lack else kept


def train(
    corpus: Corpus,
    start: Model,
    threads: int | None,
    progress: Progress = unwatched,
    *,
    method: Method | None = None,
    calibrated: bool = True,
    every_row: bool = False,
) -> tuple[Model, HeldOut | None]:
    """Add the corpus to `start`, which has the same labels, by `method` or else by its own.

    Unless `calibrated`, no row is held out and the head stays as it is. With `every_row`, each row
    of the sample is held out in turn.
    """
    threads = threads if len(corpus.counts.table) > 20_000 else 1  # or they cost more
    recipe, counted = (
        replace(start.recipe, method=method or start.recipe.method),
        start.counts.once.rows.any(),
    )
    counts = (start.counts + corpus.counts).within(recipe.max_features)
    # New rows can move only their own features, so an update never touches the rest.
    vocabulary = Vocabulary.of(counts, recipe, corpus.counts.once.table.keys if counted else None)
    vocabulary.index  # noqa: B018  # built once, before the threads need it
    kind = PreviousLabels if start.multi_label else Previous
    previous = kind(start, corpus, vocabulary.keys) if start.sources else None
    folds: list[Fold] = []
    total = counts.once.rows.sum()
    lack = None if total >= FEWEST_ROWS else TOO_FEW
    if calibrated:
        most = FOLDS if previous else MOST_FOLDS
        folds, lack = hold_out(corpus, vocabulary, total, every_row, threads, most)
    model = start.changed(
        recipe=recipe,
        counts=counts,
        phrases=start.phrases.including(corpus.sample),
        fillers=tuple(each for each in start.fillers if each not in corpus.fillers),
        unmeasured=NOT_A_SAMPLE if previous else lack or NOT_MEASURED,
    )
    sources = unfitted_sources(model, corpus)
    model = replace(model, heads=_starting_heads(start, model, sources, modest=lack == TOO_FEW))

    left_out = [None, *(fold.held for fold in folds)]
    features, *without = in_threads(partial(model.features, vocabulary), left_out, threads)
    pairs = list(zip(folds, without, strict=True))
    task = Task(corpus, model, previous, features, pairs, threads, progress)
    learned = learn_all(task, list(sources))
    scores = [ChainMap(*each) for each in zip(*(s for _, s in learned.values()), strict=True)]
    model, held_out = _calibrate(task, scores, leaky=lack == TOO_ALIKE)
    model = replace(model, sources={name: each[0] for name, each in learned.items()})
    model = measured(model, held_out, lack)
    if not counted:
        vars(model)["layers"] = model.layers_from(features)  # saves working them out again
    return model, held_out
