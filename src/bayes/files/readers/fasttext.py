"""fastText's lines: `__label__x` before or after a text, once for each label."""

import re
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from bayes.files.arrays import flags, from_numpy, scalar, strings, to_json
from bayes.files.detect.header import names_text
from bayes.files.detect.votes import most
from bayes.files.inputs import Input
from bayes.files.names import FASTTEXT_MARK as _MARK
from bayes.files.part import Part, Tables, numbered, text_schema
from bayes.files.readers.decoding import chunks, lines
from bayes.messages import Message

# A label that is a cell of its own, in quotes or among other cells, is left to the CSV reader.
_MARKED = re.compile(rf'(?m)^[ \t]*{_MARK}\S|^"{_MARK}[^\s"]+\s|[ \t,]{_MARK}[^\s,]+[ \t]*$')
_FIRST_WORD = re.compile(rf"(?m)^[ \t]*{_MARK}\S+")
# doccano quotes a line that holds a comma, a quote or a line break.
_QUOTED = re.compile(rb'(?<![^\r\n])"(__label__(?:[^"]++|"")*+)(?:"|(\Z))')


def is_fasttext(head: str) -> bool:
    """Whether the first line or any two have a label, with no header above them."""
    if _MARK not in head:
        return False
    first, *_ = re.split("[\r\n]", head.lstrip(), maxsplit=1)
    marked = len(list(islice(_MARKED.finditer(head.replace("\r", "\n")), 2)))
    cells = re.split("[,;|\t]", first.replace('"', ""))
    is_header = len(cells) > 1 and names_text(cells)
    return bool(_MARKED.search(first)) or (marked > 1 and not is_header)


def open_fasttext(file: Input, head: str) -> Part:
    schema = text_schema(["label", "text"])
    # A comma ends the label if it does so on most lines; else it is part of a label.
    commas = most(re.search("[,，;|]", word) for word in _FIRST_WORD.findall(head[:100_000]))

    def tables() -> Tables:
        for line, chunk in _unquoted(file):
            rows = typed = pc.ascii_trim_whitespace(lines(chunk))
            if not flags(pc.starts_with(rows, _MARK)).all():  # move each label to the front
                last = rf"^(.*?)(?:,|\s*)({_MARK}\S+)$"
                rows = pc.replace_substring_regex(rows, last, r"\2 \1")
                unmarked = pc.binary_join_element_wise(scalar(_MARK), rows, scalar(" "))
                rows = pc.if_else(pc.starts_with(rows, _MARK), rows, unmarked)
            labels, texts = _halves(rows, commas)
            more = flags(pc.match_substring_regex(texts, _MARK))
            if (more := more | flags(pc.match_substring_regex(labels, _MARK))).any():
                mask = from_numpy(more)
                some = _several(typed.filter(mask).to_pylist(), commas)
                labels = pc.replace_with_mask(labels, mask, some[0])
                texts = pc.replace_with_mask(texts, mask, some[1])
            yield numbered(pa.Table.from_arrays([labels, texts], schema=schema), line)

    return Part(file, schema, tables)


def _halves(rows: pa.Array, commas: bool) -> tuple[pa.Array, pa.Array]:
    """The labels and the texts of rows that start with the mark."""
    if commas:
        rows = pc.replace_substring_regex(rows, r"^([^\s,，;|]*) *[,，;|]", r"\1 ")
    rows = pc.binary_join_element_wise(rows, scalar(""), scalar(" "))
    halves = pc.utf8_split_whitespace(rows, max_splits=1).flatten()
    texts = pc.ascii_rtrim_whitespace(halves[1::2])
    if pc.starts_with(texts, ", ").true_count:  # as in fastText's own example data
        texts = pc.replace_substring_regex(texts, r"^,\s+", "")
    return pc.utf8_slice_codeunits(halves[::2], len(_MARK)), _bare(texts) if commas else texts


def _bare(texts: pa.Array) -> pa.Array:
    """Texts without CSV's quotes."""
    quoted = pc.match_substring_regex(texts, '^"([^"]|"")*"$')
    inner = pc.replace_substring(pc.utf8_slice_codeunits(texts, 1, -1), '""', '"')
    return pc.if_else(quoted, inner, texts)


def _several(rows: list[str], commas: bool) -> tuple[pa.Array, pa.Array]:
    """The labels, as a JSON list, and the texts of rows with marks anywhere."""
    ends = "，;|," * commas
    marked = re.compile(rf"{_MARK}((?:(?!,?{_MARK}|,\s)[^\s{ends}])*)(?: *[,{ends}])?\s*")
    lists, rests = [], []
    for row in rows:
        pieces = marked.split(row)
        labels = list(filter(None, pieces[1::2]))
        lists.append(to_json(labels) if labels[1:] else "".join(labels))
        rests.append("".join(pieces[::2]).strip())
    return strings(lists), _bare(strings(rests)) if commas else strings(rests)


def _unquoted(file: Input) -> Iterator[tuple[int, bytes]]:
    """The file's chunks, with each quoted row as one plain line."""
    rest = b""

    def plain(row: re.Match[bytes]) -> bytes:
        nonlocal rest
        if row[2] is not None and len(row[0]) < len(chunk):  # it goes on in the next chunk
            rest = row[0]
            return b""
        return re.sub(rb"[\r\n]+", b" ", row[1]).replace(b'""', b'"') + b"\n" * (row[2] is not None)

    for line, chunk in chunks(file):
        data, rest = rest + chunk, b""
        if data := _QUOTED.sub(plain, data) if b'"__label__' in data else data:
            yield line, data
    if rest:
        raise file.error(Message("files.open_quote"), line)
