"""A model with the user's policy: the one path from texts to answers."""

from collections.abc import Callable, Iterator, Mapping
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from bayes.columns import as_column, as_list
from bayes.errors import BayesError
from bayes.kernels.linear import EXTRA
from bayes.kernels.passes import score
from bayes.kernels.walk import scratch_size
from bayes.model.answers import Prediction, Predictions, prediction
from bayes.model.classes import class_number
from bayes.model.state import Model
from bayes.parallel import in_threads
from bayes.text.buffers import Texts, from_list, pieces

Result = TypeVar("Result")

_PIECE = 1 << 17
_WELL_TRAINED = 0.8  # the coverage from which unknown words mean a foreign text
# For one short text every allocation counts: its offsets and scratch size, by its length.
_SHORT = [(np.array([0, size]), scratch_size(size)) for size in range(1024)]
_BYTE, _WORD = np.dtype(np.uint8), np.dtype(np.uint64)


def check_policy(class_weight: Any, min_confidence: Any) -> None:
    weights = class_weight.values() if isinstance(class_weight, Mapping) else None
    if not (
        all(isinstance(weight, Real) and 0 < float(weight) < np.inf for weight in weights)
        if weights is not None
        else class_weight in (None, "balanced")
    ):
        raise BayesError(
            "class_weight must be None, 'balanced' or a dict of positive weights, "
            f"not {class_weight!r}."
        )
    if min_confidence is not None and not (
        isinstance(min_confidence, Real) and 0 <= float(min_confidence) <= 1
    ):
        raise BayesError(f"The minimum confidence must be from 0 to 1, not {min_confidence!r}.")


def class_shifts(model: Model, class_weight: Any) -> np.ndarray:
    """What `class_weight` adds to each class's log-odds."""
    if class_weight == "balanced":
        return -np.log((model.rows + 1) / (model.rows + 1).mean())
    shifts = np.zeros(len(model.labels))
    for label, weight in (class_weight or {}).items():
        shifts[class_number(model.labels, label)] = np.log(weight)
    return shifts


class Scorer:
    def __init__(self, model: Model, class_weight: Any = None, min_confidence: Any = None) -> None:
        check_policy(class_weight, min_confidence)
        if len(model.labels) < 2:
            raise BayesError(
                f"The model has seen only the label {model.labels[0]!r}. Teach it a second class."
            )
        self.model, self.labels, self.walker = model, model.labels, model.walker
        shifts = class_shifts(model, class_weight)
        self.bias = sum((layer.bias for layer in model.layers), shifts)
        weighted = (model.rows + 1) * np.exp(shifts)
        self.priors = weighted / weighted.sum()
        coverage = max(layer.coverage for layer in model.layers)
        policy = np.concatenate([
            self.bias,
            [model.thresholds.get(number, 0.0) for number in range(len(self.labels))],
            [0.5 if coverage >= _WELL_TRAINED else 0.0, min_confidence or 0.0],
            model.fillers,
        ])  # fmt: skip
        self._layers = [
            (*layer.arguments, policy if layer is model.layers[-1] else np.empty(0))
            for layer in model.layers
        ]
        self._width = len(self.labels) + EXTRA
        self._plain = self.walker.tokenizer == "auto" and not self.walker.segments
        self._rules = self.walker.rules

    def answers(self, texts: Texts) -> np.ndarray:
        walked = self.walker.arguments(self.walker.prepare(texts))
        answers = np.zeros((len(texts), self._width))
        for layer in self._layers:
            score(*walked, *layer, answers)
        return answers

    def wrap(self, answers: np.ndarray) -> Predictions:
        return Predictions(self.labels, answers, self.priors)

    def each_piece(
        self,
        texts: Any,
        keep: Callable[[np.ndarray], Result],
        threads: int | None,
        size: int = _PIECE,
    ) -> Iterator[Result]:
        """What `keep` takes from each piece's answers, in order."""
        return in_threads(lambda piece: keep(self.answers(piece)), pieces(texts, size), threads)

    def stream(self, texts: Any, threads: int | None) -> Iterator[Predictions]:
        # Larger pieces, since the caller works on each, unless many classes make them too large.
        return self.each_piece(
            texts, self.wrap, threads, _PIECE * (4 if len(self.labels) <= 16 else 1)
        )

    def gather(
        self, texts: Any, keep: Callable[[np.ndarray], np.ndarray], threads: int | None
    ) -> np.ndarray:
        # One text is a service's usual call.
        if hasattr(texts, "__len__") and type(texts) is not Texts and len(texts) == 1:
            return keep(self._answers_of_one(as_list(as_column(texts, "texts"))[0]))
        nothing = keep(np.empty((0, self._width)))
        return np.concatenate([nothing, *self.each_piece(texts, keep, threads)])

    def one(self, text: Any) -> Prediction:
        return prediction(self.labels, self._answers_of_one(text).tolist()[0])

    def _answers_of_one(self, text: Any) -> np.ndarray:
        if self._plain and type(text) is str:
            data = text.encode("utf-8", "surrogatepass")
            if len(data) < len(_SHORT):  # the same kernel, without building a batch
                offsets, room = _SHORT[len(data)]
                table, roles, mode = self._rules
                buffer, scratch = np.frombuffer(data, _BYTE), np.empty(room, _WORD)
                answers = np.zeros((1, self._width))
                for index, rows, floor, classes, values, policy in self._layers:
                    score(
                        buffer, offsets, table, roles, mode, scratch,
                        index, rows, floor, classes, values, policy, answers,
                    )  # fmt: skip
                return answers
        return self.answers(from_list([text]))
