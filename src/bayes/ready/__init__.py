"""The ready-made sentiment model. docs/model-card.md describes it."""

import functools
from pathlib import Path
from typing import Any

from bayes.classifier import Classifier, from_model, load
from bayes.model.answers import Prediction

PATH = Path(__file__).with_name("sentiment.bayes")


@functools.cache
def _shared() -> Classifier:
    return load(PATH)


def sentiment(text: Any) -> Prediction:
    """Is a Chinese or English text "positive" or "negative"?"""
    return _shared().classify(text)


def sentiment_model() -> Classifier:
    """The ready-made model as a classifier of your own: teaching it changes no other."""
    return from_model(_shared().model_)
