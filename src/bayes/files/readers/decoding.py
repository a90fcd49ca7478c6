"""From a file's bytes to chunks of whole lines in valid UTF-8."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.errors import BayesError
from bayes.files import limits
from bayes.files.arrays import cut
from bayes.files.inputs import Input, PathLike, open_input

_WIDE = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 big5hkscs cp949 cp932 euc_jis_2004"
_CODE_PAGES = """cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 koi8-r
    iso8859-2 iso8859-6 iso8859-7"""
# The confidence that each needs. Almost any bytes are valid in a code page, so it needs more.
_ENCODINGS = dict.fromkeys(_WIDE.split(), 0.005) | dict.fromkeys(_CODE_PAGES.split(), 0.025)
# A run of the bytes that letters are made of in any of these, with one or more past ASCII.
_WORD = re.compile(rb"(?<![0-9@-\xff])[0-9@-\x7f]*+[\x80-\xff][0-9@-\xff]*")
_HIGH_PAIR = re.compile(rb"(?![\x80-\xa0]{2})[\x80-\xff]{2}")  # but not Western punctuation
_SAMPLE_WORDS = 3000
_CUT = "If a character is cut there, delete it."
_FIX = "name the encoding with --encoding (such as gb18030 or big5), or save the file as UTF-8."


def read_lines(path: PathLike, encoding: str | None = None) -> list[str]:
    """The lines of a small text file, without outer spaces or blank lines."""
    file = open_input(Path(path).expanduser())
    file.encoding = encoding
    found = (line.strip() for _, chunk in chunks(file) for line in lines(chunk).to_pylist())
    return [line for line in found if line]


def chunks(file: Input) -> Iterator[tuple[int, bytes]]:
    """Yield (number of the first line, whole lines), without the file's last blank lines."""
    line, rest = 1, b""
    for block, following in pairwise(chain(utf8_blocks(file), [None])):
        assert block is not None
        if following is None:
            chunk, rest = _without_blank_end(rest + block), b""
        elif end := block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1:  # not half a \r\n
            chunk, rest = rest + memoryview(block)[:end], block[end:]
        else:
            chunk, rest = b"", rest + block
        if len(rest) > limits.LINE_BYTES:
            limit = f"{limits.LINE_BYTES >> 20} MB"
            raise file.error(f"the line is over the limit of {limit}. Split it up.", line)
        if chunk:
            ends = line_ends(chunk)
            starts = np.frombuffer(chunk, np.uint8)[np.append(0, ends[:-1])]
            yield line, _without_marks(chunk) if codecs.BOM_UTF8[0] in starts else chunk
            line += len(ends)


def lines(chunk: bytes) -> pa.Array:
    return pc.ascii_rtrim(cut(chunk, line_ends(chunk)), "\r\n")


def line_ends(data: bytes) -> np.ndarray:
    r"""The offset just past each \n, \r\n or lone \r."""
    codes = np.frombuffer(data, np.uint8)
    ends = codes == ord("\n")
    if b"\r" in data:
        returns = codes == ord("\r")
        returns[:-1] &= ~ends[1:]
        ends |= returns
    return np.flatnonzero(ends) + 1


def _without_marks(data: bytes) -> bytes:
    """Files that were joined end to end each bring a byte-order mark."""
    for end in filter(data.__contains__, (b"\n", b"\r")):
        data = data.replace(end + codecs.BOM_UTF8, end)
    return data.removeprefix(codecs.BOM_UTF8)


def _without_blank_end(data: bytes) -> bytes:
    data = data.removesuffix(b"\x1a")  # which Windows' `copy a+b` adds
    content = len(data.rstrip())
    end = re.compile(rb"[^\r\n]*").match(data, content)
    return data[: end.end()] + b"\n" if content and end else b""


