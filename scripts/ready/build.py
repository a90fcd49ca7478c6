"""Build the ready-made sentiment model: python scripts/ready/build.py CORPORA

Needs this package and vaderSentiment (both come with the `bench` extra). The same corpora give the
same model. docs/model-card.md gives the sources and the reasons for the recipe.
"""

import argparse
from collections.abc import Collection
from dataclasses import replace
from itertools import compress, product
from pathlib import Path

import numpy as np
from corpora import POLES, QUOTAS, Row, balanced, read
from lessons import lessons

from bayes.classifier import from_model
from bayes.evaluation.overlap import fingerprints
from bayes.model.batch import Feed
from bayes.model.class_phrases import PER_CLASS, Phrases
from bayes.model.head import Head
from bayes.model.recipe import Recipe
from bayes.model.trained import Model
from bayes.ready import PATH
from bayes.text.buffers import from_list
from bayes.text.phrases import Phrase, telling_phrases, words_of
from bayes.text.walker import Walker
from bayes.text.words import HAN
from bayes.training.fitting import fit

HERE = Path(__file__).parent
CASES = HERE.parents[1] / "tests" / "data"
SIZE = "2MB"
# Training's own constants and head suit the domains that it has seen. These suit new ones, and were
# chosen on corpora left out whole.
RECIPE = Recipe(
    cost=0.12,
    bias_pace=0.0,  # no bias, so that no evidence means 0.5
    # More for negated and contrasted words, so that they outweigh the plain word.
    factors=(1.0, 0.9, 0.55, 1.5, 0.9, 0.5, 1.5, 1.1),
    common_share=0.0,  # counts of generated rows would suit no user's texts
)
SLOPES = {"units": 0.1, "pairs": 0.15, "triples": 0.25, "margins": 1.45}
FLOOR = 300.0  # added to a text's squared length, which keeps scant evidence uncertain


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def _filler_fingerprints() -> np.ndarray:
    """Each filler, and each two of one language: exports join a review and its follow-up."""
    fillers = _lines(HERE / "fillers.txt")
    pairs = [f"{a} {b}" for a, b in product(fillers, repeat=2) if a.isascii() == b.isascii()]
    return np.unique(fingerprints(fillers + pairs))


def _test_fingerprints(corpora: Path) -> np.ndarray:
    texts = [text for path in corpora.glob("*/test.csv.gz") for text, _ in read(path)]
    texts += [line.partition("|")[2] for line in _lines(corpora / "phone-18" / "test.txt")]
    texts += [line.split("\t")[-1] for line in _lines(CASES / "sentences.tsv")]
    return fingerprints(texts + _lines(CASES / "facts.txt"))


def _without(rows: list[Row], barred: np.ndarray) -> list[Row]:
    return list(compress(rows, ~np.isin(fingerprints([text for text, _ in rows]), barred)))


def _telling(rows: list[Row], taught: list[Row]) -> Phrases:
    """The taught words that tell most in the corpora, half from each language."""
    polar = {text for text, label in taught if label in POLES}
    found: list[Phrase] = []
    for chinese in True, False:
        own = [row for row in rows[::5] if row[1] in POLES and bool(HAN.search(row[0])) == chinese]
        cut = words_of(from_list([text for text, _ in own]))
        words = [[word if word in polar else "." for word in text] for text in cut]
        found += telling_phrases(words, [POLES.index(label) for _, label in own], PER_CLASS // 2)
    return Phrases(tuple(found))


def _train(corpora: Path, left_out: Collection[str]) -> Model:
    fillers = _filler_fingerprints()
    barred = np.concatenate([fillers, _test_fingerprints(corpora), fingerprints([""])])
    real: list[Row] = []
    for name, quota in QUOTAS.items():
        if name not in left_out:
            real += balanced(_without(read(corpora / name / "train.csv.gz"), barred), quota)
    taught = lessons()
    rows = _without(real + taught, barred)
    # A neutral text is given once with each label, which draws its score to zero.
    pairs = [(text, pole) for text, label in rows for pole in POLES if label in (pole, "neutral")]
    model, _ = fit(Feed.of(*zip(*pairs, strict=True)), RECIPE, Walker())
    return model.changed(
        unmeasured="its own rows are repeated and generated",
        heads={"nbsvm": Head(SLOPES, np.zeros(2), 0.0)},
        phrases=_telling(real, taught),
        fillers=tuple((fillers - 1).tolist()),
    )


def build(corpora: Path, path: Path, left_out: Collection[str] = ()) -> None:
    """Train and compress. The floor is then raised, and the classes are made even."""
    whole = _train(corpora, left_out)
    model = from_model(whole).compress(SIZE).model_
    layers = tuple(replace(layer, floor=FLOOR) for layer in model.layers)
    counts = replace(model.compressed.counts, rows=np.full(2, model.rows.sum() // 2))
    even = replace(model.compressed, weights=layers, counts=counts)
    model = replace(model, sources={"compressed": even}, unmeasured=whole.unmeasured)
    from_model(model).save(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds the corpora")
    parser.add_argument("-o", "--output", type=Path, default=PATH)
    arguments = parser.parse_args()
    build(arguments.corpora, arguments.output)
