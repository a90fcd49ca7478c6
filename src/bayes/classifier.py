"""The public class."""

import io
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Self

import numpy as np

from bayes.atomic import atomic_write
from bayes.columns import as_column, in_step
from bayes.errors import BayesError, NotFittedError, warn
from bayes.kernels.linear import BEST, EXTRA
from bayes.model import compression, loading, metrics, storage, thresholds, training, updates
from bayes.model.answers import Prediction, Predictions, Tally
from bayes.model.classes import check_classes, plain_label
from bayes.model.estimate import Estimate
from bayes.model.explanation import Explanation, explain
from bayes.model.intake import Batches, Intake
from bayes.model.policy import Policy, class_shifts, plain_policy, without_lost, without_unknown
from bayes.model.rows import RowStore, Sample
from bayes.model.scoring import Scorer
from bayes.model.state import Model
from bayes.model.summary import cautions, summary
from bayes.model.unlabelled import train_with_unlabelled
from bayes.parallel import Progress, unwatched
from bayes.settings import Settings

_NOT_STATE = "_last_scorer", "_lock"


class Classifier(Settings):
    """Sorts texts into classes. docs/python.md describes each setting.

    Settings are stored untouched and checked in `fit`, as scikit-learn expects. `class_weight`,
    `min_confidence` and `threads` may also be changed on a trained model.
    """

    _model: Model
    _last_scorer: Scorer
    notes_: list[str]

    # Training

    def fit(
        self,
        texts: Any,
        labels: Any,
        *,
        unlabelled: Any = None,
        max_false_positive: Mapping[Any, float] | None = None,
    ) -> Self:
        """Train from nothing. `unlabelled` texts help when labels are few, and
        `max_false_positive={"spam": 0.005}` caps how often other texts are called spam.
        """
        return self.fit_batches(
            in_step(texts, labels), unlabelled=unlabelled, max_false_positive=max_false_positive
        )

    def fit_batches(
        self,
        batches: Batches,
        *,
        unlabelled: Any = None,
        max_false_positive: Mapping[Any, float] | None = None,
        progress: Progress = unwatched,
    ) -> Self:
        """`fit` on (texts, labels) batches. `progress` hears how far the work after reading is."""
        return self.fit_with(
            lambda intake: intake.read(batches, self.threads),
            unlabelled,
            max_false_positive,
            progress,
        )

    def fit_with(
        self,
        fill: Callable[[Intake], Intake],
        unlabelled: Any = None,
        max_false_positive: Mapping[Any, float] | None = None,
        progress: Progress = unwatched,
    ) -> Self:
        """`fit` on what `fill` puts into an empty intake. For this package's use."""
        with self._store(self.method == "nbsvm" or unlabelled is not None) as store:
            everything = Sample(400_000, 4e7) if max_false_positive else None
            corpus = fill(self.intake(store=store, sample=everything)).finish()
            check_classes(corpus.labels, corpus.counts.rows.sum())
            caps = thresholds.check_caps(max_false_positive or {}, corpus.labels)
            start = training.untrained(corpus, int(self.max_features))
            shifts = class_shifts(corpus.labels, corpus.counts.rows, self.class_weight)
            if unlabelled is None:
                model, held_out = training.train(
                    corpus, start, self.threads, progress, every_row=bool(caps)
                )
            else:
                model, held_out = train_with_unlabelled(
                    corpus, start, unlabelled, self.method, self.threads, bool(caps), progress
                )
        if caps:
            model = thresholds.prove(model, caps, shifts, held_out)
        with self._updating:
            return self.adopt(model, corpus.notes + cautions(model, self.class_weight))

    def partial_fit(
        self, texts: Any, labels: Any, classes: Any = None, *, new_classes: bool = False
    ) -> Self:
        """Add rows, words and classes, without the earlier rows.

        `classes` names labels still to come. `new_classes` accepts labels that look like the
        model's own under other names.
        """
        return self.partial_fit_batches(in_step(texts, labels), classes, new_classes=new_classes)

    def partial_fit_batches(
        self,
        batches: Batches,
        classes: Any = None,
        *,
        new_classes: bool = False,
        progress: Progress = unwatched,
    ) -> Self:
        """`partial_fit` on (texts, labels) batches."""
        if not isinstance(classes, Set):
            classes = as_column([] if classes is None else classes, "classes")
        named = [label for label in map(plain_label, classes) if label is not None]
        with self._updating:
            model = vars(self).get("_model")
            with self._store(model.descends if model else self.method == "nbsvm") as store:
                if model:
                    intake = Intake(model.walker, model.budget, [*model.labels, *named], store)
                else:
                    intake = self.intake(known=named, store=store)
                corpus = intake.read(batches, self.threads).finish()
                if model and not new_classes and not named:
                    updates.check_labels(model, corpus)
                start = model or training.untrained(corpus, int(self.max_features))
                model, notes = updates.learn(start, corpus, self.threads, progress)
            weights = without_unknown(self.class_weight, model.labels)
            return self.adopt(model, corpus.notes + notes + cautions(model, weights))

    def forget(self, texts: Any, labels: Any, *, method: str | None = None) -> Self:
        """Take rows out of the counts again. `method="nb"` drops a refinement to do so."""
        return self.forget_batches(in_step(texts, labels), method=method)

    def forget_batches(self, batches: Batches, *, method: str | None = None) -> Self:
        """`forget` on (texts, labels) batches."""
        with self._updating:
            model = updates.exact_counts(self.model_, "forget rows", method)
            intake = Intake(model.walker, model.budget, model.labels)
            corpus = intake.read(batches, self.threads).finish()
            model = updates.forget(model, corpus)
            self.method = "nb"
            self.class_weight = without_lost(self.class_weight, self._model.labels, model.labels)
            return self.adopt(model, corpus.notes + cautions(model, self.class_weight))

    @property
    def _updating(self) -> threading.RLock:
        """Held from reading the model to replacing it, so that no thread's rows are lost."""
        return vars(self).setdefault("_lock", threading.RLock())

    def intake(self, **options: Any) -> Intake:
        """Check the settings, and start the pass over training rows. For this package's use."""
        self._check()
        walker, notes = self._make_walker()
        return Intake(walker, int(self.max_features), notes=notes, fresh=True, **options)

    def adopt(self, model: Model, notes: list[str]) -> Self:
        """Take on a trained model, and pass on its notes. For this package's use."""
        self._model, self.notes_ = model, notes
        for note in notes:
            warn(note)
        return self

    @staticmethod
    def _store(needed: bool) -> RowStore | nullcontext[None]:
        return RowStore() if needed else nullcontext()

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

    def classify(self, text: Any) -> Prediction:
        """One text's label, or None and the reason."""
        return self._scorer.one(text)

    def classify_many(self, texts: Any) -> Predictions:
        scorer = self._scorer
        return scorer.wrap(scorer.gather(texts, lambda answers: answers, self.threads))

    def classify_stream(self, texts: Any) -> Iterator[Predictions]:
        """`classify_many`, a few thousand texts at a time, so that memory stays bounded."""
        return self._scorer.stream(texts, self.threads)

    def tally(self) -> Tally:
        """Something to add a stream's predictions to, for their counts and shares."""
        scorer = self._scorer
        return Tally(scorer.labels, scorer.reference)

    def predict(self, texts: Any) -> np.ndarray:
        """A class for every text, even one without evidence."""
        scorer = self._scorer
        best = scorer.gather(texts, lambda each: each[:, BEST].astype(np.int32), self.threads)
        return scorer.model.classes[best]

    def predict_proba(self, texts: Any) -> np.ndarray:
        """[texts, classes], in the order of `classes_`."""
        return self._scorer.gather(texts, lambda answers: answers[:, :-EXTRA], self.threads)

    def explain(self, text: Any) -> Explanation:
        return explain(self._scorer, text)

    def evaluate(self, texts: Any, labels: Any) -> metrics.Evaluation:
        return self.evaluate_batches(in_step(texts, labels))

    def evaluate_batches(self, batches: Batches) -> metrics.Evaluation:
        """`evaluate` on (texts, labels) batches."""
        return metrics.evaluate(self._scorer, batches, self.threads)

    def score(self, texts: Any, labels: Any) -> float:
        """The accuracy of `predict`."""
        return self.evaluate(texts, labels).accuracy

    # What was learned

    @property
    def model_(self) -> Model:
        if "_model" not in vars(self):
            raise NotFittedError("This classifier is not trained. Call fit, or use bayes.load.")
        return self._model

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.classes.copy()

    @property
    def estimate_(self) -> Estimate | None:
        """The accuracy on held-out training texts, or None: `info()["no_estimate"]` says why."""
        return self.model_.estimate(self._policy["class_weight"])

    def info(self) -> dict[str, Any]:
        """Classes, sizes, settings, estimated accuracy and telling phrases, ready for JSON."""
        return summary(self.model_, self._policy)

    # Files

    @property
    def _policy(self) -> Policy:
        return plain_policy(self.class_weight, self.min_confidence, self.model_.labels)

    def save(self, path: str | os.PathLike[str]) -> None:
        with atomic_write(path) as file:
            storage.write(file, self.model_, self._policy)

    def compress(self, size: str | int = "5MB") -> "Classifier":
        """A pruned and quantised copy whose file is at most `size`. It cannot forget or merge."""
        model = compression.compress(self.model_, compression.parse_size(size), self._policy)
        return from_model(model, cautions(model, self.class_weight), **self._policy)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name not in _NOT_STATE}
        if "_model" in state:
            state["_model"] = storage.as_bytes(self._model, plain_policy())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_model" in state:
            self._model = loading.read(io.BytesIO(state["_model"]), "The pickled model")[0]

    # scikit-learn's protocol

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        inputs = InputTags(one_d_array=True, two_d_array=False, string=True, allow_nan=True)
        return Tags("classifier", TargetTags(True), None, ClassifierTags(), input_tags=inputs)


