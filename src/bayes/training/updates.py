"""Change a model without its old data: learn, forget and merge."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes.errors import BayesError, CallError
from bayes.labels import label_key
from bayes.messages import Message, listing
from bayes.model.class_phrases import Phrases
from bayes.model.counts import Counts
from bayes.model.heads.head import Head
from bayes.model.heads.held_out import HeldOut
from bayes.model.labelled.batch import Feed
from bayes.model.labelled.classes import (
    Label,
    align,
    check_labels,
    nearly_unique,
    nothing_in_common,
)
from bayes.model.recipe import Method
from bayes.model.trained import Model
from bayes.parallel import Progress
from bayes.text.buffers import from_list
from bayes.text.phrases import FEWEST_ROWS
from bayes.training.held.caps import prove_again
from bayes.training.pretrained import MOST_CLASSES
from bayes.training.reading.counting import count
from bayes.training.reading.intake import Corpus, Intake
from bayes.training.reading.spill import RowStore
from bayes.training.rivals import LARGE, add_to_rivals
from bayes.training.trainer import train


def _check_labels(model: Model, corpus: Corpus) -> None:
    """Refuse labels that look like the model's own under other names, or like the wrong column."""
    new, rows = len(corpus.labels) - len(model.labels), corpus.size
    if nearly_unique(new, rows) and not model.multi_label:
        raise BayesError(Message("training.many_new_labels", rows=rows, labels=new))
    found = [label for label, some in zip(corpus.labels, corpus.counts.rows, strict=True) if some]
    if new == len(found) > 0 and (model.compressed or len(found) == model.taught.sum() > 1):
        raise BayesError(nothing_in_common(found, model.labels, Message("training.or_new_classes")))


def learn(
    model: Model,
    feed: Feed,
    named: Sequence[Label],
    new_classes: bool,
    threads: int | None,
    other: Label | None = None,
) -> tuple[Model, list[str]]:
    """Add rows to a model, which may be empty. `named` labels become classes with or without rows.

    `other` is for an empty model. Returns the new model, and notes for the user.
    """
    # Counts alone can teach a compressed model little.
    method = "nbsvm" if list(model.sources) == ["compressed"] else model.recipe.method
    with RowStore() as store:
        known, kept = [*model.labels, *named], store if method == "nbsvm" else None
        several = model.multi_label if model.sources else None
        intake = Intake(model.walker, model.recipe, known, kept, None, not model.sources, several)
        corpus = intake.corpus(feed, threads)
        if not model.sources:
            if not corpus.labels:
                check_labels(corpus.counts.rows)
            corpus = corpus.with_label(other)
            model = corpus.untrained(model.recipe, other)
        elif not new_classes and not named:
            _check_labels(model, corpus)
        return _add(model, corpus, method, threads, feed.progress)


def _add(
    model: Model, corpus: Corpus, method: Method, threads: int | None, progress: Progress
) -> tuple[Model, list[str]]:
    notes = corpus.notes
    if (weight := model.row_weight) > 1:
        sample = replace(corpus.sample, weights=corpus.sample.weights * weight)
        corpus = replace(corpus, counts=corpus.counts * weight, sample=sample)
    known = set(model.labels)
    if new := [label for label in corpus.labels if label not in known]:
        notes.append(Message("training.new_classes", labels=listing(new)))
        if len(corpus.labels) > MOST_CLASSES and (bare := model.without_prior()) is not model:
            notes.append(Message("training.vectors_dropped", most=MOST_CLASSES))
            model = bare
        model = model.relabel(
            corpus.labels, align(corpus.labels, model.labels, keep_order=True)[1][1]
        )
    # Too few rows would teach the head nothing, but may still prove a cap.
    old, added, capped = (
        model.counts.once.rows.sum(),
        corpus.counts.once.rows.sum(),
        bool(model.caps),
    )
    calibrated = added >= LARGE * (old + added) or capped

    def run(start: Model, method: Method) -> tuple[Model, HeldOut | None]:
        return train(
            corpus, start, threads, progress, method=method, calibrated=calibrated, every_row=capped
        )

    if model.multi_label:
        learned, held_out = run(model, method)
    else:
        learned, held_out = add_to_rivals(model, corpus, method, run)
    learned = prove_again(learned, held_out)
    if model.counts.exact and corpus.counts.exact and not learned.counts.exact:
        notes.append(Message("training.pruned"))
    return learned, notes


