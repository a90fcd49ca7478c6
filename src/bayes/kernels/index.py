"""A hash table from feature keys to their positions in a sorted vocabulary.

A bucket is one cache line of eight slots, each the low 38 bits of a key above its position + 1.
The bucket's number stands for the key's high bits.
"""

from numpy import ndarray
from numpy import uint64 as constant

from bayes.kernels.compiling.intrinsics import least_xor, prefetch, select
from bayes.kernels.compiling.jit import Bits, helper, int64, interpretable, uint64
from bayes.kernels.walk import LOW, LOW_BITS, WORD, home

BUCKET = 8
POSITION_BITS, REPEAT_BITS = 26, 6
_MISSING = constant((1 << POSITION_BITS) - 1)
_HIGH, _KIND_AND_REPEATS = constant(32), constant((8 << LOW_BITS) - 1)


@helper
def _bucket(key: Bits, index: ndarray) -> Bits:
    return home(key, len(index) >> 3) * uint64(BUCKET)


@helper
def _check(key: Bits) -> Bits:
    return key >> uint64(LOW_BITS) << uint64(POSITION_BITS)


@interpretable(lambda keys, _: 8 * len(keys))
def fill(keys: ndarray, index: ndarray) -> None:
    """index: zeroed uint64, whole buckets, with more slots than there are keys."""
    for position in range(len(keys)):
        bucket = _bucket(keys[position], index)
        while index[bucket + uint64(BUCKET - 1)]:
            bucket = (bucket + uint64(BUCKET)) % uint64(len(index))
        used = uint64(0)
        for slot in range(BUCKET):
            used += uint64(index[bucket + uint64(slot)] != 0)
        index[bucket + used] = _check(keys[position]) | uint64(position + 1)


@helper
def look_up(
    keys: ndarray,
    count: int,
    index: ndarray,
    cells: ndarray,
    rows: ndarray | None,
    width: int,
    taught: int,
) -> tuple[int, int, int, int, int, int]:
    """Turn the indexed keys into cells, `position << REPEAT_BITS | repeats`. Spoils `keys`.

    Returns the numbers of cells, of those among the first `taught` positions, of words, of such
    words, of indexed words, and of indexed features with content. rows: if given, is prefetched
    for `add_scores`, and has `width` numbers a feature.
    """
    for at in range(uint64(count)):
        key = keys[at]
        bucket = _bucket(key, index)
        found = least_xor(index, bucket, _check(key)) - uint64(1)
        while index[bucket + uint64(BUCKET - 1)] and found >= _MISSING:  # seldom: a full bucket
            bucket = (bucket + uint64(BUCKET)) % uint64(len(index))
            found = least_xor(index, bucket, _check(key)) - uint64(1)
        if rows is not None:
            prefetch(rows, select(found < _MISSING, uint64(width) * found, 0))
        keys[at] = min(found, _MISSING) << _HIGH | key & _KIND_AND_REPEATS
    familiar = words = known_words = readable = evidence = 0
    for at in range(uint64(count)):
        kind, is_known = int64(keys[at] >> uint64(LOW_BITS)) & 7, keys[at] >> _HIGH < _MISSING
        words += kind == WORD
        is_taught = keys[at] >> _HIGH < uint64(taught)
        familiar += is_taught
        known_words += is_taught & (kind == WORD)
        readable += is_known & (kind == WORD)
        evidence += is_known & (kind >= WORD)
    known = uint64(0)
    for at in range(uint64(count)):
        found = keys[at] >> _HIGH
        cells[known] = found << uint64(REPEAT_BITS) | keys[at] & LOW
        known += uint64(found < _MISSING)
    return int64(known), familiar, words, known_words, readable, evidence
