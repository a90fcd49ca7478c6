"""From a corpus to a calibrated model, new or carried on from an earlier one.

Part of the sample is left out of the counts and of the descent, fold by fold, beside the training
on all rows. Those rows' scores give the head and the estimate of accuracy.
"""

from dataclasses import dataclass, replace

import numpy as np

from bayes.kernels.walk import GIST_SHIFT, LOW
from bayes.model.calibration import FEWEST_ROWS, Head, fit_head
from bayes.model.counts import Counts
from bayes.model.intake import Corpus
from bayes.model.ratios import Ratios
from bayes.model.refinement import Descent, Earlier, Matrix, Refinement, blocks
from bayes.model.rows import Rows
from bayes.model.state import Estimate, Model
from bayes.model.vocabulary import Encoded, Vocabulary
from bayes.parallel import Progress, in_threads, unwatched

FOLDS = 5
ENOUGH = 2500  # left-out rows, after which no further fold is run
_MODESTY = 0.6  # of a head that too few rows have vouched for
_PIECE = 1 << 20
_MOST_SCORES = 6_000_000  # sampled rows × classes


@dataclass(frozen=True)
class LeftOut:
    """Out-of-sample log-odds of distinct training rows."""

    classes: np.ndarray
    logits: np.ndarray

    @property
    def estimate(self) -> Estimate:
        return Estimate(int((self.logits.argmax(axis=1) == self.classes).sum()), len(self.classes))


def fold_of(digests: np.ndarray) -> np.ndarray:
    """Texts that differ only in punctuation share a fold, so that neither gives the other away."""
    return (digests >> GIST_SHIFT) % FOLDS


def split_folds(sample: Rows, enough: float) -> list[tuple[int, Rows]]:
    """The numbers and rows of as many folds as it takes to leave out `enough` rows."""
    numbers, folds, left_out = fold_of(sample.digests), [], 0
    for number in range(FOLDS):
        chosen = np.flatnonzero(numbers == number)
        if left_out < enough and 0 < len(chosen) < len(sample):
            folds.append((number, sample.take(chosen)))
            left_out += len(chosen)
    return folds


@dataclass(frozen=True)
class _Fold:
    number: int
    highest: np.uint64  # digest in the sample
    rows: Rows
    encoded: Encoded
    ratios: Ratios
    scores: dict[str, np.ndarray]

    def trains_on(self, piece: Encoded) -> np.ndarray:
        return (piece.digests > self.highest) | (fold_of(piece.digests) != self.number)


