"""Learning from unlabelled texts too, by expectation-maximisation (Nigam et al. 2000)."""

from dataclasses import replace
from typing import Any

import numpy as np

from bayes.answers.estimate import estimate_of
from bayes.errors import BayesError
from bayes.kernels.linear import EXTRA
from bayes.messages import Message
from bayes.model.counts import Counts
from bayes.model.heads.head import Head
from bayes.model.heads.held_out import HeldOut
from bayes.model.rows import Rows
from bayes.model.table import Sparse
from bayes.model.trained import Model
from bayes.model.vocabulary import Vocabulary
from bayes.model.weights import add_up
from bayes.parallel import Progress, in_threads, tracked
from bayes.text.buffers import pieces
from bayes.text.walker import Walker
from bayes.training.held.calibration import Targets, fit_head, softmax
from bayes.training.held.holdout import Fold, hold_out
from bayes.training.held.out_of_scope import fit_scope
from bayes.training.reading.counting import count, counts_of
from bayes.training.reading.intake import Corpus
from bayes.training.reading.spill import RowStore, Sample
from bayes.training.trainer import measured, train

ROUNDS = 4
ROW_WEIGHT = 10  # a labelled row against an unlabelled one
_SURE = 0.7  # the share of each class's guesses that a round counts
_SHARPNESS = 4.0
_PIECE = 1 << 20


def read_unlabelled(walker: Walker, texts: Any, threads: int | None) -> Rows:
    """The distinct texts, or a sample of them if they are very many."""
    sample = Sample(100_000, 2e7)
    for rows, _ in in_threads(
        lambda piece: count(walker, walker.prepare(piece), np.zeros(len(piece), np.int32)),
        pieces(texts, _PIECE),
        threads,
    ):
        if rows.sizes.any():
            sample.add(rows.take(np.flatnonzero(rows.sizes)))
    if not sample.parts:
        raise BayesError(Message("training.unlabelled_blank"))
    rows = sample.rows()
    return replace(rows, weights=np.ones(len(rows)))


