"""Scores from a text's cells, and answers from scores."""

import math
from typing import Any

import numpy as np
from numpy import ndarray

from bayes.kernels.compiling.intrinsics import as_uint32, prefetch
from bayes.kernels.compiling.jit import float32, helper, inlined, int64, uint64
from bayes.kernels.index import REPEAT_BITS
from bayes.kernels.walk import MOST_REPEATS

REPEAT_VALUE = (1 + np.log1p(np.arange(MOST_REPEATS + 1))).astype(np.float32)

# A row of answers holds one column for each class, and then these, counted from its end.
# Words are known from the training rows. Those that only the prior has are readable too.
FAMILIARITY, WORDS, KNOWN_WORDS, READABLE, EVIDENCE, FINGERPRINT, BEST, REASON = range(-8, 0)
EXTRA = 8
ANSWERED, BLANK, NO_EVIDENCE, MOSTLY_UNKNOWN, UNCERTAIN, FILLER = range(6)

HALF_FADED = 4.0  # see `fade`
LOWEST_KNOT, KNOTS = -12, 25  # see `linked`
_FOREIGN = 4.6  # the log-odds that a text of unknown words is out of scope, and the most for any
_AHEAD = 1e6  # more than any log-odds
_ALMOST_ONE, _ALMOST_ZERO = 1 - 2.0**-53, 1e-300


@helper
def position(cell: int) -> int:
    return uint64(cell) >> uint64(REPEAT_BITS)


@helper
def amount(cell: int) -> float:
    return REPEAT_VALUE[uint64(cell) & uint64(MOST_REPEATS)]


@helper
def length(cells: ndarray, scale: ndarray, floor: float) -> float:
    """The length of a text's vector. `floor` keeps scant evidence from being blown up."""
    total = float32(0)
    for at in range(len(cells)):
        value = amount(cells[at]) * scale[position(cells[at])]
        total += value * value
    return math.sqrt(total + floor)


@helper
def row_width(prior: Any) -> int:
    return uint64(2 if prior is None else 4)


@helper
def _prior_row(cells: ndarray, at: int, rows: ndarray, width: int) -> tuple[int, float]:
    """Where a cell's codes start, and what they count for: nothing, past the last cell."""
    cell = cells[uint64(min(at, len(cells) - 1))]
    row, inside = uint64(4) * position(cell), float32(at < len(cells))
    first = uint64(as_uint32(rows)[row + uint64(3)]) * uint64(width)
    return first, inside * amount(cell) * rows[row + uint64(2)]


