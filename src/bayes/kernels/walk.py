"""The feature walk: folded characters to units, and units to 64-bit feature keys.

A key is 49 bits of hash, 3 bits for its kind, and 12 low bits that are free: the walk counts
repeats in them, and a table of counts keeps the class there.
"""

from numpy import ndarray
from numpy import uint64 as constant

from bayes.kernels.compiling.intrinsics import as_uint32, prefetch, select
from bayes.kernels.compiling.jit import Bits, helper, inlined, int64, uint64
from bayes.kernels.fold import (
    DIGIT,
    EMOJI,
    GROWTH,
    HAN,
    JOIN,
    KIND,
    LETTER,
    SPACE,
    TOKENS,
    fold,
)
from bayes.kernels.posts import read_post

# Kinds of feature. Those from WORD up are one unit that holds a letter, digit or emoji.
SYMBOL, PAIR, TRIPLE, WORD, STEM, OPENING, NEGATED, CONTRASTED = range(8)
LOW_BITS = 12
LOW = constant((1 << LOW_BITS) - 1)
MOST_REPEATS = 63
STEM_LENGTH, SHORTEST_STEM = 4, 3
OPENING_UNITS, NEGATION_UNITS, CONTRAST_UNITS, CONCEDED_UNITS = 6, 8, 12, 12

# Roles that a unit can have, kept in the low bits of its hash in an open-addressing table.
STOP, NEGATION, NOT_NEGATION, CONTRAST, FULL_STOP = range(1, 6)
ROLE = constant(7)

SEED, MULTIPLIER = constant(0x243F6A8885A308D3), constant(0x9E3779B97F4A7C15)
MIXER = constant(0xD6E8FEB86659FD93)
START, END = constant(0x13198A2E03707344), constant(0xA4093822299F31D0)
_HASH = constant(2**64 - (8 << LOW_BITS))
_HALF = constant(32)
_CONTENT = 1 << LETTER | 1 << HAN | 1 << DIGIT | 1 << EMOJI

# Texts with the same units have the same digest. Its high bits, the fingerprint,
# ignore punctuation.
FINGERPRINT_SHIFT = constant(24)


def scratch_size(longest: int) -> int:
    """How many uint64 the walk needs for texts of up to `longest` bytes."""
    return 12 * (GROWTH * longest + 4)


@helper
def _mix(value: Bits) -> Bits:
    value = (value ^ value >> _HALF) * MIXER
    return value ^ value >> _HALF


@helper
def _key(value: Bits, kind: int) -> Bits:
    """Cast a constant `kind`, or Numba compiles this for each."""
    return (value + uint64(kind)) * MIXER & _HASH | uint64(kind << LOW_BITS)


@helper
def cut_units(
    chars: ndarray, count: int, units: ndarray, stems: ndarray, spans: ndarray | None
) -> int:
    """Hash the units into `units[1:]`, which has room for each character. Returns their number.

    The low three bits of `stems` say: 1 holds content, 2 has a stem. spans: int64[units + 1, 2],
    if given, receives each unit's range of characters.
    """
    unit, value, state = 0, SEED, 0
    # Free of branches, because the end of a word cannot be predicted. `units` first gets the hash
    # so far at each character, and `stems` each unit's start, length and whether it has content.
    for at in range(count):
        char = int64(chars[at])
        kind, fresh = char & KIND, char & JOIN == 0
        unit += fresh & (kind != SPACE)
        value = (select(fresh, SEED, value) ^ uint64(char >> 8)) * MULTIPLIER
        state = select(fresh, at << 32, state) + 2 | _CONTENT >> kind & 1
        units[uint64(at + 1)], stems[uint64(select(kind == SPACE, 0, unit))] = value, state
    for slot in range(uint64(1), uint64(unit + 1)):
        state = int64(stems[slot])
        first, length = state >> 32, state >> 1 & 0x7FFFFFFF
        stemmed = (int64(chars[uint64(first)]) & KIND == LETTER) & (length >= SHORTEST_STEM)
        stem = units[uint64(first + min(length, STEM_LENGTH))]
        units[slot] = units[uint64(first + length)]
        stems[slot] = stem & ~ROLE | uint64(state & 1 | 2 * stemmed)
        if spans is not None:
            spans[slot, 0], spans[slot, 1] = first, first + length
    return unit


