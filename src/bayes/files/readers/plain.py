"""Text that is not a table: one text a line, and one text a file."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from bayes.files import limits
from bayes.files.arrays import strings
from bayes.files.inputs import Input
from bayes.files.part import Part, Tables, numbered, text_schema
from bayes.files.readers.decoding import chunks, lines
from bayes.messages import Message


def open_lines(file: Input) -> Part:
    schema = text_schema(["text"])

    def tables() -> Tables:
        for line, chunk in chunks(file):
            yield numbered(pa.Table.from_arrays([lines(chunk)], schema=schema), line)

    return Part(file, schema, tables, named=False)


def open_documents(files: Sequence[Input], labels: Sequence[str | None]) -> Part:
    """Many files as one table, with a row for each."""
    names = ["file", "text", "label"] if any(labels) else ["file", "text"]
    group = Input(files[0].path, Message("files.file_group", name=files[0].name))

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

    by_folder = any(labels) and not files[0].label
    summary = Message("files.documents_by_folder" if by_folder else "files.documents", n=len(files))
    return Part(group, text_schema(names), tables, summary=summary, text=["text"])
