"""The classifiers that are compared, each from raw strings: `fit(texts, labels)`, `predict`."""

import re
import tempfile
from functools import partial
from itertools import count, repeat

import numpy as np
from common import CHINESE, load

PAPER = {"epoch": 5, "dim": 10}
UNIT = re.compile(r"[a-z0-9']+|\S")


def units(text):
    return UNIT.findall(text.lower())


def multinomial_nb(chinese):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    if not chinese:
        return make_pipeline(CountVectorizer(), MultinomialNB())
    import jieba

    jieba.setLogLevel("ERROR")
    jieba.initialize()  # not counted in its time
    return make_pipeline(CountVectorizer(tokenizer=jieba.lcut, token_pattern=None), MultinomialNB())


def tfidf(chinese):
    from sklearn.feature_extraction.text import TfidfVectorizer

    runs = (1, 3 if chinese else 2)
    return TfidfVectorizer(tokenizer=units, token_pattern=None, ngram_range=runs, sublinear_tf=True)


def linear_svc(chinese):
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return make_pipeline(tfidf(chinese), LinearSVC())


class FastText:
    """At a setting that is chosen for accuracy. Its paper's is `PAPER`."""

    def __init__(self, chinese=None, cut=units, epoch=25, dim=50):
        self.cut, self.settings = cut, {"epoch": epoch, "dim": dim}

    def lines(self, texts):
        return [" ".join(self.cut(text)) for text in texts]

    def fit(self, texts, labels):
        import fasttext

        self.classes = sorted(set(labels))
        numbers = {label: number for number, label in enumerate(self.classes)}
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            for label, line in zip(labels, self.lines(texts), strict=True):
                file.write(f"__label__{numbers[label]} {line}\n")
            file.flush()
            rate = 1.0 if len(self.classes) >= 20 else 0.5
            self.model = fasttext.train_supervised(
                file.name, wordNgrams=2, thread=2, lr=rate, verbose=0, **self.settings
            )
        return self

    def predict(self, texts):
        return [self.classes[int(best[0][9:])] for best in self.model.predict(self.lines(texts))[0]]

    def classify(self, text):
        # Its public single-text call fails on NumPy 2; this is the faster call beneath it.
        return self.model.f.predict(" ".join(self.cut(text)) + "\n", 1, 0.0, "strict")


class VowpalWabbit:
    """One pass over a file, which it parses on one thread while it learns on another."""

    def __init__(self, chinese=None):
        self.folder = tempfile.TemporaryDirectory()

    def _run(self, starts, texts, *options):
        from vowpalwabbit import Workspace

        with open(path := f"{self.folder.name}/rows", "w", encoding="utf-8") as file:  # noqa: PTH123
            for start, text in zip(starts, texts, strict=False):
                file.write(
                    f"{start}| {' '.join(units(text)).replace(':', ';').replace('|', '¦')}\n"
                )
        Workspace(arg_list=["--quiet", "-d", path, *options]).finish()

    def fit(self, texts, labels):
        self.classes = sorted(set(labels))
        two, options = len(self.classes) == 2, "--ngram 2 -b 22 --loss_function logistic".split()
        numbers = dict(zip(self.classes, (-1, 1) if two else count(1), strict=False))
        options += [] if two else ["--oaa", str(len(self.classes))]
        starts = (f"{numbers[label]} " for label in labels)
        self._run(starts, texts, *options, "-f", f"{self.folder.name}/model")
        return self

    def predict(self, texts):
        answers = f"{self.folder.name}/answers"
        self._run(repeat(""), texts, "-t", "-i", f"{self.folder.name}/model", "-p", answers)
        found = np.loadtxt(answers, ndmin=1)
        return np.array(self.classes)[
            (found > 0 if len(self.classes) == 2 else found - 1).astype(int)
        ]


def ours(method):
    def make(chinese):
        import bayes

        return bayes.Classifier(method=method, threads=2)

    return make


ALL = {
    "MultinomialNB": multinomial_nb,
    "fastText": FastText,
    "fastText, as in its paper": partial(FastText, **PAPER),
    "Vowpal Wabbit": VowpalWabbit,
    "LinearSVC": linear_svc,
    "nb": ours("nb"),
    "nbsvm": ours("nbsvm"),
}


def fit_and_predict(folder, name, peer):
    """The whole job, for a process of its own whose memory is measured."""
    model = ALL[peer](name in CHINESE).fit(*load(folder, name, "train"))
    model.predict(load(folder, name, "test")[0])
