"""The public class."""

import io
import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from bayes.answers.estimate import estimate_of
from bayes.answers.predictions import Prediction, Predictions, Tally
from bayes.answers.scorer import Scorer
from bayes.answers.summary import cautions, summary
from bayes.atomic import atomic_write
from bayes.columns import LabelColumn, Text, TextColumn, WeightColumn, as_column, as_row_counts
from bayes.errors import BayesError, CallError, warn
from bayes.kernels.linear import EXTRA
from bayes.messages import Message
from bayes.model.counts import Counts
from bayes.model.heads.held_out import Estimate
from bayes.model.labelled.batch import Feed
from bayes.model.labelled.classes import Label, plain_label
from bayes.model.labelled.label_columns import as_indicators
from bayes.model.labelled.policy import Policy, plain_policy, without_unknown
from bayes.model.trained import Model
from bayes.scikit import Estimator, not_fitted
from bayes.settings import Settings
from bayes.storage import loading, writing

# Training, measuring and explaining are imported where they are used, so that answers start sooner.
if TYPE_CHECKING:
    from bayes.answers.explanation import Explanation
    from bayes.answers.measuring.measures import Evaluation
    from bayes.files.topic_lists import GivenTopics

_NOT_STATE = "_last_scorer", "_lock"


def _feed(X: Any, y: Any, weights: Any, texts: Any, labels: Any) -> Feed:
    if (X is not None and texts is not None) or (y is not None and labels is not None):
        raise CallError("X and texts are the same argument, and so are y and labels. Give one.")
    return Feed.of(texts if X is None else X, labels if y is None else y, weights)


