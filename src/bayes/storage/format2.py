"""Read format 2."""

from dataclasses import replace

import numpy as np

from bayes.labels import label_key
from bayes.model.class_phrases import Phrases
from bayes.model.counts import MOST_ROWS
from bayes.model.head import Curve, Head
from bayes.model.held_out import Estimate, HeldOut
from bayes.model.label_head import SCORES, LabelHead
from bayes.model.labelled.classes import plain_label
from bayes.model.labelled.policy import Caps
from bayes.model.recipe import METHODS, Recipe
from bayes.model.scope import SIGNS, Scope
from bayes.model.sources import usual_head
from bayes.model.table import MOST_CLASSES
from bayes.model.trained import Model
from bayes.model.vocabulary import MOST_FEATURES
from bayes.storage.archive import Header, Reader, numbers, require
from bayes.storage.codecs import CODECS
from bayes.text.phrases import Phrase
from bayes.text.walker import MODES, Walker

_MOST_EPOCHS = 1000


def _recipe(header: Header) -> Recipe:
    recipe = replace(Recipe(**header), factors=tuple(header["factors"]))
    require(header.keys() == vars(recipe).keys() and recipe.method in METHODS, "recipe")
    require(
        type(recipe.max_features) is type(recipe.very_large) is type(recipe.epochs) is int, "recipe"
    )
    require(
        0 < recipe.max_features <= MOST_FEATURES and 0 < recipe.epochs <= _MOST_EPOCHS, "recipe"
    )
    require(len(recipe.factors) == len(Recipe.factors) and recipe.idf_power <= 10, "recipe")
    numbers([recipe.smoothing, recipe.floor, recipe.cost, recipe.update_cost], "recipe", low=1e-6)
    others = recipe.idf_power, recipe.bias_pace, recipe.firmness, recipe.common_share
    numbers([*recipe.factors, *others], "recipe", low=0)
    return recipe


def _head(header: Header, reader: Reader, like: Head) -> Head:
    require(header["slopes"].keys() == like.slopes.keys(), "head")
    slopes = numbers(list(header["slopes"].values()), "head", low=0).tolist()
    prior, *curve = numbers([header["prior"], *header["curve"]], "head", low=0).tolist()
    bias = reader.per_class(header["bias"], "head")
    line = dict(zip(header["slopes"], slopes, strict=True)), bias, prior
    if not reader.multi_label:
        return Head(*line, Curve(*curve))
    link = numbers(header["link"], "head")
    require(link.shape == SCORES.shape and (np.diff(link) > 0).all(), "head")
    lifts, cuts = (reader.per_class(header[name], "head") for name in ("lifts", "cuts"))
    return LabelHead(*line, link=link, lifts=lifts, cuts=cuts)


def _held_out(reader: Reader) -> HeldOut:
    def column(name: str, dtype: type) -> np.ndarray:
        return numbers(reader.array(f"held_out.{name}", "uf"), name, dtype, 0)

    several = reader.multi_label
    held = HeldOut(
        reader.array("held_out.classes", "u", 2) > 0 if several else column("classes", np.int32),
        numbers(reader.array("held_out.scores", "f", 2), "scores", np.float16),
        column("familiarity", np.float16),
        column("words", np.int32),
        column("known_words", np.int32),
        column("weights", np.float32),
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
    return Caps(needs, rates, reader.per_class(header["shifts"], "cap"), bool(header["proven"]))


def _scope(header: Header, classes: int) -> Scope:
    other, (slopes, usual) = header["other"], numbers([header["slopes"], header["usual"]], "scope")
    require(slopes.shape == (SIGNS,), "scope")
    require(type(other) is int and 0 <= other < classes and classes > 1, "scope")
    return Scope(other, float(numbers(header["threshold"], "scope")), slopes, usual)


def _topic_words(words: list[int], reader: Reader) -> np.ndarray:
    require(not reader.multi_label, "topic_words")
    return reader.per_class(words, "topic_words", np.int64, 0)


def _estimate(header: Header) -> Estimate:
    found = Estimate(float(header["accuracy"]), int(header["rows"]), float(header["baseline"]))
    require(0 <= found.accuracy <= 1 and 0 < found.rows <= MOST_ROWS, "estimate")
    return found


def read_model(header: Header, reader: Reader) -> Model:
    labels, text, recipe = tuple(header["labels"]), header["text"], _recipe(header["recipe"])
    reader.classes = classes = len(labels)
    reader.multi_label = "overall_rows" in header
    require(labels == tuple(map(plain_label, labels)), "labels")
    require(None not in labels and 0 < classes <= MOST_CLASSES, "labels")
    require(len(set(map(label_key, labels))) == len(set(labels)) == classes, "labels")
    walker = Walker(**text | {name: tuple(text[name]) for name in ("stopwords", "dictionary")})
    require(walker.tokenizer in MODES, "tokenizer")
    require(all(word.encode() for word in walker.stopwords + walker.dictionary), "word list")

    counts = reader.counts("counts", header, bool(header["exact"]))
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
    phrases = tuple(Phrase(str(text), int(k), float(z)) for text, k, z in header["phrases"])
    require(all(0 <= phrase.number < classes for phrase in phrases), "class number")
    require(0 < (row_weight := int(header["row_weight"])) <= 1000, "row_weight")
    return Model(
        recipe, walker, labels, counts, sources, heads,
        _held_out(reader) if "held_out.scores" in reader.members else None,
        None if header["estimate"] is None else _estimate(header["estimate"]),
        str(header["unmeasured"]),
        Phrases(phrases),
        None if header["caps"] is None else _caps(header["caps"], reader),
        tuple(sorted(reader.array("fillers", "u").tolist())),
        row_weight,
        _scope(header["scope"], classes) if "scope" in header else None,
        _topic_words(header["topic_words"], reader) if "topic_words" in header else None,
        bool(header.get("even_fillers")),
    )  # fmt: skip