class _Trainer:
    def __init__(self, corpus: Corpus, start: Model, threads: int | None) -> None:
        self.corpus, self.start = corpus, start
        self.threads = threads if len(corpus.counts.table) > 20_000 else 1  # or they cost more
        self.classes = len(corpus.labels)
        self.counts = (start.counts + corpus.counts).within(start.budget)
        # New rows can move only their own features, so an update never touches the rest.
        self.vocabulary = Vocabulary.of(
            self.counts, corpus.counts.table.keys if start.heads else None
        )
        self.vocabulary.index  # noqa: B018  # built once, before the threads need it

    def folds(self, enough: float) -> list[_Fold]:
        sample = self.corpus.sample
        if enough == ENOUGH:
            highest = sample.digests[min(_MOST_SCORES // self.classes, len(sample)) - 1]
            sample = sample.slice(0, int(np.searchsorted(sample.digests, highest, "right")))
            enough = 1000 if len(blocks(self.classes)) > 1 else enough  # each fold then costs much
        jobs = [(number, sample.digests[-1], rows) for number, rows in split_folds(sample, enough)]
        return list(in_threads(self._fold, jobs, self.threads))

    def _fold(self, job: tuple[int, np.uint64, Rows]) -> _Fold:
        corpus, rows = self.corpus, job[2]
        encoded = self._encode(rows)
        ratios = Ratios.of(self.vocabulary, self.counts, without=(rows, encoded)).on(
            self.start.ground
        )
        scores = ratios.run_sums(encoded)
        if corpus.store:
            scores["margins"] = np.zeros((len(rows), self.classes))
        if self.start.base:
            walked = corpus.walker.arguments(rows.texts)
            scores["base"] = np.sum([layer.scores(walked) for layer in self.start.base.layers], 0)
        return _Fold(*job, encoded, ratios, scores)

    def _encode(self, rows: Rows) -> Encoded:
        return self.vocabulary.encode(self.corpus.walker, rows)

    def _earlier(self) -> Earlier | None:
        if not self.start.refinement:
            return None
        keys = self.vocabulary.keys
        old = self.start.counts.table.select(keys)
        frequency = np.bincount(np.searchsorted(keys, old.entries & ~LOW), old.values, len(keys))
        return Earlier(self.start.refinement, frequency, int(self.start.counts.rows.sum()))

    def refine(self, ratios: Ratios, folds: list[_Fold], progress: Progress) -> Refinement:
        """Run the descent on all rows, and fill in each fold's margins."""
        store, earlier = self.corpus.store, self._earlier()
        assert store
        pieces = store.drain(self.corpus.places, _PIECE)
        matrix = Matrix(in_threads(self._encode, pieces, self.threads), store.shelf)

        def run(job: tuple[range, _Fold | None]) -> Refinement | None:
            block, fold = job
            descent = Descent(fold.ratios if fold else ratios, block, earlier)
            descent.run(matrix, fold.trains_on if fold else None, biased=not self.start.base)
            if not fold:
                return descent.result()
            fold.scores["margins"][:, block] = descent.margins(fold.encoded)
            return None

        jobs = [(block, fold) for fold in [None, *folds] for block in blocks(self.classes)]
        results = []
        for done, result in enumerate(in_threads(run, jobs, self.threads), 1):
            progress(done / len(jobs))
            results += [result] if result else []
        refinement = Refinement.total(results)
        return refinement.over(earlier.refinement, self.vocabulary.keys) if earlier else refinement

    def calibrate(
        self, heads: dict[str, Head], folds: list[_Fold], lopsided: bool
    ) -> tuple[dict[str, Head], LeftOut]:
        scores = {name: np.concatenate([f.scores[name] for f in folds]) for name in folds[0].scores}
        truth = np.concatenate([fold.rows.classes for fold in folds])
        # A row whose whole class was left out with it says nothing about the head.
        fair = np.concatenate([fold.ratios.rows[fold.rows.classes] > 0 for fold in folds])
        fair_scores = {name: each[fair] for name, each in scores.items()}
        rows = self.counts.rows
        trust = min(3 * self.corpus.counts.rows.sum() / rows.sum(), 1)  # in new rows, against old

        def fit(head: Head) -> Head:
            return head.toward(fit_head(head, fair_scores, truth[fair], rows, lopsided), trust)

        if rows.all():
            heads = dict(zip(heads, in_threads(fit, heads.values(), self.threads), strict=True))
        logits = heads["nbsvm" if self.corpus.store else "nb"].logits(scores, rows)
        return heads, LeftOut(truth, logits)


def untrained(corpus: Corpus, budget: int) -> Model:
    return Model(corpus.walker, corpus.labels, Counts.none(len(corpus.labels)), {}, budget=budget)


def train(
    corpus: Corpus,
    start: Model,
    threads: int | None,
    enough: float = ENOUGH,
    progress: Progress = unwatched,
    lopsided: bool = False,
) -> tuple[Model, LeftOut | None]:
    """Add the corpus to `start`, which has the same labels: as `nbsvm` if the corpus kept its
    rows, else as `nb`. `enough` is how many rows to leave out; with 0 the head stays as it is.
    `lopsided` rows, whose mix of classes is not the model's, can teach the head only its slopes.
    """
    trainer = _Trainer(corpus, start, threads)
    ratios = Ratios.of(trainer.vocabulary, trainer.counts).on(start.ground)
    folds = trainer.folds(enough)
    refinement = trainer.refine(ratios, folds, progress) if corpus.store else None
    heads = start.heads or {
        method: Head.default(method, len(corpus.labels), on_base=bool(start.base))
        for method in (["nb", "nbsvm"] if refinement else ["nb"])
    }
    heads, left_out = trainer.calibrate(heads, folds, lopsided) if folds else (heads, None)
    if not start.heads and not start.base and trainer.counts.rows.sum() < FEWEST_ROWS:
        heads = {name: head * _MODESTY for name, head in heads.items()}
    model = start.changed(
        counts=trainer.counts,
        heads=heads,
        refinement=refinement,
        phrases=start.phrases.including(corpus.sample),
    )
    if left_out and not lopsided:
        model = replace(model, estimate=left_out.estimate)
    if not start.heads:
        vars(model)["layers"] = model.layers_from(ratios)  # saves working the ratios out again
    return model, left_out
