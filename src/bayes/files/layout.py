"""Tell from a text file's first lines whether it is a table, and how that is laid out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode

from bayes.files import limits
from bayes.files.header import Rows, filled, named_header, shaped_header
from bayes.files.records import Dialect, Record
from bayes.files.shapes import Shape, column_shapes

_SEPARATORS = "\t|,;"
_IN_PROSE = ",;"  # texts are full of these, so they prove little


@dataclass
class Layout:
    dialect: Dialect
    width: int
    header: list[str] | None
    above: list[Record]  # the header and all that precedes it
    rank: tuple[float, ...] = ()  # the best separator has the highest


def find_layout(text: str, suffix: str, wanted: Sequence[str], need_labels: bool) -> Layout | None:
    """The layout of a table, or None for one text a line.

    A name that ends in .csv or .tsv, or a need for labels, lowers the proof that a table needs.
    """
    own = {".csv": ",", ".tsv": "\t"}.get(suffix)
    expected = bool(own or wanted or need_labels)
    tables = [_table(text, mark, wanted, expected) for mark in _SEPARATORS if mark in text]
    if found := [table for table in tables if table]:
        return max(found, key=lambda table: table.rank)

    dialect = Dialect(own or ",", spill=0)
    records = _sample(text, dialect)
    at = named_header([dialect.fit(record.cells, 1) for record in records], wanted)
    if at is not None and (own or wanted or not suffix):
        return Layout(dialect, 1, dialect.fit(records[at].cells, 1), records[: at + 1])
    # Quotes are CSV's own only if a separator or another quote never stands bare.
    bare = any(len(row.cells) > 1 or ('"' in row.cells[0] and not row.quoted) for row in records)
    return Layout(dialect, 1, None, []) if own and not bare else None


def _sample(text: str, dialect: Dialect) -> list[Record]:
    return list(islice(dialect.records(text), limits.SAMPLE_ROWS))


def _table(text: str, separator: str, wanted: Sequence[str], expected: bool) -> Layout | None:
    """The table that this separator gives, if it gives a believable one."""
    dialect = _dialect(text, separator)
    records = _sample(text, dialect)
    rows = [record.cells[: limits.COLUMNS + 1] for record in records]
    at = named_header(rows, wanted)
    named = at is not None and len(rows[at]) > 1
    if not named:
        at = shaped_header(rows)
    header, start = (None, 0) if at is None else (rows[at], at + 1)
    body = [row for row in rows[start:] if filled(row)]
    width = len(header) if header else mode([len(row) for row in body] or [0])
    if width < 2 and not any(row[1:] for row in body):
        return None

    overflow = sum(len(dialect.fit(row, 2)) > 2 for row in body)
    if header:
        may_spill = width == 2 and (overflow > 1 or separator not in _IN_PROSE)
    else:
        deliberate = separator == "\t" or any(record.quoted for record in records)
        may_spill = not _is_wide(body, width, deliberate or bool(wanted))
    if may_spill:
        dialect.spill = _spill(body)
        width = 2 if dialect.spill is not None else width
    body = [dialect.fit(row, width) for row in body]
    even = [row for row in body if len(row) == width]
    share = len(even) / len(body) if body else 1.0
    shapes = column_shapes(even, width)
    proof = 3 if named else _proof(shapes, separator, header is not None)
    if named and len(set(map(len, body))) > 1 and share < 0.5 and not expected:
        return None
    if not named and (width < 2 or share < (0.6 if expected else 0.9) or proof < 2 - expected):
        return None
    dialect.patterns = [_pattern(shape) for shape in shapes]
    rank = (named, round(share, 1), separator not in _IN_PROSE, proof, width)
    return Layout(dialect, width, header, records[:start], rank)


def _dialect(text: str, separator: str) -> Dialect:
    dialect = Dialect(separator)
    records = _sample(text, dialect)
    if separator in _IN_PROSE:
        seconds = [row.cells[1] for row in records if filled(row.cells[1:2])]
        spaced = sum(cell.startswith(" ") for cell in seconds)
        return replace(dialect, padded=spaced > 0.9 * len(seconds))
    # Tabs and bars are often written with no quoting at all, and then every quote is text.
    bare = sum('"' in "".join(row.cells) for row in records if not row.quoted)
    return replace(dialect, quotes=bare <= sum(row.quoted for row in records))


def _is_wide(body: Rows, width: int, deliberate: bool) -> bool:
    """Whether rows with no header have over two columns, and not just separators in their text."""
    even = [row for row in body if len(row) == width]
    if width < 3 or len(even) < 0.8 * len(body):
        return False
    keys = [shape for shape in column_shapes(even, width) if not shape.wordiness or shape.repeats]
    return deliberate or (len(keys) > 1 and any(not (x.wordiness or x.usual_labels) for x in keys))


def _spill(body: Rows) -> int | None:
    """Which of two columns is the text, if each row is a label and a text with bare separators."""
    split = [row for row in body if len(row) > 1]
    first, last = Shape(row[0] for row in split), Shape(row[-1] for row in split)
    if first.wordiness <= last.wordiness:
        return 1 if first.could_be_labels else None
    return 0 if last.could_be_labels else None


def _proof(shapes: list[Shape], separator: str, has_header: bool) -> int:
    """2 if these columns can hardly be pieces of prose, 1 if they look like a table, else 0."""
    for shape in shapes:
        coded = len(shape.counts) > 1 and (shape.numeric or shape.usual_labels)
        if coded or (len(shape.counts) > 1 and shape.repeats and separator not in _IN_PROSE):
            return 2
    keyed = any(shape.repeats or (shape.values and not shape.wordiness) for shape in shapes)
    return int(has_header or keyed or separator not in _IN_PROSE)


def _pattern(shape: Shape) -> str | None:
    """A pattern for a column of labels, numbers or dates, by which a row can be recognised."""
    forms = {re.sub(r"[0-9]+", r"\\d+", re.escape(value)) for value in shape.counts}
    regular = shape.could_be_labels or not shape.wordiness
    return f"(?:{'|'.join(sorted(forms))})" if forms and regular else None
