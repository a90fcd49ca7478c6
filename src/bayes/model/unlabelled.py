"""Learning from unlabelled texts too, by expectation-maximisation (Nigam et al. 2000)."""

from dataclasses import replace
from typing import Any

import numpy as np

from bayes.errors import BayesError
from bayes.model.calibration import Head, fit_head, softmax
from bayes.model.counts import Counts, count, counts_of
from bayes.model.intake import Corpus
from bayes.model.rows import Rows, RowStore, Sample
from bayes.model.sparse import Sparse
from bayes.model.state import Model
from bayes.model.training import LeftOut, fold_of, split_folds, train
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
        self, counts: Counts, rows: list[Rows] | None, enough: float = 0
    ) -> tuple[Model, LeftOut | None]:
        """Train `nbsvm` on `rows`, or without them `nb`."""
        with RowStore() as store:
            for some in rows or []:
                store.add(replace(some, copies=some.copies.astype(np.float32)))
            places, kept = np.arange(self.classes, dtype=np.int32), store if rows else None
            corpus = replace(self.corpus, counts=counts, store=kept, places=places)
            return train(corpus, self.start, 1, enough)

    def logits(self, model: Model, rows: Rows) -> np.ndarray:
        return model.layers[0].scores(model.walker.arguments(rows.texts))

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
    enough: float,
    progress: Progress,
) -> tuple[Model, LeftOut | None]:
    """Labels steer the guesses, so a row is left out only if all the rounds run without it."""
    assert corpus.store
    labelled = Rows.join(list(corpus.store.drain(corpus.places, _PIECE)))
    learner = _Learner(corpus, start, _read(corpus, texts, threads), method == "nbsvm")
    folds = split_folds(corpus.sample, enough)

    def run(fold: tuple[int, Rows] | None) -> Any:
        if fold is None:
            return learner.model(labelled)
        seen = labelled.take(np.flatnonzero(fold_of(labelled.digests) != fold[0]))
        return learner.logits(learner.model(seen), fold[1])

    results = []
    for result in in_threads(run, [None, *folds], threads):
        results.append(result)
        progress(len(results) / (len(folds) + 1))
    model, *scores = results
    used = (
        f"Also learned from {len(learner.unlabelled):,} distinct unlabelled texts. In the model's "
        f"count of rows, {model.row_weight} of them make one."
    )
    if not scores:
        corpus.notes.append(used)
        return model, None
    held, logits = Rows.join([rows for _, rows in folds]), {"all": np.concatenate(scores)}
    rows = corpus.counts.rows
    fitted = fit_head(Head({"all": 0.6}, np.zeros(len(rows)), 0), logits, held.classes, rows, True)
    heads = {name: head * fitted.slopes["all"] for name, head in model.heads.items()}
    left_out = LeftOut(held.classes, fitted.logits(logits, rows))
    plain, plain_left_out = learner.train(
        corpus.counts, [labelled] if learner.refined else None, enough
    )
    noise = np.sqrt(0.1 / len(held))  # about the standard error of a difference on the same rows
    if plain.estimate and plain.estimate.accuracy > left_out.estimate.accuracy + noise:
        corpus.notes.append(
            f"The unlabelled texts were not used: they lowered the held-out accuracy from "
            f"{plain.estimate.accuracy:.1%} to {left_out.estimate.accuracy:.1%}."
        )
        return plain, plain_left_out
    corpus.notes.append(used)
    return replace(model, heads=heads, estimate=left_out.estimate), left_out
