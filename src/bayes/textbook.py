"""Naive Bayes as chapter 4 of "Machine Learning in Action" (Harrington 2012) teaches it.

This is for learners: two classes, texts already cut into words, and nothing but NumPy.
For real work use `bayes.Classifier`.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bayes.errors import BayesError

_POSTS = (
    "my dog has flea problems help please",
    "maybe not take him to dog park stupid",
    "my dalmation is so cute I love him",
    "stop posting stupid worthless garbage",
    "mr licks ate my steak how to stop him",
    "quit buying worthless dog food stupid",
)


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
        if isinstance(words, str):
            raise BayesError(f"Cut {words[:30]!r} into a list of words first.")
        counts = Counter(words)
        return [counts[word] for word in word_list]

    @staticmethod
    def train_nb0(matrix: ArrayLike, categories: ArrayLike) -> tuple[np.ndarray, np.ndarray, float]:
        """From one row of word counts for each document, return (p0_v, p1_v, p_ab)."""
        counts, classes = np.asarray(matrix), np.asarray(categories)
        if len(counts) != len(classes) or set(classes.tolist()) != {0, 1}:
            raise BayesError("Each document needs one label, 0 or 1, and both must occur.")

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
            raise BayesError("Call train() before testing_nb().")
        vec = self.words_to_vec(self.word_list, words)
        return self.classify_nb(vec, self.p0_v, self.p1_v, self.p_ab)
