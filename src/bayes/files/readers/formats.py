"""Choose a reader for each file by its content."""

import codecs
import re
from collections.abc import Sequence
from functools import partial

import pyarrow as pa

from bayes.files.arrays import strings
from bayes.files.detect.grouping import are_documents, class_folders, class_stems, given_labels
from bayes.files.detect.text_files.layout import find_layout
from bayes.files.detect.topics_file import is_topics
from bayes.files.inputs import Input, is_model
from bayes.files.names import samples
from bayes.files.part import Part, extended
from bayes.files.read_options import ReadOptions
from bayes.files.readers.decoding import chunks, head
from bayes.files.readers.delimited import open_delimited
from bayes.files.readers.fasttext import is_fasttext, open_fasttext
from bayes.files.readers.json_rows import is_json, open_json
from bayes.files.readers.plain import open_documents, open_lines
from bayes.files.readers.zips import Member
from bayes.messages import Message, Question

# Files that would otherwise pass for lines of text.
_NOT_READ = {
    "files.is_document": rb"%PDF-\d|\{\\rtf\d",
    "files.is_sql": rb"(?is)-- (My|Postgre)SQL|INSERT INTO \S+ .*?VALUES ?\(",
    "files.is_python": rb"\[?\{'[^'\n]+': ",
    "files.is_web_archive": rb"(?is)bplist00|WARC/\d"
    rb"|\s*(From:|MIME-Version:|Content-Type:|Subject:).*multipart/related",
}
_FIRST_TAG = re.compile(r"\s*<([?!]?[^\W\d][\w:.-]*|!--)")
_CLOSED = re.compile(r"^\s*<[?!]|</\w|/>")  # as the <user> and <url> of a tweet are not
_TABLE = re.compile(r"(?im)(?:^|>)[ \t]*<(?:html|table)\b(?![^<]*<(?:\w+:)?(?:Row|Column)\b)")
# A scraped text may start with one of these.
_TEXT_TAGS = set("a b i p s u br em div img font span strong".split())


def open_parts(files: Sequence[Input], options: ReadOptions, labelled: bool | None) -> list[Part]:
    """One part for each file, or a single part if each file is one text."""
    if are_documents(files, labelled, options.per):
        labels = given_labels(files, class_folders(files))
        return [open_documents(files, [None] * len(files) if labelled is False else labels)]
    need_labels = bool(labelled) and not (class_folders(files) or class_stems(files))
    return [
        _with_partition(_open(file, options, need_labels and not file.label, len(files) == 1))
        for file in files
    ]


def _open(file: Input, options: ReadOptions, need_labels: bool, alone: bool) -> Part:
    magic = next(file.blocks(1024), b"")
    if magic.startswith(b"PAR1\x15") or (magic and file.suffix == ".parquet"):
        from bayes.files.readers.parquet import open_parquet

        return open_parquet(file)
    if magic.startswith(b"PK") and is_model(file.path):
        raise file.error(Message("files.is_model"))
    if magic.startswith(b"PK") and file.suffix == ".zip" and isinstance(file, Member):
        raise file.error(Message("files.zip_in_zip"))
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from bayes.files.readers.grids.excel import open_excel

        return open_excel(file, options)
    for code, pattern in _NOT_READ.items():
        if re.match(pattern, magic.removeprefix(codecs.BOM_UTF8)):
            raise file.error(Message(code))
    text = head(file)
    if not text.strip():
        return open_lines(file)
    first = _FIRST_TAG.match(text)
    markup = bool(first and first[1].lower() not in _TEXT_TAGS)
    if (markup or file.suffix.startswith((".htm", ".xls"))) and _TABLE.search(text):
        from bayes.files.readers.grids.html_tables import open_html

        return open_html(file, options)
    if (markup and _CLOSED.search(text)) or (
        first and file.suffix.startswith((".htm", ".xls", ".xml"))
    ):
        raise file.error(Message("files.is_xml"))
    if is_json(text, file.suffix):
        return open_json(file, text, options, alone)
    if "\n" not in text:
        next(chunks(file), None)  # refuses an overlong line before any work on it
    if is_fasttext(text):
        return open_fasttext(file, text)
    if not options.text and is_topics(text, need_labels):
        ask = Question("--text", {"1": samples(text.splitlines())})
        raise file.error(Message("files.is_topics", ask=ask))
    layout = find_layout(text, file.suffix, options, need_labels)
    return open_delimited(file, layout, text) if layout else open_lines(file)


def _with_partition(part: Part) -> Part:
    """Add the columns that the file's `key=value` folders stand for."""
    pairs = {k: value for k, value in part.file.partition.items() if k not in part.schema.names}
    columns = {key: partial(_repeated, value) for key, value in pairs.items()}
    return extended(part, columns)


def _repeated(value: str | None, table: pa.Table) -> pa.Array:
    return pa.repeat(strings([value])[0], len(table))
