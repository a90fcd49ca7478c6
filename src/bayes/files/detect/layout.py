"""Tell from a text file's first lines whether it is a table, and how that is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode

from bayes.files import limits
from bayes.files.detect.dialect import Dialect, Record
from bayes.files.detect.header import (
    Rows,
    filled,
    name_score,
    named_header,
    names_text,
    shaped_header,
)
from bayes.files.detect.shapes import Shape, column_shapes

_SEPARATORS = "\t|,;"
_IN_PROSE = ",;"  # texts are full of these, so they prove little


@dataclass
class Layout:
    dialect: Dialect
    width: int
    header: list[str] | None
    above: list[Record]  # the header and all that precedes it
    shapes: Sequence[Shape] = ()
    share: float = 1.0  # of the sampled rows that have this width


def find_layout(text: str, suffix: str, wanted: Sequence[str], need_labels: bool) -> Layout | None:
    """The layout of a table, or None for one text a line.

    A name that ends in .csv or .tsv, or a need for labels, lowers the proof that a table needs.
    """
    own = {".csv": ",", ".tsv": "\t"}.get(suffix)
    expected = bool(own or wanted or need_labels)
    tables = [_table(text, mark, wanted) for mark in _SEPARATORS if mark in text]
    ranked = [(_rank(table, wanted, expected, need_labels), table) for table in tables if table]
    rank, best = max(ranked, key=lambda pair: pair[0], default=((), None))
    if rank:
        return best

    dialect = Dialect(own or ",", spill=0)
    records = _sample(text, dialect)
    rows = [dialect.fit(record.cells, 1) for record in records]
    at = named_header(rows, wanted)
    if at is not None and (own or wanted or not suffix):
        return Layout(dialect, 1, rows[at], records[: at + 1])
    # Quotes are CSV's own only if a separator or another quote never stands bare.
    bare = any(len(row.cells) > 1 or ('"' in row.cells[0] and not row.quoted) for row in records)
    return Layout(dialect, 1, None, []) if own and not bare else None


def _sample(text: str, dialect: Dialect) -> list[Record]:
    return list(islice(dialect.records(text), limits.SAMPLE_ROWS))


def _table(text: str, separator: str, wanted: Sequence[str]) -> Layout | None:
    """The table of two or more columns that this separator gives, believable or not."""
    dialect = _dialect(text, separator)
    records = _sample(text, dialect)
    rows = [record.cells[: limits.COLUMNS + 1] for record in records]
    at = named_header(rows, wanted)
    if at is None or len(rows[at]) < 2:
        at = shaped_header(rows)
    if at is None and len(rows[0]) == 1 and names_text(rows[0]):
        return None
    header, start = (None, 0) if at is None else (rows[at], at + 1)
    body = [row for row in rows[start:] if filled(row)]
    width = len(header) if header else mode([len(row) for row in body] or [0])
    if width < 2:
        return None

    quoted = sum(record.quoted for record in records)
    overflow = sum(len(dialect.fit(row, 2)) > 2 for row in body)
    if header:  # one row with a bare comma is a slip, to be named; several are a habit
        may_spill = width == 2 and (overflow > 1 or separator not in _IN_PROSE)
    else:
        may_spill = not _is_wide(body, width, separator == "\t" or bool(wanted or quoted))
    if may_spill and (spill := _spill(body)) is not None:
        width, dialect.spill = 2, spill
        dialect.quotes &= overflow <= 5 * quoted

    even = [cells for row in body if len(cells := dialect.fit(row, width)) == width]
    shapes = column_shapes(even, width)
    dialect.forms = [set() for _ in shapes]
    for column, shape in enumerate(shapes):
        if shape.could_be_labels or shape.numeric:
            dialect.learn(column, shape.counts)
    share = len(even) / len(body) if body else 1.0
    return Layout(dialect, width, header, records[:start], shapes, share)


def _rank(
    table: Layout, wanted: Sequence[str], expected: bool, need_labels: bool
) -> tuple[float, ...]:
    """How believable a table is. Empty if the text is better read as one text a line."""
    header, share = table.header or [], table.share
    named = name_score(header, wanted) > 1 and (expected or share >= 0.5)
    proof = 2 if names_text(header) else _proof(table)
    if not expected:
        believable = share >= 0.9 and proof == 2
    else:
        labelled = need_labels and table.dialect.spill is not None
        believable = names_text(header) or (share >= 0.6 and (proof > 0 or labelled))
    rare = table.dialect.separator not in _IN_PROSE
    return (named, round(share, 1), rare, proof, table.width) if named or believable else ()


def _dialect(text: str, separator: str) -> Dialect:
    dialect = Dialect(separator)
    records = _sample(text, dialect)
    if separator in _IN_PROSE:
        seconds = [row.cells[1] for row in records if filled(row.cells[1:2]) and not row.quoted]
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


def _proof(table: Layout) -> int:
    """2 if these columns can hardly be pieces of prose, 1 if they look like a table, else 0."""
    dialect, shapes = table.dialect, table.shapes
    rare = dialect.separator not in _IN_PROSE
    variety = max((len(shape.counts) for shape in shapes), default=0)
    for shape in [] if dialect.padded else shapes:
        # A file that is sorted by label shows only one, but in many rows.
        coded = (shape.numeric or shape.graded) and (len(shape.counts) > 1 or variety > 20)
        if coded or (rare and shape.repeats and len(shape.counts) < variety):
            return 2
    keyed = any(shape.repeats or (shape.values and not shape.wordiness) for shape in shapes)
    return int(bool(table.header) or keyed or rare)
