"""Which encoding some bytes are in: chardet's answer if it singles one out, or else a question."""

import codecs
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, takewhile

from bayes.files.detect.votes import most
from bayes.files.names import samples

_COMMON = {"gb18030": 1.0, "cp1252": 1.0, "big5hkscs": 0.5}  # with their priors
_RARER = "utf-16 utf-16-le utf-16-be cp949 cp932 euc_jis_2004 cp1250 cp1254 cp1257 cp1258 iso8859-2"
# No letter of these is ASCII, so they cannot be the odd byte in a Latin sentence.
_ALPHABETS = "cp1251 cp1253 cp1255 cp1256 cp874 koi8-r iso8859-6 iso8859-7"
_RARE = 0.003  # the prior of any other
_ODDS = 3  # of a clear winner, against the next reading
_CHANCE = 0.02  # almost any bytes are valid in some code page, and score below this

# A run of the bytes that letters are made of in any encoding, with one or more past ASCII.
_WORD = re.compile(rb"(?<![0-9@-\xff])[0-9@-\x7f]*+[\x80-\xff][0-9@-\xff]*")
_NOT_LATIN = re.compile(
    rb"(?![\x80-\xa0]{2})[\x80-\xff]{2}"  # two such bytes that are not Western punctuation
    rb"|^(?:[\xa4-\xc6][@-~]){2}|^[\xa1\xa4-\xac][@-~]$|(?:\xa2|.\xa1)[@-~]"  # Big5's ASCII halves
)
# An English word with the punctuation or accents of GBK or Big5, as in "isn’t" and "café".
_ENGLISH = re.compile(rb"(?:[0-\x7f]|[\xa1-\xa3\xa8][@-\xff])+")
# A few letters that are no word of one alphabet, as à, é and нет are.
_LONE_LETTERS = re.compile("(?![\u0370-\u07ff]{3})[ê-öø-\u07ff]{1,6}")
_ILLEGIBLE = re.compile("[\x80-\x9f\ue000-\uf8ff]")  # controls, and private use
_ACCENT = 0xA8  # chardet knows none of GBK's, so they and any rarer signs would pass for Big5
_WORDS, _BYTES = 3000, 200_000  # chardet reads no more


@dataclass(frozen=True)
class Guess:
    encoding: str | None  # None unless one is singled out
    readings: dict[str, list[str]] = field(default_factory=dict)  # a few words, likeliest first
    fits: bool = True  # False if even the likeliest reading may be chance
    binary: str | None = None  # the media type of what is no text

    @property
    def likeliest(self) -> str:
        return self.encoding or next(iter(self.readings), "utf-8")


def guess_encoding(block: bytes) -> Guess:
    wide = b"\0" in block or block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if block.startswith(codecs.BOM_UTF8):
        return Guess("utf-8")
    if not wide and _decodes(block, "utf-8"):  # but so is one character of GBK in five
        words = _words(block)[0] if len(block.translate(None, bytes(range(128)))) < _WORDS else []
        lone = _LONE_LETTERS.fullmatch(b" ".join(words).decode(errors="replace"))
        return Guess(None, _readings(words, ["utf-8", "gb18030"])) if lone else Guess("utf-8")
    import chardet

    words, start = _words(block)
    latin = most(not _NOT_LATIN.search(word) for word in words)
    sample = block if wide else _sentences(block, start) if latin else _without_english(words)
    results = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=["utf-8", *_COMMON, *_RARER.split(), *_ALPHABETS.split() * (not latin)],
        no_match_encoding=None,
        empty_input_encoding=None,
        compat_names=False,
    )
    scores = {x["encoding"]: x["confidence"] for x in results if x["encoding"]}
    if wide and (best := next(iter(scores), None)):
        return Guess(best, {} if best in ("utf-8", "utf-16") else _readings([block[:80]], [best]))
    if wide:
        kind = results[0]["mime_type"]
        return Guess(None, binary=None if kind == "application/octet-stream" else kind)
    # A confidence is a mean over pairs of bytes, so this power of it serves as a likelihood.
    scores[""] = 0.0 if latin else _CHANCE  # for none of them
    top, power = max(scores.values()) or 1, len(sample) / 2
    weights = {x: _COMMON.get(x, _RARE) * (scores[x] / top) ** power for x in scores}
    # Encodings that give the same text are one reading, which goes by the likeliest of them.
    text, distinct = b" ".join(words), dict[str, str]()
    for name in sorted(weights, key=lambda name: (-weights[name], -scores[name])):
        distinct.setdefault(name and text.decode(name, "ignore"), name)
    best, *others = distinct.values()
    clear = weights[best] > _ODDS * max((weights[name] for name in others), default=0)
    offered = [*filter(None, [best, *others[:1]]), *(x for x in _COMMON if _decodes(text, x))]
    readings = _readings(words, offered)
    if best and clear and not (len(readings) > 1 and _ILLEGIBLE.search("".join(readings[best]))):
        return Guess(best, readings)
    return Guess(None, readings, fits=bool(best))


def _decodes(data: bytes, encoding: str) -> bool:
    """The last character may be cut."""
    with suppress(UnicodeError):
        codecs.getincrementaldecoder(encoding)().decode(data)
        return True
    return False


def _words(block: bytes) -> tuple[list[bytes], int]:
    """The first distinct words that are not plain ASCII, and where they start."""
    found = list(islice(_WORD.finditer(block), _WORDS))
    whole = [match[0] for match in found if match.end() < len(block)] or [x[0] for x in found]
    return list(dict.fromkeys(whole)), found[0].start() if found else 0


def _sentences(block: bytes, start: int) -> bytes:
    """A Latin accent is told by the language around it."""
    lines = block[max(start - 1000, 0) :][:_BYTES].splitlines(keepends=True)
    return b"".join(dict.fromkeys(lines))


def _without_english(words: list[bytes]) -> bytes:
    """English would swamp the other words, so only its commonest signs are kept."""
    english = b"".join(filter(_ENGLISH.fullmatch, words))
    signs = Counter(re.findall(rb"[\x80-\xff].", english)).most_common(5)  # more rule out Chinese
    kept = list(takewhile(lambda sign: sign[0] != _ACCENT, dict(signs)))
    kept += [word for word in words if not _ENGLISH.fullmatch(word)]
    data = b"".join(word + b"\n" for word in kept)
    return data * 2 if len(data) == 3 and data[1:].isascii() else data  # one byte rules out Big5


def _readings(words: list[bytes], encodings: list[str]) -> dict[str, list[str]]:
    """The same words in each encoding, starting with those on which the first two differ."""
    words = sorted(
        words, key=lambda x: len({x.decode(name, "ignore") for name in encodings[:2]}) < 2
    )
    return {name: samples(x.decode(name, "ignore") for x in words[:3]) for name in encodings}