@helper
def _list_contexts(
    units: ndarray,
    stems: ndarray,
    count: int,
    roles: ndarray,
    mode: int,
    keys: ndarray,
    owners: ndarray | None,
    places: ndarray | None,
) -> tuple[int, int, Bits]:
    """Drop stop words in place, and list the features that depend on a unit's form or context.

    Returns the numbers of units and of keys, and the digest. `stems` is left with two flags:
    1 holds content, 2 could be conceded. places: if given, receives each kept unit's old number.
    """
    negated = contrasted = stemming = 0
    total, kept, sentence = uint64(0), uint64(0), 1
    digest = fingerprint = START
    mask, stems_wanted = uint64(len(roles) - 1), 2 * (mode != TOKENS)
    for at in range(uint64(1), uint64(count + 1)):
        unit, stem, role = units[at], stems[at], 0
        slot = unit >> _HALF & mask
        while roles[slot]:
            if roles[slot] & ~ROLE == unit:
                role = int64(roles[slot] & ROLE)
            slot = slot + uint64(1) & mask
        if role:
            if role == STOP:
                continue
            negated = 0 if role == NOT_NEGATION and negated == NEGATION_UNITS else negated
        kept += uint64(1)
        first, content = total, stem & uint64(1)
        units[kept], stems[kept] = unit, select(negated > 0, content, content * uint64(3))
        # Each key is written, and then kept or not, again to avoid branches.
        stemming |= int64(stem) & stems_wanted  # stays off in Chinese, and on in English
        if stemming:
            keys[total] = _key(_mix(stem & ~ROLE), int64(STEM))
            total += stem >> uint64(1) & uint64(1)
        keys[total] = _key(unit, CONTRASTED - (negated > 0))
        total += content & uint64(max(negated, contrasted) > 0)
        if kept <= OPENING_UNITS:
            keys[total] = _key(unit, int64(OPENING))
            total += content
        if owners is not None and places is not None:
            places[kept] = at
            for index in range(first, total):
                owners[index, 0] = owners[index, 1] = at
        negated, contrasted = select(content, negated - 1, 0), contrasted - 1
        if role == CONTRAST:  # what came before it was only conceded
            for before in range(max(sentence, int64(kept) - CONCEDED_UNITS), int64(kept)):
                keys[total] = _key(~units[before], int64(CONTRASTED))
                if owners is not None and places is not None:
                    owners[total, 0] = owners[total, 1] = places[before]
                total += stems[before] >> uint64(1)
        if role:
            sentence = int64(kept) + 1 if role == CONTRAST or role == FULL_STOP else sentence
            negated = NEGATION_UNITS if role == NEGATION else negated * (role != CONTRAST)
            contrasted = CONTRAST_UNITS if role == CONTRAST else contrasted * (role != FULL_STOP)
        digest = digest * MIXER + unit
        fingerprint = select(content, fingerprint * MIXER + unit, fingerprint)
    digest = _mix(fingerprint) << FINGERPRINT_SHIFT | _mix(digest) >> (
        uint64(64) - FINGERPRINT_SHIFT
    )
    return int64(kept), int64(total), digest


