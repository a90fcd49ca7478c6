"""Learning from unlabelled texts too, by expectation-maximisation (Nigam et al. 2000)."""

from dataclasses import replace
from typing import Any

import numpy as np

from bayes.errors import BayesError
from bayes.kernels.linear import EXTRA
from bayes.model.calibration import Head, Targets, fit_head, softmax
from bayes.model.counts import Counts, count, counts_of
from bayes.model.estimate import HeldOut, Traits
from bayes.model.holdout import Fold, hold_out
from bayes.model.intake import Corpus
from bayes.model.rows import Rows, RowStore, Sample
from bayes.model.sparse import Sparse
from bayes.model.state import Model
from bayes.model.training import train
from bayes.model.vocabulary import Vocabulary
from bayes.model.weights import add_up
from bayes.parallel import Progress, in_threads
from bayes.text.buffers import pieces

ROUNDS = 4
ROW_WEIGHT = 10  # a labelled row against an unlabelled one
_SURE = 0.7  # the share of each class's guesses that a round counts
_SHARPNESS = 4.0
_PIECE = 1 << 20


def _read(corpus: Corpus, texts: Any, threads: int | None) -> Rows:
    """The distinct texts, or a sample of them if they are very many."""
    walker, sample = corpus.walker, Sample(100_000, 2e7)
    for rows, _ in in_threads(
        lambda piece: count(walker, walker.prepare(piece), np.zeros(len(piece), np.int32)),
        pieces(texts, _PIECE),
        threads,
    ):
        if rows.sizes.any():
            sample.add(rows.take(np.flatnonzero(rows.sizes)))
    if not sample.parts:
        raise BayesError("There are no unlabelled texts: all of them are blank.")
    return sample.rows()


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
    def __init__(self, corpus: Corpus, start: Model, unlabelled: Rows, refined: bool) -> None:
        self.corpus, self.start, self.unlabelled, self.refined = corpus, start, unlabelled, refined
        self.classes = len(corpus.labels)

    def _counts(self, rows: Rows) -> Counts:
        tables = [count(self.corpus.walker, r.texts, r.classes)[1] for r in rows.split(_PIECE)]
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
                store.add(replace(some, copies=some.copies.astype(np.float32)))
            places, kept = np.arange(self.classes, dtype=np.int32), store if rows else None
            corpus = replace(self.corpus, counts=counts, store=kept, places=places)
            return train(corpus, self.start, 1, calibrated=calibrated, every_row=every_row)

    def logits(self, model: Model, rows: Rows) -> np.ndarray:
        return add_up(model.layers, model.walker.arguments(rows.texts))[:, :-EXTRA]

    def model(self, labelled: Rows) -> Model:
        unlabelled, counts = self.unlabelled, self._counts(labelled)
        # However many the unlabelled rows are, together they weigh at most five times the labelled.
        weight = min(max(ROW_WEIGHT, len(unlabelled) // (5 * len(labelled))), 1000)
        shares = (counts.rows + 0.5) / (counts.rows + 0.5).sum()
        model = self.train(counts, [labelled])[0]
        for _ in range(ROUNDS):
            classes, sure = _guess(self.logits(model, unlabelled), shares)
            guessed = replace(unlabelled, classes=classes).take(np.flatnonzero(sure))
            model = self.train(counts * weight + self._counts(guessed), None)[0]
        classes, _ = _guess(self.logits(model, unlabelled), shares)
        guessed = replace(unlabelled, classes=classes, copies=np.full(len(classes), 1 / weight))
        counts = replace(counts * weight + self._counts(guessed), exact=False)
        model = self.train(counts, [labelled, guessed] if self.refined else None)[0]
        return replace(model, row_weight=weight)


def train_with_unlabelled(
    corpus: Corpus,
    start: Model,
    texts: Any,
    method: str,
    threads: int | None,
    every_row: bool,
    progress: Progress,
) -> tuple[Model, HeldOut | None]:
    """Labels steer the guesses, so a row is held out only if all the rounds run without it."""
    assert corpus.store
    labelled = Rows.join(list(corpus.store.drain(corpus.places, _PIECE)))
    learner = _Learner(corpus, start, _read(corpus, texts, threads), method == "nbsvm")
    rows = corpus.counts.rows
    folds, lack = hold_out(
        corpus, Vocabulary.of(corpus.counts), int(rows.sum()), every_row, threads
    )

    def run(fold: Fold | None) -> Any:
        if fold is None:
            return learner.model(labelled)
        seen = labelled.take(np.flatnonzero(fold.trains_on(labelled.digests)))
        return learner.logits(learner.model(seen), fold.scored)

    results = []
    for result in in_threads(run, [None, *folds], threads):
        results.append(result)
        progress(len(results) / (len(folds) + 1))
    model, *scores = results
    used = (
        f"Also learned from {len(learner.unlabelled):,} distinct unlabelled texts. In the model's "
        f"count of rows, {model.row_weight} of them make one."
    )
    model = replace(model, unmeasured=lack or model.unmeasured)
    if not folds:
        corpus.notes.append(used)
        return model, None
    held, logits = Rows.join([fold.scored for fold in folds]), {"all": np.concatenate(scores)}
    targets, none = Targets(held.classes, np.ones(len(held)), 0.0 * rows), np.zeros(len(rows))
    fitted, log_odds = fit_head(Head({"all": 0.6}, none, 0), logits, targets, rows, keep_bias=True)
    heads = {
        name: replace(head * fitted.slopes["all"], curve=fitted.curve)
        for name, head in model.heads.items()
    }
    vocabulary = Vocabulary.of(model.counts)
    traits = Traits(*vocabulary.traits(vocabulary.encode(model.walker, held), model.row_weight))
    held_out = HeldOut(held.classes, log_odds, traits)
    model = replace(model, heads=heads).measured(None if lack else held_out)
    plain, plain_held_out = learner.train(
        corpus.counts, [labelled] if learner.refined else None, True, every_row
    )
    before, after = plain.estimate(None), model.estimate(None)
    noise = np.sqrt(0.1 / len(held))  # about the standard error of a difference on the same rows
    if before and after and before.accuracy > after.accuracy + noise:
        corpus.notes.append(
            f"The unlabelled texts were not used: they lowered the held-out accuracy from "
            f"{before.accuracy:.1%} to {after.accuracy:.1%}."
        )
        return plain, plain_held_out
    corpus.notes.append(used)
    return model, held_out
