"""What the benchmarks share: corpora, timing, tables, and measuring a whole process."""

import argparse
import csv
import gzip
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np

ACCURACY_CORPORA = (
    "phone hotel takeaway shopping weibo news-titles apps mr subj imdb trec sms-spam banking77"
).split()
CHINESE = set(ACCURACY_CORPORA[:7])
BAYES = [sys.executable, "-m", "bayes"]


def load(folder, name, part):
    """(texts, labels) as lists."""
    with gzip.open(
        Path(folder, name, f"{part}.csv.gz"), "rt", encoding="utf-8", newline=""
    ) as file:
        labels, texts = zip(*list(csv.reader(file))[1:], strict=True)
    return list(texts), list(labels)


def arrays(folder, name, part):
    return tuple(np.array(column, object) for column in load(folder, name, part))


def timed(work, repeats=1):
    """(the result, the median seconds)"""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, sorted(seconds)[len(seconds) // 2]


def process(*command):
    """(seconds, peak MiB) of a command. A small launcher keeps our own memory out of its peak."""
    launcher = (
        "import os, subprocess, sys, time; start = time.perf_counter();"
        "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "_, status, usage = os.wait4(child.pid, 0);"
        "print(time.perf_counter() - start, usage.ru_maxrss / 1024); sys.exit(status != 0)"
    )
    done = subprocess.run(
        [sys.executable, "-c", launcher, *map(os.fspath, command)], capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return tuple(map(float, done.stdout.split()))


def accuracy(predicted, labels):
    return 100 * sum(a == b for a, b in zip(predicted, labels, strict=True)) / len(labels)


def calibration_error(model, texts, labels):
    """Expected calibration error over 10 bins of confidence."""
    probabilities = model.predict_proba(texts)
    confidence = probabilities.max(axis=1)
    right = model.classes_[probabilities.argmax(axis=1)] == np.array(labels)
    bins = np.minimum((confidence * 10).astype(int), 9)
    return np.abs(np.bincount(bins, right - confidence)).sum() / len(labels)


def duration(seconds):
    unit, size = next(pair for pair in (("s", 1), ("ms", 1e-3), ("µs", 0)) if seconds >= pair[1])
    number = seconds / (size or 1e-6)
    return f"{number:.3g} {unit}" if number < 999 else f"{number:,.0f} {unit}"


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print(
        "|",
        " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def main(*parts):
    """Run the parts that the command line names, or all of them."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("corpora", type=Path, help="a folder of NAME/train.csv.gz and test.csv.gz")
    parser.add_argument("parts", nargs="*", help=", ".join(by_name))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.parts or by_name:
        by_name[name](arguments.corpora)
