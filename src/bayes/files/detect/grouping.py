"""What the names and folders of several files say: classes, parts of one set, or documents."""

import re
from collections.abc import Sequence
from statistics import median

from bayes.files.inputs import Input

_TABLES = ".csv .tsv .json .jsonl .ndjson .parquet .xlsx .xlsm .xls".split()
_SPLIT = re.compile(r"^(train|test|dev|valid)$|训练集|测试集", re.I)
_DOCUMENT_BYTES = 64 << 10  # files that are mostly larger hold one text a line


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


def are_documents(files: Sequence[Input], labelled: bool | None) -> bool:
    """Whether each file is one text: many small text files, in one folder or one a class."""
    if any(file.suffix in _TABLES or file.spooled for file in files):
        return False
    if folders := class_folders(files):
        several = len(files) > len({*folders}) and not all(f.label and not f.folder for f in files)
    else:
        stems_are_labels = labelled and not all(file.label for file in files)
        many = len(files) > 20 or (len(files) > 1 and _are_numbered(files))
        several = many and all(file.folder for file in files) and not stems_are_labels
    return several and median(file.size for file in files) <= _DOCUMENT_BYTES
