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

from bayes.errors import BayesError, warn
from bayes.files import limits
from bayes.files.arrays import cut
from bayes.files.detect.text_files.encoding import guess_encoding
from bayes.files.inputs import Input, PathLike, open_input
from bayes.messages import Message, Question, commas, listing

_NEXT = r"[\x80-\xbf]"
_UTF8 = rf"^([\x00-\x7f]|[\xc2-\xdf]{_NEXT}|[\xe0-\xef]{_NEXT}{{2}}|[\xf0-\xf4]{_NEXT}{{3}})*$"


def read_lines(path: PathLike, encoding: str | None = None) -> list[str]:
    """The lines of a small text file, without outer spaces or blank lines."""
    file = open_input(Path(path).expanduser())
    file.encoding = encoding
    found = [line.strip() for _, chunk in chunks(file) for line in lines(chunk).to_pylist()]
    for note in file.notes.values():
        warn(note)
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
            raise file.error(Message("files.long_line", mb=limits.LINE_BYTES >> 20), line)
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
                decoder = _decoder(_guess(file, block + _start_of_block(file, number + 1)))
            if decoder and file.encoding in ("utf-8", "utf-8-sig"):
                # Arrow checks whole lines faster; the decoder follows a character across blocks.
                first, last = block.find(b"\n") + 1, block.rfind(b"\n") + 1
                cut(block, np.array([first, last]))[1:].validate(full=True)
                decoder.decode(block[:first] + block[last:])
            elif decoder:
                _refuse_utf8_lines(file, block, number)
                block = decoder.decode(block).encode()
            yield block if number else block.removeprefix(codecs.BOM_UTF8)
        if decoder:
            decoder.decode(b"", final=True)
    except (UnicodeError, pa.ArrowInvalid) as error:
        said = Message("files.bad_bytes", encoding=file.encoding)
        raise file.error(said, _first_bad_line(file, file.encoding)) from error


def _guess(file: Input, block: bytes) -> str:
    guess = guess_encoding(block)
    ask = Question("--encoding", guess.readings)
    if guess.binary:
        raise file.error(Message("files.is_binary", kind=guess.binary))
    if encoding := guess.encoding:
        if words := guess.readings.get(encoding):
            file.note(
                Message("files.took_encoding", encoding=encoding, words=listing(words), ask=ask)
            )
        file.encoding, file.guessed = encoding, True
        return encoding
    # One cut character rules the true encoding out, so the message points to such a line.
    nearest = min("utf-8", "gb18030", key=lambda x: block.decode(x, "replace").count("\ufffd"))
    line = None if guess.fits and guess.readings else _first_bad_line(file, nearest)
    if line or not guess.readings:
        raise file.error(Message("files.no_encoding", ask=ask), line)
    shown = [
        Message("files.reading", word="".join(x[:1]), encoding=y) for y, x in ask.choices.items()
    ]
    raise file.error(Message("files.ask_encoding", readings=commas(shown), ask=ask))


def _refuse_utf8_lines(file: Input, block: bytes, number: int) -> None:
    """A row in UTF-8 is often valid in the encoding of the others too, and would be garbled."""
    if not file.guessed or not file.encoding or file.encoding.startswith("utf"):
        return
    ends = line_ends(block)
    ends = ends if len(block) == limits.BATCH_BYTES else np.append(ends, len(block))
    rows = cut(block, ends).view(pa.binary())[min(number, 1) :]  # the whole lines
    # Where a character has two bytes, it takes two Chinese ones to rule out chance.
    double = "中".encode(file.encoding, "ignore")
    sign = rf"([\xe3-\xef]{_NEXT}{{2}}){{2}}" if double else r"[\xc2-\xf4]"
    rows = rows.filter(pc.match_substring_regex(rows, _UTF8))
    if found := rows.filter(pc.match_substring_regex(rows, sign))[:1].to_pylist():
        row = found[0].decode(errors="replace").strip()
        raise file.error(Message("files.mixed_encodings", encoding=file.encoding, row=row))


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
        raise file.error(Message(refusal, mb=most >> 20))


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


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # also refuses codecs that are not for text, such as zip
    except (LookupError, ValueError) as error:
        raise BayesError(Message("files.bad_encoding", encoding=encoding)) from error
    return codecs.getincrementaldecoder(encoding)()
