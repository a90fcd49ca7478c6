"""From a file's bytes to chunks of whole lines in valid UTF-8."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.errors import BayesError
from bayes.files import limits
from bayes.files.arrays import cut
from bayes.files.inputs import Input, PathLike, open_input

_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 big5hkscs cp1252".split()
_FIX = "Name its encoding with --encoding (such as gb18030 or big5), or save it as UTF-8."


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
            yield line, chunk
            line += len(line_ends(chunk))


def lines(chunk: bytes) -> pa.Array:
    return pc.ascii_rtrim(cut(chunk, line_ends(chunk)), "\r\n")


def line_ends(data: bytes) -> np.ndarray:
    r"""The offset just past each \n, \r\n or lone \r."""
    codes = np.frombuffer(data, np.uint8)
    ends = codes == ord("\n")
    if (returns := codes == ord("\r")).any():
        returns[:-1] &= ~ends[1:]
        ends |= returns
    return np.flatnonzero(ends) + 1


def _without_blank_end(data: bytes) -> bytes:
    content = len(data.rstrip())
    end = re.compile(rb"[^\r\n]*").match(data, content)
    return data[: end.end()] + b"\n" if content and end else b""


def utf8_blocks(file: Input) -> Iterator[bytes]:
    """The file in UTF-8, without a byte-order mark. A block may end inside a character."""
    decoder = _decoder(file.encoding) if file.encoding else None
    try:
        for number, block in enumerate(file.blocks(limits.BATCH_BYTES)):
            if not decoder and (not block.isascii() or b"\0" in block):  # ASCII tells nothing yet
                file.encoding = _detect(file, block)
                decoder = _decoder(file.encoding)
            if decoder:
                text = decoder.decode(block)
                block = block if file.encoding in ("utf-8", "utf-8-sig") else text.encode()
            yield block if number else block.removeprefix(codecs.BOM_UTF8)
        if decoder:
            decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise file.error(f"the text is not valid {file.encoding}. {_FIX}") from error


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
    return data.decode(errors="ignore")


def _detect(file: Input, block: bytes) -> str:
    import chardet

    codes = np.frombuffer(block, np.int8)
    start = block.rfind(b"\n", 0, int((codes <= 0).argmax())) + 1  # the first line past ASCII
    found = chardet.detect(
        block[start:], include_encodings=_ENCODINGS, no_match_encoding=None, compat_names=False
    )
    if not found["encoding"]:
        raise file.error(f"it is not text in one known encoding. {_FIX}")
    return found["encoding"]


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # also refuses codecs that are not for text, such as zip
    except (LookupError, ValueError) as error:
        message = f"Unknown --encoding {encoding!r}. Try utf-8, gb18030, big5, utf-16 or cp1252."
        raise BayesError(message) from error
    return codecs.getincrementaldecoder(encoding)()