class Classifier(Settings, Estimator):
    """Sorts texts into classes. docs/python.md describes each setting.

    Settings are stored untouched and checked in `fit`, as scikit-learn expects. `class_weight`,
    `min_confidence` and `threads` may also be changed on a trained model.

    The examples below use this model:

    >>> texts = ["很好用", "非常好", "太差了", "很差"]
    >>> model = Classifier().fit(texts, ["好评", "好评", "差评", "差评"])
    """

    _model: Model
    _last_scorer: Scorer
    notes_: list[str]

    # Training

    def fit(
        self,
        X: TextColumn | Feed | None = None,
        y: LabelColumn | None = None,
        sample_weight: WeightColumn | None = None,
        *,
        unlabelled: TextColumn | None = None,
        max_false_positive: Mapping[Any, float] | None = None,
        texts: TextColumn | None = None,
        labels: LabelColumn | None = None,
    ) -> Self:
        """Train from nothing on texts and their labels. A row counts as often as its weight says.

        A list of labels for each row, or a 0/1 matrix, trains a multi-label model.
        `unlabelled` texts help when labels are few, and `max_false_positive={"spam": 0.005}` caps
        how often other texts are called spam. `texts` and `labels` are other names for X and y.

        >>> Classifier().fit(["good", "bad"], [1, 0], sample_weight=[3, 1]).info()["rows"]
        4
        """
        from bayes.training import fitting

        feed = _feed(X, y, as_row_counts(sample_weight), texts, labels)
        recipe, (walker, first) = self._recipe(), self._make_walker()
        model, notes = fitting.fit(
            feed, recipe, walker, self.threads, unlabelled=unlabelled,
            max_false_positive=max_false_positive, class_weight=self.class_weight,
            other=self._other,
        )  # fmt: skip
        with self._updating:
            return self._adopt(model, first + notes)

    def _fit_topics(self, topics: "GivenTopics", unlabelled: TextColumn | None) -> Self:
        from bayes.files.topic_lists import read_topics
        from bayes.training.from_topics import fit_topics

        recipe, (walker, first) = self._recipe(), self._make_walker()
        given = read_topics(topics), recipe, walker, unlabelled, self._other, self.threads
        model, notes = fit_topics(*given)
        return self._adopt(model, first + notes)

    def partial_fit(
        self,
        X: TextColumn | Feed | None = None,
        y: LabelColumn | None = None,
        classes: LabelColumn | None = None,
        sample_weight: WeightColumn | None = None,
        *,
        new_classes: bool = False,
        texts: TextColumn | None = None,
        labels: LabelColumn | None = None,
    ) -> Self:
        """Add rows, words and classes, without the earlier rows.

        `classes` names labels still to come. `new_classes` accepts labels that look like the
        model's own under other names.

        >>> model.partial_fit(["太慢了"], ["差评"]).classify("慢").label
        '差评'
        """
        from bayes.training import updates

        feed = _feed(X, self._named(y), sample_weight, texts, self._named(labels))
        if not isinstance(classes, Set):
            classes = as_column([] if classes is None else classes, "classes")
        named = [label for label in map(plain_label, classes) if label is not None]
        with self._updating:
            first: list[str] = []
            if not (start := vars(self).get("_model")):
                recipe, (walker, first) = self._recipe(), self._make_walker()
                start = Model(recipe, walker, (), Counts.none(0))
            model, notes = updates.learn(start, feed, named, new_classes, self.threads, self._other)
            return self._adopt(model, first + notes)

    def forget(
        self,
        texts: TextColumn | Feed,
        labels: LabelColumn | None = None,
        sample_weight: WeightColumn | None = None,
        *,
        method: Literal["nb"] | None = None,
    ) -> Self:
        """Take rows out of the counts again. `method="nb"` drops the SVM to do so.

        >>> model.forget(["很差"], ["差评"], method="nb").info()["rows"]
        3
        """
        from bayes.training import updates

        with self._updating:
            feed = Feed.of(texts, self._named(labels), sample_weight)
            model, notes = updates.forget(self.model_, feed, method, self.threads)
            self.method = "nb"
            self.class_weight = without_unknown(self.class_weight, model.labels)
            self.min_confidence = without_unknown(self.min_confidence, model.labels)
            return self._adopt(model, notes)

    def _named(self, labels: Any) -> Any:
        """A matrix may lack the column that `other` added to those of the training rows."""
        model = vars(self).get("_model")
        if not (model and model.scope and model.other == model.labels[-1]):
            return labels
        matrix, names = as_indicators(labels), list(model.labels[:-1])
        bare = matrix is not None and matrix.names is None and matrix.width == len(names)
        return replace(matrix, names=names) if matrix is not None and bare else labels

    @property
    def _updating(self) -> threading.RLock:
        """Held from reading the model to replacing it, so that no thread's rows are lost."""
        return vars(self).setdefault("_lock", threading.RLock())

    def _adopt(self, model: Model, notes: list[str]) -> Self:
        """Take on a model that was just made, and pass on what the user should know of it."""
        notes += cautions(model, without_unknown(self.class_weight, model.labels))
        self._model, self.notes_ = model, notes
        for note in notes:
            warn(note)
        return self

    # Answers

    @property
    def _scorer(self) -> Scorer:
        """Made again whenever the model or a setting has changed, in any way or on any thread."""
        try:
            scorer = self._last_scorer
            if scorer.made_from == (self._model, self.class_weight, self.min_confidence):
                return scorer
        except (AttributeError, ValueError):  # there is none yet, or a setting is an array
            pass
        scorer = self._last_scorer = Scorer(self.model_, self.class_weight, self.min_confidence)
        return scorer

    def classify(self, text: Text) -> Prediction:
        """One text's label, or None and the reason.

        >>> model.classify("真好").label, model.classify("").reason
        ('好评', 'the text is blank')
        """
        return self._scorer.one(text)

    def classify_many(self, texts: TextColumn) -> Predictions:
        """Each text's prediction, with the counts and shares of the whole.

        >>> model.classify_many(["真好", "真差", "好"]).counts
        {'好评': 2, '差评': 1}
        """
        scorer = self._scorer
        return scorer.wrap(scorer.gather(texts, lambda answers: answers, self.threads))

    def classify_stream(self, texts: TextColumn) -> Iterator[Predictions]:
        """`classify_many`, a few thousand texts at a time, so that memory stays bounded.

        >>> [part.labels for part in model.classify_stream(iter(["真好", "真差"]))]
        [['好评', '差评']]
        """
        return self._scorer.stream(texts, self.threads)

    def tally(self) -> Tally:
        """Something to add a stream's predictions to, for their counts and shares.

        >>> model.tally().add(model.classify_many(["真好", "真差"])).shares
        {'好评': 0.5, '差评': 0.5}
        """
        scorer = self._scorer
        return Tally(scorer.labels, scorer.reference)

    def predict(self, texts: TextColumn) -> np.ndarray:
        """A class for every text, even one without evidence. Multi-label: a 0/1 matrix.

        >>> model.predict(["真好", "真差"]).tolist()
        ['好评', '差评']
        """
        return self._scorer.predict(texts, self.threads)

    def predict_proba(self, texts: TextColumn) -> np.ndarray:
        """[texts, classes], in the order of `classes_`.

        >>> (model.predict_proba(["真好"]) > 0.5).tolist()
        [[True, False]]
        """
        return self._scorer.gather(texts, lambda answers: answers[:, :-EXTRA], self.threads)

    def explain(self, text: Text, label: Label | None = None) -> "Explanation":
        """The spans of a text that speak for its label, or for `label`, and against it.

        >>> max(model.explain("屏幕 差"), key=lambda span: span.weight).text
        '差'
        """
        from bayes.answers.explanation import explain

        return explain(self._scorer, text, label)

    def evaluate(
        self,
        texts: TextColumn | Feed,
        labels: LabelColumn | None = None,
        sample_weight: WeightColumn | None = None,
    ) -> "Evaluation":
        """Accuracy, figures for each class and the confusion matrix, over every row given.

        >>> model.evaluate(["真好", "真差"], ["好评", "好评"]).confusion.tolist()
        [[1, 1], [0, 0]]
        """
        from bayes.answers.measuring import metrics

        return metrics.evaluate(
            self._scorer, Feed.of(texts, self._named(labels), sample_weight), self.threads
        )

    def score(
        self,
        X: TextColumn | None = None,
        y: LabelColumn | None = None,
        sample_weight: WeightColumn | None = None,
        *,
        texts: TextColumn | None = None,
        labels: LabelColumn | None = None,
    ) -> float:
        """The accuracy of `predict`. With several labels, the share of texts that are all right.

        >>> model.score(["真好", "真差"], ["好评", "好评"], sample_weight=[3, 1])
        0.75
        """
        from bayes.answers.measuring import metrics

        feed = _feed(X, self._named(y), sample_weight, texts, self._named(labels))
        return metrics.accuracy(self._scorer, feed, self.threads)

    # What was learned

    @property
    def model_(self) -> Model:
        """The trained state, for this package's use."""
        if "_model" not in vars(self):
            raise not_fitted("This classifier is not trained. Call fit, or use bayes.load.")
        return self._model

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of the columns of `predict_proba`.

        >>> model.classes_.tolist()
        ['好评', '差评']
        """
        return self.model_.classes.copy()

    @property
    def multi_label_(self) -> bool:
        """Whether a text may get several labels.

        >>> Classifier().fit(["又贵又慢", "太贵"], [["价格", "物流"], ["价格"]]).multi_label_
        True
        """
        return self.model_.multi_label

    @property
    def estimate_(self) -> Estimate | None:
        """The accuracy on held-out training texts, or None if it cannot be known.

        >>> model.estimate_, model.info()["no_estimate"]
        (None, 'there are under 60 distinct rows')
        """
        return estimate_of(self.model_, self._policy["class_weight"])

    def info(self) -> dict[str, Any]:
        """Classes, sizes, settings, estimated accuracy and telling phrases, ready for JSON.

        >>> [(each["label"], each["rows"]) for each in model.info()["classes"]]
        [('好评', 2), ('差评', 2)]
        """
        return summary(self.model_, self._policy)

    # Files

    @property
    def _policy(self) -> Policy:
        return plain_policy(self.class_weight, self.min_confidence, self.model_.labels)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, whole or not at all.

        >>> model.save("reviews.bayes")
        """
        with atomic_write(path) as file:
            writing.write(file, self.model_, self._policy)

    def compress(self, size: str | int = "5MB") -> "Classifier":
        """A pruned and quantised copy whose file is at most `size`. It cannot forget or merge.

        >>> model.compress("10KB").classify("真好").label
        '好评'
        """
        from bayes.training import compression

        model = compression.compress(self.model_, compression.parse_size(size), self._policy)
        return from_model(model, **self._policy)._adopt(model, [])

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name not in _NOT_STATE}
        if "_model" in state:
            state["_model"] = writing.as_bytes(self._model, plain_policy())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_model" in state:
            self._model = loading.read(io.BytesIO(state["_model"]), "The pickled model")[0]

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)


