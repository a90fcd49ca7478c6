"""The ready-made model on corpora that it has not seen, beside SnowNLP and VADER.

python benchmarks/sentiment.py CORPORA [NAME...]

The model is built once without each corpus, and scored on that corpus's test file.
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import accuracy, calibration_error, header, load, row

import bayes
from bayes.model.neutral import POLES
from bayes.ready import without_neutral
from bayes.text.words import HAN

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts" / "ready"))
from build import build

CORPORA = [
    *"shopping takeaway weibo imdb mr uci-sentences goemotions dynasent".split(),
    *(f"three-class/{name}" for name in "nlpcc13-weibo jd-clauses finfe sentfin".split()),
]
MOST_ROWS = 3000  # SnowNLP scores about a hundred reviews a second
TRUE_SHARE = 0.2


def peer(texts):
    """(the peer for the corpus's language, whether it calls each text positive)"""
    if np.mean([bool(HAN.search(text)) for text in texts]) > 0.5:
        from snownlp import SnowNLP

        return "SnowNLP", [SnowNLP(text).sentiments >= 0.5 for text in texts]
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    scores = SentimentIntensityAnalyzer().polarity_scores
    return "VADER", [scores(text)["compound"] > 0 for text in texts]


def counted_share(model, texts, labels):
    """The negative share of the labels in a mix whose true share is `TRUE_SHARE`."""
    negative, positive = (texts[labels == pole].tolist() for pole in POLES)
    size = min(len(negative) / TRUE_SHARE, len(positive) / (1 - TRUE_SHARE))
    mix = negative[: round(size * TRUE_SHARE)] + positive[: round(size * (1 - TRUE_SHARE))]
    return 100 * model.classify_many(mix).shares["negative"]


def three_way(model, texts, labels):
    """Macro F1, and the share of neutral rows called so in the shorter half and the longer."""
    if "neutral" not in labels:
        return "", ""
    facts = sorted((t for t, k in zip(texts, labels, strict=True) if k == "neutral"), key=len)
    halves = np.array_split(model.predict(facts) == "neutral", 2)
    found = " / ".join(f"{100 * half.mean():.0f}" for half in halves)
    return 100 * model.evaluate(texts, labels).macro_f1, found


def measure(corpora, name):
    test = load(corpora, name, "test")
    rows = [each for each in zip(*test, strict=True) if each[1] in POLES]
    texts, labels = np.array(random.Random(0).sample(rows, min(MOST_ROWS, len(rows))), object).T
    with tempfile.TemporaryDirectory() as folder:
        build(corpora, path := Path(folder, "model.bayes"), left_out=[name])
        whole = bayes.load(path)
    model = without_neutral(whole)
    predicted, (other, positive) = model.predict(texts), peer(texts)
    error = calibration_error(model, texts, labels)
    theirs = accuracy(positive, labels == "positive")
    row(
        Path(name).name,
        f"{len(texts):,}",
        accuracy(predicted, labels),
        f"{other} {theirs:.1f}",
        f"{error:.3f}",
        counted_share(model, texts, labels),
        100 * np.mean(whole.predict(texts) == "neutral"),
        *three_way(whole, *test),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder of NAME/train.csv.gz and test.csv.gz")
    parser.add_argument("names", nargs="*", help=", ".join(CORPORA))
    arguments = parser.parse_args()
    header(
        "Left out",
        "Rows",
        "Accuracy",
        "Peer",
        "Calibration error",
        "Counted",
        "Called neutral",
        "Macro F1",
        "Neutral found",
    )
    for name in arguments.names or CORPORA:
        measure(arguments.corpora, name)