def _exact_counts(model: Model, job: str, method: str | None) -> Model:
    """The model as plain counts, or an error that says why it cannot do `job`."""
    if method not in (None, "nb"):
        raise CallError(f"method must be 'nb' here, not {method!r}.")
    if not model.exact:
        raise BayesError(Message("training.not_exact", job=job))
    if model.svm and method != "nb":
        raise BayesError(Message("training.has_svm", job=job))
    return model.as_nb()


def _possible(counts: Counts) -> bool:
    values, most = counts.table.values, counts.rows[counts.table.classes]
    return bool((counts.rows >= 0).all() and ((values >= 0) & (values <= most)).all())


def forget(
    model: Model, feed: Feed, method: str | None, threads: int | None
) -> tuple[Model, list[str]]:
    model = _exact_counts(model, Message("training.job_forget"), method)
    intake = Intake(model.walker, model.recipe, model.labels, multi_label=model.multi_label)
    corpus = intake.corpus(feed, threads)
    if unknown := [label for label in corpus.labels if label not in model.labels]:
        raise BayesError(Message("training.forget_unknown", labels=listing(unknown)))
    counts = model.counts + corpus.counts * -1
    table = counts.table
    if not (_possible(counts) and _possible(counts.once)):
        raise BayesError(Message("training.forget_unseen"))
    stays = (counts.rows > 0) | ~model.taught | model.multi_label  # whose columns never move
    if np.count_nonzero(counts.rows) < (1 if model.multi_label else 2):
        raise BayesError(Message("training.forget_too_much"))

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
    left, places = np.flatnonzero(stays), np.where(stays, np.cumsum(stays) - 1, 0)
    head = model.heads["nb"]
    return model.changed(
        labels=tuple(model.labels[number] for number in left),
        counts=counts.relabel(places, len(left)),
        heads={"nb": replace(head, bias=head.bias[left])},
        phrases=phrases.relabel(places),
        caps=model.caps and model.caps.relabel(np.where(stays, places, -1), len(left)),
        scope=model.scope and model.scope.relabel(places),
    ), corpus.notes


def merge(models: Sequence[Model], method: str | None) -> tuple[Model, list[str]]:
    if not models:
        raise CallError("There are no models to merge.")
    models = [_exact_counts(model, Message("training.job_merge"), method) for model in models]
    for setting in ("tokenizer", "stopwords", "dictionary"):
        if len({getattr(model.walker, setting) for model in models}) > 1:
            raise BayesError(Message("training.merge_settings", setting=setting))
    if len({model.multi_label for model in models}) > 1:
        raise BayesError(Message("training.merge_kinds"))
    if len(names := {label_key(model.other) for model in models} - {None}) > 1:
        raise BayesError(Message("training.merge_other", labels=listing(names)))
    labels, places = align(*(model.labels for model in models), keep_order=models[0].multi_label)
    total, *others = (model.relabel(labels, own) for model, own in zip(models, places, strict=True))
    for other in others:
        counts = total.counts + other.counts
        share = float(other.rows_once.sum() / counts.once.rows.sum())
        head: Head = total.heads["nb"].toward(other.heads["nb"], share)
        first, second = total.scope or other.scope, other.scope or total.scope
        total = total.changed(
            counts=counts,
            heads={"nb": head},
            scope=first and second and first.toward(second, share),
            phrases=total.phrases + other.phrases,
            fillers=tuple(sorted({*total.fillers} & {*other.fillers})),
            caps=total.caps + other.caps if total.caps else other.caps,
        )
    recipe = replace(total.recipe, max_features=max(each.recipe.max_features for each in models))
    counts = total.counts.within(recipe.max_features)
    return replace(total, recipe=recipe, counts=counts), [] if counts.exact else [
        Message("training.pruned")
    ]
