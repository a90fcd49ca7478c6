"""Choose a reader for each file by its content, and find labels in the names of files."""

import re
from collections.abc import Sequence
from statistics import median

from bayes.files.decoding import chunks, head
from bayes.files.delimited import open_delimited
from bayes.files.excel import open_excel
from bayes.files.inputs import Input
from bayes.files.json_rows import is_json, open_json
from bayes.files.layout import find_layout
from bayes.files.options import ReadOptions
from bayes.files.part import Part
from bayes.files.plain import is_fasttext, open_documents, open_fasttext, open_lines

_TABLES = ".csv .tsv .json .jsonl .ndjson .parquet .xlsx .xlsm .xls".split()
_SPLIT = re.compile(r"^(train|test|dev|valid)$|训练集|测试集", re.I)
_DOCUMENT_BYTES = 64 << 10  # files that are mostly larger hold one text a line


def open_parts(files: Sequence[Input], options: ReadOptions, labelled: bool | None) -> list[Part]:
    """One part for each file, or a single part if each file is one text."""
    if not _are_documents(files, labelled):
        need_labels = bool(labelled) and not (class_folders(files) or class_stems(files))
        return [
            _open(file, options, need_labels and not file.label, len(files) == 1) for file in files
        ]
    labels = given_labels(files, class_folders(files))
    return [open_documents(files, [None] * len(files) if labelled is False else labels)]


def given_labels(files: Sequence[Input], classes: Sequence[str] | None) -> list[str | None]:
    """Each file's label from LABEL=FILE, or else from `classes`."""
    return [file.label or (classes[at] if classes else None) for at, file in enumerate(files)]


def class_folders(files: Sequence[Input]) -> list[str] | None:
    """Each file's folder, if the files are sorted into a folder for each class."""
    folders = [file.folder or file.path.absolute().parent.name for file in files]
    meant = all(file.folder for file in files) or _are_numbered(files)
    return folders if meant and len(set(folders)) > 1 else None


def class_stems(files: Sequence[Input]) -> list[str] | None:
    """Each file's stem, unless the names say that these are parts of one data set."""
    stems = [file.stem for file in files]
    wording = {re.sub(r"\d+", "", stem) for stem in stems}
    serial = len(wording) == 1 and (wording != {""} or len(max(stems, key=len)) > 2)
    return None if serial or len(set(stems)) < 2 or any(map(_SPLIT.search, stems)) else stems


def _are_numbered(files: Sequence[Input]) -> bool:
    return 2 * sum(bool(re.search(r"\d", file.stem)) for file in files) > len(files)


def _are_documents(files: Sequence[Input], labelled: bool | None) -> bool:
    if any(file.suffix in _TABLES or file.spooled for file in files):
        return False
    if folders := class_folders(files):
        several = len(files) > len({*folders}) and not all(f.label and not f.folder for f in files)
    else:
        stems_are_labels = labelled and not all(file.label for file in files)
        many = len(files) > 20 or (len(files) > 1 and _are_numbered(files))
        several = many and all(file.folder for file in files) and not stems_are_labels
    return several and median(file.size for file in files) <= _DOCUMENT_BYTES


def _open(file: Input, options: ReadOptions, need_labels: bool, alone: bool) -> Part:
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
    if "\n" not in text:
        next(chunks(file), None)  # refuses an overlong line before any work on it
    if is_fasttext(text):
        return open_fasttext(file)
    layout = find_layout(text, file.suffix, wanted, need_labels)
    return open_delimited(file, layout, text) if layout else open_lines(file)
