"""Fit a multi-label head to held-out rows: each label's probability, and then its threshold.

Both fits read a histogram of each label's scores, so their cost does not grow with the rows.
"""

from dataclasses import replace

import numpy as np

from bayes.model.heads.head import FEWEST_ROWS, Scores
from bayes.model.heads.label_head import SCORES, LabelHead

_STEP, _BINS = 0.1, 240
_EDGES = SCORES[0] + np.arange(_BINS) * _STEP
_BASIS = (1 - np.abs(_EDGES + _STEP / 2 - SCORES[:, None])).clip(0)  # [knots, bins]
_RISES = np.diff(np.eye(len(SCORES)), axis=0)
_BENDS = np.diff(_RISES, axis=0)
_LINK_RIDGE = 30 * _BENDS.T @ _BENDS + 2 * _RISES.T @ _RISES + 0.02 * np.eye(len(SCORES))
_LIFT_RIDGE, _LEAST_RISE = 3.0, 0.05
# What moving a threshold by one must gain, in rows: for all of them, and for one from the others.
_SHARED_HOLD, _OWN_HOLD = 1.0, 5.0
_PRIOR_SLOPES = 0.02, 0.08, 0.2, 0.4
_BLUR = 0.25  # of the counts along the scores, so that no threshold hugs a single row


def _bins(scores: np.ndarray) -> np.ndarray:
    return ((scores - _EDGES[0]) / _STEP).clip(0, _BINS - 1).astype(np.int32)


def _histograms(bins: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[2, labels, bins]: the weight of the rows without each label, and with it."""
    labels = truth.shape[1]
    cells = bins + (np.arange(labels, dtype=np.int32) + truth * np.int32(labels)) * _BINS
    counted = np.bincount(cells.ravel(), np.repeat(weights, labels), 2 * labels * _BINS)
    return counted.reshape(2, labels, _BINS)


def _fit_link(start: LabelHead, counts: np.ndarray) -> LabelHead:
    """Logistic regression on a smooth line and a lift for each label, by Newton steps."""
    labels, bins = np.nonzero(counts.any(axis=0))
    inside, rows = counts[1, labels, bins], counts.sum(axis=0)[labels, bins]
    link, lifts = start.link, start.lifts
    errors, spread = np.zeros((2, *counts.shape[1:]))
    for _ in range(30):
        chances = (1 + np.tanh(((link @ _BASIS)[bins] + lifts[labels]) / 2)) / 2
        errors[labels, bins] = rows * chances - inside
        spread[labels, bins] = rows * chances * (1 - chances)
        # Each lift is solved for in terms of the link, which leaves a small system.
        mixed = np.einsum("kb,tb->kt", spread, _BASIS)
        firmness = spread.sum(axis=1) + _LIFT_RIDGE
        pull = errors.sum(axis=1) + _LIFT_RIDGE * (lifts - start.lifts)
        hessian = (_BASIS * spread.sum(axis=0)) @ _BASIS.T + _LINK_RIDGE
        gradient = _BASIS @ errors.sum(axis=0) + _LINK_RIDGE @ (link - start.link)
        damped = mixed / firmness[:, None]
        hessian -= np.einsum("ks,kt->st", mixed, damped)
        step = np.linalg.solve(hessian, gradient - pull @ damped)
        own_step = (pull - mixed @ step) / firmness
        size = max(np.abs(step).max(), np.abs(own_step).max())
        link, lifts = link - step / max(size / 2, 1), lifts - own_step / max(size / 2, 1)
        if size < 0.02:
            break
    # Where it sinks, it is levelled away from the score of 0, so that a higher score is likelier.
    below, above = np.split(link - _LEAST_RISE * SCORES, [np.searchsorted(SCORES, 0)])
    above = np.maximum.accumulate(above)
    below = np.minimum.accumulate(below[::-1])[::-1].clip(max=above[0])
    link = np.append(below, above) + _LEAST_RISE * SCORES
    return replace(start, link=link.round(5), lifts=lifts.round(5))


def _fit_moves(counts: np.ndarray) -> np.ndarray:
    """How far to move each label's threshold: as far as is best for all, and then for itself."""
    passing = np.cumsum(counts[:, :, ::-1], axis=2)[:, :, ::-1]
    steps = np.arange(-8, 9)
    blur = np.exp(-np.square(steps * _STEP / _BLUR) / 2)
    near = np.flatnonzero(np.abs(_EDGES) <= 5)
    wrong, right = np.einsum("skbw,w->skb", passing[:, :, near[:, None] + steps], blur / blur.sum())
    moves, rows = _EDGES[near], counts[1].sum(axis=1, keepdims=True)
    f1 = 2 * right / (rows + right + wrong + 1e-9)
    micro = 2 * right.sum(axis=0) / ((rows + right + wrong).sum(axis=0) + 1e-9)
    macro = f1.sum(axis=0) / max(np.count_nonzero(rows), 1)
    gain = rows.sum() * (2 * micro + macro) / 3
    shared = moves[np.argmax(gain - _SHARED_HOLD * np.square(moves))]
    return moves[np.argmax(rows * f1 - _OWN_HOLD * np.square(moves - shared), axis=1)]


def weigh_prior(
    head: LabelHead, scores: Scores, rows: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> LabelHead:
    """The head with the prior's slope at which one threshold for all labels does best."""
    rest = replace(head, slopes=head.slopes | {"prior": 0.0}).logits(scores, rows)

    def best_f1(slope: float) -> float:
        bins = _bins(rest + slope * scores["prior"]) + truth * _BINS
        counts = np.bincount(bins.ravel(), np.repeat(weights, truth.shape[1]), 2 * _BINS)
        wrong, right = np.cumsum(counts.reshape(2, -1)[:, ::-1], axis=1)
        return float((2 * right / (right[-1] + right + wrong + 1e-9)).max())

    return replace(head, slopes=head.slopes | {"prior": max(_PRIOR_SLOPES, key=best_f1)})


def fit_label_head(
    start: LabelHead, scores: np.ndarray, truth: np.ndarray, weights: np.ndarray, one_at_least: bool
) -> LabelHead:
    """`scores` and `truth` are [rows, labels]."""
    if weights.sum() < FEWEST_ROWS:
        return start
    bins = _bins(scores)
    head = _fit_link(start, _histograms(bins, truth, weights))
    above = _bins(scores - start.cuts)
    if one_at_least:  # the likeliest label is then given whatever its threshold
        likeliest = ((head.link @ _BASIS)[bins] + head.lifts).argmax(axis=1)
        above[np.arange(len(above)), likeliest] = _BINS - 1
    return replace(
        head, cuts=(start.cuts + _fit_moves(_histograms(above, truth, weights))).round(5)
    )
