"""Fit a head to the scores of held-out rows."""

from dataclasses import dataclass, replace

import numpy as np

from bayes.kernels.linear import fade
from bayes.model.heads.head import FEWEST_ROWS, Curve, Head, Scores

_USUAL_CURVE, _CURVE_RIDGE = np.array([0.5, 1.0, 0.005]), np.array([1.5, 1.5, 0.5])
_BIAS_RIDGE = 5.0
_SLOPE_RIDGE = 1.5  # on the logarithm of each slope, which keeps it positive


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Targets:
    """What held-out scores are fitted to."""

    classes: np.ndarray
    weights: np.ndarray
    skew: np.ndarray  # [classes]: ln(a class's share of these rows / its share of the model's)


def fit_head(
    start: Head, scores: Scores, targets: Targets, rows: np.ndarray, keep_bias: bool = False
) -> tuple[Head, np.ndarray]:
    """Fit the slopes and biases, shrinking them toward `start`, and then the curve.

    Also returns each row's log-odds, less what that row itself did to the biases.
    """
    if targets.weights.sum() < FEWEST_ROWS:
        return start, start.logits(scores, rows)
    head = _fit_line(start, scores, targets, rows, keep_bias)
    logits = head.logits(scores, rows)
    if len(rows) == 2:
        return head, logits
    if not keep_bias:  # one Newton step back: a rare class's bias rests on a few rows
        chances, weights = softmax(logits + targets.skew), targets.weights[:, None]
        firmness = (weights * chances * (1 - chances)).sum(axis=0) + _BIAS_RIDGE
        chances[np.arange(len(chances)), targets.classes] -= 1
        logits += weights * chances / firmness
    return replace(head, curve=_fit_curve(logits, targets)), logits


def _fit_curve(logits: np.ndarray, targets: Targets) -> Curve:
    """The curve under which the best class is right as often as its probability says.

    Among many classes, a text far ahead is wrong more often than its lead says, and one barely
    ahead less often. The fit is by Fisher scoring, on the logarithms of the curve's numbers.
    """
    leads = logits.max(axis=1) - logits.mean(axis=1)
    parts = np.column_stack([np.ones(len(logits)), fade(leads)])
    each, best = np.arange(len(logits)), (logits + targets.skew).argmax(axis=1)
    behind, right = logits - logits[each, best, None], best == targets.classes
    change, even = np.zeros(3), 1 / logits.shape[1]
    for _ in range(20):
        *steepness, doubt = _USUAL_CURVE * np.exp(change)
        terms = parts * steepness
        chances = softmax(behind * terms.sum(axis=1, keepdims=True) + targets.skew)
        sure = (chances[each, best] + doubt * even) / (1 + doubt)
        rising = -np.einsum("nk,nk->n", chances, behind) * chances[each, best]
        rates = np.column_stack([terms * rising[:, None], doubt * (even - sure)]) / (1 + doubt)
        weights = targets.weights / (sure * (1 - sure))
        gradient = np.einsum("n,nt->t", weights * (sure - right), rates) + _CURVE_RIDGE * change
        hessian = np.einsum("n,ns,nt->st", weights, rates, rates) + np.diag(_CURVE_RIDGE)
        step = np.linalg.solve(hessian, gradient)
        change -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.03:
            break
    return Curve(*(_USUAL_CURVE * np.exp(change.round(5))).tolist())


def _fit_line(
    start: Head, scores: Scores, targets: Targets, rows: np.ndarray, keep_bias: bool
) -> Head:
    """Multinomial logistic regression with positive slopes, by Gauss-Newton steps."""
    truth, weights = targets.classes, targets.weights
    names, each = list(start.slopes), np.arange(len(truth))
    # Classes first: NumPy reduces over a short last axis slowly.
    parts = np.stack([start.slopes[name] * scores[name].T for name in names])
    offsets, slopes = (start.offsets(rows) + targets.skew)[:, None], len(names)
    ridge = np.append(
        np.full(slopes, _SLOPE_RIDGE), np.full(len(rows), 1e6 if keep_bias else _BIAS_RIDGE)
    )

    def assess(change: np.ndarray) -> tuple[float, np.ndarray]:
        logits = np.einsum("s,skn->kn", np.exp(change[:slopes]), parts)
        logits += offsets + change[slopes:, None]
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        totals = odds.sum(axis=0)
        loss = ((np.log(totals) - logits[truth, each]) * weights).sum()
        loss += (ridge * change**2).sum() / 2
        return loss, odds / totals

    change = np.zeros(len(ridge))
    loss, chances = assess(change)
    for _ in range(25):
        centred = parts - np.einsum("skn,kn->sn", parts, chances)[:, None]
        centred *= np.exp(change[:slopes])[:, None, None]
        counted = chances * weights
        weighted, expected = centred * counted, counted.sum(axis=1)
        mixed = weighted.sum(axis=2)
        # BLAS only where it pays: its threads spin on, and slow ours down.
        together = np.einsum("kn,jn->kj", counted, chances, optimize=len(rows) > 200)
        hessian = np.block([
            [np.einsum("skn,tkn->st", weighted, centred), mixed],
            [mixed.T, np.diag(expected) - together],
        ])  # fmt: skip
        gradient = np.append(
            -(centred[:, truth, each] * weights).sum(axis=1),
            expected - np.bincount(truth, weights, len(rows)),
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