def from_model(model: Model, **policy: Any) -> Classifier:
    """A classifier with the settings that the model was trained with."""
    walker = model.walker
    classifier = Classifier(
        method=model.recipe.method,
        tokenizer="words" if walker.tokenizer == "words" else "auto",
        stopwords=list(walker.stopwords) or None,
        dictionary=list(walker.dictionary) or None,
        max_features=model.recipe.max_features,
        pretrained=model.recipe.pretrained,
        other=model.other,
        **policy,
    )
    classifier._model, classifier.notes_ = model, []
    return classifier


def load(path: str | os.PathLike[str]) -> Classifier:
    """Open a model that `Classifier.save` or `bayes train` wrote.

    >>> model.save("reviews.bayes")
    >>> load("reviews.bayes").classify("真好").label
    '好评'
    """
    try:
        with Path(path).expanduser().open("rb") as file:
            model, policy = loading.read(file, path)
    except OSError as error:
        raise BayesError(Message("model.cannot_open", path=path, cause=error.strerror)) from error
    return from_model(model, **policy)


def from_topics(
    topics: "GivenTopics", unlabelled: TextColumn | None = None, **settings: Any
) -> Classifier:
    """A classifier with one class a topic, from each one's name and a few words.

    `topics` is a dict or a topics file. `unlabelled` texts of the kind to be sorted make it better.

    >>> from_topics({"配送": ["快递"], "价格": ["贵", "便宜"]}).classify("物流很慢").label
    '配送'
    """
    return Classifier().set_params(**settings)._fit_topics(topics, unlabelled)


def merge(classifiers: Iterable[Classifier], *, method: Literal["nb"] | None = None) -> Classifier:
    """A new model with the summed counts of several. `method="nb"` drops their SVMs to do so.

    >>> merge([model, model], method="nb").info()["rows"]
    8
    """
    from bayes.training import updates

    given: list[Any] = list(classifiers) if isinstance(classifiers, Iterable) else [None]
    if not all(isinstance(each, Classifier) for each in given):
        raise CallError("merge takes a list of classifiers. Open saved ones with bayes.load.")
    model, notes = updates.merge([each.model_ for each in given], method)
    return from_model(model, **given[0]._policy)._adopt(model, notes)
