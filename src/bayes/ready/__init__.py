"""The ready-made sentiment model. docs/model-card.md describes it."""

import functools
from pathlib import Path

from bayes.answers.predictions import Prediction
from bayes.classifier import Classifier, from_model, load
from bayes.columns import Text

PATH = Path(__file__).with_name("sentiment.bayes")


@functools.cache
def _shared() -> Classifier:
    return load(PATH)


def sentiment(text: Text) -> Prediction:
    """Is a Chinese or English text "positive" or "negative"?

    >>> sentiment("这手机真不错").label
    'positive'
    """
    return _shared().classify(text)


def sentiment_model() -> Classifier:
    """The ready-made model as a classifier of your own: teaching it changes no other.

    >>> sentiment_model().predict(["Not worth the money"]).tolist()
    ['negative']
    """
    return from_model(_shared().model_)
