"""Opinions by topic: their accuracy, the topics that are found, and the speed.

python benchmarks/opinions.py ASPECTS TOPICS [PART...] [--model PATH] [--split train]

ASPECTS holds NAME/test.csv.gz with the columns text, aspect and label, and TOPICS holds NAME.txt.
Without a topics file, each aspect is a term and its own topic. {} in PATH stands for NAME, so that
each corpus can be scored by a model that left it out.
"""

import argparse
import csv
import gzip
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from common import header, row

import bayes
from bayes.files.topic_lists import read_topics

NAMES = "dianping", "makeup", "mams", "restaurant-terms"
POLES = "negative", "positive"
MOST_TEXTS, MOST_TOPICS, NOT_TOPICS = 3000, 20, ("整体", "其他")
SPEED_BYTES = 50_000_000


def load(given, name):
    """(the distinct texts, {(a text's place, aspect): label})"""
    path = given.aspects / name / f"{given.split}.csv.gz"
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[1:]
    places = {text: at for at, text in enumerate(dict.fromkeys(text for text, *_ in rows))}
    return list(places), {(places[text], aspect): label for text, aspect, label in rows}


def model_for(given, name):
    return bayes.load(given.model.format(name)) if given.model else bayes.sentiment_model()


def two_way(model):
    """The model with every class but the poles weighed down to nothing."""
    others = {label: 1e-12 for label in model.classes_ if label not in POLES}
    return model.set_params(class_weight=others or None)


def topics_for(given, name, truth):
    path = given.topics / f"{name}.txt"
    return read_topics(path if path.exists() else sorted({aspect for _, aspect in truth}))


def balanced_accuracy(predicted, labels):
    predicted, labels = np.array(predicted, object), np.array(labels, object)
    return 100 * float(np.mean([np.mean(predicted[labels == pole] == pole) for pole in POLES]))


def accuracy(given):
    """On the positive and negative rows whose topic is found. A withheld label is wrong."""
    header("Corpus", "Mentions", "Whole text", "Opinions")
    for name in NAMES:
        (texts, truth), model = load(given, name), two_way(model_for(given, name))
        table = bayes.opinions(texts, topics_for(given, name, truth), model).to_pylist()
        said = {(each["row"], each["topic"].lower()): each["label"] for each in table}
        truth = {(at, aspect.lower()): label for (at, aspect), label in truth.items()}
        found = [key for key, label in truth.items() if label in POLES and key in said]
        labels, whole = [truth[key] for key in found], model.predict(texts)
        row(
            name,
            f"{len(found):,}",
            balanced_accuracy([whole[at] for at, _ in found], labels),
            balanced_accuracy([said[key] for key in found], labels),
        )


def topics(given):
    """The mean over the human categories of the F1 of the topic that best marks the same texts."""
    header("Corpus", "Categories", "F1")
    for name in NAMES[:3]:
        texts, truth = load(given, name)
        texts, marked, found = texts[:MOST_TEXTS], defaultdict(set), defaultdict(set)
        for at, aspect in truth:
            if at < len(texts) and aspect not in NOT_TOPICS:
                marked[aspect].add(at)
        table = bayes.opinions(texts, model=model_for(given, name)).to_pydict()
        for at, topic in zip(table["row"], table["topic"], strict=True):
            found[topic].add(at)
        commonest = [found[topic] for topic, _ in Counter(table["topic"]).most_common(MOST_TOPICS)]
        scores = [
            max(2 * len(rows & ours) / (len(rows) + len(ours)) for ours in commonest)
            for rows in marked.values()
            if 0.04 <= len(rows) / len(texts) <= 0.5
        ]
        row(name, len(scores), f"{np.mean(scores):.3f}")


def cpu_seconds(work, *arguments):
    """The least of three runs."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        work(*arguments)
        seconds.append(time.process_time() - start)
    return min(seconds)


def speed(given):
    """As a share of the speed of `predict`, on one thread."""
    header("Corpus", "Texts", "predict, MB/s", "Given topics", "Found topics")
    for name in NAMES:
        (texts, truth), model = load(given, name), model_for(given, name).set_params(threads=1)
        texts *= SPEED_BYTES // len("".join(texts).encode())
        base = cpu_seconds(model.predict, texts)
        shares = (
            f"{base / cpu_seconds(bayes.opinions, texts, words, model):.2f}"
            for words in (topics_for(given, name, truth), None)
        )
        row(name, f"{len(texts):,}", round(len("".join(texts).encode()) / 1e6 / base), *shares)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, topics, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aspects", type=Path)
    parser.add_argument("topics", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--model", help="Default: the ready-made model")
    parser.add_argument("--split", choices=["train", "test"], default="test")
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        parts[part](arguments)
