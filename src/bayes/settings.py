"""A classifier's settings: checked, and turned into a walker."""

import inspect
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any, Literal, Self

from bayes.errors import BayesError, CallError
from bayes.messages import Message, listing
from bayes.model.labelled.classes import Label, plain_label
from bayes.model.labelled.policy import plain_policy
from bayes.model.recipe import MAX_FEATURES, METHODS, Method, Recipe
from bayes.model.vocabulary import MOST_FEATURES
from bayes.text.folding import fold_words
from bayes.text.stopwords import BUILT_IN, split_telling
from bayes.text.walker import Walker

# A line of a jieba dictionary: the word, then perhaps its frequency and part of speech.
# After a frequency or a Chinese word, any tag is one. Elsewhere "York" in "New York" is not.
_TAG = r"(?:(?<=[^\x00-\x7f])\s+[A-Za-z][\w-]*|\s+(?:[a-z]{1,4}|[A-Z]{2,4}))"
_DICTIONARY_LINE = re.compile(rf"(.+?)(?:\s+\d+(?:\.\d+)?(?:\s+\S+)?|{_TAG}(?:\s+\d+)?)?")


def _words(source: Any, name: str) -> list[str]:
    """The folded entries of a list, or of a file with one a line."""
    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        if not os.path.isfile(os.path.expanduser(source)):  # noqa: PTH111, PTH113
            code = "training.no_stopwords" if name == "stopwords" else "training.no_dictionary"
            raise BayesError(Message(code, path=str(source)))
        from bayes.files import read_lines

        source = read_lines(source)
        if name == "dictionary":
            source = [
                found[1] for line in source if (found := _DICTIONARY_LINE.fullmatch(line.strip()))
            ]
    words = list(source) if isinstance(source, Iterable) else [source]
    if not all(isinstance(word, str) for word in words):
        raise CallError(f"{name} must hold strings, not {listing(words, 3)}.")
    return sorted(set(fold_words(words)) - {""})


class Settings:
    """The keywords of a `Classifier`, handled as scikit-learn expects."""

    def __init__(
        self,
        *,
        method: Method = "nbsvm",
        tokenizer: Literal["auto", "words"] = "auto",
        stopwords: str | os.PathLike[str] | Iterable[str] | None = None,
        dictionary: str | os.PathLike[str] | Iterable[str] | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        min_confidence: float | Mapping[Any, float] | None = None,
        max_features: int = MAX_FEATURES,
        threads: int | None = None,
        pretrained: bool = True,
        other: Label | None = None,
    ) -> None:
        self.method = method
        self.tokenizer = tokenizer
        self.stopwords = stopwords
        self.dictionary = dictionary
        self.class_weight = class_weight
        self.min_confidence = min_confidence
        self.max_features = max_features
        self.threads = threads
        self.pretrained = pretrained
        self.other = other

    def __setattr__(self, name: str, value: Any) -> None:
        # An iterator of words would be empty by the second fit.
        super().__setattr__(name, list(value) if isinstance(value, Iterator) else value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings by name.

        >>> Classifier(method="nb").get_params()["method"]
        'nb'
        """
        return {name: getattr(self, name) for name in _DEFAULTS}

    def set_params(self, **params: Any) -> Self:
        """Change some settings.

        >>> Classifier().set_params(min_confidence=0.8)
        Classifier(min_confidence=0.8)
        """
        if unknown := params.keys() - _DEFAULTS.keys():
            raise CallError(f"There is no setting {min(unknown)!r}, only {', '.join(_DEFAULTS)}.")
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.get_params().items()}
        changed = [f"{n}={v:.60}" for n, v in shown.items() if v != repr(_DEFAULTS[n])]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _recipe(self) -> Recipe:
        if self.method not in METHODS:
            raise CallError(f"method must be 'nbsvm' or 'nb', not {self.method!r}.")
        if self.tokenizer not in ("auto", "words"):
            raise CallError(f"tokenizer must be 'auto' or 'words', not {self.tokenizer!r}.")
        budget = self.max_features
        if not isinstance(budget, Integral) or not 0 < budget <= MOST_FEATURES:
            raise BayesError(Message("training.bad_max_features", most=MOST_FEATURES, given=budget))
        plain_policy(self.class_weight, self.min_confidence)
        if self.pretrained not in (True, False):
            raise CallError(f"pretrained must be True or False, not {self.pretrained!r}.")
        return Recipe(self.method, int(budget), bool(self.pretrained))

    @property
    def _other(self) -> Label | None:
        if (other := plain_label(self.other)) is None and self.other is not None:
            raise BayesError(Message("training.bad_other", given=self.other))
        return other

    def _make_walker(self) -> tuple[Walker, list[str]]:
        """The walker, and notes for the user."""
        stopwords = self.stopwords
        if isinstance(stopwords, str):
            names = [name.strip() for name in re.split("[,+]", stopwords.lower())]
            if set(names) <= set(BUILT_IN):
                stopwords = [word for name in names for word in BUILT_IN[name]]
        removed, kept = split_telling(_words(stopwords, "stopwords"))
        dictionary = _words(self.dictionary, "dictionary")
        walker = Walker(self.tokenizer, tuple(removed), tuple(dictionary))
        notes: list[str] = []
        if kept:
            notes.append(Message("training.stopwords_kept", n=len(kept), words=" ".join(kept)))
        if walker.dictionary and not walker.segments:
            notes.append(Message("training.dictionary_idle"))
        return walker, notes


_DEFAULTS = {name: p.default for name, p in inspect.signature(Settings).parameters.items()}
