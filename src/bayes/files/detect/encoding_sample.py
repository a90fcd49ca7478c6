"""The bytes to show chardet, so that English does not swamp the few that tell the encoding."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, takewhile

# A run of the bytes that letters are made of in any encoding, with one or more past ASCII.
_WORD = re.compile(rb"(?<![0-9@-\xff])[0-9@-\x7f]*+[\x80-\xff][0-9@-\xff]*")
_NOT_LATIN = re.compile(
    rb"(?![\x80-\xa0]{2})[\x80-\xff]{2}"  # two such bytes that are not Western punctuation
    rb"|^(?:[\xa4-\xc6][@-~]){2}|^[\xa1\xa4-\xac][@-~]$|(?:\xa2|.\xa1)[@-~]"  # Big5's ASCII halves
)
# An English word with the punctuation or accents of GBK or Big5, as in "isn’t" and "café".
_ENGLISH = re.compile(rb"(?:[0-\x7f]|[\xa1-\xa3\xa8][@-\xff])+")
_ACCENT = 0xA8  # chardet knows none of GBK's, so they and any rarer signs would pass for Big5
_SIGNS = 5  # chardet rules out Chinese for a longer run of nothing but punctuation
_WORDS = 3000
_BYTES = 200_000  # as many as chardet reads


@dataclass(frozen=True)
class Sample:
    data: bytes
    words: list[bytes]  # the distinct ones that are not plain ASCII
    in_sentences: bool


def sample_of(block: bytes) -> Sample:
    """Latin accents in their sentences, or else the other words and the commonest signs alone."""
    found = list(islice(_WORD.finditer(block), _WORDS))
    words = list(dict.fromkeys(match[0] for match in found))
    if not found or 2 * sum(bool(_NOT_LATIN.search(word)) for word in words) < len(words):
        start = max(found[0].start() - 1000, 0) if found else 0
        lines = block[start : start + _BYTES].splitlines(keepends=True)
        return Sample(b"".join(dict.fromkeys(lines)), words, True)
    english = b"".join(filter(_ENGLISH.fullmatch, words))
    signs = Counter(re.findall(rb"[\x80-\xff].", english)).most_common(_SIGNS)
    lines = [sign + b"\n" for sign, _ in takewhile(lambda x: x[0][0] != _ACCENT, signs)]
    lines += [word + b"\n" for word in words if not _ENGLISH.fullmatch(word)]
    data = b"".join(lines)
    if len(data) == 3 and data[1:].isascii():
        data *= 2  # chardet rules out Big5 for a single byte past ASCII
    if found[-1].end() == len(block):  # only there may a character be cut
        data = data.removesuffix(b"\n")
    return Sample(data, words, False)
