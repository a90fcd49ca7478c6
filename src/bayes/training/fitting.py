"""Train a new model on a feed of rows."""

from collections.abc import Mapping
from typing import Any

from bayes.errors import BayesError
from bayes.messages import Message
from bayes.model.labelled.batch import Feed
from bayes.model.labelled.classes import Label, check_classes, check_labels
from bayes.model.labelled.policy import class_shifts
from bayes.model.recipe import Recipe
from bayes.model.trained import Model
from bayes.text.walker import Walker
from bayes.training.held.caps import check_caps, prove
from bayes.training.reading.intake import Intake
from bayes.training.reading.spill import RowStore, Sample
from bayes.training.trainer import train
from bayes.training.unlabelled import train_with_unlabelled


def fit(
    feed: Feed,
    recipe: Recipe,
    walker: Walker,
    threads: int | None = None,
    *,
    unlabelled: Any = None,
    max_false_positive: Mapping[Any, float] | None = None,
    class_weight: Any = None,
    other: Label | None = None,
) -> tuple[Model, list[str]]:
    """The model, and notes for the user. Caps are proven under `class_weight`."""
    with RowStore() as store:
        kept = store if recipe.method == "nbsvm" or unlabelled is not None else None
        sample = Sample(400_000, 4e7) if max_false_positive else None
        corpus = Intake(walker, recipe, (), kept, sample, fresh=True).corpus(feed, threads)
        if not corpus.multi_label:
            check_classes(corpus.labels, corpus.size)
        elif unlabelled is None:
            check_labels(corpus.counts.rows)
        else:
            raise BayesError(Message("training.unlabelled_several"))
        corpus = corpus.with_label(other)
        caps = check_caps(max_false_positive or {}, corpus.labels)
        shifts = class_shifts(corpus.labels, corpus.counts.rows, class_weight)
        start = corpus.untrained(recipe, other)
        if start.scope and start.scope.other in caps:
            raise BayesError(Message("training.other_takes_no_cap", label=other))
        every_row = bool(caps) or other is not None  # either needs the tail of the scores
        if unlabelled is None:
            model, held_out = train(corpus, start, threads, feed.progress, every_row=every_row)
        else:
            model, held_out = train_with_unlabelled(
                corpus, start, unlabelled, threads, every_row, feed.progress
            )
    return prove(model, caps, shifts, held_out) if caps else model, corpus.notes
