"""Fast, explainable Naive Bayes text classification for Chinese and English."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bayes.errors import BayesError, BayesWarning

if TYPE_CHECKING:
    from bayes import cluster as cluster
    from bayes.answers.predictions import Prediction
    from bayes.aspects.opinion_table import opinions
    from bayes.classifier import Classifier, from_topics, load, merge
    from bayes.evaluation.folds import cross_validate
    from bayes.evaluation.label_audit import audit
    from bayes.files import read
    from bayes.ready import sentiment, sentiment_model
    from bayes.textbook import ClassNaiveBayes, TextbookNB

__version__ = "2.0.0"
__all__ = [
    "BayesError",
    "BayesWarning",
    "ClassNaiveBayes",
    "Classifier",
    "Prediction",
    "TextbookNB",
    "audit",
    "cross_validate",
    "from_topics",
    "load",
    "merge",
    "opinions",
    "read",
    "sentiment",
    "sentiment_model",
]

# Imported on first use, so that a program waits only for what it needs.
_HOMES = {
    "ClassNaiveBayes": "textbook",
    "Classifier": "classifier",
    "Prediction": "answers.predictions",
    "TextbookNB": "textbook",
    "audit": "evaluation.label_audit",
    "cross_validate": "evaluation.folds",
    "from_topics": "classifier",
    "load": "classifier",
    "merge": "classifier",
    "opinions": "aspects.opinion_table",
    "read": "files",
    "sentiment": "ready",
    "sentiment_model": "ready",
}


def __getattr__(name: str) -> Any:
    if name == "cluster":
        return import_module("bayes.cluster")
    if name not in _HOMES:
        raise AttributeError(f"module 'bayes' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"bayes.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "cluster"]
