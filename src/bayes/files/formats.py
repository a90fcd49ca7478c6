"""Choose a reader for each file by its content, and find labels in the names of files."""

import re
from collections.abc import Sequence
from statistics import median

from bayes.files.decoding import head
from bayes.files.delimited import open_delimited
from bayes.files.excel import open_excel
from bayes.files.inputs import Input
from bayes.files.json_rows import is_json, open_json
from bayes.files.layout import find_layout
from bayes.files.options import ReadOptions
from bayes.files.part import Part
from bayes.files.plain import is_fasttext, open_documents, open_fasttext, open_lines

_TABLES = ".csv .tsv .json .jsonl .ndjson .parquet .xlsx .xlsm .xls".split()  # noqa: SIM905
_DOCUMENT_BYTES = 64 << 10  # files that are mostly larger hold one text a line


def open_parts(files: Sequence[Input], options: ReadOptions, labelled: bool | None) -> list[Part]:
    """One part for each file, or a single part if each file is one text."""
    if not _are_documents(files, labelled):
        return [_open(file, options, labelled, len(files) == 1) for file in files]
    labels = given_labels(files, class_folders(files))
    return [open_documents(files, [None] * len(files) if labelled is False else labels)]


def given_labels(files: Sequence[Input], classes: Sequence[str] | None) -> list[str | None]:
    """Each file's label from LABEL=FILE, or else from `classes`."""
    return [file.label or (classes[at] if classes else None) for at, file in enumerate(files)]


def class_folders(files: Sequence[Input]) -> list[str] | None:
    """Each file's folder, if the files are sorted into a folder for each class."""
    folders = [file.folder or file.path.absolute().parent.name for file in files]
    meant = all(file.folder for file in files) or are_numbered(files)
    return folders if meant and len(set(folders)) > 1 else None


def are_numbered(files: Sequence[Input]) -> bool:
    return 2 * sum(bool(re.search(r"\d", file.stem)) for file in files) > len(files)


def _are_documents(files: Sequence[Input], labelled: bool | None) -> bool:
    if any(file.suffix in _TABLES or file.spooled for file in files):
        return False
    if folders := class_folders(files):
        several = len(files) > len({*folders}) and not all(f.label and not f.folder for f in files)
    else:
        stems_are_labels = labelled and not all(file.label for file in files)
        many = len(files) > 20 or (len(files) > 1 and are_numbered(files))
        several = many and all(file.folder for file in files) and not stems_are_labels
    return several and median(file.size for file in files) <= _DOCUMENT_BYTES


def _open(file: Input, options: ReadOptions, labelled: bool | None, alone: bool) -> Part:
    wanted = [*options.text, *filter(None, [options.label])]
    magic = next(file.blocks(8), b"")
    if magic.startswith(b"PAR1\x15") or (magic and file.suffix == ".parquet"):
        from bayes.files.parquet import open_parquet

        return open_parquet(file)
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return open_excel(file, options.sheet, wanted)
    text = head(file)
    if not text.strip():
        return open_lines(file)
    if file.suffix.startswith(".xls") and text.lstrip().startswith("<"):
        raise file.error("it is a web page or XML, not a workbook. Save it from Excel as .xlsx.")
    if is_json(text, file.suffix):
        return open_json(file, text, alone)
    if is_fasttext(text):
        return open_fasttext(file)
    need_labels = bool(labelled) and alone and not file.label
    layout = find_layout(text, file.suffix, wanted, need_labels)
    return open_delimited(file, layout, text) if layout else open_lines(file)
