"""Change a model without its old data: learn, forget and merge."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes.errors import BayesError, listing
from bayes.model.calibration import Head
from bayes.model.classes import WRONG_COLUMN, nearly_unique, nothing_in_common
from bayes.model.counts import PRUNED_NOTE, align, count
from bayes.model.intake import Corpus
from bayes.model.phrases import Phrases
from bayes.model.selection import MOST_LOPSIDED, lopsidedness
from bayes.model.state import Model
from bayes.model.thresholds import prove_again
from bayes.model.training import train
from bayes.parallel import Progress
from bayes.text.buffers import from_list
from bayes.text.phrases import FEWEST_ROWS

_PRIOR_ALONE = 0.8  # the slope of the classes' shares when it must stand in for fitted biases
_NO_REFINEMENT = (
    "The refinement needs {} from the start, so the model uses method nb. "
    "Train on all the rows together to get nbsvm."
)


def check_labels(model: Model, corpus: Corpus) -> None:
    """Refuse labels that look like the model's own under other names, or like the wrong column."""
    new, rows = len(corpus.labels) - len(model.labels), int(corpus.counts.rows.sum())
    if nearly_unique(new, rows):
        raise BayesError(
            f"{rows:,} rows have {new:,} new labels. {WRONG_COLUMN} If they are meant, pass "
            "--new-classes (in Python, new_classes=True)."
        )
    found = [label for label, some in zip(corpus.labels, corpus.counts.rows, strict=True) if some]
    if new == len(found) and (model.base or len(found) == len(model.labels) > 1):
        raise BayesError(
            f"{nothing_in_common(found, model.labels)}, or add them as new classes with "
            "--new-classes (in Python, new_classes=True)."
        )


def learn(
    model: Model, corpus: Corpus, threads: int | None, progress: Progress
) -> tuple[Model, list[str]]:
    """Add a corpus whose labels include the model's. Returns the new model and notes."""
    notes = []
    if (weight := model.row_weight) > 1:
        sample = replace(corpus.sample, copies=corpus.sample.copies * weight)
        corpus = replace(corpus, counts=corpus.counts * weight, sample=sample)
    known = set(model.labels)
    if new := [label for label in corpus.labels if label not in known]:
        notes.append(f"New classes: {listing(new)}.")
        model = model.relabel(corpus.labels, align(corpus.labels, model.labels)[1][1])
    old, added = model.counts.rows, corpus.counts.rows
    share = added.sum() / (old + added).sum()
    first = not model.heads and not model.base
    if corpus.store and first and np.count_nonzero(added) < max(len(added), 2):
        notes.append(_NO_REFINEMENT.format("rows of two classes, and of each that is named,"))
        corpus = replace(corpus, store=None)
    late = model.refinement.late if model.refinement and not model.base else False
    if (late * (old + added)).sum() > (old + added).sum() / 2:
        notes.append(_NO_REFINEMENT.format("the classes that most rows have"))
        model, corpus = model.as_nb(), replace(corpus, store=None)
    if model.heads and lopsidedness(old / weight, added / weight) * share > MOST_LOPSIDED:
        head = model.heads["nb"]  # its biases suited another mix of classes
        unbiased = replace(head, bias=0 * head.bias, prior=_PRIOR_ALONE)
        model = replace(model, heads=model.heads | {"nb": head.toward(unbiased, min(4 * share, 1))})
    # Too few rows would teach the head nothing, but may still prove a cap.
    calibrated = share >= 0.05 or bool(model.caps)
    learned, held_out = train(
        corpus, model, threads, progress, calibrated=calibrated, every_row=bool(model.caps)
    )
    learned = prove_again(learned, held_out)
    if model.counts.exact and corpus.counts.exact and not learned.counts.exact:
        notes.append(PRUNED_NOTE)
    return learned, notes


def exact_counts(model: Model, job: str, method: str | None) -> Model:
    """The model as plain counts, or an error that says why it cannot do `job`."""
    if method not in (None, "nb"):
        raise BayesError(f"method must be 'nb' here, not {method!r}.")
    if not model.exact:
        raise BayesError(
            f"Cannot {job}: the model's counts are not exact, because it was compressed, pruned "
            "to max_features or trained on unlabelled rows. Train a new model instead."
        )
    if model.refinement and method != "nb":
        raise BayesError(
            f"Cannot {job} with a model refined by nbsvm. --method nb (in Python, method='nb') "
            "drops the refinement and goes ahead."
        )
    return model.as_nb()


def forget(model: Model, corpus: Corpus) -> Model:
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
    )


def merge(models: Sequence[Model], method: str | None) -> tuple[Model, list[str]]:
    if not models:
        raise BayesError("There are no models to merge.")
    models = [exact_counts(model, "merge", method) for model in models]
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
            budget=max(total.budget, other.budget),
        )
    counts = total.counts.within(total.budget)
    return replace(total, counts=counts), [] if counts.exact else [PRUNED_NOTE]
