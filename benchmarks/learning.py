"""Learning from few labels: updates, the ready-made model as a start, unlabelled rows, audits."""

import io
import sys
import tempfile
from contextlib import redirect_stderr
from pathlib import Path

import numpy as np
import peers
from common import arrays, duration, header, load, main, row, timed

import bayes
from bayes.classifier import from_model


def update_speed(folder):
    texts, labels = load(folder, "shopping", "train")
    model = bayes.Classifier().fit(texts[:-100], labels[:-100])
    model.predict(texts[:1])

    def learn():
        return from_model(model.model_).partial_fit(texts[-100:], labels[-100:])

    def fit():
        return bayes.Classifier().fit(texts, labels)

    header("100 more rows of `shopping`", "Learning them", "Fitting again", "Ratio")
    for name, finish in ("Alone", id), ("With the next prediction", lambda m: m.predict(texts[:1])):
        times = [timed(lambda w=work, f=finish: f(w()), 9)[1] for work in (learn, fit)]
        row(name, *map(duration, times), times[1] / times[0])


def update_accuracy(folder):
    header(
        "Corpus",
        "One fit",
        "Ten shuffled batches",
        "`nb`, one fit",
        "100 of one class last",
        "Sorted by label",
        "A new class last",
    )
    for name in "shopping", "hotel", "trec", "news-titles":
        (texts, labels), test = arrays(folder, name, "train"), load(folder, name, "test")
        shuffled = np.random.default_rng(0).permutation(len(texts))
        last = shuffled[labels[shuffled] == max(labels)]
        scores = []
        for method, batches in [
            ("nbsvm", [shuffled]),
            ("nbsvm", np.array_split(shuffled, 10)),
            ("nb", [shuffled]),
            ("nbsvm", [np.setdiff1d(shuffled, last[:100]), last[:100]]),
            ("nbsvm", np.array_split(np.argsort(labels, kind="stable"), 10)),
            ("nbsvm", [np.setdiff1d(shuffled, last), last]),
        ]:
            model = bayes.Classifier(method=method)
            for rows in batches:
                model.partial_fit(texts[rows], labels[rows])
            scores.append(100 * model.score(*test))
        row(name, *scores)


def ready_made_start(folder):
    sys.path.insert(0, str(Path(__file__).parents[1] / "scripts/ready"))
    from build import build

    header("Left out of the ready-made model", "It alone", "100 rows alone", "Both")
    for name in "takeaway", "weibo", "uci-sentences", "mr":
        (texts, labels), test = arrays(folder, name, "train"), load(folder, name, "test")
        with tempfile.TemporaryDirectory() as scratch, redirect_stderr(io.StringIO()):
            build(folder, path := Path(scratch, "model"), [name])
            ready = bayes.load(path)
        scores = []
        for seed in range(10):
            few = np.random.default_rng(seed).permutation(len(texts))[:100]
            models = bayes.Classifier(), from_model(ready.model_)
            scores.append(
                [100 * m.partial_fit(texts[few], labels[few]).score(*test) for m in models]
            )
        row(name, 100 * ready.score(*test), *np.mean(scores, axis=0))


def unlabelled(folder):
    header("Corpus", "150 labels", "With the rest unlabelled", "Gain")
    means = []
    for name in "hotel", "news-titles", "sms-spam", "mr", "trec", "weibo":
        (texts, labels), test = arrays(folder, name, "train"), load(folder, name, "test")
        scores = []
        for seed in range(5):
            few, rest = np.split(np.random.default_rng(seed).permutation(len(texts)), [150])
            models = [
                bayes.Classifier().fit(texts[few], labels[few], unlabelled=more)
                for more in (None, texts[rest])
            ]
            scores.append([100 * model.score(*test) for model in models])
        means.append(np.mean(scores, axis=0))
        row(name, *means[-1], *np.diff(means[-1]))
    row("**Mean**", *np.mean(means, axis=0), *np.diff(np.mean(means, axis=0)))


def audit(folder):
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    def cleanlab(texts, labels):
        vectors = peers.tfidf(chinese=True).fit_transform(texts)
        chances = cross_val_predict(LogisticRegression(), vectors, labels, method="predict_proba")
        return np.argsort(get_label_quality_scores(labels, chances))

    def ours(texts, labels):
        return [suspect.row for suspect in bayes.audit(texts, labels).suspects]

    texts, names = load(folder, "hotel", "train")
    wrong = round(0.05 * len(texts))
    ours(texts[:500], names[:500])  # loads the compiled kernels
    header("`hotel`, 5% flipped", f"Found in the top {wrong}", "Time")
    for name, rank in ("`bayes.audit`", ours), ("cleanlab, tf-idf + logistic regression", cleanlab):
        found = []
        for seed in range(3):
            labels = np.unique(names, return_inverse=True)[1]
            flipped = np.random.default_rng(seed).choice(len(texts), wrong, replace=False)
            labels[flipped] ^= 1
            ranked, seconds = timed(lambda r=rank, y=labels: r(texts, y))
            found.append((np.isin(ranked[:wrong], flipped).sum(), seconds))
        row(name, np.mean(found, axis=0)[0], duration(np.mean(found, axis=0)[1]))


if __name__ == "__main__":
    main(update_speed, update_accuracy, ready_made_start, unlabelled, audit)