@helper
def add_scores(
    cells: ndarray,
    rows: ndarray,
    floor: float,
    classes: ndarray,
    values: ndarray,
    prior: tuple[ndarray, float, ndarray] | None,
    out: ndarray,
) -> None:
    """Add a text's scores to `out`, which is zero or holds another layer's. Spoils `cells`.

    rows: float32, side by side to share a cache line: each feature's scale, and the bits of the
    int32 where its `classes` and `values` start; then one more row. With two rival classes there
    are no `values`, and it is instead its one weight, which goes to the second class.

    prior: its codes, step and bias (see `PriorWeights`). Each row then goes on with the feature's
    length and the number of its row of codes, or with two rival classes the code itself.
    """
    stride, contrast = row_width(prior), len(out) == 2 and not len(values)
    square = total = prior_square = prior_total = float32(0)
    for at in range(len(cells)):
        row, share = stride * position(cells[at]), amount(cells[at])
        square += (share * rows[row]) * (share * rows[row])
        total += share * rows[row + uint64(1)] if contrast else float32(0)
        if prior is not None:
            share *= rows[row + uint64(2)]
            prior_square += share * share
            prior_total += share * rows[row + uint64(3)] if contrast else float32(0)
    inverse, factor = 1 / math.sqrt(square + floor), 0.0
    if prior is not None:
        factor = prior[1] / math.sqrt(prior_square + 1)
        known = math.sqrt(prior_square / (prior_square + 1))
        for column in range(len(out)):
            out[column] += known * prior[2][column]
    if contrast:
        out[1] += total * inverse + prior_total * factor
        return
    starts = as_uint32(rows)
    for at in range(len(cells)):
        ahead = stride * position(cells[uint64(min(at + 12, len(cells) - 1))])
        prefetch(values, starts[ahead + uint64(1)])
        prefetch(classes, starts[ahead + uint64(1)])
        row, share = stride * position(cells[at]), inverse * amount(cells[at])
        first, stop = uint64(starts[row + uint64(1)]), uint64(starts[row + stride + uint64(1)])
        if int64(stop - first) == len(out):  # a full row needs no indices, and vectorises
            for column in range(len(out)):
                out[column] += share * values[first + uint64(column)]
        else:
            for entry in range(first, stop):
                out[classes[entry]] += share * values[entry]
    if prior is not None:
        count = uint64(0)
        for at in range(len(cells)):  # keep the prior's own, without a branch
            row = stride * position(cells[at])
            cells[count] = cells[at]
            count += uint64(rows[row + uint64(2)] != 0)
            prefetch(prior[0], uint64(starts[row + uint64(3)]) * uint64(len(out)))
        codes, width = prior[0], len(out)
        for at in range(0, int64(count), 4):  # four at a time, to touch `out` less often
            a, by_a = _prior_row(cells[:count], at, rows, width)
            b, by_b = _prior_row(cells[:count], at + 1, rows, width)
            c, by_c = _prior_row(cells[:count], at + 2, rows, width)
            d, by_d = _prior_row(cells[:count], at + 3, rows, width)
            for column in range(uint64(width)):
                some = by_a * float32(codes[a + column]) + by_b * float32(codes[b + column])
                more = by_c * float32(codes[c + column]) + by_d * float32(codes[d + column])
                out[column] += factor * (some + more)


@helper
def _holds(ordered: ndarray, value: float) -> bool:
    low, size = 0, len(ordered)
    while size > 1:
        low += size // 2 if ordered[low + size // 2] <= value else 0
        size -= size // 2
    return size > 0 and ordered[low] == value


@helper
def fade(lead: Any) -> Any:
    """Falls from 1 toward 0 as the best score's lead over the mean score grows."""
    return HALF_FADED / (HALF_FADED + lead)


@helper
def _softmax(scores: ndarray, curve: ndarray) -> None:
    """Turn scores into odds along the model's curve, in place."""
    top, total = -math.inf, 0.0
    for score in scores:
        top, total = max(top, score), total + score
    steepness = curve[0] + curve[1] * fade(top - total / len(scores)) if curve[1] else curve[0]
    total = 0.0
    for column in range(len(scores)):
        scores[column] = math.exp((scores[column] - top) * steepness)
        total += scores[column]
    for column in range(len(scores) if curve[2] else 0):
        scores[column] += curve[2] * total / len(scores)


@helper
def _lack(answer: ndarray, limits: ndarray) -> int:
    """The reason, if there is one, why a text gives too little to go on."""
    if answer[REASON]:
        return int(answer[REASON])
    if _holds(limits[7:], answer[FINGERPRINT]):
        return FILLER
    if not answer[EVIDENCE]:
        return NO_EVIDENCE
    return MOSTLY_UNKNOWN if answer[READABLE] < limits[0] * answer[WORDS] else ANSWERED


@helper
def _outside(answer: ndarray, limits: ndarray, lack: int) -> tuple[float, int]:
    """The log-odds that a text is out of scope (see `Scope`), and what it still lacks."""
    if lack == NO_EVIDENCE or lack == MOSTLY_UNKNOWN:
        return _FOREIGN, ANSWERED
    count, top, total = len(answer) - EXTRA, -math.inf, 0.0
    for column in range(count):
        total += answer[column]
        top = top if column == limits[1] else max(top, answer[column])
    fit = limits[3] * (top - total / count) + limits[4] * answer[FAMILIARITY]
    fit += limits[5] * answer[KNOWN_WORDS] / max(answer[WORDS], 1)
    return min(limits[2] - fit, _FOREIGN), lack