@helper
def list_features(
    units: ndarray,
    stems: ndarray,
    count: int,
    roles: ndarray,
    mode: int,
    keys: ndarray,
    owners: ndarray | None,
    places: ndarray | None,
) -> tuple[int, Bits]:
    """Write every occurrence of a feature into `keys`. Returns their number and the text's digest.

    owners: int64[keys, 2], if given, receives the first and last unit of each occurrence, and
    needs places: int64[units + 1] as scratch.
    """
    for at in range(uint64(count + 1)):
        units[at] = _mix(units[at]) & ~ROLE
    count, total, digest = _list_contexts(units, stems, count, roles, mode, keys, owners, places)
    if not count:
        return 0, digest
    # The runs need no state, so this loop is vectorised.
    units[0], units[count + 1] = START, END
    singles, pairs, triples = keys[total:], keys[total + count :], keys[total + 2 * count :]
    middle, following, flags = units[1:], units[2:], stems[1:]
    for at in range(count):
        pair = units[at] * MULTIPLIER + middle[at]
        singles[at] = _key(middle[at], WORD * int64(flags[at] & uint64(1)))
        pairs[at] = _key(pair, int64(PAIR))
        triples[at] = _key(pair * MULTIPLIER + following[at], int64(TRIPLE))
    last = total + 3 * count
    keys[last] = _key(units[count] * MULTIPLIER + END, int64(PAIR))
    if owners is not None and places is not None:
        for at in range(count):
            before, here, after = places[max(at, 1)], places[at + 1], places[min(at + 2, count)]
            owners[total + at, 0], owners[total + at, 1] = here, here
            owners[total + count + at, 0], owners[total + count + at, 1] = before, here
            owners[total + 2 * count + at, 0], owners[total + 2 * count + at, 1] = before, after
        owners[last, 0] = owners[last, 1] = places[count]
    return last + 1, digest


@helper
def home(key: Bits, slots: int) -> Bits:
    """Where a key falls among `slots` places, in the order of the keys."""
    return (key >> _HALF) * uint64(slots) >> _HALF


@helper
def _merge_repeats(keys: ndarray, count: int, spare: ndarray, index: ndarray) -> int:
    """Keep one occurrence of each key, with its repeats in the low bits. spare: uint32.

    Each occurrence writes its place into a slot, and is counted at the place that stays there.
    Those that find another key's place go round again. Nothing branches, or needs clearing.
    """
    waiting, slots, places = spare[:count], spare[count:], spare[2 * count :]
    for at in range(count):
        waiting[at] = at
    left, factor = uint64(count), uint64(1)
    while left:
        size = min(uint64(6) * left, uint64(len(places)))
        for at in range(left):
            slots[at] = slot = home(keys[waiting[at]] * factor, size)
            places[slot] = waiting[at]
        again = uint64(0)
        for at in range(left):
            place, own = places[slots[at]], waiting[at]
            key, kept = keys[own], keys[place]
            prefetch(index, home(key, len(index) >> 3) << uint64(3))  # loads while this loop works
            same = key ^ kept <= LOW
            keys[place] = kept + uint64(same & (kept & LOW <= uint64(MOST_REPEATS)))
            waiting[again] = own
            again += uint64(not same)
        left, factor = again, factor * MIXER
    distinct = uint64(0)
    for at in range(uint64(count)):
        key = keys[at]
        keys[distinct] = key - uint64(1)
        distinct += uint64(key & LOW != 0)
    return int64(distinct)


@inlined
def walk(
    data: ndarray,
    at: int,
    end: int,
    table: ndarray,
    roles: ndarray,
    mode: int,
    posts: bool | None,
    scratch: ndarray,
    index: ndarray,
) -> tuple[int, Bits]:
    """Leave one text's distinct keys at the start of `scratch`. Returns their number and digest.

    index: unless empty, the keys' buckets in it are prefetched.
    """
    room = GROWTH * (end - at) + 4
    units, stems, chars = scratch[5 * room :], scratch[6 * room :], scratch[7 * room :]
    count = fold(data, at, end, table, mode, chars, scratch[:0])
    if posts is not None:
        read_post(chars[:count])
    count = cut_units(chars, count, units, stems, None)
    count, digest = list_features(units, stems, count, roles, mode, scratch, None, None)
    return _merge_repeats(scratch, count, as_uint32(scratch[count:]), index), digest
