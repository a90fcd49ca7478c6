"""The feature walk: folded characters to units, and units to 64-bit feature keys.

A key is 49 bits of hash, 3 bits for its kind, and 12 low bits that are free: the walk counts
repeats in them, and a table of counts keeps the class there.
"""

from numpy import ndarray, uint32
from numpy import uint64 as constant

from bayes.kernels.fold import DIGIT, EMOJI, GROWTH, HAN, JOIN, KIND, LETTER, SPACE, TOKENS, fold
from bayes.kernels.intrinsics import prefetch, select
from bayes.kernels.jit import Bits, helper, int64, uint64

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

# Texts with the same units have the same digest. Its high bits, the gist, ignore punctuation.
GIST_SHIFT = constant(24)


def scratch_size(longest: int) -> int:
    """How many uint64 the walk needs for texts of up to `longest` bytes."""
    return 12 * (GROWTH * longest + 4)


@helper
def _mix(value: Bits) -> Bits:
    value = (value ^ value >> _HALF) * MIXER
    return value ^ value >> _HALF


@helper
def _key(value: Bits, kind: int) -> Bits:
    return (value + uint64(kind)) * MIXER & _HASH | uint64(kind << LOW_BITS)


@helper
def cut_units(
    chars: ndarray, count: int, units: ndarray, stems: ndarray, spans: ndarray | None
) -> int:
    """Hash the units into `units[1:]` and return their number.

    The low three bits of `stems` say: 1 holds content, 2 has a stem. spans: int64[units + 1, 2],
    if given, receives each unit's range of characters.
    """
    unit = length = content = 0
    value = stem = SEED
    # Free of branches, because the end of a word cannot be predicted.
    for at in range(count):
        char = int64(chars[at])
        kind = char & KIND
        fresh = char & JOIN == 0
        unit += fresh & (kind != SPACE)
        length = select(fresh, 0, length) + 1
        value = (select(fresh, SEED, value) ^ uint64(char >> 8)) * MULTIPLIER
        stem = select(length <= STEM_LENGTH, value, stem)
        content = select(fresh, 2 * (kind == LETTER), content) | (_CONTENT >> kind & 1)
        slot = uint64(select(kind == SPACE, 0, unit))
        units[slot] = value
        stems[slot] = stem & ~ROLE | uint64(content & select(length >= SHORTEST_STEM, 3, 1))
        if spans is not None:
            spans[slot, 0], spans[slot, 1] = at + 1 - length, at + 1
    return unit


