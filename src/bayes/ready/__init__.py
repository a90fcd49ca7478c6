"""The ready-made sentiment model. docs/model-card.md describes it."""

import functools
from pathlib import Path

from bayes.answers.predictions import Prediction
from bayes.classifier import Classifier, from_model, load
from bayes.columns import Text
from bayes.errors import BayesError
from bayes.messages import Message
from bayes.model.labelled.policy import without_unknown
from bayes.model.neutral import has_neutral, two_way

PATH = Path(__file__).with_name("sentiment.bayes")


def without_neutral(classifier: Classifier) -> Classifier:
    """The ready-made model, or one taught from it, as a choice between positive and negative."""
    if not has_neutral(classifier.model_):
        raise BayesError(Message("model.has_no_neutral"))
    model = two_way(classifier.model_)
    policy = {name: without_unknown(own, model.labels) for name, own in classifier._policy.items()}
    return from_model(model, threads=classifier.threads, **policy)


@functools.cache
def _shared(neutral: bool) -> Classifier:
    return load(PATH) if neutral else without_neutral(_shared(True))


def sentiment(text: Text, neutral: bool = True) -> Prediction:
    """Is a Chinese or English text "positive", "neutral" or "negative"?

    With `neutral=False` it is one of the other two.

    >>> sentiment("这手机真不错").label, sentiment("手机是黑色的").label
    ('positive', 'neutral')
    """
    return _shared(neutral).classify(text)


def sentiment_model(neutral: bool = True) -> Classifier:
    """The ready-made model as a classifier of your own: teaching it changes no other.

    >>> sentiment_model().predict(["Not worth the money"]).tolist()
    ['negative']
    >>> sentiment_model(neutral=False).classes_.tolist()
    ['negative', 'positive']
    """
    return from_model(_shared(neutral).model_)
