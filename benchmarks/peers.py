"""The classifiers that are compared, each from raw strings: `fit(texts, labels)`, `predict`."""

import re
import tempfile

from common import CHINESE, load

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
    def __init__(self, chinese=None, cut=units):
        self.cut = cut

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
                file.name, wordNgrams=2, epoch=25, dim=50, thread=2, lr=rate, verbose=0
            )
        return self

    def predict(self, texts):
        return [self.classes[int(best[0][9:])] for best in self.model.predict(self.lines(texts))[0]]

    def classify(self, text):
        # Its public single-text call fails on NumPy 2; this is the faster call beneath it.
        return self.model.f.predict(" ".join(self.cut(text)) + "\n", 1, 0.0, "strict")


def ours(method):
    def make(chinese):
        import bayes

        return bayes.Classifier(method=method, threads=2)

    return make


ALL = {
    "MultinomialNB": multinomial_nb,
    "fastText": FastText,
    "LinearSVC": linear_svc,
    "nb": ours("nb"),
    "nbsvm": ours("nbsvm"),
}


def fit_and_predict(folder, name, peer):
    """The whole job, for a process of its own whose memory is measured."""
    model = ALL[peer](name in CHINESE).fit(*load(folder, name, "train"))
    model.predict(load(folder, name, "test")[0])
