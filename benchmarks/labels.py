"""Several labels a text, beside LinearSVC and fastText, and texts that fit no class."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import peers
from common import arrays, duration, header, load, main, process, row, timed
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

import bayes

CORPORA = "dianping-topics makeup-topics duee-events goemotions-multi reuters cooking".split()
CHINESE = CORPORA[:3]


def tagged(folder, name, part):
    texts, labels = load(Path(folder, "multi-label"), name, part)
    return texts, [each.split("|") for each in labels]


def at_least_one(scores, cut):
    chosen = scores > cut
    chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
    return chosen


class LinearSvc:
    def __init__(self, chinese):
        self.vectors = peers.tfidf(chinese)

    def fit(self, texts, labels):
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.svm import LinearSVC

        matrix = (names := MultiLabelBinarizer()).fit_transform(labels)
        fitted = OneVsRestClassifier(LinearSVC()).fit(self.vectors.fit_transform(texts), matrix)
        # One product for all the labels is many times faster than its own predict.
        self.weights = np.ascontiguousarray(np.vstack([e.coef_ for e in fitted.estimators_]).T)
        self.bias = np.concatenate([each.intercept_ for each in fitted.estimators_])
        self.classes_ = names.classes_
        return self

    def predict(self, texts):
        return at_least_one(self.vectors.transform(texts) @ self.weights + self.bias, -0.3)


class FastText(peers.FastText):
    def fit(self, texts, labels):
        import fasttext

        self.classes_ = sorted({label for own in labels for label in own})
        self.marks = {f"__label__{number}": number for number in range(len(self.classes_))}
        marks = dict(zip(self.classes_, self.marks, strict=True))
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            for own, line in zip(labels, self.lines(texts), strict=True):
                file.write(f"{' '.join(map(marks.get, own))} {line}\n")
            file.flush()
            self.model = fasttext.train_supervised(
                file.name, loss="ova", wordNgrams=2, epoch=25, dim=50, thread=2, lr=0.5, verbose=0
            )
        return self

    def predict(self, texts):
        chosen, predict = np.zeros((len(texts), len(self.marks)), bool), self.model.f.predict
        for own, line in zip(chosen, self.lines(texts), strict=True):
            found = predict(f"{line}\n", -1, 0.25, "strict") or predict(f"{line}\n", 1, 0, "strict")
            for _, mark in found:
                own[self.marks[mark]] = True
        return chosen


ALL = {
    "LinearSVC": LinearSvc,
    "fastText": FastText,
    "nb": peers.ours("nb"),
    "nbsvm": peers.ours("nbsvm"),
}


def _measure(folder, name, peer):
    """Micro and macro F1, and the seconds to train and to predict."""
    train, (texts, labels) = tagged(folder, name, "train"), tagged(folder, name, "test")
    model, ours = ALL[peer](name in CHINESE), peer.startswith("nb")
    if ours:  # loads the compiled kernels
        model.fit(*train).predict(texts)
    _, fitting = timed(lambda: model.fit(*train).predict(texts[:1]), 3 if ours else 1)
    chosen, predicting = timed(lambda: model.predict(texts), 25 if ours else 3)
    given = [np.array(model.classes_)[own > 0] for own in chosen]
    both = MultiLabelBinarizer().fit_transform([*labels, *given])
    scores = (f1_score(*np.split(both, 2), average=kind) for kind in ("micro", "macro"))
    return *(100 * score for score in scores), fitting, predicting


def several_labels(folder):
    found = np.array([[_measure(folder, name, peer) for peer in ALL] for name in CORPORA])
    header("Micro / macro F1", *ALL)
    for name, figures in zip([*CORPORA, "Mean"], [*found, found.mean(axis=0)], strict=True):
        row(name, *(f"{micro:.1f} / {macro:.1f}" for micro, macro in figures[:, :2]))
    header("`nbsvm`", "Train", "× the faster peer", "Predict", "× the faster peer")
    for name, seconds in zip(CORPORA, found[:, :, 2:], strict=True):
        (fitting, predicting), ratios = seconds[-1], seconds[:2].min(axis=0) / seconds[-1]
        row(name, duration(fitting), ratios[0], duration(predicting), ratios[1])


def memory(folder):
    header("`bayes train`", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(folder, "multi-label", "cooking", "train.csv.gz")
        seconds, peak = process(sys.executable, "-m", "bayes", "train", data, "-o", f"{scratch}/m")
    row("cooking", duration(seconds), f"{peak:.0f} MiB")


def out_of_scope(folder):
    header("Corpus", "Classes", "Out of scope, turned away", "In scope, turned away")
    trials = ("intents/clinc150", 150, 1), ("intents/clinc150", 5, 20), ("news-titles", 5, 10)
    for name, classes, draws in trials:
        (texts, labels), (new, truth) = (arrays(folder, name, part) for part in ("train", "test"))
        shares = []
        for seed in range(draws):
            kept = np.random.default_rng(seed).permutation(sorted(set(labels) - {"oos"}))[:classes]
            seen, inside = np.isin(labels, kept), np.isin(truth, kept)
            model = bayes.Classifier(other="其他").fit(texts[seen], labels[seen])
            away = model.predict(new) == "其他"
            outside = truth == "oos" if "oos" in truth else ~inside
            shares.append((away[outside].mean(), away[inside].mean()))
        row(Path(name).name, classes, *(100 * np.mean(shares, axis=0)).tolist())


if __name__ == "__main__":
    main(several_labels, memory, out_of_scope)
