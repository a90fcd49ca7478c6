"""A model with the user's policy: the one path from texts to answers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bayes.answers.estimate import decision_of
from bayes.answers.label_decision import LabelDecision
from bayes.answers.label_predictions import LabelPredictions
from bayes.answers.predictions import Prediction, Predictions, prediction
from bayes.answers.shares import Reference
from bayes.columns import as_column, as_list
from bayes.errors import BayesError
from bayes.kernels.compiling.jit import affords
from bayes.kernels.linear import EXTRA
from bayes.kernels.passes import score
from bayes.kernels.walk import scratch_size
from bayes.messages import Message
from bayes.model.labelled.policy import least_confidences, plain_policy
from bayes.model.trained import Model
from bayes.model.weights import Weights, add_up
from bayes.parallel import all_at_once, in_threads
from bayes.text.buffers import Texts, from_list, pieces

_PIECE = 1 << 16
_MOST_ANSWERS = 1 << 18  # texts × classes in a piece
_WELL_TRAINED = 0.8  # the coverage from which unknown words mean a foreign text
_STEPS = 130  # to score a byte of text from an excerpt: see `kernels.compiling.jit`
# For one short text every allocation counts: its offsets and scratch size, by its length.
_SHORT = [(np.array([0, size]), scratch_size(size)) for size in range(1024)]
_BYTE, _WORD = np.dtype(np.uint8), np.dtype(np.uint64)


class Scorer:
    def __init__(self, model: Model, class_weight: Any = None, min_confidence: Any = None) -> None:
        plain_policy(class_weight, min_confidence)
        if len(model.labels) < 2 and not model.multi_label:
            raise BayesError(Message("model.one_class", label=model.labels[0]))
        # Copies, so that a change made in place shows.
        given = class_weight, min_confidence
        self.made_from = model, *(dict(v) if isinstance(v, Mapping) else v for v in given)
        self.model, self.labels, self.walker = model, model.labels, model.walker
        decision = decision_of(model, class_weight)
        self.reference = Reference(model.held_out, decision) if model.held_out else None
        well_trained = model.coverage >= _WELL_TRAINED
        self.decision = replace(
            decision,
            least_known=0.5 * well_trained,
            least_confidence=least_confidences(model.labels, min_confidence),
            fillers=model.fillers,
            even_fillers=model.even_fillers,
        )
        self._laid_out: list[tuple[Any, ...]] = []  # the whole layers' arguments, once needed
        self._multi_label = model.multi_label
        self._width = len(self.labels) + EXTRA
        self._plain = self.walker.tokenizer == "auto" and not self.walker.segments
        self._rules = self.walker.rules

    def layers(self, texts: Texts) -> list[Weights]:
        """The model's layers; for texts so few that they are interpreted, only the part needed."""
        if not self._laid_out:
            if affords((len(texts.bytes) + len(texts)) * (_STEPS + 4 * len(self.labels))):
                return self.model.excerpt(self.walker.keys(self.walker.prepare(texts)))
            self._laid_out = [each.arguments for each in self.model.layers]
        return self.model.layers

    def _scores(self, texts: Texts, layers: list[Weights] | None = None) -> np.ndarray:
        layers = layers or self.layers(texts)
        return add_up(layers, self.walker.arguments(self.walker.prepare(texts)))

    def answers(self, texts: Texts, layers: list[Weights]) -> np.ndarray:
        return self.decision.apply(self._scores(texts, layers))

    def wrap(self, answers: np.ndarray) -> Predictions:
        if isinstance(self.decision, LabelDecision):
            return LabelPredictions(self.labels, answers, self.reference, self.decision)
        return Predictions(self.labels, answers, self.reference)

    def _parts(self, texts: Any, size: int) -> Iterator[tuple[Texts, list[Weights]]]:
        """Each with its layers, so that threads do not all set about working them out."""
        rows = _MOST_ANSWERS // self._width
        for piece in pieces(texts, size, 4 * _PIECE):
            for start in range(0, len(piece), rows):
                yield (part := piece.slice(start, start + rows)), self.layers(part)

    def stream(self, texts: Any, threads: int | None) -> Iterator[Predictions]:
        parts = self._parts(texts, 4 * _PIECE)  # larger, since the caller works on each
        return in_threads(lambda part: self.wrap(self.answers(*part)), parts, threads)

    def gather(
        self, texts: Any, keep: Callable[[np.ndarray], np.ndarray], threads: int | None
    ) -> np.ndarray:
        """What `keep` takes from the answers, for all the texts."""
        return self._from_scores(texts, lambda each: keep(self.decision.apply(each)), threads)

    def predict(self, texts: Any, threads: int | None) -> np.ndarray:
        chosen = self._from_scores(texts, self.decision.choose, threads)
        return chosen.astype(np.int32) if self._multi_label else self.model.classes[chosen]

    def _from_scores(
        self, texts: Any, keep: Callable[[np.ndarray], np.ndarray], threads: int | None
    ) -> np.ndarray:
        if type(texts) is not Texts:
            texts = as_column(texts, "texts")
            if hasattr(texts, "__len__") and len(texts) == 1:  # a service's usual call
                return keep(self._scores_of_one(as_list(texts)[0]))
        in_memory = (
            isinstance(texts, list | tuple) or hasattr(texts, "dtype") or hasattr(texts, "type")
        )
        run = all_at_once if in_memory else in_threads
        kept = run(lambda part: keep(self._scores(*part)), self._parts(texts, _PIECE), threads)
        return np.concatenate([keep(np.empty((0, self._width))), *kept])

    def one(self, text: Any) -> Prediction:
        answers = self.decision.apply(self._scores_of_one(text))
        if self._multi_label:
            return next(iter(self.wrap(answers)))
        return prediction(self.labels, answers.tolist()[0])

    def _scores_of_one(self, text: Any) -> np.ndarray:
        if self._laid_out and self._plain and type(text) is str:
            data = text.encode("utf-8", "surrogatepass")
            if len(data) < len(_SHORT):  # the same kernel, without building a batch
                offsets, room = _SHORT[len(data)]
                table, roles, mode, posts = self._rules
                buffer, scratch = np.frombuffer(data, _BYTE), np.empty(room, _WORD)
                answers = np.zeros((1, self._width))
                for index, rows, floor, classes, values, bias, taught, prior in self._laid_out:
                    score(
                        buffer, offsets, table, roles, mode, posts, scratch,
                        index, rows, floor, classes, values, bias, taught, prior, answers,
                    )  # fmt: skip
                return answers
        return self._scores(from_list([text]))
