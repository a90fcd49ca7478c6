"""The head: a slope for each kind of score and a bias for each class, which give log-odds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bayes.model.ratios import RUNS

Scores = Mapping[str, np.ndarray]  # [rows, classes] under the name of its slope

FEWEST_ROWS = 60  # below this the default head is used as it is
_BIAS_RIDGE = 5.0
_SLOPE_RIDGE = 1.5  # on the logarithm of each slope, which keeps it positive


@dataclass(frozen=True, eq=False)
class Head:
    slopes: dict[str, float]
    bias: np.ndarray
    prior: float  # the slope of ln(each class's share of the rows)

    @staticmethod
    def default(method: str, classes: int, on_base: bool = False) -> "Head":
        if method == "nb":
            head = Head(dict.fromkeys(RUNS, 0.7), np.zeros(classes), 0.25)
        else:
            head = Head(dict.fromkeys(RUNS, 0.2) | {"margins": 2.5}, np.zeros(classes), 0.0)
        if on_base:
            halved = {name: slope / 2 for name, slope in head.slopes.items()}
            head = Head(halved | {"base": 1.0}, head.bias, 0.0)
        return head

    def offsets(self, rows: np.ndarray) -> np.ndarray:
        return self.bias + self.prior * np.log((rows + 1) / (rows + 1).sum())

    def logits(self, scores: Scores, rows: np.ndarray) -> np.ndarray:
        return sum(
            (slope * scores[name] for name, slope in self.slopes.items()), self.offsets(rows)
        )

    def __mul__(self, factor: float) -> "Head":
        slopes = {name: slope * factor for name, slope in self.slopes.items()}
        return Head(slopes, self.bias * factor, self.prior * factor)

    def toward(self, other: "Head", share: float) -> "Head":
        """A weighted average, with `share` of the other."""
        share = float(share)
        slopes = {
            name: (1 - share) * slope + share * other.slopes[name]
            for name, slope in self.slopes.items()
        }
        prior = self.prior + share * (other.prior - self.prior)
        return Head(slopes, (1 - share) * self.bias + share * other.bias, prior)

    def relabel(self, places: np.ndarray, classes: int) -> "Head":
        bias = np.zeros(classes)
        bias[places] = self.bias
        return replace(self, bias=bias)


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def fit_head(
    start: Head, scores: Scores, truth: np.ndarray, rows: np.ndarray, keep_bias: bool = False
) -> Head:
    """Fit a head to left-out scores by Gauss-Newton steps, shrinking it toward `start`."""
    if len(truth) < FEWEST_ROWS:
        return start
    names, each = list(start.slopes), np.arange(len(truth))
    # Classes first: NumPy reduces over a short last axis slowly.
    parts = np.stack([start.slopes[name] * scores[name].T for name in names])
    offsets, slopes = start.offsets(rows)[:, None], len(names)
    ridge = np.append(
        np.full(slopes, _SLOPE_RIDGE), np.full(len(rows), 1e6 if keep_bias else _BIAS_RIDGE)
    )

    def assess(change: np.ndarray) -> tuple[float, np.ndarray]:
        logits = np.einsum("s,skn->kn", np.exp(change[:slopes]), parts)
        logits += offsets + change[slopes:, None]
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        totals = odds.sum(axis=0)
        loss = np.log(totals).sum() - logits[truth, each].sum() + (ridge * change**2).sum() / 2
        return loss, odds / totals

    change = np.zeros(len(ridge))
    loss, chances = assess(change)
    for _ in range(25):
        centred = parts - np.einsum("skn,kn->sn", parts, chances)[:, None]
        centred *= np.exp(change[:slopes])[:, None, None]
        weighted, expected = centred * chances, chances.sum(axis=1)
        mixed = weighted.sum(axis=2)
        # BLAS only where it pays: its threads spin on, and slow ours down.
        together = np.einsum("kn,jn->kj", chances, chances, optimize=len(rows) > 200)
        hessian = np.block([
            [np.einsum("skn,tkn->st", weighted, centred), mixed],
            [mixed.T, np.diag(expected) - together],
        ])  # fmt: skip
        gradient = np.append(
            -centred[:, truth, each].sum(axis=1), expected - np.bincount(truth, minlength=len(rows))
        )
        step = np.linalg.solve(hessian + np.diag(ridge), gradient + ridge * change)
        step /= max(1, np.abs(step[:slopes]).max())
        while (trial := assess(change - step))[0] > loss and np.abs(step).max() > 1e-4:
            step /= 2
        change, gain, (loss, chances) = change - step, loss - trial[0], trial
        if gain < 0.05:
            break
    change = change.round(5)  # a threaded BLAS may differ in the last bits
    fitted = {name: start.slopes[name] * float(np.exp(change[at])) for at, name in enumerate(names)}
    return Head(fitted, start.bias + change[slopes:], start.prior)
