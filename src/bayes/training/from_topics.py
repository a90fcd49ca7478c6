"""A model from each class's name and a few words, and perhaps texts without labels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bayes.errors import BayesError
from bayes.messages import Message, listing
from bayes.model.class_phrases import Phrases
from bayes.model.heads.held_out import NO_ROWS
from bayes.model.labelled.batch import Feed
from bayes.model.labelled.classes import Label
from bayes.model.recipe import Recipe
from bayes.model.rows import Rows
from bayes.model.sources import usual_head
from bayes.model.trained import Model
from bayes.model.vectors.moments import Moments
from bayes.model.vectors.seeds import Seeds
from bayes.model.vectors.word_vectors import unit_length
from bayes.text.walker import Walker
from bayes.training.held.calibration import softmax
from bayes.training.pretrained import (
    MOST_CLASSES,
    own_say,
    refolded,
    unfitted_prior,
    vectors_of,
    with_own_say,
)
from bayes.training.reading.intake import Intake
from bayes.training.reading.spill import RowStore
from bayes.training.trainer import train
from bayes.training.unlabelled import read_unlabelled

_ROWS, _SHARED_ROWS = 8.0, 60.0  # made up for each class, and shared out among them
_NAMED, _RADIUS = 0.3, 0.8  # the share of them that stand at its words, and how far out that is
_NOISE = 0.9  # their spread, where there are no texts to show it
_FEWEST_TEXTS = 10
_ROUNDS, _SHARPNESS, _ANCHOR, _HOLD = 10, 30.0, 0.3, 5.0


def _memberships(names: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """[texts, classes]: soft k-means on the texts' directions, with each class tied to its name."""
    directions = unit_length(texts) - unit_length(texts).mean(axis=0)
    spreads, axes = np.linalg.eigh(directions.T @ directions)
    whitening = axes * (spreads.clip(0) / (spreads.mean() + 1e-9) + 0.5) ** -0.25
    directions, start = (
        unit_length(directions @ whitening),
        unit_length(names @ whitening).astype("f"),
    )
    centres = start
    for _ in range(_ROUNDS):
        shares = softmax(_SHARPNESS * directions @ centres.T)
        shares /= shares.sum(axis=0) + 1  # one step toward classes of even size
        shares /= shares.sum(axis=1, keepdims=True)
        found = shares.T @ directions / (shares.sum(axis=0) + _HOLD)[:, None]
        centres = unit_length(_ANCHOR * start + found)
    return shares


def _made_up_rows(names: np.ndarray, texts: np.ndarray | None) -> Moments:
    count, size = names.shape
    rows = _ROWS + _SHARED_ROWS / count
    names = unit_length(names - names.sum(axis=0) / (count + 2))
    if texts is None:
        named = Moments.of(_RADIUS * names, np.eye(count), np.full(count, rows))
        return replace(named, scatter=named.scatter + np.eye(size) * rows * count * _NOISE / size)
    shares = _memberships(names, texts)
    marks = shares * (1 - _NAMED) * rows / (shares.sum(axis=0) + 1)
    weights = marks.sum(axis=1)
    found = Moments.of(texts, marks / weights[:, None], weights)
    places = texts.mean(axis=0) + _RADIUS * np.sqrt(texts.var(axis=0).sum()) * names
    return found + Moments.of(places, np.eye(count), rows - found.rows[:-1])


def _seeds(
    model: Model, words: Rows, texts: Rows | None, threads: int | None
) -> tuple[Seeds, list[Label]]:
    """The seeds, and the classes that have no word in the table."""
    taught, vectors = np.flatnonzero(model.taught), vectors_of(model, words, threads)[:, :-1]
    names = unit_length((words.classes == taught[:, None]) @ unit_length(vectors))
    found = vectors_of(model, texts, threads)[:, :-1] if texts else vectors[:0]
    found = found[found.any(axis=1)]
    found = found[: len(found) * (len(found) >= _FEWEST_TEXTS)]
    moments = _made_up_rows(names, found if len(found) else None).relabel(taught, len(model.labels))
    unknown = [model.labels[k] for k in taught[~names.any(axis=1)]]
    return Seeds(moments.rounded(), len(found)), unknown


def fit_topics(
    topics: Mapping[str, list[str]],
    recipe: Recipe,
    walker: Walker,
    unlabelled: Any = None,
    other: Label | None = None,
    threads: int | None = None,
) -> tuple[Model, list[str]]:
    """The model, and notes for the user."""
    if not 2 <= len(topics) <= MOST_CLASSES:
        raise BayesError(Message("training.topic_count", most=MOST_CLASSES, n=len(topics)))
    if recipe.method != "nbsvm" or not recipe.pretrained:
        raise BayesError(Message("training.topics_need_vectors"))
    rows = {(word.replace("_", " "), name): 0 for name in topics for word in (name, *topics[name])}
    with RowStore() as store:
        intake = Intake(walker, recipe, list(topics), store)
        corpus = intake.corpus(Feed.of(*zip(*rows, strict=True)), threads).with_label(other)
        start = corpus.untrained(replace(recipe, pretrained=False), other)
        model = train(corpus, start, threads, calibrated=False)[0]
    texts = None if unlabelled is None else read_unlabelled(walker, unlabelled, threads)
    seeds, unknown = _seeds(model, corpus.sample, texts, threads)
    sources = {
        **model.sources,
        "prior": refolded(model, replace(unfitted_prior(model), seeds=seeds)),
    }
    model = replace(
        model,
        recipe=recipe,
        sources=sources,
        phrases=Phrases(),
        topic_words=model.rows,
        counts=replace(model.counts, exact=False),
    )
    head = with_own_say(usual_head(sources, len(model.labels)), own_say(model))
    # A few names set their classes too far apart, above all with no texts to show the spread.
    head *= len(topics) / (len(topics) + (1 if seeds.texts else 5))
    notes: list[str] = [Message("training.placed", n=seeds.texts)] if seeds.texts else []
    if texts and not seeds.texts:
        notes.append(Message("training.too_few_unlabelled", fewest=_FEWEST_TEXTS))
    if unknown:
        notes.append(Message("training.no_vectors", labels=listing(unknown)))
    return model.changed(NO_ROWS, heads={**model.heads, "nbsvm": head}), notes
