"""From a corpus to a calibrated model, new or carried on from an earlier one.

Part of the sample is held out of the counts and of the descent, fold by fold, beside the training
on all rows. Those rows' scores give the head and the estimate of accuracy.
"""

from dataclasses import dataclass, replace

import numpy as np

from bayes.model.calibration import FEWEST_ROWS, Head, Targets, fit_head
from bayes.model.counts import Counts
from bayes.model.estimate import (
    NOT_A_SAMPLE,
    NOT_MEASURED,
    SEEN,
    TOO_ALIKE,
    TOO_FEW,
    HeldOut,
    Traits,
)
from bayes.model.holdout import FOLDS, MOST_FOLDS, Fold, hold_out
from bayes.model.intake import Corpus
from bayes.model.previous import Previous
from bayes.model.ratios import Ratios
from bayes.model.refinement import Descent, Matrix, Refinement, blocks
from bayes.model.rows import Rows
from bayes.model.state import Model
from bayes.model.vocabulary import Encoded, Vocabulary
from bayes.parallel import Progress, in_threads, unwatched

_MODESTY = 0.6  # of a head that too few rows have vouched for
_PIECE = 1 << 20


@dataclass(frozen=True)
class _Scored:
    """A fold's rows, scored without it."""

    fold: Fold
    ratios: Ratios
    scores: dict[str, np.ndarray]


class _Trainer:
    def __init__(self, corpus: Corpus, start: Model, threads: int | None) -> None:
        self.corpus, self.start = corpus, start
        self.threads = threads if len(corpus.counts.table) > 20_000 else 1  # or they cost more
        self.classes, self.method = len(corpus.labels), "nbsvm" if corpus.store else "nb"
        self.counts = (start.counts + corpus.counts).within(start.budget)
        # New rows can move only their own features, so an update never touches the rest.
        self.vocabulary = Vocabulary.of(
            self.counts, corpus.counts.table.keys if start.heads else None
        )
        self.vocabulary.index  # noqa: B018  # built once, before the threads need it
        self.previous = None
        if start.heads or start.base:
            self.previous = Previous(start, corpus, self.vocabulary.keys)
        self.heads = start.heads or {
            method: Head.default(method, self.classes, start.base.curve if start.base else None)
            for method in dict.fromkeys(["nb", self.method])
        }

    def score(self, fold: Fold) -> _Scored:
        ratios = Ratios.of(self.vocabulary, self.counts, fold.held).on(self.start.ground)
        scores = ratios.run_sums(fold.encoded)
        if self.corpus.store:
            scores["margins"] = np.zeros((len(fold.scored), self.classes))
        if self.previous and self.start.base:
            scores["base"] = self.previous.base_scores(fold.scored)
        return _Scored(fold, ratios, scores)

    def _encode(self, rows: Rows) -> tuple[Encoded, np.ndarray | None]:
        margins = self.previous.base_margins(rows, self.heads["nbsvm"]) if self.previous else None
        return self.vocabulary.encode(self.corpus.walker, rows), margins

    def refine(self, ratios: Ratios, folds: list[_Scored], progress: Progress) -> Refinement:
        """Run the descent on all rows, and fill in each fold's margins."""
        store, earlier = self.corpus.store, self.previous.earlier() if self.previous else None
        assert store
        pieces = store.drain(self.corpus.places, _PIECE)
        matrix = Matrix(in_threads(self._encode, pieces, self.threads), store.shelf)

        def run(job: tuple[range, _Scored | None]) -> Refinement | None:
            block, held = job
            descent = Descent(held.ratios if held else ratios, block, earlier)
            descent.run(matrix, held.fold.trains_on if held else None)
            if not held:
                return descent.result()
            held.scores["margins"][:, block] = descent.margins(held.fold.encoded)
            return None

        jobs = [(block, fold) for fold in [None, *folds] for block in blocks(self.classes)]
        results = []
        for done, result in enumerate(in_threads(run, jobs, self.threads), 1):
            progress(done / len(jobs))
            results += [result] if result else []
        refinement, old = Refinement.total(results), self.start.refinement
        return refinement.over(old, self.vocabulary.keys) if old else refinement

    def calibrate(
        self, folds: list[_Scored], leaky: bool
    ) -> tuple[dict[str, Head], HeldOut | None]:
        """The heads, and those held-out rows that can stand for the texts to come."""
        rows = self.counts.rows
        if not folds or not rows.all() or self.classes < 2:
            return self.heads, None
        scores = {name: np.concatenate([f.scores[name] for f in folds]) for name in folds[0].scores}
        held = Rows.join([f.fold.scored for f in folds])
        # A row whose whole class was held out with it says nothing about the head.
        weights = np.concatenate([f.ratios.rows[f.fold.scored.classes] > 0 for f in folds]) * 1.0
        traits = Traits(*self.vocabulary.traits(Encoded.join([f.fold.encoded for f in folds])))
        weights *= traits.familiarity < SEEN if leaky else 1
        targets, fair = Targets(held.classes, weights, 0.0 * rows), np.ones(len(held), bool)
        if self.previous:
            targets, fair = self.previous.targets(held, weights)
        trust = self.previous.trust if self.previous else 1.0

        def fit(method: str) -> tuple[Head, np.ndarray]:
            # Counts favour no batch, so even one class shows how steep their slopes should be.
            slopes_only = method == "nb" and bool(self.previous and self.previous.lopsided)
            head, aim = (
                self.heads[method],
                replace(targets, skew=0.0 * rows) if slopes_only else targets,
            )
            fitted, logits = fit_head(head, scores, aim, rows, keep_bias=slopes_only)
            logits = trust * logits + (1 - trust) * head.logits(scores, rows)
            return head.toward(fitted, trust), logits

        fits = list(in_threads(fit, self.heads, self.threads))
        heads, logits = (
            dict(zip(self.heads, each, strict=True)) for each in zip(*fits, strict=True)
        )
        return heads, HeldOut(held.classes, logits[self.method], traits)[fair]


