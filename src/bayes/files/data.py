"""`bayes.read`: a whole input in memory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa

from bayes.files.cells import unmarked
from bayes.files.inputs import PathLike
from bayes.files.read_options import ReadOptions
from bayes.files.source import Source
from bayes.labels import label_key


@dataclass(frozen=True, repr=False)
class Data:
    """The rows of an input. A missing text is "" and a missing label is None.

    Where rows have several labels, each row's labels are a list.
    """

    texts: list[str]
    labels: list[Any] | None
    table: pa.Table
    notes: list[str]

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        kind = "unlabelled" if self.labels is None else "labelled"
        return f"<Data: {len(self):,} {kind} texts, columns {self.table.column_names}>"


def read(
    *paths: PathLike,
    text: str | Sequence[str] | None = None,
    label: str | Sequence[str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    map: str | None = None,
    per: Literal["line", "file"] | None = None,
    split: str | None = None,
) -> Data:
    """Read texts, and labels if there are any, from files, globs, folders or `LABEL=FILE`.

    `text` and `label` name columns, and `sheet` a sheet, where the reader cannot tell. `map`
    renames labels and leaves rows out, as in "1-2=negative,4-5=positive,3=". `per` says
    whether each line of a text file is one text, or the whole file is.

    Rows with several labels give a list each. `split` is the mark that joins them in a cell, or
    "none" to keep each cell whole. Several names in `label` are a yes-or-no column for each label.

    >>> len(read("examples/phones.csv").texts)
    240
    """
    options = ReadOptions(
        text=_names(text),
        label=_names(label) or None,
        sheet=None if sheet is None else str(sheet),
        encoding=encoding,
        map=map,
        per=per,
        split=split,
    )
    source = Source(paths, options, labelled=None)
    batches = list(source.batches())
    texts = [text or "" for batch in batches for text in batch.texts.to_pylist()]
    labels = [x for batch in batches if batch.labels is not None for x in batch.labels.to_pylist()]
    table = pa.concat_tables(batch.table for batch in batches)
    table = pa.Table.from_arrays(table.columns, schema=unmarked(table.schema))
    return Data(texts, _merged(labels) if source.has_labels else None, table, source.notes)


def _names(given: str | Sequence[str] | None) -> tuple[str, ...]:
    return tuple(
        map(str, [given] if isinstance(given, str | int) else [] if given is None else given)
    )


def _merged(rows: list[Any]) -> list[Any]:
    """Each label in its commonest spelling."""
    counts = Counter(label for row in rows for label in (row if isinstance(row, list) else [row]))
    commonest: dict[str | None, Any] = {}
    best = {x: commonest.setdefault(label_key(x), x) for x, _ in counts.most_common()}
    return [[best[x] for x in row] if isinstance(row, list) else best[row] for row in rows]