def utf8_blocks(file: Input) -> Iterator[bytes]:
    """The file in UTF-8, without a byte-order mark. A block may end inside a character."""
    decoder = _decoder(file.encoding) if file.encoding else None
    try:
        for number, block in enumerate(file.blocks(limits.BATCH_BYTES)):
            if not decoder and (not block.isascii() or b"\0" in block):  # ASCII tells nothing yet
                file.encoding = detect_encoding(block + _start_of_block(file, number + 1))
                if not file.encoding:
                    raise _unknown(file, block)
                decoder = _decoder(file.encoding)
            if decoder and file.encoding in ("utf-8", "utf-8-sig"):
                # Arrow checks whole lines faster; the decoder follows a character across blocks.
                first, last = block.find(b"\n") + 1, block.rfind(b"\n") + 1
                cut(block, np.array([first, last]))[1:].validate(full=True)
                decoder.decode(block[:first] + block[last:])
            elif decoder:
                block = decoder.decode(block).encode()
            yield block if number else block.removeprefix(codecs.BOM_UTF8)
        if decoder:
            decoder.decode(b"", final=True)
    except (UnicodeError, pa.ArrowInvalid) as error:
        cause, line = f"it is not valid {file.encoding}.", _first_bad_line(file, file.encoding)
        raise file.error(f"{cause} {_CUT} Else {_FIX}", line) from error


def _unknown(file: Input, block: bytes) -> BayesError:
    """One cut character rules the true encoding out, so the message points to such a line."""
    nearest = min("utf-8", "gb18030", key=lambda x: block.decode(x, "replace").count("\ufffd"))
    line = _first_bad_line(file, nearest)
    advice = f". {_CUT} Else {_FIX}" if line else f": {_FIX}"
    return file.error(f"it is not text in one known encoding{advice}", line)


def _start_of_block(file: Input, number: int) -> bytes:
    """The first bytes past ASCII may be the last of their block, and too few to judge by."""
    return next(islice(file.blocks(limits.BATCH_BYTES), number, None), b"")[: 1 << 16]


def _first_bad_line(file: Input, encoding: str | None) -> int | None:
    decoder, line = _decoder(encoding or ""), 1
    with suppress(UnicodeError):
        for block in file.blocks(limits.BATCH_BYTES):
            for piece in block.splitlines(keepends=True):
                line += decoder.decode(piece).count("\n")
        decoder.decode(b"", final=True)
        return None
    return line


def measure(file: Input, most: int, refusal: str) -> None:
    """Refuse a file of over `most` bytes unpacked, before any of it is kept."""
    sizes = accumulate(map(len, file.blocks(limits.BATCH_BYTES)))
    if file.size > most or any(size > most for size in sizes):
        raise file.error(refusal.format(f"{most >> 20:,} MB"))


def head(file: Input) -> str:
    """The first lines, to judge the format by. If it can, it ends outside a quoted cell."""
    data = bytearray()
    for block in utf8_blocks(file):
        data += block
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        enough = len(data) > limits.BATCH_BYTES and end and not data.count(b'"', 0, end) % 2
        if enough or len(data) > limits.LINE_BYTES:
            del data[end or len(data) :]
            break
    return _without_marks(bytes(data)).decode(errors="ignore")


def detect_encoding(block: bytes) -> str | None:
    """The encoding that chardet names, or None if it has too little confidence in any."""
    import chardet

    sample = _sample(block)
    found = chardet.detect(
        sample, include_encodings=_ENCODINGS, no_match_encoding=None, compat_names=False
    )
    if found["encoding"] and found["confidence"] < _ENCODINGS[found["encoding"]]:
        # A lone é or £ is too little to judge by, and is most often Western.
        return None if _HIGH_PAIR.search(sample) else "cp1252"
    return found["encoding"]


def _sample(block: bytes) -> bytes:
    """The bytes that show the encoding best: mostly the words past ASCII, which English swamps."""
    if b"\0" in block or block.startswith((codecs.BOM_UTF8, b"\xff\xfe", b"\xfe\xff")):
        return block
    found = list(islice(_WORD.finditer(block), _SAMPLE_WORDS))
    words = list(dict.fromkeys(match[0] for match in found))
    if found and 2 * sum(bool(_HIGH_PAIR.search(word)) for word in words) < len(words):
        return block[max(found[0].start() - 1000, 0) :]  # accents need their sentences
    # A block may end inside a character, which chardet allows only at the very end.
    return b"\n".join(words if found and found[-1].end() == len(block) else [*words, b""])


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # also refuses codecs that are not for text, such as zip
    except (LookupError, ValueError) as error:
        message = f"Unknown --encoding {encoding!r}. Try utf-8, gb18030, big5, utf-16 or cp1252."
        raise BayesError(message) from error
    return codecs.getincrementaldecoder(encoding)()