def untrained(corpus: Corpus, budget: int) -> Model:
    return Model(corpus.walker, corpus.labels, Counts.none(len(corpus.labels)), {}, budget=budget)


def train(
    corpus: Corpus,
    start: Model,
    threads: int | None,
    progress: Progress = unwatched,
    *,
    calibrated: bool = True,
    every_row: bool = False,
) -> tuple[Model, HeldOut | None]:
    """Add the corpus to `start`, which has the same labels: as `nbsvm` if the corpus kept its
    rows, else as `nb`. Unless `calibrated`, no row is held out and the head stays as it is.
    With `every_row`, each row of the sample is held out in turn.
    """
    trainer = _Trainer(corpus, start, threads)
    vocabulary, total = trainer.vocabulary, int(trainer.counts.rows.sum())
    ratios = Ratios.of(vocabulary, trainer.counts).on(start.ground)
    split: list[Fold] = []
    lack: str | None = None
    if calibrated:
        most = FOLDS if trainer.previous else MOST_FOLDS
        split, lack = hold_out(corpus, vocabulary, total, every_row, trainer.threads, most)
    if not trainer.previous and (lack == TOO_FEW or total < FEWEST_ROWS):
        trainer.heads = {name: head * _MODESTY for name, head in trainer.heads.items()}
    folds = list(in_threads(trainer.score, split, trainer.threads))
    refinement = trainer.refine(ratios, folds, progress) if corpus.store else None
    heads, held_out = trainer.calibrate(folds, leaky=lack == TOO_ALIKE)
    model = start.changed(
        counts=trainer.counts,
        heads=heads,
        refinement=refinement,
        phrases=start.phrases.including(corpus.sample),
        unmeasured=NOT_A_SAMPLE if trainer.previous else lack or NOT_MEASURED,
    ).measured(None if lack else held_out)
    if not start.heads:
        vars(model)["layers"] = model.layers_from(ratios)  # saves working the ratios out again
    return model, held_out
