"""Choose a reader for each file by its content."""

from collections.abc import Sequence

from bayes.files.detect.grouping import are_documents, class_folders, class_stems, given_labels
from bayes.files.detect.layout import find_layout
from bayes.files.inputs import Input, is_model
from bayes.files.names import listed
from bayes.files.options import ReadOptions
from bayes.files.part import Part
from bayes.files.readers.decoding import chunks, head
from bayes.files.readers.delimited import open_delimited
from bayes.files.readers.excel import open_excel
from bayes.files.readers.json_rows import is_json, open_json
from bayes.files.readers.plain import is_fasttext, open_documents, open_fasttext, open_lines


def open_parts(files: Sequence[Input], options: ReadOptions, labelled: bool | None) -> list[Part]:
    """One part for each file, or a single part if each file is one text."""
    if not are_documents(files, labelled):
        need_labels = bool(labelled) and not (class_folders(files) or class_stems(files))
        return [
            _open(file, options, need_labels and not file.label, len(files) == 1) for file in files
        ]
    labels = given_labels(files, class_folders(files))
    return [open_documents(files, [None] * len(files) if labelled is False else labels)]


def _open(file: Input, options: ReadOptions, need_labels: bool, alone: bool) -> Part:
    wanted = [*options.text, *filter(None, [options.label])]
    wanted += [name for names in options.text for name in listed(names)]
    magic = next(file.blocks(8), b"")
    if magic.startswith(b"PAR1\x15") or (magic and file.suffix == ".parquet"):
        from bayes.files.readers.parquet import open_parquet

        return open_parquet(file)
    if magic.startswith(b"PK") and is_model(file.path):
        raise file.error("it is a model, not data. Give it with -m.")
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
