"""Text that is not a table: one text a line, fastText's lines, and one text a file."""

import re
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from bayes.files import limits
from bayes.files.arrays import flags, scalar, strings
from bayes.files.inputs import Input
from bayes.files.part import Part, Tables, numbered, text_schema
from bayes.files.readers.decoding import chunks, lines


def open_lines(file: Input) -> Part:
    schema = text_schema(["text"])

    def tables() -> Tables:
        for line, chunk in chunks(file):
            yield numbered(pa.Table.from_arrays([lines(chunk)], schema=schema), line)

    return Part(file, schema, tables, named=False)


def is_fasttext(head: str) -> bool:
    first = [line for line in head[:100_000].splitlines() if line.strip()][:20]
    marked = sum(bool(re.search(r"^\s*__label__\S+(\s|$)|\s__label__\S+\s*$", x)) for x in first)
    return 2 * marked > len(first)


def open_fasttext(file: Input) -> Part:
    schema = text_schema(["label", "text"])

    def tables() -> Tables:
        for line, chunk in chunks(file):
            rows = pc.ascii_trim_whitespace(lines(chunk))
            if not flags(pc.starts_with(rows, "__label__")).all():  # move each label to the front
                rows = pc.replace_substring_regex(rows, r"^(.*?)\s*(__label__\S+)$", r"\2 \1")
                marked = pc.starts_with(rows, "__label__")
                unmarked = pc.binary_join_element_wise(scalar("__label__"), rows, scalar(" "))
                rows = pc.if_else(marked, rows, unmarked)
            rows = pc.binary_join_element_wise(rows, scalar(""), scalar(" "))
            halves = pc.ascii_split_whitespace(rows, max_splits=1).flatten()
            labels = pc.utf8_slice_codeunits(halves[::2], len("__label__"))
            texts = pc.ascii_rtrim_whitespace(halves[1::2])
            if (more := flags(pc.match_substring_regex(texts, "__label__"))).any():
                message = "the row has several labels, and a text can have only one. Keep one."
                raise file.error(message, line + int(more.argmax()))
            yield numbered(pa.Table.from_arrays([labels, texts], schema=schema), line)

    return Part(file, schema, tables)


def open_documents(files: Sequence[Input], labels: Sequence[str | None]) -> Part:
    """Many files as one table, with a row for each."""
    names = ["file", "text", "label"] if any(labels) else ["file", "text"]
    group = Input(files[0].path, f"{files[0].name} and the files with it")

    def batches() -> Iterator[list[tuple[str | None, ...]]]:
        rows: list[tuple[str | None, ...]] = []
        size = 0
        for done, (file, label) in enumerate(zip(files, labels, strict=True), 1):
            text = b"".join(chunk for _, chunk in chunks(file))
            rows.append((file.name, text.decode().strip(), label))
            size += len(text)
            # The first batch is small, as it is also read as the sample.
            if size >= limits.BATCH_BYTES or done in (limits.SAMPLE_ROWS, len(files)):
                group.fraction_read = done / len(files)
                yield rows
                rows, size = [], 0

    def tables() -> Tables:
        first = 1
        for rows in batches():
            columns = [strings([row[at] for row in rows]) for at in range(len(names))]
            yield numbered(pa.Table.from_arrays(columns, names), first)
            first += len(rows)

    labelled_by = ", labelled by its folder" if any(labels) and not files[0].label else ""
    summary = f"Read each of {len(files):,} files as one text{labelled_by}."
    return Part(group, text_schema(names), tables, summary=summary)