@inlined
def decide(answer: ndarray, policy: ndarray) -> None:
    """Turn one text's scores into probabilities, a class and a reason, in place.

    policy: float64. For each class its weight, its weight when the caps were proven, and the
    probability that it then needs. Next the three numbers of the curve. Then each class's least
    confidence. Last the limits: the share of words that must be known, the scope's class (or -1),
    threshold and three slopes, whether fillers get even odds, and their sorted fingerprints.
    """
    count = len(answer) - EXTRA
    capped, needs, least = policy[count:], policy[2 * count :], policy[3 * count + 3 :]
    limits = least[count:]
    other, lack = int(limits[1]), _lack(answer, limits)
    filler, outside = lack == FILLER and limits[6] > 0, 0.0
    if other >= 0:
        outside, lack = _outside(answer, limits, lack)
    _softmax(answer[:count], policy[3 * count :])
    if other >= 0:
        top = 0.0
        for column in range(count):
            top = top if column == other else max(top, answer[column])
        answer[other] = max(answer[other], top * math.exp(outside))
    total = capped_total = 0.0
    for column in range(count):
        total += 1 if filler else answer[column] * policy[column]
        capped_total += answer[column] * capped[column]
    best, best_rank = 0, -math.inf
    for column in range(count):
        allowed = answer[column] * capped[column] >= needs[column] * capped_total
        odds = 1 if filler else answer[column] * policy[column]
        answer[column] = min(max(odds / total, _ALMOST_ZERO), _ALMOST_ONE)
        rank = answer[column] if allowed else answer[column] - 1
        if rank > best_rank:
            best, best_rank = column, rank
    answer[BEST] = best
    answer[REASON] = UNCERTAIN if not lack and answer[best] < least[best] else lack


@helper
def linked(score: float, link: ndarray) -> float:
    """The line through `link`'s values at whole scores, carried on straight past its ends."""
    knot = int(min(max(score - LOWEST_KNOT, 0.0), KNOTS - 2.0))
    low, high = link[np.uint64(knot)], link[np.uint64(knot + 1)]
    return low + (high - low) * (score - LOWEST_KNOT - knot)


@inlined
def decide_labels(answer: ndarray, policy: ndarray) -> None:
    """`decide` for labels that do not compete, which leaves log-odds in place of the scores.

    The best label is the likeliest of those given. policy: float64, in log-odds. For each label
    its lift, its threshold, and what it needs where no label reaches its threshold. Then the link,
    and the rest as for `decide`.
    """
    count = len(answer) - EXTRA
    thresholds, fallbacks, link = policy[count:], policy[2 * count :], policy[3 * count :]
    least, limits = link[KNOTS:], link[KNOTS + count :]
    other, lack, outside = int(limits[1]), _lack(answer, limits), 0.0
    if other >= 0:
        outside, lack = _outside(answer, limits, lack)
    for column in range(count):
        answer[column] = linked(answer[column], link) + policy[column]
    if other >= 0:
        answer[other] = max(answer[other], thresholds[other] + outside)
    best, best_rank, sure = 0, -math.inf, False
    for column in range(count):
        odds = answer[column]
        sure |= odds >= max(thresholds[column], least[column])
        rank = odds + _AHEAD * (odds >= thresholds[column]) + _AHEAD * (odds >= fallbacks[column])
        if rank > best_rank:
            best, best_rank = column, rank
    none = answer[best] < fallbacks[best]  # which is an answer too
    if other >= 0 and (none or answer[other] >= thresholds[other]):
        best, sure, none = other, False, False
    answer[BEST] = best
    answer[REASON] = lack if lack or sure or none or answer[best] >= least[best] else UNCERTAIN