def _guess(logits: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class, with the classes held to `shares`, and whether it is among the surest."""
    logits = logits - logits.mean(axis=1, keepdims=True)
    chances = softmax(logits * (_SHARPNESS / (logits.std() + 1e-9))) + 1e-12
    for _ in range(30):
        chances *= shares / chances.mean(axis=0)
        chances /= chances.sum(axis=1, keepdims=True)
    classes, confidence = chances.argmax(axis=1).astype(np.int32), chances.max(axis=1)
    sure = np.zeros(len(classes), bool)
    for number in np.unique(classes):
        own = classes == number
        sure[own] = confidence[own] >= np.quantile(confidence[own], 1 - _SURE)
    return classes, sure


class _Learner:
    def __init__(self, corpus: Corpus, start: Model, unlabelled: Rows) -> None:
        self.corpus, self.start, self.unlabelled = corpus, start, unlabelled
        self.svm = start.recipe.method == "nbsvm"
        self.classes = len(corpus.labels)
        self.prior_slope = 1.0  # against the other sources, once labelled rows have weighed it

    def _counts(self, rows: Rows) -> Counts:
        tables = [
            count(self.corpus.walker, r.texts, r.classes, r.weights)[1] for r in rows.split(_PIECE)
        ]
        return counts_of(rows, Sparse.total(tables), self.classes)

    def train(
        self,
        counts: Counts,
        rows: list[Rows] | None,
        calibrated: bool = False,
        every_row: bool = False,
    ) -> tuple[Model, HeldOut | None]:
        """Train `nbsvm` on `rows`, or without them `nb`."""
        with RowStore() as store:
            for some in rows or []:
                store.add(some)
            places = np.arange(self.classes, dtype=np.int32)
            sample = self.corpus.sample  # which the prior learns from, so no held row may stay
            sample = (
                sample.take(np.flatnonzero(np.isin(sample.digests, rows[0].digests)))
                if rows
                else sample
            )
            corpus = replace(self.corpus, counts=counts, sample=sample, store=store, places=places)
            return train(
                corpus,
                self.start,
                1,
                method="nbsvm" if rows else "nb",
                calibrated=calibrated,
                every_row=every_row,
            )

    def _weighed(self, model: Model) -> Model:
        if not model.prior:
            return model
        head = replace(model.head, slopes=model.head.slopes | {"prior": self.prior_slope})
        return replace(model, heads={**model.heads, "nbsvm": head})

    def logits(self, model: Model, rows: Rows) -> np.ndarray:
        return add_up(model.layers, model.walker.arguments(rows.texts))[:, :-EXTRA]

    def model(self, labelled: Rows) -> Model:
        unlabelled, counts = self.unlabelled, self._counts(labelled)
        # However many the unlabelled rows are, together they weigh at most five times the labelled.
        weight = min(max(ROW_WEIGHT, len(unlabelled) // (5 * len(labelled))), 1000)
        shares = counts.rows + np.where(self.corpus.counts.rows, 0.5, 1e-9)
        shares /= shares.sum()
        model = self._weighed(self.train(counts, [labelled])[0])
        for _ in range(ROUNDS):
            classes, sure = _guess(self.logits(model, unlabelled), shares)
            guessed = replace(unlabelled, classes=classes).take(np.flatnonzero(sure))
            model = self.train(counts * weight + self._counts(guessed), None)[0]
        classes, _ = _guess(self.logits(model, unlabelled), shares)
        guessed = replace(unlabelled, classes=classes)
        counts = replace(counts * weight + self._counts(guessed), exact=False)
        guessed = replace(guessed, weights=guessed.weights / weight)
        model = self.train(counts, [labelled, guessed] if self.svm else None)[0]
        return replace(self._weighed(model), row_weight=weight)


def train_with_unlabelled(
    corpus: Corpus,
    start: Model,
    texts: Any,
    threads: int | None,
    every_row: bool,
    progress: Progress,
) -> tuple[Model, HeldOut | None]:
    """Labels steer the guesses, so a row is held out only if all the rounds run without it."""
    assert corpus.store
    labelled = Rows.join(list(corpus.store.drain(corpus.places, _PIECE)))
    learner = _Learner(corpus, start, read_unlabelled(corpus.walker, texts, threads))
    rows = corpus.counts.rows
    folds, lack = hold_out(
        corpus, Vocabulary.of(corpus.counts, start.recipe), rows.sum(), every_row, threads
    )
    plain, plain_held_out = learner.train(
        corpus.counts, [labelled] if learner.svm else None, True, every_row
    )
    if plain.prior:
        learner.prior_slope = plain.head.slopes["prior"]

    def run(fold: Fold | None) -> Any:
        if fold is None:
            return learner.model(labelled)
        seen = labelled.take(np.flatnonzero(fold.trains_on(labelled.digests)))
        return learner.logits(learner.model(seen), fold.scored)

    jobs = [None, *folds]
    model, *scores = tracked(in_threads(run, jobs, threads), jobs, progress)
    used = Message("training.unlabelled_used", n=len(learner.unlabelled), weight=model.row_weight)
    model = replace(model, unmeasured=lack or model.unmeasured)
    if not folds:
        corpus.notes.append(used)
        return model, None
    held, logits = Rows.join([fold.scored for fold in folds]), {"all": np.concatenate(scores)}
    targets, none = Targets(held.classes, held.relative_weights, 0.0 * rows), np.zeros(len(rows))
    fitted, log_odds = fit_head(Head({"all": 0.6}, none, 0), logits, targets, rows, keep_bias=True)
    heads = {
        name: replace(head * fitted.slopes["all"], curve=fitted.curve)
        for name, head in model.heads.items()
    }
    vocabulary = Vocabulary.of(model.counts, model.recipe)
    traits = vocabulary.traits(vocabulary.encode(model.walker, held), model.row_weight)
    familiarity, words, known_words = traits
    held_out = HeldOut(held.classes, log_odds, familiarity, words, known_words, targets.weights)
    model = measured(fit_scope(replace(model, heads=heads), held_out), held_out, lack)
    before, after = estimate_of(plain), estimate_of(model)
    noise = np.sqrt(0.1 / len(held))  # about the standard error of a difference on the same rows
    if before and after and before.accuracy > after.accuracy + noise:
        corpus.notes.append(
            Message("training.unlabelled_harm", before=before.accuracy, after=after.accuracy)
        )
        return plain, plain_held_out
    corpus.notes.append(used)
    return model, held_out
