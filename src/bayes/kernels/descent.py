"""Dual coordinate descent on squared hinge loss (Hsieh et al. 2008), one class against the rest.

A block of classes is trained at once. `lanes` is a tuple as long as the block is wide, which
makes that width a constant that LLVM can vectorise over. `weights` is float32[features * lanes].
"""

from numpy import ndarray

from bayes.kernels.jit import float32, helper, kernel, prefetch, stack_floats, uint64
from bayes.kernels.linear import amount, length, position

_AHEAD = 24


@helper
def _dot(cells: ndarray, weights: ndarray, lanes: tuple[int, ...], out: ndarray) -> None:
    width = len(lanes)
    sums = stack_floats(lanes)
    for lane in range(width):
        sums[lane] = 0
    for at in range(len(cells)):
        if width > 1:
            ahead = cells[uint64(min(at + _AHEAD, len(cells) - 1))]
            prefetch(weights, position(ahead) * uint64(width))
        first, value = position(cells[at]) * uint64(width), amount(cells[at])
        for lane in range(width):
            sums[lane] += value * weights[first + uint64(lane)]
    for lane in range(width):
        out[lane] = sums[lane]


@kernel
def measure(
    cells: ndarray, offsets: ndarray, scale: ndarray, floor: float, pace: ndarray, out: ndarray
) -> None:
    """out: float32[rows, 2] receives 1 / length, and the curvature, of each row.

    pace: how freely each feature's weight moves; `scale` squared gives the plain SVM.
    """
    for row in range(len(out)):
        text = cells[offsets[row] : offsets[row + 1]]
        inverse = 1 / length(text, scale, floor)
        curvature = float32(0)
        for at in range(len(text)):
            curvature += amount(text[at]) * amount(text[at]) * pace[position(text[at])]
        out[row, 0], out[row, 1] = inverse, curvature * inverse * inverse


@kernel
def descend(
    cells: ndarray,
    offsets: ndarray,
    measures: ndarray,
    targets: ndarray,
    costs: ndarray,
    pace: ndarray,
    bias_pace: float,
    lanes: tuple[int, ...],
    weights: ndarray,
    bias: ndarray,
    duals: ndarray,
) -> None:
    """One pass over the rows, in order.

    targets: each row's lane, if its class is in this block. costs: each row's C; 0 skips the
    row. bias: float32[lanes]. duals: float32[rows, lanes].
    """
    width = len(lanes)
    steps = stack_floats(lanes)
    for row in range(len(targets)):
        if not costs[row]:
            continue
        text = cells[offsets[row] : offsets[row + 1]]
        inverse, ridge = measures[row, 0], float32(0.5) / costs[row]
        rate = float32(1 / (measures[row, 1] + bias_pace + ridge))
        _dot(text, weights, lanes, steps)
        moved = False
        for lane in range(width):
            sign = float32(1 if targets[row] == lane else -1)
            dual = duals[row, lane]
            gradient = sign * (steps[lane] * inverse + bias[lane]) - float32(1) + ridge * dual
            duals[row, lane] = max(dual - gradient * rate, float32(0))
            step = (duals[row, lane] - dual) * sign
            bias[lane] += step * float32(bias_pace)
            steps[lane] = step * inverse
            moved |= step != 0
        if moved:
            for at in range(len(text)):
                feature = position(text[at])
                first, value = feature * uint64(width), amount(text[at]) * pace[feature]
                for lane in range(width):
                    weights[first + uint64(lane)] += value * steps[lane]


@kernel
def dot_rows(
    cells: ndarray, offsets: ndarray, lanes: tuple[int, ...], weights: ndarray, out: ndarray
) -> None:
    """out: float32[rows, lanes] receives each row's sums, not yet divided by its length."""
    for row in range(len(out)):
        _dot(cells[offsets[row] : offsets[row + 1]], weights, lanes, out[row])


@kernel
def collect(
    keys: ndarray,
    weights: ndarray,
    width: int,
    first_class: int,
    stop_class: int,
    scale: ndarray,
    cutoffs: ndarray,
    entries: ndarray,
    values: ndarray,
) -> int:
    """List the weights above each feature's cutoff, over its scale, while there is room.

    Returns their number.
    """
    count = 0
    for feature in range(len(keys)):
        for lane in range(stop_class - first_class):
            if count < len(entries) and scale[feature]:
                weight = weights[uint64(feature * width + lane)]
                entries[uint64(count)] = keys[feature] | uint64(first_class + lane)
                values[uint64(count)] = weight / scale[feature]
                count += abs(weight) > cutoffs[feature]
    return count
