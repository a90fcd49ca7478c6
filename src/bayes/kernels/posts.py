"""Read folded characters as a post: leave only what its writer says.

Characters are overwritten in place, so that each keeps its position in the original.
"""

from numpy import array, ndarray

from bayes.kernels.compiling.jit import helper, int64, uint64
from bayes.kernels.fold import DIGIT, EMOJI, HAN, JOIN, KIND, LETTER, MARK, PUNCTUATION, SPACE

_BLANK = ord(" ") << 8 | SPACE
_UNREAD = 0xFFFC << 8 | PUNCTUATION  # Unicode's stand-in for an object: not blank, but no word
AT_SIGN, COLON_SIGN, DOT_SIGN, _HYPHEN, _UNDERSCORE, _FULL_STOP = map(ord, "@:.-_。")
_WORDY = 1 << LETTER | 1 << HAN | 1 << EMOJI
_FIRST_KANA, _LAST_KANA = 0x3041, 0x30FA
_LONGEST_NAME = 30


def _codes(word: str) -> ndarray:
    return array(list(map(ord, word)))


_SCHEME, _WEB, REPOST_SIGN, RETWEET_SIGN, _REPLY = map(
    _codes, ("://", "www.", "//@", "rt @", "回复@")
)
# The walk sees roles in single characters, so these words of contrast are respelled as 但是.
_CONTRASTS, _BUT = _codes("不过可是然而就是只是"), _codes("但是")
# 不过敏 is "not allergic", and no contrast; unless 敏 begins a word, as in 不过敏感肌慎用.
AFTER_NOT, AFTER_BUT = "敏期分瘾关时度夜", "敏感期待期间分量关键关于时间时不"
_NOT, _AFTER_NOT, _AFTER_BUT = map(_codes, ("不过", AFTER_NOT, AFTER_BUT))


@helper
def _code(chars: ndarray, at: int) -> int:
    return int64(chars[uint64(at)]) >> 8


@helper
def _kind(chars: ndarray, at: int) -> int:
    return int64(chars[uint64(at)]) & KIND if 0 <= at < len(chars) else SPACE


@helper
def spells(chars: ndarray, start: int, word: ndarray) -> bool:
    """Whether `word` stands at `start`, and not inside a longer one."""
    if start < 0 or start + len(word) > len(chars) or int64(chars[start]) & JOIN:
        return False
    for at in range(len(word)):  # noqa: SIM110  # Numba has no generator expressions
        if _code(chars, start + at) != word[at]:
            return False
    return True


@helper
def _name_end(chars: ndarray, start: int) -> int:
    """Past the name that begins at `start`, and its colon."""
    end = start
    while end < min(len(chars), start + _LONGEST_NAME):
        kind, code = _kind(chars, end), _code(chars, end)
        if kind not in (LETTER, HAN, DIGIT, MARK) and code not in (_HYPHEN, _UNDERSCORE):
            break
        end += 1
    return end + (end < len(chars) and _code(chars, end) == COLON_SIGN)


@helper
def _link_end(chars: ndarray, end: int) -> int:
    while end < len(chars) and 32 < _code(chars, end) < 127:
        end += 1
    return end


@helper
def markup(chars: ndarray, at: int) -> tuple[int, int]:
    """The range of the quoted post, mention or link whose sign stands at `at`. It may be empty."""
    if spells(chars, at - 2, REPOST_SIGN):
        return at - 2, len(chars)
    if spells(chars, at - 3, RETWEET_SIGN):
        return at - 3, len(chars)
    if _code(chars, at) == AT_SIGN:
        return at - 2 * spells(chars, at - 2, _REPLY), _name_end(chars, at + 1)
    if spells(chars, at - 3, _WEB) and _kind(chars, at + 1) in (LETTER, DIGIT):
        return at - 3, _link_end(chars, at)
    if spells(chars, at, _SCHEME):
        start = at
        while _kind(chars, start - 1) == LETTER:
            start -= 1
        return start, _link_end(chars, at)
    return at, at


@helper
def _among(chars: ndarray, at: int, words: ndarray, size: int) -> bool:
    """Whether one of `words`, which have one or two characters each, stands at `at`."""
    if at + size > len(chars):
        return False
    first, last = _code(chars, at), _code(chars, at + size - 1)
    for word in range(0, len(words), size):
        if first == words[word] and last == words[word + size - 1]:
            return True
    return False


@helper
def _is_contrast(chars: ndarray, at: int) -> bool:
    if _among(chars, at, _NOT, 2) and _among(chars, at + 2, _AFTER_NOT, 1):
        return _among(chars, at + 2, _AFTER_BUT, 2)
    return _among(chars, at, _CONTRASTS, 2)


@helper
def _is_kana(char: int) -> bool:
    return (char >> 8 >= _FIRST_KANA) & (char >> 8 <= _LAST_KANA)


@helper
def _is_readable(chars: ndarray) -> bool:
    """Whether it has a word or an emoji, and is not Japanese: a fifth or more kana."""
    letters = kana = 0
    for at in range(uint64(len(chars))):  # free of branches, so that it is vectorised
        letters += _WORDY >> (int64(chars[at]) & KIND) & 1
        kana += _is_kana(int64(chars[at]))
    for at in range(len(chars) if kana else 0):  # one that stands alone draws a face
        alone = _kind(chars, at - 1) != HAN and _kind(chars, at + 1) != HAN
        kana -= alone and _is_kana(int64(chars[at]))
    return letters > 0 and (kana < 2 or 5 * kana < letters)


@helper
def read_post(chars: ndarray) -> None:
    """Blank out mentions, links and the quoted part of a repost, and a text that is unreadable."""
    written = 0
    for at in range(uint64(len(chars))):
        written |= int64(chars[at]) & KIND
    for at in range(len(chars)):
        code = _code(chars, at)
        if code > AT_SIGN and code != _FULL_STOP:  # neither a sign of markup nor a clause's end
            continue
        if code in (AT_SIGN, COLON_SIGN, DOT_SIGN):
            start, end = markup(chars, at)
            for place in range(start, end):
                chars[place] = _BLANK
            if start < end < len(chars):  # or the 's of @name's would replace the word before
                chars[end] = int64(chars[end]) & ~JOIN
        if (
            _kind(chars, at + 2) == HAN
            and _kind(chars, at) != DIGIT
            and _is_contrast(chars, at + 1)
        ):
            chars[at + 1], chars[at + 2] = _BUT[0] << 8 | HAN, _BUT[1] << 8 | HAN
    if written and not _is_readable(chars):
        for place in range(len(chars)):
            chars[place] = _BLANK if place else _UNREAD
