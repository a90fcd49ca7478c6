"""How each source of scores is trained: on all the rows, and without each fold in turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from bayes.model.heads.head import Scores
from bayes.model.ratios import RUNS, Ratios
from bayes.model.rows import Rows
from bayes.model.sources import NaiveBayes, Source, Svm
from bayes.model.table import Sparse
from bayes.model.trained import Model
from bayes.model.vocabulary import Encoded
from bayes.parallel import Progress, beside, in_threads, tracked
from bayes.training.earlier.previous import Previous
from bayes.training.held.holdout import Fold
from bayes.training.pretrained import learn_prior, may_help, unfitted_prior
from bayes.training.reading.intake import Corpus
from bayes.training.svm import Descent, Matrix, blocks, epochs_for

_PIECE = 1 << 19


@dataclass(frozen=True)
class Task:
    corpus: Corpus
    model: Model  # the one to carry on from, with the corpus in its counts already
    previous: Previous | None  # None for a new model
    features: Ratios
    folds: Sequence[tuple[Fold, Ratios]]  # each with the features as they are without it
    threads: int | None
    progress: Progress


# Gives the source, and each fold's scores from a source that has not seen that fold.
Learner = Callable[[Task], tuple[Source, Sequence[Scores]]]


def _naive_bayes(task: Task) -> tuple[Source, Sequence[Scores]]:
    if not any(head.slopes[RUNS[0]] for head in task.model.heads.values()):
        return NaiveBayes(), [{} for _ in task.folds]
    return NaiveBayes(), [features.run_sums(fold.encoded) for fold, features in task.folds]


def _compressed(task: Task) -> tuple[Source, Sequence[Scores]]:
    assert task.previous
    scores = [task.previous.compressed_scores(fold.scored) for fold, _ in task.folds]
    return task.model.sources["compressed"], [{"compressed": each} for each in scores]


def _svm(task: Task) -> tuple[Source, Sequence[Scores]]:
    corpus, model, previous = task.corpus, task.model, task.previous
    vocabulary, classes = task.features.vocabulary, len(corpus.labels)

    def encode(rows: Rows) -> tuple[Encoded, np.ndarray | None]:
        margins = previous.compressed_margins(rows, model.head) if previous else None
        return vocabulary.encode(corpus.walker, rows), margins

    assert corpus.store
    pieces = in_threads(encode, corpus.store.drain(corpus.places, _PIECE), task.threads)
    earlier = previous.earlier() if previous else None
    margins = [np.zeros((len(fold.scored), classes)) for fold, _ in task.folds]
    recipe = model.recipe
    if not previous:
        distinct = corpus.size * len(corpus.sample) / corpus.sample.copies.sum()
        recipe = replace(recipe, epochs=epochs_for(recipe, distinct, corpus.counts.rows))
    jobs = list(product([None, *range(len(margins))], blocks(classes, model.multi_label)))
    # An update also looks at the first piece beforehand, so it keeps them all.
    matrix = Matrix(pieces, corpus.store.spill, np.inf if earlier else len(jobs) * recipe.epochs)

    def run(job: tuple[int | None, range]) -> Svm | None:
        number, block = job
        fold, features = (None, task.features) if number is None else task.folds[number]
        descent = Descent(features, recipe, block, earlier)
        descent.run(matrix, fold.trains_on if fold else None)
        if number is None or not fold:
            return descent.result()
        margins[number][:, block] = descent.margins(fold.encoded)
        return None

    parts = list(filter(None, tracked(in_threads(run, jobs, task.threads), jobs, task.progress)))
    table = Sparse.total([part.table for part in parts])
    if model.svm:  # the earlier weights stay for all other features
        table = model.svm.table + (table + model.svm.table.select(vocabulary.keys) * -1)
    for each in margins if classes == 2 and not model.multi_label else ():
        each[:, 0] = -each[:, 1]
    svm = Svm(table, np.sum([part.intercept for part in parts], axis=0), model.multi_label)
    return svm, [{"margins": each} for each in margins]


def _prior(task: Task) -> tuple[Source, Sequence[Scores]]:
    folds = [fold for fold, _ in task.folds]
    rows = task.corpus.sample
    if task.previous:
        rows = replace(rows, weights=rows.weights * task.previous.typicality(rows))
    return learn_prior(task.model, rows, folds, task.threads)


LEARNERS: dict[str, Learner] = {
    "counts": _naive_bayes,
    "svm": _svm,
    "prior": _prior,
    "compressed": _compressed,
}


def learn_all(task: Task, names: Sequence[str]) -> dict[str, tuple[Source, Sequence[Scores]]]:
    """The SVM takes longest, so the others train beside it."""

    def learn(svm: bool) -> dict[str, tuple[Source, Sequence[Scores]]]:
        return {name: LEARNERS[name](task) for name in names if (name == "svm") == svm}

    longest, others = beside(partial(learn, True), partial(learn, False), task.threads)
    return {name: (longest | others)[name] for name in names}


def unfitted_sources(model: Model, corpus: Corpus) -> dict[str, Source]:
    """The sources that the model's method calls for, empty where it has none yet."""
    sources: dict[str, Source] = {"counts": NaiveBayes()}
    if model.recipe.method == "nbsvm":
        sources["svm"] = Svm(
            Sparse.empty(np.float32), np.zeros(len(model.labels)), model.multi_label
        )
        if model.recipe.pretrained and not model.sources and may_help(corpus):
            sources["prior"] = unfitted_prior(model)
    return sources | dict(model.sources)
