"""Build the ready-made sentiment model: python scripts/ready/build.py CORPORA

Needs this package, SciPy and vaderSentiment (all come with the `bench` extra). The same corpora
give the same model. docs/model-card.md gives the sources and the reasons for the recipe.
"""

import argparse
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
from corpora import QUOTAS, Row, read, texts_of, weighed
from lessons import lessons, valences
from regression import Problem, Settings

from bayes.classifier import from_model
from bayes.evaluation.overlap import fingerprints
from bayes.model.class_phrases import PER_CLASS, Phrases
from bayes.model.counts import Counts
from bayes.model.neutral import LABELS, POLES
from bayes.model.recipe import Recipe
from bayes.model.sources import Compressed, usual_head
from bayes.model.trained import Model
from bayes.ready import PATH
from bayes.text.buffers import from_list
from bayes.text.phrases import Phrase, telling_phrases, words_of
from bayes.text.walker import Walker
from bayes.text.words import HAN
from bayes.training.reading.fillers import filler_fingerprints, filler_texts

CASES = Path(__file__).parents[2] / "tests" / "data"
SIZE = "4.5MB"
WALKER = Walker(posts=True)
# For what users teach it. Its features' scales are mostly small, so new features need larger
# factors to match. Counts of generated rows would suit no user's texts.
RECIPE = Recipe(
    factors=tuple(3 * each for each in Settings.factors), update_cost=1.0, common_share=0.0
)


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def _test_fingerprints(corpora: Path) -> np.ndarray:
    texts = [text for path in corpora.rglob("test.csv.gz") for text in texts_of(path)]
    texts += [line.partition("|")[2] for line in _lines(corpora / "phone-18" / "test.txt")]
    texts += [line.split("\t")[-1] for path in CASES.glob("*.tsv") for line in _lines(path)]
    return fingerprints(texts + _lines(CASES / "facts.txt"))


def _without(rows: list[Row], barred: np.ndarray) -> list[Row]:
    return list(compress(rows, ~np.isin(fingerprints([text for text, _ in rows]), barred)))


def _telling(rows: list[Row], taught: list[Row]) -> Phrases:
    """The taught words that tell most in the corpora, half from each language."""
    listed = {text for text, label in taught if label in POLES}
    found: list[Phrase] = []
    for chinese in True, False:
        own = [row for row in rows[::5] if row[1] in POLES and bool(HAN.search(row[0])) == chinese]
        cut = words_of(from_list([text for text, _ in own]))
        words = [[word if word in listed else "." for word in text] for text in cut]
        found += telling_phrases(words, [LABELS.index(label) for _, label in own], PER_CLASS // 2)
    return Phrases(tuple(found))


def build(corpora: Path, path: Path, left_out: Collection[str] = ()) -> None:
    barred = np.concatenate([_test_fingerprints(corpora), fingerprints(["", *filler_texts()])])
    real: dict[Row, float] = {}
    for name, quota in QUOTAS.items():
        if name not in left_out:
            real |= weighed(_without(read(corpora / name / "train.csv.gz"), barred), quota)
    taught = _without(lessons(), barred)
    times = Counter(taught)
    rows = list(real | times)
    weights = (np.array([each.get(row, 0.0) for row in rows]) for each in (real, times))
    layer = Problem(rows, WALKER, valences()).solve(*weights, Settings())

    classes = len(LABELS)
    even = replace(Counts.none(classes), rows=np.full(classes, len(rows) // classes), exact=False)
    sources = {"compressed": Compressed((layer,), even)}
    heads = {"nbsvm": usual_head(sources, classes)}
    model = Model(
        RECIPE, WALKER, LABELS, Counts.none(classes), sources, heads,
        phrases=_telling(list(real), taught), fillers=filler_fingerprints(WALKER),
    )  # fmt: skip
    small = from_model(model).compress(SIZE).model_
    from_model(replace(small, unmeasured="its own rows are repeated and generated")).save(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds the corpora")
    parser.add_argument("-o", "--output", type=Path, default=PATH)
    arguments = parser.parse_args()
    build(arguments.corpora, arguments.output)
