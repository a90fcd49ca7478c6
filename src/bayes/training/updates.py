"""Change a model without its old data: learn, forget and merge."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes.errors import BayesError, listing
from bayes.model.batch import Feed
from bayes.model.class_phrases import Phrases
from bayes.model.classes import WRONG_COLUMN, Label, align, nearly_unique, nothing_in_common
from bayes.model.head import Head
from bayes.model.recipe import Method
from bayes.model.sources import usual_head
from bayes.model.trained import Model
from bayes.parallel import Progress
from bayes.text.buffers import from_list
from bayes.text.phrases import FEWEST_ROWS
from bayes.training.caps import prove_again
from bayes.training.counting import PRUNED_NOTE, count
from bayes.training.drift import steadied
from bayes.training.intake import Corpus, Intake
from bayes.training.selection import MOST_LOPSIDED, lopsidedness
from bayes.training.spill import RowStore
from bayes.training.trainer import train

_LARGE = 0.05  # the share of all rows from which a batch moves the head
# On a compressed model, rows of one class must be learned by their rarest features alone, or they
# would pull other texts along. So the largest class's share of a batch sets a factor on the cost.
_EFFORT = (0.7, 1), (1, 3)
_SETBACK, _HALF_SETBACK = 3.5, 700  # log-odds at most, and the rows that get half of it
_FEWEST_OF_A_CLASS, _MOST_GROWTH = 25, 3  # rows, and times as many added
_PRIOR_ALONE = 0.8  # the slope of the classes' shares when it must stand in for fitted biases
_NO_SVM = (
    "The SVM needs {} from the start, so the model uses method nb. "
    "Train on all the rows together to get nbsvm."
)


def _check_labels(model: Model, corpus: Corpus) -> None:
    """Refuse labels that look like the model's own under other names, or like the wrong column."""
    new, rows = len(corpus.labels) - len(model.labels), corpus.size
    if nearly_unique(new, rows):
        raise BayesError(
            f"{rows:,} rows have {new:,} new labels. {WRONG_COLUMN} If they are meant, pass "
            "--new-classes (in Python, new_classes=True)."
        )
    found = [label for label, some in zip(corpus.labels, corpus.counts.rows, strict=True) if some]
    if new == len(found) and (model.compressed or len(found) == len(model.labels) > 1):
        raise BayesError(
            f"{nothing_in_common(found, model.labels)}, or add them as new classes with "
            "--new-classes (in Python, new_classes=True)."
        )


def learn(
    model: Model, feed: Feed, named: Sequence[Label], new_classes: bool, threads: int | None
) -> tuple[Model, list[str]]:
    """Add rows to a model, which may be empty. `named` labels become classes with or without rows.

    Returns the new model, and notes for the user.
    """
    # Counts alone can teach a compressed model little.
    method = "nbsvm" if list(model.sources) == ["compressed"] else model.recipe.method
    with RowStore() as store:
        known, kept = [*model.labels, *named], store if method == "nbsvm" else None
        intake = Intake(model.walker, model.recipe, known, kept, fresh=not model.sources)
        corpus = intake.corpus(feed, threads)
        if not model.sources:
            model = corpus.untrained(model.recipe)
        elif not new_classes and not named:
            _check_labels(model, corpus)
        return _add(model, corpus, method, threads, feed.progress)


def _set_back(model: Model, rows: np.ndarray) -> Model:
    """Start a compressed model's new classes the further behind, the more `rows` will pull them.

    It has too few counts to show which of their features the old classes share.
    """
    if not model.compressed:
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
    if model.compressed or model.multi_label or rows.min() < _FEWEST_OF_A_CLASS:
        return False
    if model.svm:
        return not model.svm.late.any()
    # Counts alone have the classes' shares to fall back on, and stay with those once they have.
    fitted = model.head.prior <= usual_head(model.sources, len(rows)).prior
    return fitted and bool((added <= _MOST_GROWTH * rows).all())


def _brings_second_class(model: Model, added: np.ndarray) -> bool:
    """Whether a large batch is nearly all of a class that a two-class model has hardly met."""
    if model.compressed or model.multi_label or len(added) != 2:
        return False
    most = added.argmax()
    large = added[most] >= max(4 * _FEWEST_OF_A_CLASS, 0.9 * added.sum())
    return bool(large and model.rows[most] < _FEWEST_OF_A_CLASS)


