"""Dual coordinate descent on squared hinge loss (Hsieh et al. 2008), one class against the rest.

A block of classes is trained at once. `lanes` is a tuple as long as the block is wide, which
makes that width a constant and each feature's weights one vector. `weights` is
float32[features * lanes].

Most features occur in one row only. Their weights follow from that row's duals, so they are set
aside at the row's end (from `splits[row]` on) and written once, in the last pass.
"""

from numpy import ndarray

from bayes.kernels.intrinsics import add_scaled, prefetch, stack_floats
from bayes.kernels.jit import float32, helper, kernel, uint64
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
        add_scaled(sums, 0, weights, position(cells[at]) * uint64(width), amount(cells[at]), lanes)
    for lane in range(width):
        out[lane] = sums[lane]


@helper
def _move(
    cells: ndarray, pace: ndarray, steps: ndarray, lanes: tuple[int, ...], weights: ndarray
) -> None:
    for at in range(len(cells)):
        feature = position(cells[at])
        first, value = feature * uint64(len(lanes)), amount(cells[at]) * pace[feature]
        add_scaled(weights, first, steps, 0, value, lanes)


@helper
def _curvature(cells: ndarray, pace: ndarray) -> float:
    total = float32(0)
    for at in range(len(cells)):
        total += amount(cells[at]) * amount(cells[at]) * pace[position(cells[at])]
    return total


@kernel
def set_aside(cells: ndarray, offsets: ndarray, shared: ndarray, splits: ndarray) -> None:
    """Move each row's `shared` features to its front, and write where they end."""
    for row in range(len(splits)):
        split = uint64(offsets[row])
        for at in range(uint64(offsets[row]), uint64(offsets[row + 1])):
            cell = cells[at]
            cells[at], cells[split] = cells[split], cell
            split += uint64(shared[position(cell)])
        splits[row] = split


@kernel
def measure(
    cells: ndarray,
    offsets: ndarray,
    splits: ndarray,
    scale: ndarray,
    floor: float,
    pace: ndarray,
    out: ndarray,
) -> None:
    """out: float32[rows, 3] receives 1 / length, and the shared and the lone features' curvature.

    pace: how freely each feature's weight moves; `scale` squared gives the plain SVM.
    """
    for row in range(len(out)):
        inverse = 1 / length(cells[offsets[row] : offsets[row + 1]], scale, floor)
        out[row, 0] = inverse
        out[row, 1] = _curvature(cells[offsets[row] : splits[row]], pace) * inverse * inverse
        out[row, 2] = _curvature(cells[splits[row] : offsets[row + 1]], pace) * inverse * inverse


@kernel
def descend(
    cells: ndarray,
    offsets: ndarray,
    splits: ndarray,
    measures: ndarray,
    targets: ndarray,
    starts: ndarray,
    costs: ndarray,
    pace: ndarray,
    bias_pace: float,
    lanes: tuple[int, ...],
    weights: ndarray,
    bias: ndarray,
    duals: ndarray,
    last: bool,
) -> None:
    """One pass over the rows, in order.

    targets: each row's lane, if its class is in this block. starts: float32[rows, lanes], the
    margins that the weights add to. costs: each row's C; 0 skips the row. bias: float32[lanes].
    duals: float32[rows, lanes].
    """
    width = len(lanes)
    steps = stack_floats(lanes)
    for row in range(len(targets)):
        if not costs[row]:
            continue
        text = cells[offsets[row] : splits[row]]
        inverse, ridge = measures[row, 0], float32(0.5) / costs[row] + measures[row, 2]
        rate = float32(1 / (measures[row, 1] + bias_pace + ridge))
        _dot(text, weights, lanes, steps)
        moved = False
        for lane in range(width):
            sign = float32(1 if targets[row] == lane else -1)
            dual = duals[row, lane]
            margin = steps[lane] * inverse + bias[lane] + starts[row, lane]
            gradient = sign * margin - float32(1) + ridge * dual
            duals[row, lane] = max(dual - gradient * rate, float32(0))
            step = (duals[row, lane] - dual) * sign
            bias[lane] += step * float32(bias_pace)
            steps[lane] = step * inverse
            moved |= step != 0
        if moved:
            _move(text, pace, steps, lanes, weights)
        if last:
            for lane in range(width):
                steps[lane] = duals[row, lane] * (inverse if targets[row] == lane else -inverse)
            _move(cells[splits[row] : offsets[row + 1]], pace, steps, lanes, weights)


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
