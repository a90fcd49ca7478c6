"""Sparse features × classes tables, as sorted entries (`key | class`) with a value each."""

import math

from numpy import ndarray

from bayes.kernels.compiling.intrinsics import select
from bayes.kernels.compiling.jit import int64, interpretable, kernel, uint64
from bayes.kernels.walk import LOW, LOW_BITS


@kernel
def tally(entries: ndarray, counts: ndarray) -> int:
    """Count sorted entries in place. Returns the number of distinct ones."""
    last, run = -1, 0
    previous = uint64(0)
    for at in range(len(entries)):
        entry = entries[at]
        fresh = (entry != previous) | (at == 0)
        last += fresh
        run = 1 if fresh else run + 1
        entries[uint64(last)], counts[uint64(last)] = entry, run
        previous = entry
    return last + 1


@interpretable(lambda left, _, right, *__: 4 * (len(left) + len(right)))
def add(
    left: ndarray,
    left_values: ndarray,
    right: ndarray,
    right_values: ndarray,
    entries: ndarray,
    values: ndarray,
) -> int:
    """Add two tables, dropping what comes to zero. Returns the number of entries.

    Neither is empty. `left` and its values may be the far ends of `entries` and `values`.
    """
    i = j = count = uint64(0)
    ours, theirs, last, their_last = (
        left[0],
        right[0],
        uint64(len(left) - 1),
        uint64(len(right) - 1),
    )
    while i <= last and j <= their_last:
        # The next entries load while these are compared.
        our_next, their_next = left[i + uint64(i < last)], right[j + uint64(j < their_last)]
        from_left, from_right = ours <= theirs, theirs <= ours
        value = left_values[i] * from_left + right_values[j] * from_right
        entries[count], values[count] = min(ours, theirs), value
        ours, theirs = select(from_left, our_next, ours), select(from_right, their_next, theirs)
        count += uint64(value != 0)
        i += uint64(from_left)
        j += uint64(from_right)
    rest, rest_values = (left[i:], left_values[i:])
    if int64(j) < len(right):
        rest, rest_values = (right[j:], right_values[j:])
    for at in range(len(rest)):
        entries[count + uint64(at)], values[count + uint64(at)] = rest[at], rest_values[at]
    return int64(count) + len(rest)


@interpretable(lambda entries, keys, *_: len(keys) * len(entries).bit_length())
def find_rows(entries: ndarray, keys: ndarray, first: ndarray, lengths: ndarray) -> None:
    """Write where each key's entries start, into zeroed `first`, and how many they are."""
    size = len(entries)
    while size > 1:  # all the binary searches in step, so that their cache misses overlap
        for at in range(len(keys)):
            first[at] += size // 2 * (entries[uint64(first[at] + size // 2)] < keys[at])
        size -= size // 2
    for at in range(len(keys)):
        stop = first[at] = first[at] + (size > 0 and entries[first[at]] < keys[at])
        while stop < len(entries) and entries[stop] & ~LOW == keys[at]:
            stop += 1
        lengths[at] = stop - first[at]


@interpretable(lambda entries, *_: 4 * len(entries))
def drop_rare(
    entries: ndarray, counts: ndarray, least: ndarray, kept: ndarray, kept_counts: ndarray
) -> int:
    """Copy the features whose counts reach `least` for their kind. Returns the entries kept."""
    count = first = uint64(0)
    total, last = 0.0, len(entries) - 1
    for at in range(len(entries)):
        entry = entries[at]
        kept[count], kept_counts[count] = entry, counts[at]
        total += counts[at]
        ends = (at == last) | (entries[uint64(min(at + 1, last))] ^ entry > LOW)
        rare = total < least[entry >> uint64(LOW_BITS) & uint64(7)]
        count = select(ends & rare, first, count + uint64(1))
        first, total = select(ends, count, first), total * (not ends)
    return int64(count)


@kernel
def rank_features(entries: ndarray, counts: ndarray, ranks: ndarray, features: ndarray) -> None:
    """Give each entry a uint16 that grows with its feature's count, and count features by it.

    Ties fall by the low bits of the hash: the index needs the high bits evenly spread.
    """
    first = total = 0
    for at in range(len(entries)):
        total += counts[at]
        if at + 1 == len(entries) or entries[at + 1] ^ entries[at] > LOW:
            size = min(int(8 * math.log2(total)), 255) if total > 1 else 0
            rank = size << 8 | int64(entries[at] >> uint64(LOW_BITS + 3)) & 255
            features[rank] += 1
            for entry in range(first, at + 1):
                ranks[entry] = rank
            first, total = at + 1, 0


@interpretable(lambda keys, entries, *_: 2 * (len(keys) + len(entries)))
def spread(
    keys: ndarray,
    entries: ndarray,
    values: ndarray,
    width: int,
    starts: ndarray,
    classes: ndarray,
    out: ndarray,
) -> int:
    """Lay a table out as one row for each key, filling in the rows that are a quarter full.

    starts: [keys + 1]. With an empty `out` only `starts` is written. Returns the size of `out`.
    """
    at = size = 0
    for feature in range(len(keys)):
        while at < len(entries) and entries[at] < keys[feature]:
            at += 1
        first = at
        while at < len(entries) and entries[at] & ~LOW == keys[feature]:
            at += 1
        full = at - first > max(width // 4, 1)
        starts[feature] = size
        if len(out):
            for entry in range(first, at):
                slot = size + (int64(entries[entry] & LOW) if full else entry - first)
                classes[slot], out[slot] = entries[entry] & LOW, values[entry]
            for column in range(width if full else 0):
                classes[size + column] = column
        size += width if full else at - first
    starts[len(keys)] = size
    return size


@interpretable(lambda keys, entries, *_: 4 * (len(keys) + len(entries)))
def contrast(keys: ndarray, entries: ndarray, values: ndarray, out: ndarray) -> None:
    """For two classes: add class 1's value, less class 0's, to each key's place in `out`."""
    at = feature = uint64(0)
    while int64(at) < len(entries) and int64(feature) < len(keys):
        key = entries[at] & ~LOW
        sign = 2 * int64(entries[at] & LOW) - 1
        out[feature] += values[at] * (sign * (key == keys[feature]))
        ahead = key > keys[feature]
        feature += uint64(ahead)
        at += uint64(not ahead)


@interpretable(lambda keys, _, entries, __: len(keys) + len(entries))
def rescale(keys: ndarray, factors: ndarray, entries: ndarray, values: ndarray) -> None:
    """Multiply each value by its key's factor, or by zero if its key is not among `keys`."""
    feature = 0
    for at in range(len(entries) if len(keys) else 0):
        key = entries[at] & ~LOW
        while feature < len(keys) - 1 and keys[uint64(feature)] < key:
            feature += 1
        values[at] *= factors[uint64(feature)] if keys[uint64(feature)] == key else 0


@kernel
def gather(data: ndarray, offsets: ndarray, width: int, rows: ndarray, out: ndarray) -> None:
    """Copy the chosen rows of a ragged array whose items are `width` bytes, one after another."""
    size = 0
    for row in rows:
        source, target = data[width * offsets[row] : width * offsets[row + 1]], out[size:]
        for at in range(len(source)):
            target[at] = source[at]
        size += len(source)
