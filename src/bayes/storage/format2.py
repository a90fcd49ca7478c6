"""Read format 2."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from bayes.labels import label_key
from bayes.model.class_phrases import Phrases
from bayes.model.heads.head import Curve, Head
from bayes.model.heads.held_out import Estimate, HeldOut
from bayes.model.heads.label_head import SCORES, LabelHead
from bayes.model.heads.scope import SIGNS, Scope
from bayes.model.labelled.classes import plain_label
from bayes.model.labelled.policy import Caps
from bayes.model.recipe import METHODS, Recipe
from bayes.model.sources import usual_head
from bayes.model.table import MOST_CLASSES
from bayes.model.trained import Model
from bayes.model.vocabulary import MOST_FEATURES
from bayes.storage.archive import Header, Reader, flag, number, numbers, require, string, whole
from bayes.storage.codecs import CODECS
from bayes.text.phrases import Phrase
from bayes.text.walker import MODES, Walker

_MOST_EPOCHS = 1000
_MOST_FACTOR = 1e4  # weights are multiplied by several, and must stay far from overflowing


def _recipe(header: Header) -> Recipe:
    recipe = replace(Recipe(**header), factors=tuple(header["factors"]))
    require(header.keys() == vars(recipe).keys() and recipe.method in METHODS, "recipe")
    require(len(recipe.factors) == len(Recipe.factors), "recipe")
    whole(recipe.max_features, "recipe", 1, MOST_FEATURES)
    whole(recipe.epochs, "recipe", 1, _MOST_EPOCHS)
    whole(recipe.very_large, "recipe", 0, 2**53)
    flag(recipe.pretrained, "recipe")
    number(recipe.idf_power, "recipe", 0, 4)
    for each in recipe.smoothing, recipe.floor, recipe.cost, recipe.update_cost:
        number(each, "recipe", 1e-6)
    for each in *recipe.factors, recipe.bias_pace, recipe.firmness, recipe.common_share:
        number(each, "recipe", 0, _MOST_FACTOR)
    return recipe


def _walker(header: Header) -> Walker:
    lists: Header = {name: tuple(header[name]) for name in ("stopwords", "dictionary")}
    walker = Walker(**header | lists)
    require(walker.tokenizer in MODES, "tokenizer")
    require(all(string(word, "word list") for each in lists.values() for word in each), "word list")
    flag(walker.posts, "posts")
    return walker


def _factors(values: Iterable[Any]) -> list[float]:
    return [float(number(each, "head", 0, _MOST_FACTOR)) for each in values]


def _head(header: Header, reader: Reader, like: Head) -> Head:
    require(header["slopes"].keys() == like.slopes.keys(), "head")
    slopes = _factors(header["slopes"].values())
    prior, *curve = _factors([header["prior"], *header["curve"]])
    bias = reader.per_class(header["bias"], "head")
    line = dict(zip(header["slopes"], slopes, strict=True)), bias, prior
    if not reader.multi_label:
        return Head(*line, Curve(*curve))
    link = numbers(header["link"], "head")
    require(link.shape == SCORES.shape and (np.diff(link) > 0).all(), "head")
    lifts, cuts = (reader.per_class(header[name], "head") for name in ("lifts", "cuts"))
    return LabelHead(*line, link=link, lifts=lifts, cuts=cuts)


def _held_out(reader: Reader) -> HeldOut:
    def column(name: str, dtype: type, high: float | None = None) -> np.ndarray:
        return numbers(reader.array(f"held_out.{name}", "uf"), name, dtype, 0, high)

    several = reader.multi_label
    held = HeldOut(
        reader.array("held_out.classes", "u", 2) > 0 if several else column("classes", np.int32),
        numbers(reader.array("held_out.scores", "f", 2), "scores", np.float16),
        column("familiarity", np.float16, 1),
        column("words", np.int32),
        column("known_words", np.int32),
        column("weights", np.float32, 2**31),  # to which 32 bits round the largest
    )
    require({len(each) for each in vars(held).values()} == {len(held)} != {0}, "held-out rows")
    require(held.scores.shape[1] == reader.classes, "held-out rows")
    fits = held.classes.shape == held.scores.shape
    require(fits if several else reader.classes > max(held.classes.max(), 1), "held-out rows")
    require(np.isfinite(held.scores).all() and held.weights.all(), "held-out rows")
    return held


def _caps(header: Header, reader: Reader) -> Caps:
    needs, rates = ({int(k): float(v) for k, v in header[n].items()} for n in ("needs", "rates"))
    require(all(0 <= k < reader.classes and 0 <= v <= 2 for k, v in needs.items()), "threshold")
    require(all(k in needs and 0 < rate < 1 for k, rate in rates.items()), "cap")
    return Caps(
        needs, rates, reader.per_class(header["shifts"], "cap"), flag(header["proven"], "cap")
    )


def _scope(header: Header, classes: int) -> Scope:
    other, (slopes, usual) = header["other"], numbers([header["slopes"], header["usual"]], "scope")
    require(slopes.shape == (SIGNS,), "scope")
    require(classes > 1, "scope")
    threshold = float(number(header["threshold"], "scope"))
    return Scope(whole(other, "scope", 0, classes - 1), threshold, slopes, usual)


def _topic_words(words: list[int], reader: Reader) -> np.ndarray:
    require(not reader.multi_label, "topic_words")
    return reader.per_class(words, "topic_words", np.int64, 0)


def _estimate(header: Header) -> Estimate:
    accuracy, baseline = (
        number(header[name], "estimate", 0, 1) for name in ("accuracy", "baseline")
    )
    return Estimate(accuracy, whole(header["rows"], "estimate", 1), baseline)


def _phrase(text: str, k: int, strength: float, classes: int) -> Phrase:
    strength = number(strength, "phrase")
    return Phrase(string(text, "phrase"), whole(k, "phrase", 0, classes - 1), strength)


def read_model(header: Header, reader: Reader) -> Model:
    labels, walker, recipe = (
        tuple(header["labels"]),
        _walker(header["text"]),
        _recipe(header["recipe"]),
    )
    reader.classes = classes = len(labels)
    reader.multi_label = "overall_rows" in header
    require(labels == tuple(map(plain_label, labels)), "labels")
    require(None not in labels and 0 < classes <= MOST_CLASSES, "labels")
    require(len(set(map(label_key, labels))) == len(set(labels)) == classes, "labels")

    counts = reader.counts("counts", header, flag(header["exact"], "exact"))
    for each in {counts, counts.once}:
        require((each.table.values <= each.rows[each.table.classes]).all(), "counts")
    sources = {name: CODECS[name].read(own, reader) for name, own in header["sources"].items()}
    require(("counts" in sources) == counts.once.rows.any() == counts.once.totals.any(), "counts")
    if list(sources) != ["compressed"]:
        require("counts" in sources and ("svm" in sources) == (recipe.method == "nbsvm"), "sources")
    kinds = {} if "compressed" in sources else {"nb": {"counts": sources["counts"]}}
    heads = {
        method: _head(header["heads"][method], reader, usual_head(own, classes))
        for method, own in (kinds | {recipe.method: sources}).items()
    }
    phrases = tuple(_phrase(text, k, z, classes) for text, k, z in header["phrases"])
    return Model(
        recipe, walker, labels, counts, sources, heads,
        _held_out(reader) if "held_out.scores" in reader.members else None,
        None if header["estimate"] is None else _estimate(header["estimate"]),
        string(header["unmeasured"], "unmeasured"),
        Phrases(phrases),
        None if header["caps"] is None else _caps(header["caps"], reader),
        tuple(sorted(reader.array("fillers", "u").tolist())),
        whole(header["row_weight"], "row_weight", 1, 1000),
        _scope(header["scope"], classes) if "scope" in header else None,
        _topic_words(header["topic_words"], reader) if "topic_words" in header else None,
        bool(header.get("even_fillers")),
    )  # fmt: skip
