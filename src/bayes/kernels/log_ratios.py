"""From counts to log-ratios and feature scales."""

import math

from numpy import ndarray

from bayes.kernels.compiling.intrinsics import prefetch, select
from bayes.kernels.compiling.jit import (
    float32,
    float64,
    helper,
    int64,
    interpretable,
    kernel,
    uint64,
)
from bayes.kernels.linear import amount, length, position
from bayes.kernels.walk import LOW, LOW_BITS


@interpretable(lambda entries, *_: 4 * len(entries))
def weigh(
    entries: ndarray,
    counts: ndarray,
    starts: ndarray,
    ratios: ndarray,
    shares: ndarray,
    factors: ndarray,
    least: ndarray,
    frequency: ndarray,
    spread: ndarray,
) -> None:
    """For each feature, write its rows and its factor × √(deviation of its log-ratios).

    ratios: float32[entries]. shares: each class's share of all counts. factors, least: for each
    kind, its factor and the rows that a feature needs; one with fewer gets zeros.
    """
    for feature in range(len(frequency)):
        rows, mean, square = 0, 0.0, 0.0
        for at in range(uint64(starts[feature]), uint64(starts[feature + 1])):
            ratio = float64(ratios[at])  # or a small variance would be mostly rounding
            part = shares[entries[at] & LOW] * ratio
            rows += counts[at]
            mean += part
            square += part * ratio
        kind = entries[uint64(starts[feature])] >> uint64(LOW_BITS) & uint64(7)
        known = rows >= least[kind]
        deviation = math.sqrt(max(float32(square - mean * mean), float32(0)))
        frequency[feature] = rows * known
        spread[feature] = factors[kind] * math.sqrt(deviation) * known


@helper
def _load_rows(text: ndarray, starts: ndarray, entries: ndarray, values: ndarray) -> None:
    """Load a text's rows together: a loop over each in turn would wait for each in turn."""
    for cell in text:
        first = uint64(starts[position(cell)])
        prefetch(entries, first)
        prefetch(values, first)


@kernel
def leave_out(
    cells: ndarray,
    offsets: ndarray,
    classes: ndarray,
    weights: ndarray,
    entries: ndarray,
    starts: ndarray,
    counts: ndarray,
) -> None:
    """Take encoded rows, each with its class and weight, out of `counts`."""
    for row in range(len(classes)):
        text = cells[offsets[row] : offsets[row + 1]]
        _load_rows(text, starts, entries, counts)
        for cell in text:
            at, stop = int64(starts[position(cell)]), int64(starts[position(cell) + uint64(1)])
            size = stop - at
            while size > 1:
                at += select(int64(entries[at + size // 2] & LOW) <= classes[row], size // 2, 0)
                size -= size // 2
            if int64(entries[at] & LOW) == classes[row]:
                counts[at] = max(counts[at] - weights[row], 0)


@kernel
def sum_runs(
    cells: ndarray,
    offsets: ndarray,
    scale: ndarray,
    floor: float,
    entries: ndarray,
    starts: ndarray,
    ratios: ndarray,
    run_of_kind: ndarray,
    out: ndarray,
) -> None:
    """Score encoded rows with each group of kinds apart. out: float64[rows, groups, classes]."""
    for row in range(len(out)):
        text = cells[offsets[row] : offsets[row + 1]]
        _load_rows(text, starts, entries, ratios)
        inverse = 1 / length(text, scale, floor)
        for cell in text:
            feature = position(cell)
            first, stop = uint64(starts[feature]), uint64(starts[feature + uint64(1)])
            if first == stop:  # seen only in rows without a label
                continue
            run = uint64(run_of_kind[entries[first] >> uint64(LOW_BITS) & uint64(7)])
            value = amount(cell) * scale[feature] * inverse
            for at in range(first, stop):
                out[row, run, entries[at] & LOW] += value * ratios[at]
