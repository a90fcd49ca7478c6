"""What a classifier answers: one prediction, many, and the shares of the classes among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from bayes.errors import BayesError
from bayes.kernels.linear import BEST, EXTRA, REASON, UNCERTAIN
from bayes.model.classes import Label

# In the order of the codes in `kernels.linear`.
REASONS = (
    None,
    "the text is blank",
    "no evidence: the model knows no word of this text",
    "most of this text is unknown to the model",
    "the confidence is below the minimum",
    "this is a shop's filler, not a review",
)
_MOST_KEPT = 4_000_000  # probabilities held for an estimate of shares


def check_top(count: int) -> int:
    if count < 1:
        raise BayesError(f"The number of top labels must be 1 or more, not {count}.")
    return count


@dataclass(slots=True)
class Prediction:
    """`label` is None when the model does not know, and `reason` then says why.

    `confidence` is the probability of the class that `predict` gives.
    """

    label: Label | None
    confidence: float
    probabilities: dict[Label, float]
    reason: str | None = None

    def top(self, count: int) -> list[tuple[Label, float]]:
        """The likeliest labels with their probabilities, the chosen one first."""
        ranked = sorted(self.probabilities.items(), key=lambda p: (p[0] != self.label, -p[1]))
        return ranked[: check_top(count)]


def prediction(labels: tuple[Label, ...], answer: list[float]) -> Prediction:
    best, reason = int(answer[BEST]), REASONS[int(answer[REASON])]
    # zip stops at the last class; its `strict` keyword would cost a tenth of a whole call.
    probabilities = dict(zip(labels, answer))  # noqa: B905
    return Prediction(None if reason else labels[best], answer[best], probabilities, reason)


class Predictions(Sequence[Prediction]):
    """Predictions in order, which can also be read a column at a time."""

    def __init__(self, classes: tuple[Label, ...], answers: np.ndarray, priors: np.ndarray) -> None:
        self.classes, self.priors, self._answers = classes, priors, answers

    def __len__(self) -> int:
        return len(self._answers)

    @overload
    def __getitem__(self, at: int) -> Prediction: ...
    @overload
    def __getitem__(self, at: slice) -> "Predictions": ...
    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return Predictions(self.classes, self._answers[at], self.priors)
        return prediction(self.classes, self._answers[at].tolist())

    def __iter__(self) -> Iterator[Prediction]:
        for start in range(0, len(self), 1024):
            for answer in self._answers[start : start + 1024].tolist():
                yield prediction(self.classes, answer)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        more = f" and {len(self) - 5:,} more" if len(self) > 5 else ""
        return f"<Predictions {list(self[:5])}{more}>"

    @property
    def probabilities(self) -> np.ndarray:
        """[texts, classes]"""
        return self._answers[:, :-EXTRA]

    @property
    def best(self) -> np.ndarray:
        """Each text's place in `classes`, whether or not its answer is withheld."""
        return self._answers[:, BEST].astype(np.int32)

    @property
    def confidences(self) -> np.ndarray:
        return self._answers[np.arange(len(self)), self.best]

    @property
    def reasons(self) -> np.ndarray:
        """Each text's place in `REASONS`; 0 for an answered text."""
        return self._answers[:, REASON].astype(np.int32)

    @property
    def labels(self) -> list[Label | None]:
        choices = np.array([*self.classes, None], object)
        return choices[np.where(self.reasons, -1, self.best)].tolist()

    @property
    def counts(self) -> dict[Label, int]:
        """How many texts got each label."""
        return Tally(self.classes, self.priors).add(self).counts

    @property
    def shares(self) -> dict[Label, float]:
        """The estimated true share of each class, which counting labels gets wrong."""
        return Tally(self.classes, self.priors).add(self).shares


def estimate_shares(probabilities: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """The mix of classes that best explains the probabilities (Saerens et al. 2002)."""
    ratios = np.ascontiguousarray((probabilities / priors).T, np.float32)
    # A few more rows in the training mix: without them a handful of texts gives 0% or 100%, and
    # with a hundred classes the estimate is noisier than counting.
    shares, ballast = priors, priors * (2 * len(priors) - 3)
    for _ in range(500):
        now = shares.astype(np.float32)
        inverse = 1 / np.einsum("k,kn->n", now, ratios)
        expected = np.einsum("kn,n->k", ratios, inverse) * shares + ballast
        shares, before = expected / expected.sum(), shares
        if np.abs(shares - before).max() < 1e-5:
            break
    return shares


class Tally:
    """Counts and estimated shares over a stream of `Predictions`, in bounded memory."""

    def __init__(self, classes: tuple[Label, ...], priors: np.ndarray) -> None:
        self.classes, self.priors = classes, priors
        self.rows = 0
        self._counts = np.zeros(len(classes), np.int64)
        self._kept = [np.empty((0, len(classes)))]
        self._size, self._rate = 0, 1.0
        self._most = min(_MOST_KEPT // len(classes), 200_000)

    def add(self, predictions: Predictions) -> "Tally":
        reasons = predictions.reasons
        self.rows += len(predictions)
        self._counts += np.bincount(predictions.best[reasons == 0], minlength=len(self.classes))
        informative = (reasons == 0) | (reasons == UNCERTAIN)
        self._keep(predictions.probabilities[informative], self._rate)
        self._thin()
        return self

    def absorb(self, other: "Tally") -> None:
        """Add another tally of the same model, leaving that one as it is."""
        self.rows += other.rows
        self._counts += other._counts
        self._thin(other._rate)
        self._keep(np.concatenate(other._kept), self._rate / other._rate)
        self._thin()

    def _thin(self, rate: float = 1.0) -> None:
        while self._size > self._most or self._rate > rate:
            kept, self._kept, self._size = np.concatenate(self._kept), [], 0
            self._rate /= 2
            self._keep(kept, 0.5)

    def _keep(self, probabilities: np.ndarray, rate: float) -> None:
        if rate < 1:
            chance = np.random.default_rng([self.rows, len(probabilities)])
            probabilities = probabilities[chance.random(len(probabilities)) < rate]
        self._kept.append(probabilities)
        self._size += len(probabilities)

    @property
    def counts(self) -> dict[Label, int]:
        return dict(zip(self.classes, self._counts.tolist(), strict=True))

    @property
    def unanswered(self) -> int:
        return self.rows - int(self._counts.sum())

    @property
    def shares(self) -> dict[Label, float]:
        """Among the texts that hold evidence."""
        shares = estimate_shares(np.concatenate(self._kept), self.priors)
        return dict(zip(self.classes, shares.tolist(), strict=True))
