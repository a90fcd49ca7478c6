"""Naive Bayes as the textbooks teach it.

`ClassNaiveBayes` follows chapter 4 of "Machine Learning in Action" (Harrington 2012), and
`TextbookNB` chapter 13 of "Introduction to Information Retrieval" (Manning et al. 2008).

This is for learners: texts already cut into words, and nothing but NumPy.
For real work use `bayes.Classifier`.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from bayes.errors import CallError

_POSTS = (
    "my dog has flea problems help please",
    "maybe not take him to dog park stupid",
    "my dalmation is so cute I love him",
    "stop posting stupid worthless garbage",
    "mr licks ate my steak how to stop him",
    "quit buying worthless dog food stupid",
)


def _count(words: Iterable[str]) -> Counter[str]:
    if isinstance(words, str):
        raise CallError(f"Cut {words[:30]!r} into a list of words first.")
    return Counter(words)


class ClassNaiveBayes:
    """Replace `train_doc_list` and `train_doc_sent_vec` with your own, then call `train`."""

    def __init__(self) -> None:
        self.train_doc_list = [post.split() for post in _POSTS]
        self.train_doc_sent_vec = [0, 1, 0, 1, 0, 1]  # 0 is positive, 1 is negative
        self.word_list: list[str] = []  # left empty, `train` fills it from the documents
        self.p0_v = np.empty(0)  # ln P(word | class 0) for each word in `word_list`
        self.p1_v = np.empty(0)  # ln P(word | class 1)
        self.p_ab = 0.0  # P(class 1)
        self._own_word_list: list[str] | None = None

    @staticmethod
    def create_word_list(docs: Sequence[Sequence[str]]) -> list[str]:
        """Every word in the documents, once."""
        return sorted({word for doc in docs for word in doc})

    @staticmethod
    def words_to_vec(word_list: Sequence[str], words: Sequence[str]) -> list[int]:
        """How often each word of `word_list` is in `words`. Unknown words are ignored."""
        counts = _count(words)
        return [counts[word] for word in word_list]

    @staticmethod
    def train_nb0(matrix: ArrayLike, categories: ArrayLike) -> tuple[np.ndarray, np.ndarray, float]:
        """From one row of word counts for each document, return (p0_v, p1_v, p_ab)."""
        counts, classes = np.asarray(matrix), np.asarray(categories)
        if len(counts) != len(classes) or set(classes.tolist()) != {0, 1}:
            raise CallError("Each document needs one label, 0 or 1, and both must occur.")

        def log_probabilities(category: int) -> np.ndarray:
            words = counts[classes == category].sum(axis=0)
            # "1 +" keeps an unseen word from having probability 0. The book's "2 +" is not
            # Laplace smoothing, which adds the size of the vocabulary: these do not sum to 1.
            return np.log((1 + words) / (2 + words.sum()))

        return log_probabilities(0), log_probabilities(1), float(classes.mean())

    @staticmethod
    def classify_nb(vec: ArrayLike, p0_vec: ArrayLike, p1_vec: ArrayLike, p_class1: float) -> int:
        """Bayes' rule in logarithms: the class's prior, plus the evidence of each word."""
        p0 = np.dot(vec, p0_vec) + np.log(1 - p_class1)
        p1 = np.dot(vec, p1_vec) + np.log(p_class1)
        print(f"p0: {p0} p1: {p1}")
        return int(p1 > p0)

    def train(self) -> None:
        if not self.word_list or self.word_list is self._own_word_list:
            self.word_list = self._own_word_list = self.create_word_list(self.train_doc_list)
        matrix = [self.words_to_vec(self.word_list, doc) for doc in self.train_doc_list]
        self.p0_v, self.p1_v, self.p_ab = self.train_nb0(matrix, self.train_doc_sent_vec)

    def testing_nb(self, words: Sequence[str]) -> int:
        """The class of a list of words: 0 or 1."""
        if not len(self.p0_v):
            raise CallError("Call train() before testing_nb().")
        vec = self.words_to_vec(self.word_list, words)
        return self.classify_nb(vec, self.p0_v, self.p1_v, self.p_ab)


class TextbookNB:
    """The three usual kinds of Naive Bayes, for any number of classes.

    Each gives a class a score: its `bias_`, plus its `weights_` for the document's words.

    - "multinomial" draws each word of a document from its class's bag of words.
    - "bernoulli" asks of every word only whether the document has it. An absent word counts too.
    - "complement" (Rennie et al. 2003) picks the class whose rivals fit the document worst.

    `alpha` is added to every count, so that no word has probability 0. 1 is Laplace smoothing.

    >>> docs = ["Chinese Beijing Chinese", "Chinese Chinese Shanghai", "Chinese Macao"]
    >>> docs = [doc.split() for doc in [*docs, "Tokyo Japan Chinese"]]
    >>> model = TextbookNB().fit(docs, ["China", "China", "China", "other"])
    >>> model.predict_proba(["Chinese Chinese Chinese Tokyo Japan".split()]).round(5).tolist()
    [[0.68976, 0.31024]]
    """

    def __init__(
        self,
        kind: Literal["multinomial", "bernoulli", "complement"] = "multinomial",
        alpha: float = 1.0,
    ) -> None:
        if kind not in ("multinomial", "bernoulli", "complement"):
            raise CallError(
                f"kind must be 'multinomial', 'bernoulli' or 'complement', not {kind!r}."
            )
        if not isinstance(alpha, int | float | np.number) or not 0 < float(alpha) < np.inf:
            raise CallError(f"alpha must be a number above 0, not {alpha!r}.")
        self.kind, self.alpha = kind, alpha

    def fit(self, docs: Iterable[Iterable[str]], labels: Iterable[Any]) -> Self:
        """Count each word in each class, and turn the counts into weights."""
        bags = [_count(doc) for doc in docs]
        self.classes_, numbers = np.unique(list(labels), return_inverse=True)
        if numbers.shape != (len(bags),) or len(self.classes_) < 2 or not any(bags):
            raise CallError("Training needs words, one label a document, and two classes or more.")
        self.vocabulary_ = {word: at for at, word in enumerate(sorted(set().union(*bags)))}
        counts = np.zeros((len(self.classes_), len(self.vocabulary_)))
        for bag, number in zip(bags, numbers, strict=True):
            columns, times = self._known(bag)
            counts[number, columns] += times
        sizes = np.bincount(numbers)  # documents in each class
        log_prior = np.log(sizes / sizes.sum())

        if self.kind == "multinomial":
            self.weights_, self.bias_ = self._log_shares(counts), log_prior
        elif self.kind == "complement":  # it has no prior, so a large class has no head start
            self.weights_ = -self._log_shares(counts.sum(axis=0) - counts)
            self.bias_ = np.zeros(len(sizes))
        else:  # start as if every word were absent; a word that is there swaps its term
            present = np.log(counts + self.alpha)
            absent = np.log(sizes[:, None] - counts + self.alpha)
            total = np.log(sizes[:, None] + 2 * self.alpha)
            self.weights_, self.bias_ = present - absent, log_prior + (absent - total).sum(axis=1)
        return self

    def _log_shares(self, counts: np.ndarray) -> np.ndarray:
        """ln P(word | class): each smoothed count over its row's total."""
        smoothed = counts + self.alpha
        return np.log(smoothed / smoothed.sum(axis=1, keepdims=True))

    def _known(self, bag: Counter[str]) -> tuple[list[int], list[int]]:
        """The columns of a document's known words, and how often each counts."""
        words = [word for word in bag if word in self.vocabulary_]
        times = [1 if self.kind == "bernoulli" else bag[word] for word in words]
        return [self.vocabulary_[word] for word in words], times

    def _scores(self, docs: Iterable[Iterable[str]]) -> np.ndarray:
        if not hasattr(self, "weights_"):
            raise CallError("Call fit() before predict().")
        known = (self._known(_count(doc)) for doc in docs)
        scores = [self.bias_ + self.weights_[:, columns] @ times for columns, times in known]
        return np.reshape(scores, (-1, len(self.classes_)))

    def predict(self, docs: Iterable[Iterable[str]]) -> np.ndarray:
        """The class with the highest score, for each document."""
        best = self._scores(docs).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, docs: Iterable[Iterable[str]]) -> np.ndarray:
        """[documents, classes], in the order of `classes_`."""
        scores = self._scores(docs)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))  # less the most, or all are 0
        return odds / odds.sum(axis=1, keepdims=True)
