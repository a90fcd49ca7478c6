"""Weigh the encodings that chardet finds by how common they are: take a clear winner, or ask."""

import codecs
import re
from dataclasses import dataclass

from bayes.errors import listing
from bayes.files.detect.encoding_sample import sample_of

_COMMON = {"gb18030": 1.0, "cp1252": 1.0, "big5hkscs": 0.5}  # with their priors
_RARE = 0.003  # the prior of any other
_OTHERS = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp949 cp932 euc_jis_2004 cp1250 cp1254
    cp1257 cp1258 iso8859-2""".split()
# No letter of these is ASCII, so they cannot be the odd byte in a Latin sentence.
_ALPHABETS = "cp1251 cp1253 cp1255 cp1256 cp874 koi8-r iso8859-6 iso8859-7".split()
_ODDS = 3  # of a clear winner, against all of the other readings
_CHANCE = 0.01  # almost any bytes are valid in some code page, and score below this
_CONTEXT = 48  # bytes that each distinct one past ASCII is worth, however often it comes
# A few letters that are no word of one alphabet, as à, é and нет are.
_LONE_LETTERS = re.compile("(?![\u0370-\u07ff]{3})[ê-öø-\u07ff]{1,6}")


@dataclass(frozen=True)
class Guess:
    encoding: str | None  # the likeliest, or None if nothing fits
    doubt: str = ""  # how a word reads in each, if others are about as likely


def guess_encoding(block: bytes) -> Guess:
    import chardet

    marked = b"\0" in block or block.startswith((codecs.BOM_UTF8, b"\xff\xfe", b"\xfe\xff"))
    sample = sample_of(block)
    results = chardet.detect_all(
        block if marked else sample.data,
        ignore_threshold=True,
        include_encodings=[*_COMMON, *_OTHERS, *([] if sample.in_sentences else _ALPHABETS)],
        no_match_encoding=None,
        empty_input_encoding=None,
        compat_names=False,
    )
    best, text = results[0]["encoding"], b" ".join(sample.words)
    if not best or marked or not text:
        return Guess(best)
    if best == "utf-8":  # which gets no rival, yet one character of GBK in five is valid UTF-8
        lone = _LONE_LETTERS.fullmatch(text.decode(errors="replace"))
        return Guess(best, _doubt(sample.words, [best, "gb18030"]) if lone else "")
    # A confidence is a mean over pairs of bytes, so this power of it serves as a likelihood.
    power = min(len(sample.data), _CONTEXT * len({code for code in text if code > 127})) / 2
    scores = {x["encoding"]: x["confidence"] for x in results if x["encoding"]}
    scores[""] = 0.0 if sample.in_sentences else _CHANCE  # none of these
    top = max(scores.values()) or 1
    # Encodings that give the same text are one reading, which goes by the commonest of them.
    readings: dict[str, str] = {}
    weights: dict[str, float] = {}
    for name in sorted(scores, key=lambda name: -_COMMON.get(name, _RARE)):
        first = name and readings.setdefault(text.decode(name, "ignore"), name)
        weight = _COMMON.get(name, _RARE) * (scores[name] / top) ** power
        weights[first] = weights.get(first, 0) + weight
    best, *others = sorted(weights, key=lambda name: -weights[name])
    if not best or weights[best] > _ODDS * sum(weights[name] for name in others):
        return Guess(best or None)
    doubt = _doubt(sample.words, [best, *filter(None, others)])
    return Guess(best if doubt else None, doubt)


def _doubt(words: list[bytes], encodings: list[str]) -> str:
    """The first few readings of a word on which the two likeliest encodings differ."""
    for word in words:
        if len({word.decode(name, "ignore") for name in encodings[:2]}) > 1:
            shown = [f"{listing([word.decode(name, 'ignore')])} in {name}" for name in encodings]
            return f"a word reads {', '.join(shown[:3])}"
    return ""
