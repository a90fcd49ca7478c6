"""UTF-8 bytes to folded characters, each marked with whether it joins the one before.

A folded character is `code << 8 | flags | kind`. The table holds one for each code point, then
a hash table of entity names (hash, code), then the zero-ended lists that `SEVERAL` points to.
"""

from numpy import ndarray

from bayes.kernels.compiling.jit import helper, int64, interpretable, uint64

SPACE, LETTER, HAN, PUNCTUATION, EMOJI, DIGIT, MARK, SKIP = range(8)
KIND, JOIN, SPECIAL, SEVERAL = 7, 8, 16, 32
CODES = 0x34000  # higher planes hold only tags, selectors and private use, which are skipped
ENTITY_SLOTS, ENTITY_BASE = 8191, 16777619
GROWTH = 2  # folded characters per byte, at most
SEPARATOR = 0x1F  # between tokens, or between a segmenter's words
FIRST_FLAG, LAST_FLAG = 0x1F1E6, 0x1F1FF
LONG_NUMBER = 5

# How units are cut: from plain text, from text that a segmenter has marked, or from tokens.
CHARACTERS, WORDS, TOKENS = range(3)

_IN_LONG_NUMBER = SKIP  # a state: no character is left with this kind
_ZERO_WIDTH_JOINER, _SOFT_HYPHEN, _APOSTROPHE = 0x200D, 0xAD, ord("'")
_ZERO = ord("0") << 8 | DIGIT


def _joining(*kinds: int) -> int:
    return sum(1 << (8 * before + after) for before in kinds for after in kinds)


_SPACED_JOINS = _joining(LETTER, DIGIT)
_SEGMENTED_JOINS = _joining(LETTER, DIGIT, HAN)


@helper
def _entity(data: ndarray, at: int, end: int, table: ndarray) -> tuple[int, int]:
    """Read what follows `&`. Returns the character meant and the position after it."""
    stop = min(end, at + 32)
    here, value = at, 0
    if here + 1 < stop and data[here] == 35:  # "#"
        base = 16 if data[here + 1] | 32 == 120 else 10  # "x"
        here += 2 if base == 16 else 1
        while here < stop and value < CODES:
            byte = int64(data[here])
            if byte == 59 and value:  # ";"
                return value, here + 1
            if 48 <= byte <= 57:
                value = value * base + byte - 48
            elif base == 16 and 97 <= byte | 32 <= 102:
                value = value * base + (byte | 32) - 87
            else:
                break
            here += 1
        return 38, at
    while here < stop and data[here] != 59:
        value = (value * ENTITY_BASE + int64(data[here])) & 0xFFFFFFFF
        here += 1
    slot = value % ENTITY_SLOTS
    while here < stop and table[CODES + 2 * slot]:
        if table[CODES + 2 * slot] == value:
            return int64(table[CODES + 2 * slot + 1]), here + 1
        slot = (slot + 1) % ENTITY_SLOTS
    return 38, at


@helper
def _line_break(data: ndarray, at: int, end: int) -> tuple[int, int]:
    """Read what follows `<`: a space if it is a `<br>` tag."""
    if at + 2 < end and data[at] | 32 == 98 and data[at + 1] | 32 == 114:
        for here in range(at + 2, min(end, at + 8)):
            if data[here] == 62:
                return 32, here + 1
            if data[here] != 32 and data[here] != 47:
                break
    return 60, at


@helper
def fold(
    data: ndarray,
    at: int,
    end: int,
    table: ndarray,
    mode: int,
    chars: ndarray,
    origin: ndarray,
) -> int:
    """Fold `data[at:end]` into `chars` and return their number.

    chars: uint64[GROWTH * bytes]. origin: unless empty, receives each character's first byte.
    """
    joins = _SEGMENTED_JOINS if mode == WORDS else _SPACED_JOINS
    always = SPECIAL if mode == TOKENS else 0
    careful = always  # SPECIAL while the next character needs the slow path
    count = digits = glue = 0
    before = SPACE
    while at < end:
        start = at
        code = int64(data[uint64(at)])
        at += 1
        if code >= 0x80:
            more = 1 + (code >= 0xE0) + (code >= 0xF0)
            if at + more > end:
                break
            code = (code & (0x3F >> more)) << 6 | data[uint64(at)] & 0x3F
            if more > 1:
                code = code << 6 | data[uint64(at + 1)] & 0x3F
            if more > 2:
                code = code << 6 | data[uint64(at + 2)] & 0x3F
                code = code if code < CODES else _SOFT_HYPHEN
            at += more
        entry = int64(table[uint64(code)])
        if not (entry | careful) & SPECIAL:
            kind = entry & KIND
            chars[uint64(count)] = entry | ((joins >> (8 * before + kind)) & 1) * JOIN
            if len(origin):
                origin[count] = start
            count += 1
            before = kind
            continue

        if mode != TOKENS and (code == 38 or code == 60):
            code, at = _entity(data, at, end, table) if code == 38 else _line_break(data, at, end)
            entry = int64(table[code if code < CODES else _SOFT_HYPHEN])
        following = 0
        if entry & SEVERAL:
            following = (entry >> 8) + 1
            entry = int64(table[following - 1])
        while entry:
            kind, code = entry & KIND, entry >> 8
            join = (joins >> (8 * before + kind)) & 1
            if kind == SKIP or (kind == SPACE and mode == TOKENS and code != SEPARATOR):
                glue = code if code == _ZERO_WIDTH_JOINER else glue
            elif code == SEPARATOR and mode == WORDS:
                glue = glue or SEPARATOR
            else:
                if mode == TOKENS or kind == MARK:
                    join = before != SPACE and kind != SPACE
                elif glue and mode == WORDS and (kind == HAN or before == HAN):
                    join = 0
                elif kind == LETTER and glue == _APOSTROPHE:
                    join = 1
                    chars[count - 1] |= uint64(JOIN)
                elif kind == EMOJI and before == EMOJI:
                    last = int64(chars[count - 1])
                    flag = min(code, last >> 8) >= FIRST_FLAG and max(code, last >> 8) <= LAST_FLAG
                    join = glue == _ZERO_WIDTH_JOINER or (flag and not last & JOIN)
                if kind == DIGIT and mode != TOKENS:
                    digits = digits + 1 if before == DIGIT or before == _IN_LONG_NUMBER else 1
                    if digits == LONG_NUMBER:
                        for back in range(1, digits):
                            chars[count - back] = _ZERO | (back < digits - 1) * JOIN
                    if digits >= LONG_NUMBER:
                        entry, join, kind = _ZERO, 1, _IN_LONG_NUMBER
                chars[count] = entry | join * JOIN
                if len(origin):
                    origin[count] = start
                count += 1
                glue = code if code == _APOSTROPHE and (before == LETTER or before == DIGIT) else 0
                before = before if kind == MARK and (before == LETTER or before == HAN) else kind
            entry = int64(table[following]) if following else 0
            following += 1
        careful = SPECIAL if glue else always
    return count


@interpretable(lambda _, offsets, *__: 3 * (offsets[-1] - offsets[0]))
def fold_lines(
    data: ndarray, offsets: ndarray, table: ndarray, mode: int, chars: ndarray, origin: ndarray
) -> int:
    """Fold each text and end it with a line feed. Returns the number of characters.

    chars: uint64[GROWTH * bytes + texts]. origin: uint64, as long, receives byte positions.
    """
    count = 0
    for row in range(len(offsets) - 1):
        end = offsets[row + 1]
        count += fold(data, offsets[row], end, table, mode, chars[count:], origin[count:])
        chars[count], origin[count] = 10 << 8, end
        count += 1
    return count