@helper
def list_features(
    units: ndarray,
    stems: ndarray,
    count: int,
    roles: ndarray,
    mode: int,
    keys: ndarray,
    owners: ndarray | None,
) -> tuple[int, Bits]:
    """Write every occurrence of a feature into `keys`. Returns their number and the text's digest.

    owners: int64[keys, 2], if given, receives the first and last unit of each occurrence.
    """
    total = kept = negated = contrasted = 0
    last = pair = digest = gist = START
    last_at = pair_at = sentence = 1
    stemming, stems_wanted = 0, 2 * (mode != TOKENS)
    mask = uint64(len(roles) - 1)
    for at in range(1, count + 2):
        unit, flags, role = END, 0, 0
        if at <= count:
            unit, flags = _mix(units[uint64(at)]) & ~ROLE, int64(stems[uint64(at)] & ROLE)
            slot = unit >> _HALF & mask
            while roles[slot]:
                if roles[slot] & ~ROLE == unit:
                    role = int64(roles[slot] & ROLE)
                slot = slot + uint64(1) & mask
            if role == STOP:
                stems[uint64(at)] = 0
                continue
        elif not kept:
            break
        negated = select((role == NOT_NEGATION) & (negated == NEGATION_UNITS), 0, negated)
        first, content = total, flags & 1
        # Each key is written, and then kept or not, again to avoid branches.
        keys[uint64(total)] = _key(last * MULTIPLIER + unit, PAIR)
        keys[uint64(total + 1)] = _key(pair * MULTIPLIER + unit, TRIPLE)
        total += 1 + (kept > 0)
        keys[uint64(total)] = _key(unit, WORD * content)
        total += at <= count
        stemming |= flags & stems_wanted  # stays off in Chinese, and on in English
        if stemming:
            keys[uint64(total)] = _key(_mix(stems[uint64(at)] & ~ROLE), STEM)
            total += flags >> 1
        keys[uint64(total)] = _key(unit, CONTRASTED - (negated > 0))
        total += content & ((negated > 0) | (contrasted > 0))
        if kept < OPENING_UNITS:
            keys[uint64(total)] = _key(unit, OPENING)
            total += content
        if owners is not None:
            here = at if at <= count else last_at
            for index in range(first, total):
                owners[index, 0] = owners[index, 1] = here
            if kept:
                owners[first, 0], owners[first + 1, 0] = last_at, pair_at
            pair_at, last_at = last_at if kept else at, at
        units[uint64(at)], stems[uint64(at)] = unit, content & (negated <= 0)  # for looking back
        negated, contrasted = (negated - 1) * content, contrasted - 1
        if role:
            if role == CONTRAST:  # what came before it was only conceded
                for before in range(max(sentence, at - CONCEDED_UNITS), at):
                    keys[uint64(total)] = _key(~units[uint64(before)], CONTRASTED)
                    if owners is not None:
                        owners[total, 0] = owners[total, 1] = before
                    total += int64(stems[uint64(before)])
            sentence = at + 1 if role == CONTRAST or role == FULL_STOP else sentence
            negated = NEGATION_UNITS if role == NEGATION else negated * (role != CONTRAST)
            contrasted = CONTRAST_UNITS if role == CONTRAST else contrasted * (role != FULL_STOP)
        pair, last = last * MULTIPLIER + unit, unit
        digest = digest * MIXER + unit
        gist = select(content, gist * MIXER + unit, gist)
        kept += 1
    return total, _mix(gist) << GIST_SHIFT | _mix(digest) >> (uint64(64) - GIST_SHIFT)


@helper
def home(key: Bits, slots: int) -> Bits:
    """Where a key falls among `slots` places, in the order of the keys."""
    return (key >> _HALF) * uint64(slots) >> _HALF


@helper
def _merge_repeats(keys: ndarray, count: int, seen: ndarray, index: ndarray | None) -> int:
    """Keep each key's first occurrence, with its repeats in the low bits.

    seen: uint32. It is kept so empty that the only branch is seldom taken.
    """
    size = min(16 * count, len(seen), 4 * count + 65536)
    for slot in range(size):
        seen[slot] = 0
    distinct, one = uint64(0), uint64(1)
    for at in range(uint64(count)):
        key = keys[at]
        if index is not None:  # its bucket loads while this loop works
            prefetch(index, home(key, len(index) >> 3) << uint64(3))
        slot = home(key, size)
        while True:
            first = uint64(seen[slot])
            held = keys[select(first, first - one, at)]
            if held ^ key <= LOW:
                break
            slot = (slot + one) % uint64(size)
        place = select(first, first - one, distinct)
        keys[place] = held + uint64((first != 0) & (held & LOW < MOST_REPEATS))
        seen[slot] = place + one
        distinct += uint64(first == 0)
    return int64(distinct)


@helper
def walk(
    data: ndarray,
    at: int,
    end: int,
    table: ndarray,
    roles: ndarray,
    mode: int,
    scratch: ndarray,
    index: ndarray | None,
) -> tuple[int, Bits]:
    """Leave one text's distinct keys at the start of `scratch`. Returns their number and digest."""
    room = GROWTH * (end - at) + 4
    units, stems, chars = scratch[5 * room :], scratch[6 * room :], scratch[7 * room :]
    count = fold(data, at, end, table, mode, chars, None)
    count = cut_units(chars, count, units, stems, None)
    count, digest = list_features(units, stems, count, roles, mode, scratch, None)
    return _merge_repeats(scratch, count, scratch[count:].view(uint32), index), digest
