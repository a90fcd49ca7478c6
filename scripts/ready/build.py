"""Build the ready-made sentiment model: python scripts/ready/build.py CORPORA

Needs this package and vaderSentiment (both come with the `bench` extra). The same corpora give the
same model. docs/model-card.md gives the sources and the reasons for the recipe.
"""

import argparse
import tempfile
from collections.abc import Collection
from dataclasses import replace
from itertools import compress, product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from corpora import POLES, QUOTAS, Row, balanced, read
from lessons import lessons

import bayes
from bayes import cli
from bayes.evaluation.overlap import gists
from bayes.model import compression, ratios, refinement
from bayes.model.calibration import Head
from bayes.model.phrases import PER_CLASS, Phrases
from bayes.ready import PATH
from bayes.text.buffers import from_list
from bayes.text.phrases import Phrase, telling_phrases, words_of
from bayes.text.words import HAN

HERE = Path(__file__).parent
CASES = HERE.parents[1] / "tests" / "data"
SIZE = "2MB"
# Training's own constants and head suit the domains that it has seen. These suit new ones, and were
# chosen on corpora left out whole. The compressed file needs none of them to be read.
COST = 0.12
# As in `ratios`, with more for negated and contrasted words, so that they outweigh the plain word.
FACTORS = np.array([1.0, 0.9, 0.55, 1.5, 0.9, 0.5, 1.5, 1.1], np.float32)
SLOPES = {"margins": 2.9, "units": 0.1, "pairs": 0.15, "triples": 0.25}
FLOOR = 300.0  # added to a text's squared length, which keeps scant evidence uncertain


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def _filler_gists() -> np.ndarray:
    """Each filler, and each two of one language: exports join a review and its follow-up."""
    fillers = _lines(HERE / "fillers.txt")
    pairs = [f"{a} {b}" for a, b in product(fillers, repeat=2) if a.isascii() == b.isascii()]
    return np.unique(gists(fillers + pairs))


def _test_gists(corpora: Path) -> np.ndarray:
    texts = [text for path in corpora.glob("*/test.csv.gz") for text, _ in read(path)]
    texts += [line.partition("|")[2] for line in _lines(corpora / "phone-18" / "test.txt")]
    texts += [line.split("\t")[-1] for line in _lines(CASES / "sentences.tsv")]
    return gists(texts + _lines(CASES / "facts.txt"))


def _without(rows: list[Row], barred: np.ndarray) -> list[Row]:
    return list(compress(rows, ~np.isin(gists([text for text, _ in rows]), barred)))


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


def _train(corpora: Path, left_out: Collection[str]) -> bayes.Classifier:
    fillers = _filler_gists()
    barred = np.concatenate([fillers, _test_gists(corpora), gists([""])])
    real: list[Row] = []
    for name, quota in QUOTAS.items():
        if name not in left_out:
            real += balanced(_without(read(corpora / name / "train.csv.gz"), barred), quota)
    taught = lessons()
    rows = _without(real + taught, barred)
    # A neutral text is given once with each label, which draws its score to zero.
    pairs = [(text, pole) for text, label in rows for pole in POLES if label in (pole, "neutral")]
    classifier = bayes.Classifier().fit(*zip(*pairs, strict=True))
    model = classifier.model_
    model = replace(
        model,
        heads=model.heads | {"nbsvm": Head(SLOPES, np.zeros(2), 0.0)},
        phrases=_telling(real, taught),
        fillers=tuple((fillers - 1).tolist()),
    )
    return classifier.adopt(model, [])


@patch.multiple(refinement, COST=COST, BIAS_PACE=0.0)  # no bias, so that no evidence means 0.5
@patch.object(compression, "COMMON_SHARE", 0)  # counts of generated rows suit no user's texts
@patch.object(ratios, "FACTORS", FACTORS)
def build(corpora: Path, path: Path, left_out: Collection[str] = ()) -> None:
    """Train and compress. The floor is then raised, and the classes are made even."""
    with tempfile.TemporaryDirectory() as folder:
        whole, small = f"{folder}/whole.bayes", f"{folder}/small.bayes"
        _train(corpora, left_out).save(whole)
        if status := cli.run(["compress", whole, "-o", small, "--size", SIZE]):
            raise SystemExit(status)
        classifier = bayes.load(small)
    model = classifier.model_
    layers = tuple(replace(layer, floor=FLOOR) for layer in model.layers)
    base = replace(model.base, layers=layers, rows=np.full(2, model.rows.sum() // 2))
    classifier.adopt(replace(model, base=base), []).save(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds the corpora")
    parser.add_argument("-o", "--output", type=Path, default=PATH)
    arguments = parser.parse_args()
    build(arguments.corpora, arguments.output)
