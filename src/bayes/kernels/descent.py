"""Dual coordinate descent on squared hinge loss (Hsieh et al. 2008), one class against the rest.

A block of classes is trained at once. `lanes` is a tuple as long as the block is wide, which
makes that width a constant and each feature's weights one vector. `weights` is
float32[features * lanes]. `pace` says how freely each weight moves, and is float32[features *
paces]: `paces` is a tuple of one, where the classes share it, or else as long as `lanes`.

Most features occur in one row only. Their weights follow from that row's duals, so they are set
aside at the row's end (from `splits[row]` on) and written once, in the last pass.
"""

from numpy import ndarray

from bayes.kernels.compiling.intrinsics import add_scaled, multiply, prefetch, stack_floats
from bayes.kernels.compiling.jit import float32, helper, kernel, uint64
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
    cells: ndarray,
    pace: ndarray,
    paces: tuple[int, ...],
    steps: ndarray,
    lanes: tuple[int, ...],
    weights: ndarray,
) -> None:
    paced = stack_floats(lanes)
    for at in range(len(cells)):
        feature = position(cells[at])
        first, value = feature * uint64(len(lanes)), amount(cells[at])
        if len(paces) == 1:
            add_scaled(weights, first, steps, 0, value * pace[feature], lanes)
        else:
            multiply(paced, steps, pace, first, lanes)
            add_scaled(weights, first, paced, 0, value, lanes)


@helper
def _curvature(cells: ndarray, pace: ndarray, paces: tuple[int, ...], out: ndarray) -> None:
    sums = stack_floats(paces)
    for lane in range(len(paces)):
        sums[lane] = 0
    for at in range(len(cells)):
        first, value = position(cells[at]) * uint64(len(paces)), amount(cells[at])
        add_scaled(sums, 0, pace, first, value * value, paces)
    for lane in range(len(paces)):
        out[lane] = sums[lane]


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
def measure(cells: ndarray, offsets: ndarray, scale: ndarray, floor: float, out: ndarray) -> None:
    """out: float32[rows] receives 1 / each row's length."""
    for row in range(len(out)):
        out[row] = 1 / length(cells[offsets[row] : offsets[row + 1]], scale, floor)


@kernel
def curvatures(
    cells: ndarray,
    offsets: ndarray,
    splits: ndarray,
    pace: ndarray,
    paces: tuple[int, ...],
    out: ndarray,
) -> None:
    """out: float32[rows, 2, paces] receives Σ amount² × pace, for shared and lone features."""
    for row in range(len(out)):
        _curvature(cells[offsets[row] : splits[row]], pace, paces, out[row, 0])
        _curvature(cells[splits[row] : offsets[row + 1]], pace, paces, out[row, 1])


@kernel
def descend(
    cells: ndarray,
    offsets: ndarray,
    splits: ndarray,
    inverses: ndarray,
    curves: ndarray,
    targets: ndarray,
    starts: ndarray,
    costs: ndarray,
    pace: ndarray,
    paces: tuple[int, ...],
    bias_pace: float,
    lanes: tuple[int, ...],
    weights: ndarray,
    bias: ndarray,
    duals: ndarray,
    last: bool,
) -> None:
    """One pass over the rows, in order.

    targets: for each row, a bit for each lane whose class it has. starts: float32[rows, lanes], the
    margins that the weights add to. costs: each row's C; 0 skips the row. bias: float32[lanes].
    duals: float32[rows, lanes].
    """
    width = len(lanes)
    steps = stack_floats(lanes)
    for row in range(len(targets)):
        if not costs[row]:
            continue
        text = cells[offsets[row] : splits[row]]
        inverse, slack = inverses[row], float32(0.5) / costs[row]
        _dot(text, weights, lanes, steps)
        moved = False
        for lane in range(width):
            ridge = slack + curves[row, 1, lane % len(paces)]
            rate = float32(1) / (curves[row, 0, lane % len(paces)] + float32(bias_pace) + ridge)
            sign = float32(1 if targets[row] >> lane & 1 else -1)
            dual = duals[row, lane]
            margin = steps[lane] * inverse + bias[lane] + starts[row, lane]
            gradient = sign * margin - float32(1) + ridge * dual
            duals[row, lane] = max(dual - gradient * rate, float32(0))
            step = (duals[row, lane] - dual) * sign
            bias[lane] += step * float32(bias_pace)
            steps[lane] = step * inverse
            moved |= step != 0
        if moved:
            _move(text, pace, paces, steps, lanes, weights)
        if last:
            for lane in range(width):
                steps[lane] = duals[row, lane] * (inverse if targets[row] >> lane & 1 else -inverse)
            _move(cells[splits[row] : offsets[row + 1]], pace, paces, steps, lanes, weights)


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
