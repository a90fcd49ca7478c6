"""What the names and folders of several files say: classes, parts of one set, or documents."""

import re
from collections.abc import Sequence
from statistics import median

from bayes.errors import BayesError
from bayes.files.detect.text_files.encoding import guess_encoding
from bayes.files.detect.votes import most
from bayes.files.inputs import Input
from bayes.files.names import samples
from bayes.messages import Message, Question

_SPLIT = re.compile(r"^(train|test|dev|valid)$|训练集|测试集", re.I)
_DATE = re.compile(r"(?<!\d)(19|20)\d\d([-_.年]\d\d?(?!\d)|[01]\d[0-3]\d(?!\d))|\d月\d")
_DOCUMENT_BYTES = 64 << 10  # files that are mostly larger hold one text a line
_DOCUMENT_LINES = 5  # more than these with no blank line between could as well be a list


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
    parts = _are_serial(files) or len(set(stems)) < 2 or any(map(_SPLIT.search, stems))
    return None if parts else stems


def _are_serial(files: Sequence[Input]) -> bool:
    """Whether the names differ only in a number. Bare 0, 1 and 2 may be classes."""
    wording = {re.sub(r"\d+", "", file.stem) for file in files}
    return len(wording) == 1 and (wording != {""} or any(len(file.stem) > 2 for file in files))


def _are_numbered(files: Sequence[Input]) -> bool:
    return most(re.search(r"\d", file.stem) for file in files)


def are_documents(files: Sequence[Input], labelled: bool | None, per: str | None) -> bool:
    """Whether each file is one text: many small text files, in one folder or one a class."""
    if per not in (None, "line", "file"):
        raise BayesError(Message("files.bad_per", per=per))
    if per:
        return per == "file"
    if any(file.named_as_table or file.spooled for file in files):
        return False
    if folders := class_folders(files):
        several = len(files) > len({*folders}) and not all(f.label and not f.folder for f in files)
    else:
        stems_are_labels = labelled and not all(file.label for file in files)
        many = len(files) > 20 or (len(files) > 1 and _are_numbered(files))
        several = many and all(file.folder for file in files) and not stems_are_labels
    if not several or median(file.size for file in files) > _DOCUMENT_BYTES:
        return False
    if _are_serial(files) and all(_DATE.search(file.stem) for file in files):
        return False  # a day's texts
    lines = median(map(_unbroken_lines, files[:: len(files) // 50 + 1]))
    # Class folders usually hold documents, so there it takes more to raise the question.
    if lines > (max if folders else min)(_DOCUMENT_LINES, len(files)):
        start = next(files[0].blocks(_DOCUMENT_BYTES), b"")
        text = start.decode(guess_encoding(start).likeliest, "replace")
        ask = Question("--per", {"line": samples(text.splitlines()), "file": samples([text])})
        raise files[0].error(Message("files.ask_per", lines=lines, ask=ask))
    return True


def _unbroken_lines(file: Input) -> int:
    """How many lines a file has, or 0 if blank lines part it into paragraphs."""
    lines = next(file.blocks(_DOCUMENT_BYTES), b"").replace(b"\0", b"").strip().splitlines()
    return len(lines) if all(map(bytes.strip, lines)) else 0