def _add(
    model: Model, corpus: Corpus, method: Method, threads: int | None, progress: Progress
) -> tuple[Model, list[str]]:
    notes = corpus.notes
    if (weight := model.row_weight) > 1:
        sample = replace(corpus.sample, weights=corpus.sample.weights * weight)
        corpus = replace(corpus, counts=corpus.counts * weight, sample=sample)
    known = set(model.labels)
    if new := [label for label in corpus.labels if label not in known]:
        notes.append(f"New classes: {listing(new)}.")
        model = model.relabel(corpus.labels, align(corpus.labels, model.labels)[1][1])
        model = _set_back(model, corpus.counts.rows / weight * (model.rows == 0))
    old, added = model.counts.rows, corpus.counts.rows
    share = added.sum() / (old + added).sum()
    if method == "nbsvm" and not model.sources and np.count_nonzero(added) < max(len(added), 2):
        notes.append(_NO_SVM.format("rows of two classes, and of each that is named,"))
        method = "nb"
    late = model.svm.late if model.svm and not model.compressed else False
    if (late * (old + added)).sum() > (old + added).sum() / 2:
        notes.append(_NO_SVM.format("the classes that most rows have"))
        model, method = model.as_nb(), "nb"
    elif model.svm and _brings_second_class(model, added / weight):
        notes.append(_NO_SVM.format(f"{_FEWEST_OF_A_CLASS} rows of each of two classes"))
        model, method = model.as_nb(), "nb"
    before, head = model, model.heads.get("nb")
    off = lopsidedness(old / weight, added / weight) if old.any() else 0.0
    steady = share >= _LARGE and off > MOST_LOPSIDED and _has_sound_biases(model, added / weight)
    if head and off * share > MOST_LOPSIDED and not (steady and method == "nb"):
        unbiased = replace(
            head, bias=0 * head.bias, prior=_PRIOR_ALONE
        )  # its mix of classes is gone
        model = replace(
            model, heads={**model.heads, "nb": head.toward(unbiased, min(4 * share, 1))}
        )
    # Too few rows would teach the head nothing, but may still prove a cap.
    capped, cost = bool(model.caps), model.recipe.update_cost
    effort = float(np.interp(added.max() / added.sum(), *_EFFORT)) if model.compressed else 1
    learned, held_out = train(
        corpus, _costing(model, cost * effort), threads, progress,
        method=method, calibrated=share >= _LARGE or capped, every_row=capped,
    )  # fmt: skip
    learned = _costing(learned, cost)
    if steady and not held_out:
        learned = steadied(before, learned)
    learned = prove_again(learned, held_out)
    if model.counts.exact and corpus.counts.exact and not learned.counts.exact:
        notes.append(PRUNED_NOTE)
    return learned, notes


def _exact_counts(model: Model, job: str, method: str | None) -> Model:
    """The model as plain counts, or an error that says why it cannot do `job`."""
    if method not in (None, "nb"):
        raise BayesError(f"method must be 'nb' here, not {method!r}.")
    if not model.exact:
        raise BayesError(
            f"Cannot {job}: the model's counts are not exact, because it was compressed, pruned "
            "to max_features or trained on unlabelled rows. Train a new model instead."
        )
    if model.svm and method != "nb":
        raise BayesError(
            f"Cannot {job} with an nbsvm model. --method nb (in Python, method='nb') "
            "drops its SVM and goes ahead."
        )
    return model.as_nb()


def forget(
    model: Model, feed: Feed, method: str | None, threads: int | None
) -> tuple[Model, list[str]]:
    model = _exact_counts(model, "forget rows", method)
    corpus = Intake(model.walker, model.recipe, model.labels).corpus(feed, threads)
    if unknown := [label for label in corpus.labels if label not in model.labels]:
        raise BayesError(f"Cannot forget rows labelled {listing(unknown)}: there is no such class.")
    counts = model.counts + corpus.counts * -1
    table = counts.table
    if (
        (counts.rows < 0).any()
        or (table.values < 0).any()
        or (table.values > counts.rows[table.classes]).any()
    ):
        raise BayesError("Cannot forget these rows: the model was not trained on all of them.")
    left = np.flatnonzero(counts.rows)
    if len(left) < 2:
        raise BayesError("Cannot forget these rows: fewer than two classes would be left.")

    def still_common(text: str, number: int) -> bool:
        """A phrase is in no more rows than its rarest feature is, so all must be known."""
        walker = model.walker
        words = walker.prepare(from_list([text.split() if walker.tokenizer == "tokens" else text]))
        keys = count(walker, words, np.zeros(1, np.int32))[1].keys
        was, now = (each.select(keys) for each in (model.counts.table, table))
        common = [
            (own := each[each.classes == number]).keys[own.values >= FEWEST_ROWS]
            for each in (was, now)
        ]
        return bool(len(common[1])) and len(common[0]) == len(common[1])

    listed = model.phrases.listed(model.walker.dictionary)
    phrases = Phrases(tuple(each for each in listed if still_common(each.text, each.number)))
    places = np.where(counts.rows > 0, np.cumsum(counts.rows > 0) - 1, 0)
    head = model.heads["nb"]
    return model.changed(
        labels=tuple(model.labels[number] for number in left),
        counts=counts.relabel(places, len(left)),
        heads={"nb": replace(head, bias=head.bias[left])},
        phrases=phrases.relabel(places),
        caps=model.caps and model.caps.relabel(np.where(counts.rows > 0, places, -1), len(left)),
    ), corpus.notes


def merge(models: Sequence[Model], method: str | None) -> tuple[Model, list[str]]:
    if not models:
        raise BayesError("There are no models to merge.")
    models = [_exact_counts(model, "merge", method) for model in models]
    for setting in ("tokenizer", "stopwords", "dictionary"):
        if len({getattr(model.walker, setting) for model in models}) > 1:
            raise BayesError(
                f"Cannot merge models that differ in their {setting}: they count different "
                "features. Train them with the same text settings."
            )
    labels, places = align(*(model.labels for model in models))
    total, *others = (model.relabel(labels, own) for model, own in zip(models, places, strict=True))
    for other in others:
        counts = total.counts + other.counts
        head: Head = total.heads["nb"].toward(
            other.heads["nb"], other.rows.sum() / counts.rows.sum()
        )
        total = total.changed(
            counts=counts,
            heads={"nb": head},
            phrases=total.phrases + other.phrases,
            caps=total.caps + other.caps if total.caps else other.caps,
        )
    recipe = replace(total.recipe, max_features=max(each.recipe.max_features for each in models))
    counts = total.counts.within(recipe.max_features)
    return replace(total, recipe=recipe, counts=counts), [] if counts.exact else [PRUNED_NOTE]
