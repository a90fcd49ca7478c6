"""A classifier's settings: checked, and turned into a walker."""

import os
import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from bayes.errors import BayesError, listing
from bayes.model.state import METHODS
from bayes.model.vocabulary import MOST_FEATURES
from bayes.text.folding import fold_words
from bayes.text.stopwords import BUILT_IN, split_telling
from bayes.text.walker import Walker

# A line of a jieba dictionary: the word, then perhaps its frequency and part of speech.
_DICTIONARY_LINE = re.compile(r"(.+?)(?:\s+\d+)?(?:\s+[a-z]{1,4})?")


def check_threads(threads: Any) -> int | None:
    if threads is None or threads == -1:  # scikit-learn's way to ask for all cores
        return None
    if not isinstance(threads, Integral) or int(threads) < 1:
        raise BayesError(f"threads must be 1 or more, or None for all cores, not {threads!r}.")
    return int(threads)


def check_training(method: Any, max_features: Any) -> None:
    if method not in METHODS:
        raise BayesError(f"method must be 'nbsvm' or 'nb', not {method!r}.")
    if not isinstance(max_features, Integral) or not 0 < int(max_features) <= MOST_FEATURES:
        raise BayesError(
            f"max_features must be a whole number from 1 to {MOST_FEATURES:,}, "
            f"not {max_features!r}."
        )


def _words(source: Any, name: str) -> list[str]:
    """The folded entries of a list, or of a file with one a line."""
    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        if not os.path.isfile(os.path.expanduser(source)):  # noqa: PTH111, PTH113
            choices = "'zh', 'en', " if name == "stopwords" else ""
            raise BayesError(
                f"{name} must be {choices}a file or a list of words. "
                f"There is no file {str(source)!r}."
            )
        from bayes.files import read_lines

        source = read_lines(source)
        if name == "dictionary":
            source = [
                found[1] for line in source if (found := _DICTIONARY_LINE.fullmatch(line.strip()))
            ]
    words = list(source) if isinstance(source, Iterable) else [source]
    if not all(isinstance(word, str) for word in words):
        raise BayesError(f"{name} must hold strings, not {listing(words, 3)}.")
    return sorted(set(fold_words(words)) - {""})


def make_walker(tokenizer: Any, stopwords: Any, dictionary: Any) -> tuple[Walker, list[str]]:
    """The walker, and notes for the user."""
    if tokenizer not in ("auto", "words"):
        raise BayesError(f"tokenizer must be 'auto' or 'words', not {tokenizer!r}.")
    if isinstance(stopwords, str) and set(names := re.split("[,+]", stopwords.lower())) <= set(
        BUILT_IN
    ):
        stopwords = [word for name in names for word in BUILT_IN[name]]
    removed, kept = split_telling(_words(stopwords, "stopwords"))
    walker = Walker(tokenizer, tuple(removed), tuple(_words(dictionary, "dictionary")))
    notes = []
    if kept:
        notes.append(
            f"Kept {len(kept):,} of the stop words, because negation, contrast, degree, praise and "
            f"blame change a text's meaning: {' '.join(kept)}"
        )
    if walker.dictionary and not walker.segments:
        notes.append(
            "The dictionary shapes only explanations and phrases unless tokenizer is 'words'."
        )
    return walker, notes