def from_model(model: Model, notes: Iterable[str] = (), **policy: Any) -> Classifier:
    """A classifier with the settings that the model was trained with."""
    walker = model.walker
    return Classifier(
        method=model.method,
        tokenizer="words" if walker.tokenizer == "words" else "auto",
        stopwords=list(walker.stopwords) or None,
        dictionary=list(walker.dictionary) or None,
        max_features=model.budget,
        **policy,
    ).adopt(model, list(notes))


def load(path: str | os.PathLike[str]) -> Classifier:
    """Open a model that `Classifier.save` or `bayes train` wrote."""
    try:
        with Path(path).expanduser().open("rb") as file:
            model, policy = loading.read(file, path)
    except OSError as error:
        raise BayesError(f"Cannot open the model {path}: {error.strerror}.") from error
    return from_model(model, **policy)


def merge(classifiers: Iterable[Classifier], *, method: str | None = None) -> Classifier:
    """A new model with the summed counts of several. `method="nb"` drops their refinements."""
    given: list[Any] = list(classifiers) if isinstance(classifiers, Iterable) else [None]
    if not all(isinstance(each, Classifier) for each in given):
        raise BayesError("merge takes a list of classifiers. Open saved ones with bayes.load.")
    model, notes = updates.merge([each.model_ for each in given], method)
    policy = given[0]._policy
    return from_model(model, notes + cautions(model, policy["class_weight"]), **policy)
