"""Scores from a text's cells, and answers from scores."""

import math

import numpy as np
from numpy import ndarray

from bayes.kernels.index import REPEAT_BITS
from bayes.kernels.jit import float32, helper, int64, kernel, uint64
from bayes.kernels.walk import MOST_REPEATS

REPEAT_VALUE = (1 + np.log1p(np.arange(MOST_REPEATS + 1))).astype(np.float32)

# A row of answers holds one column for each class, and then these, counted from its end.
WORDS, KNOWN_WORDS, EVIDENCE, GIST, BEST, REASON = range(-6, 0)
EXTRA = 6
ANSWERED, BLANK, NO_EVIDENCE, MOSTLY_UNKNOWN, UNCERTAIN, FILLER = range(6)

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
def add_scores(
    cells: ndarray,
    factor: float,
    starts: ndarray,
    classes: ndarray,
    values: ndarray,
    out: ndarray,
) -> None:
    """Add `factor` times the cells' rows of weights to `out`.

    The weights are sparse rows (starts, classes, values), or with no `starts` one value for each
    feature, which goes to the last class.
    """
    if not len(starts):
        total = float32(0)
        for at in range(len(cells)):
            total += amount(cells[at]) * values[position(cells[at])]
        out[-1] += factor * total
        return
    for at in range(len(cells)):
        share = factor * amount(cells[at])
        feature = position(cells[at])
        first, stop = uint64(starts[feature]), uint64(starts[feature + uint64(1)])
        if int64(stop - first) == len(out):  # a full row needs no indices, and vectorises
            for column in range(len(out)):
                out[column] += share * values[first + uint64(column)]
        else:
            for entry in range(first, stop):
                out[classes[entry]] += share * values[entry]


@helper
def _holds(ordered: ndarray, value: float) -> bool:
    low, size = 0, len(ordered)
    while size > 1:
        low += size // 2 if ordered[low + size // 2] <= value else 0
        size -= size // 2
    return size > 0 and ordered[low] == value


@kernel
def decide(answers: ndarray, policy: ndarray) -> None:
    """Turn scores into probabilities, a class and a reason, in place.

    policy: float64: the biases, the probability that each class needs to be chosen, the share of
    words that must be known, the least confidence, and then the sorted gists of filler texts.
    """
    count = answers.shape[1] - EXTRA
    least_known, least_confidence = policy[2 * count], policy[2 * count + 1]
    for row in range(len(answers)):
        answer = answers[row]
        filler = _holds(policy[2 * count + 2 :], answer[GIST])
        top, total = -math.inf, 0.0
        for column in range(count):
            answer[column] = 0 if filler else answer[column] + policy[column]
            top = max(top, answer[column])
        for column in range(count):
            answer[column] = math.exp(answer[column] - top)
            total += answer[column]
        best, best_rank = 0, -math.inf
        for column in range(count):
            probability = min(max(answer[column] / total, _ALMOST_ZERO), _ALMOST_ONE)
            answer[column] = probability
            rank = probability if probability >= policy[count + column] else probability - 1
            if rank > best_rank:
                best, best_rank = column, rank
        answer[BEST] = best
        if answer[REASON]:
            continue
        if filler:
            answer[REASON] = FILLER
        elif not answer[EVIDENCE]:
            answer[REASON] = NO_EVIDENCE
        elif answer[KNOWN_WORDS] < least_known * answer[WORDS]:
            answer[REASON] = MOSTLY_UNKNOWN
        elif answer[best] < least_confidence:
            answer[REASON] = UNCERTAIN
