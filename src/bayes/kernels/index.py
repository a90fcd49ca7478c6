"""A hash table from feature keys to their positions in a sorted vocabulary.

A bucket is one cache line of eight slots, each the low 38 bits of a key above its position + 1.
The bucket's number stands for the key's high bits.
"""

from numpy import ndarray
from numpy import uint64 as constant

from bayes.kernels.jit import Bits, helper, int64, kernel, prefetch, uint64
from bayes.kernels.walk import LOW, LOW_BITS, WORD

BUCKET = 8
POSITION_BITS, REPEAT_BITS = 26, 6
_POSITIONS = constant((1 << POSITION_BITS) - 1)
_AHEAD = 32


@helper
def _home(key: Bits, index: ndarray) -> Bits:
    return ((key >> uint64(32)) * uint64(len(index) // BUCKET) >> uint64(32)) * uint64(BUCKET)


@helper
def _check(key: Bits) -> Bits:
    return key >> uint64(LOW_BITS) << uint64(POSITION_BITS)


@kernel
def fill(keys: ndarray, index: ndarray) -> None:
    """index: zeroed uint64, whole buckets, with more slots than there are keys."""
    for position in range(len(keys)):
        home = _home(keys[position], index)
        while index[home + uint64(BUCKET - 1)]:
            home = (home + uint64(BUCKET)) % uint64(len(index))
        used = uint64(0)
        for slot in range(BUCKET):
            used += uint64(index[home + uint64(slot)] != 0)
        index[home + used] = _check(keys[position]) | uint64(position + 1)


@helper
def look_up(keys: ndarray, count: int, index: ndarray, cells: ndarray) -> tuple[int, int, int, int]:
    """Turn the known keys into cells, `position << REPEAT_BITS | repeats`. May work in place.

    Returns the numbers of cells, of words, of known words, and of known features with content.
    """
    for at in range(min(count, _AHEAD)):
        prefetch(index, _home(keys[at], index))
    known = words = known_words = evidence = 0
    for at in range(count):
        prefetch(index, _home(keys[uint64(min(at + _AHEAD, count - 1))], index))
        key = keys[at]
        home, check = _home(key, index), _check(key)
        while True:
            best = index[home] ^ check
            for slot in range(1, BUCKET):
                best = min(best, index[home + uint64(slot)] ^ check)
            found = best - uint64(1) < _POSITIONS
            if found | (index[home + uint64(BUCKET - 1)] == 0):
                break
            home = (home + uint64(BUCKET)) % uint64(len(index))
        cells[uint64(known)] = (best - uint64(1)) << uint64(REPEAT_BITS) | key & LOW
        kind = int64(key >> uint64(LOW_BITS)) & 7
        known += found
        words += kind == WORD
        known_words += found & (kind == WORD)
        evidence += found & (kind >= WORD)
    return known, words, known_words, evidence
