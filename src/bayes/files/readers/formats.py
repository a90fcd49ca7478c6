"""Choose a reader for each file by its content."""

import re
from collections.abc import Sequence
from functools import partial

import pyarrow as pa

from bayes.files.arrays import strings
from bayes.files.detect.grouping import are_documents, class_folders, class_stems, given_labels
from bayes.files.detect.layout import find_layout
from bayes.files.detect.topics_file import is_topics
from bayes.files.inputs import Input, is_model
from bayes.files.part import Part, extended
from bayes.files.read_options import ReadOptions
from bayes.files.readers.decoding import chunks, head
from bayes.files.readers.delimited import open_delimited
from bayes.files.readers.excel import open_excel
from bayes.files.readers.fasttext import is_fasttext, open_fasttext
from bayes.files.readers.json_rows import is_json, open_json
from bayes.files.readers.plain import open_documents, open_lines
from bayes.files.readers.zips import Member

# Files that would otherwise pass for lines of text, or fail with no word of what they are.
_NOT_READ = {
    rb"(?s)Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]": (
        "an archive that is neither zip nor gzip. Unpack it first"
    ),
    rb"%PDF-\d|\{\\rtf\d": "a PDF or RTF document. Export the rows as CSV",
    rb"(?is)(\xef\xbb\xbf)?(-- (My|Postgre)SQL|INSERT INTO \S+ .*?VALUES ?\()": (
        "a SQL dump. Export the rows as CSV"
    ),
    rb"\[?\{'[^'\n]+': ": "Python's printed form, which is not JSON. Save it with json.dump",
    rb"SQLite format 3\0|ARROW1\0": "a SQLite or Arrow file. Export the rows as CSV or Parquet",
    rb"(?is)bplist00|WARC/\d|(\xef\xbb\xbf)?\s*(From:|MIME-Version:|Content-Type:|Subject:)"
    rb".*multipart/related": "a web archive (MHTML or the like). Save it from Excel as .xlsx",
}
_FIRST_TAG = re.compile(r"\s*<([?!]?[^\W\d][\w:.-]*|!--)")
_PAGE_TAGS = set("!doctype html head body meta style title table tr".split())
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
        raise file.error("it is a model, not data. Give it with -m.")
    if magic.startswith(b"PK") and file.suffix == ".zip" and isinstance(file, Member):
        raise file.error("it is a zip inside a zip. Unpack the outer one first.")
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return open_excel(file, options)
    for pattern, kind in _NOT_READ.items():
        if re.match(pattern, magic):
            raise file.error(f"it is {kind}.")
    text = head(file)
    if not text.strip():
        return open_lines(file)
    if (markup := _markup(text, file.suffix)) == "html":
        from bayes.files.readers.html_tables import open_html

        return open_html(file, options)
    if markup:
        raise file.error("it is XML, which is not read. Save the rows as CSV, JSON or .xlsx.")
    if is_json(text, file.suffix):
        return open_json(file, text, options, alone)
    if "\n" not in text:
        next(chunks(file), None)  # refuses an overlong line before any work on it
    if is_fasttext(text):
        return open_fasttext(file, text)
    if not options.text and is_topics(text, need_labels):
        raise file.error(
            "it is a topics file, with lines of NAME=WORD,WORD, and not data. Give it to "
            "bayes report, opinions or train as --topics. If these are texts, say so with --text 1."
        )
    layout = find_layout(text, file.suffix, options, need_labels)
    return open_delimited(file, layout, text) if layout else open_lines(file)


def _markup(text: str, suffix: str) -> str | None:
    """Either "html" or "xml", or None for anything else, such as texts with some tags in them."""
    first = _FIRST_TAG.match(text)
    tag = first[1].lower() if first else ""
    if suffix in (".html", ".htm") and re.search(r"(?i)<(html|body|table|div|p)\b", text):
        return "html"
    if suffix.startswith(".xls") and re.search(r"(?im)^<table\b", text):  # below a title
        return "html"
    if not first or (tag in _TEXT_TAGS and not suffix.startswith((".xls", ".xml"))):
        return None
    if re.search(r"(?i)<html\b|<t[dh]\b", text) and re.search(r"(?i)<(html|table)\b", text):
        return "html"
    if not tag.startswith(("?", "!")) and not re.search(r"</\w|/>", text):
        return "xml" if suffix == ".xml" else None
    return "html" if tag in _PAGE_TAGS and suffix != ".xml" else "xml"


def _with_partition(part: Part) -> Part:
    """Add the columns that the file's `key=value` folders stand for."""
    pairs = {k: value for k, value in part.file.partition.items() if k not in part.schema.names}
    columns = {key: partial(_repeated, value) for key, value in pairs.items()}
    return extended(part, columns)


def _repeated(value: str | None, table: pa.Table) -> pa.Array:
    return pa.repeat(strings([value])[0], len(table))
