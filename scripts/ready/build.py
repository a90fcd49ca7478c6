"""Build the ready-made sentiment model: python scripts/ready/build.py CORPORA

Needs this package and vaderSentiment (both come with the `bench` extra). The same corpora give the
same model. docs/model-card.md gives the sources and the reasons for the recipe.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Collection
from dataclasses import replace
from itertools import compress, product
from pathlib import Path

import numpy as np
from corpora import POLES, QUOTAS, Row, balanced, read
from lessons import lessons

import bayes
from bayes.evaluation.folds import gists
from bayes.model.calibration import Head
from bayes.model.phrases import PER_CLASS, Phrases
from bayes.ready import PATH
from bayes.text.buffers import from_list
from bayes.text.phrases import Phrase, telling_phrases, words_of
from bayes.text.words import HAN

HERE = Path(__file__).parent
CASES = HERE.parents[1] / "tests" / "data"
SIZE = "3MB"
# Training fits a head to the domains that it has seen, where it can be surer than on a new one.
# These slopes were fitted on corpora left out whole.
SLOPES = {"margins": 1.9, "units": 0.3, "pairs": 0.3, "triples": 0.3}
FLOOR = 150.0  # added to a text's squared length, which keeps scant evidence uncertain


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


def _telling(rows: list[Row]) -> Phrases:
    """Half from each language, and from the corpora alone: templates would tell of themselves."""
    found: list[Phrase] = []
    for chinese in True, False:
        own = [row for row in rows[::5] if row[1] in POLES and bool(HAN.search(row[0])) == chinese]
        words = words_of(from_list([text for text, _ in own]))
        found += telling_phrases(words, [POLES.index(label) for _, label in own], PER_CLASS // 2)
    return Phrases(tuple(found))


def train(corpora: Path, left_out: Collection[str] = ()) -> bayes.Classifier:
    fillers = _filler_gists()
    barred = np.concatenate([fillers, _test_gists(corpora), gists([""])])
    real: list[Row] = []
    for name, quota in QUOTAS.items():
        if name not in left_out:
            real += balanced(_without(read(corpora / name / "train.csv.gz"), barred), quota)
    # A neutral text is given once with each label, which draws its score to zero.
    rows = _without(real + lessons(), barred)
    pairs = [(text, pole) for text, label in rows for pole in POLES if label in (pole, "neutral")]
    classifier = bayes.Classifier().fit(*zip(*pairs, strict=True))
    model = classifier.model_
    model = replace(
        model,
        heads=model.heads | {"nbsvm": Head(SLOPES, np.zeros(2), 0.0)},
        estimate=None,  # it was measured on repeated and generated rows
        phrases=_telling(real),
        fillers=tuple((fillers - 1).tolist()),
    )
    return classifier.adopt(model, [])


def package(classifier: bayes.Classifier, path: Path) -> None:
    """Compress, then raise the floor and zero the bias, so that no evidence means 0.5."""
    with tempfile.TemporaryDirectory() as folder:
        whole, small = Path(folder, "whole.bayes"), Path(folder, "small.bayes")
        classifier.save(whole)
        command = [sys.executable, "-m", "bayes", "compress", whole, "-o", small, "--size", SIZE]
        subprocess.run(command, check=True)
        classifier = bayes.load(small)
    model = classifier.model_
    layers = tuple(replace(layer, floor=FLOOR, bias=np.zeros(2)) for layer in model.layers)
    classifier.adopt(replace(model, base=replace(model.base, layers=layers)), []).save(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds the corpora")
    parser.add_argument("-o", "--output", type=Path, default=PATH)
    arguments = parser.parse_args()
    package(train(arguments.corpora), arguments.output)
