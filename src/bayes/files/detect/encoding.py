"""Ask chardet for the encoding, and say how a word reads where it is not sure."""

import codecs
import re
from dataclasses import dataclass
from itertools import islice

from bayes.errors import listing

_ENCODINGS = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 big5hkscs cp949 cp932
    euc_jis_2004 cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 koi8-r
    iso8859-2 iso8859-6 iso8859-7""".split()
_LEAST_CONFIDENCE = 0.006  # almost any bytes are valid in some code page, and score below this
_CLEAR_LEAD = 0.15  # in confidence, over any other reading
# A run of the bytes that letters are made of in any of these, with one or more past ASCII.
_WORD = re.compile(rb"(?<![0-9@-\xff])[0-9@-\x7f]*+[\x80-\xff][0-9@-\xff]*")
# Two such bytes that are not Western punctuation, or two characters of Big5.
_NOT_LATIN = re.compile(rb"(?![\x80-\xa0]{2})[\x80-\xff]{2}|^(?:[\xa4-\xc6][@-~]){2}")
# A few two-byte characters of UTF-8 that are not accents inside words.
_FEW_PAIRS = re.compile(rb"([\xc2-\xdf].){1,6}|([0-\x7f]*+[\xc6-\xdf].){1,6}[0-\x7f]*")
_SAMPLE_WORDS = 3000


@dataclass(frozen=True)
class Guess:
    encoding: str | None  # None if nothing fits
    doubt: str = ""  # how a word reads, if the user should check it


def guess_encoding(block: bytes) -> Guess:
    import chardet

    found = list(islice(_WORD.finditer(block), _SAMPLE_WORDS))
    words = list(dict.fromkeys(match[0] for match in found))
    marked = b"\0" in block or block.startswith((codecs.BOM_UTF8, b"\xff\xfe", b"\xfe\xff"))
    if marked or not found:
        sample = block
    elif 2 * sum(bool(_NOT_LATIN.search(word)) for word in words) < len(words):
        sample = block[max(found[0].start() - 1000, 0) :]  # accents need their sentences
    else:  # which English would swamp. Only the very end may be inside a character.
        sample = b"\n".join(words if found[-1].end() == len(block) else [*words, b""])
    best, *others = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )
    encoding, confidence = best["encoding"], best["confidence"]
    if not encoding or marked or not words:
        return Guess(encoding)
    rivals = [x["encoding"] or "" for x in others if confidence - x["confidence"] < _CLEAR_LEAD]
    # chardet gives valid UTF-8 no rival, yet one character of GBK in five is valid UTF-8 too.
    if encoding == "utf-8" and _FEW_PAIRS.fullmatch(b"".join(words)):
        rivals = ["gb18030"]
    doubt = _readings(words, [encoding, *rivals])
    if confidence < _LEAST_CONFIDENCE:  # with many words, all of the readings are nonsense
        return Guess(None, "" if words[3:] else doubt)
    return Guess(encoding, doubt)


def _readings(words: list[bytes], encodings: list[str]) -> str:
    """The first few readings of a word on which the likeliest encodings differ."""
    for rival in encodings[1:]:
        for word in words:
            if word.decode(rival, "ignore") != word.decode(encodings[0], "ignore"):
                texts: dict[str, str] = {}
                for name in encodings:
                    texts.setdefault(word.decode(name, "ignore"), name)
                shown = [f"{listing([text])} in {name}" for text, name in texts.items()]
                return f"a word reads {', '.join(shown[:3])}"
    return ""
