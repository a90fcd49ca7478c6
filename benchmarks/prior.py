"""The pretrained prior: few rows, classes from topics, and its teacher as a peer.

`teacher` needs the `prior` extra, and downloads the sentence encoder.
"""

import pickle
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from common import (
    ACCURACY_CORPORA,
    accuracy,
    arrays,
    calibration_error,
    duration,
    header,
    main,
    row,
    timed,
)

import bayes

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def draws(folder, name, size):
    texts, labels = arrays(folder, name, "train")
    for seed in range(3 if size else 1):
        chosen = np.random.default_rng(seed).permutation(len(texts))[:size]
        yield texts[chosen], labels[chosen]


def _figures(model, texts, labels):
    return accuracy(model.predict(texts), labels), calibration_error(model, texts, labels)


def few_rows(folder):
    found = np.zeros((len(ACCURACY_CORPORA), 3, 2, 2))
    header("Without → with the prior", "150 rows", "1,000 rows", "All rows")
    for name, figures in zip(ACCURACY_CORPORA, found, strict=True):
        test = arrays(folder, name, "test")
        for size, own in zip((150, 1000, None), figures, strict=True):
            for pretrained in False, True:
                model = bayes.Classifier(pretrained=pretrained)
                each = [_figures(model.fit(*rows), *test) for rows in draws(folder, name, size)]
                own[int(pretrained)] = np.mean(each, axis=0)
        row(name, *(f"{before:.1f} → {after:.1f}" for before, after in figures[:, :, 0]))
    means = found.mean(axis=0)
    row("**Mean**", *(f"{before:.2f} → {after:.2f}" for before, after in means[:, :, 0]))
    row("Calibration error", *(f"{before:.3f} → {after:.3f}" for before, after in means[:, :, 1]))


def calibration(folder):
    """On unused training rows, which come from the same source, over more draws."""
    header(
        "Calibration error, without → with the prior", "150 rows", "1,000 rows", "75% of the rows"
    )
    found = {}
    for name, (size, seeds) in product(ACCURACY_CORPORA, {150: 8, 1000: 4, None: 2}.items()):
        texts, labels = arrays(folder, name, "train")
        for seed, pretrained in product(range(seeds), (False, True)):
            order = np.random.default_rng(seed).permutation(len(texts))
            used, rest = np.split(order, [size or len(order) * 3 // 4])
            model = bayes.Classifier(pretrained=pretrained).fit(texts[used], labels[used])
            error = calibration_error(model, texts[rest[:2500]], labels[rest[:2500]])
            found.setdefault(size, ([], []))[pretrained].append(error)
    row(
        "Unused training rows",
        *("{:.3f} → {:.3f}".format(*np.mean(each, 1)) for each in found.values()),
    )


def costs(folder):
    header("Corpus", "Fit 150 rows", "Their file", "Predict time, × without: 150 rows", "All rows")
    for name in ACCURACY_CORPORA:
        texts, ratios = list(arrays(folder, name, "test")[0][:5000]), []
        for size in None, 150:
            rows = next(draws(folder, name, size))
            plain, model = (bayes.Classifier(pretrained=each).fit(*rows) for each in (False, True))
            work = [partial(each.predict, texts) for each in (plain, model)]
            times = [[timed(each)[1] for each in work] for _ in range(15)]
            ratios.insert(0, f"{np.divide(*np.median(times, axis=0)[::-1]):.2f}")
        seconds = timed(lambda: model.fit(*rows).predict(texts[:1]), 3)[1]  # noqa: B023
        row(name, duration(seconds), f"{len(pickle.dumps(model)) / 1e6:.2f} MB", *ratios)


def topics(folder):
    header("From class names", "Alone", "With unlabelled texts", "Then 5 rows", "20", "150")
    for name in "banking77", "intents/clinc150", "news-titles", "apps":
        parts = (arrays(folder, name, part) for part in ("train", "test"))
        (texts, labels), test = ((t[k != "oos"], k[k != "oos"]) for t, k in parts)
        names, order = sorted(set(labels)), np.random.default_rng(0).permutation(len(texts))
        scores = [bayes.from_topics(names).score(*test)]
        scores.append((model := bayes.from_topics(names, texts)).score(*test))
        for rows in np.split(order[:150], [5, 20]):
            scores.append(model.partial_fit(texts[rows], labels[rows]).score(*test))
        row(Path(name).name, *(100 * score for score in scores))


def teacher(folder):
    """On the first draw, and at most 300 test rows of each corpus, since it is slow."""
    from sklearn.linear_model import LogisticRegression

    sys.path.append(str(Path(__file__).parents[1] / "scripts" / "prior"))
    from teacher import Teacher

    with tempfile.TemporaryDirectory() as cache:
        encode = Teacher(TEACHER, Path(cache))._run
    found = []
    for name in ACCURACY_CORPORA:
        (texts, labels), test = next(draws(folder, name, 150)), arrays(folder, name, "test")
        new, truth = (each[np.random.default_rng(0).permutation(len(each))[:300]] for each in test)
        model = bayes.Classifier().fit(texts, labels)
        model.predict(new), encode(list(new[:2]))
        line, fitting = timed(lambda: LogisticRegression().fit(encode(list(texts)), labels))  # noqa: B023
        given, predicting = timed(lambda: line.predict(encode(list(new))))  # noqa: B023
        own = timed(lambda: model.fit(texts, labels).predict(new[:1]))[1]  # noqa: B023
        ours = timed(lambda: model.predict(new), 9)  # noqa: B023
        found.append(
            [accuracy(given, truth), fitting, predicting, accuracy(ours[0], truth), own, ours[1]]
        )
    header("150 rows, mean of the corpora", "Accuracy", "Fit", "Predict 300 texts")
    names = "The teacher with logistic regression", "bayes"
    for name, (right, *seconds) in zip(names, np.mean(found, axis=0).reshape(2, 3), strict=True):
        row(name, float(right), *map(duration, seconds))
    print("Least ratio of the times to predict:", round(min(each[2] / each[5] for each in found)))


if __name__ == "__main__":
    main(few_rows, calibration, costs, topics, teacher)
