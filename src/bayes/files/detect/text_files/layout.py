"""Tell from a text file's first lines whether it is a table, and how that is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode
from typing import NamedTuple

from bayes.files import limits
from bayes.files.detect.header import (
    Header,
    Rows,
    filled,
    find_header,
    header_at,
    name_score,
    named_header,
    names_text,
)
from bayes.files.detect.shapes import Shape, column_shapes
from bayes.files.detect.text_files.dialect import Dialect, Record
from bayes.files.detect.text_files.separators import label_and_text, long_separator
from bayes.files.detect.totals import foot_start
from bayes.files.detect.votes import NEARLY_ALL, most, nearly_all
from bayes.files.names import asked_labels, asked_names, role
from bayes.files.read_options import ReadOptions

_SEPARATORS = "\t|,;｜\x01"
_START = 200_000  # characters, which are enough to show a habit
_IN_PROSE = (",", ";")  # texts are full of these, so they prove little


@dataclass
class Layout:
    dialect: Dialect
    width: int
    header: Header
    offset: int = 0  # of the first row of data
    shapes: Sequence[Shape] = ()
    share: float = 1.0  # of the sampled rows that have this width


class _Rank(NamedTuple):
    """How believable a table is."""

    named: bool
    share: float
    rare: bool
    proof: int
    width: int


def find_layout(text: str, suffix: str, options: ReadOptions, need_labels: bool) -> Layout | None:
    """The layout of a table, or None for one text a line.

    A name that ends in .csv or .tsv, or a need for labels, lowers the proof that a table needs.
    """
    own, wanted = {".csv": ",", ".tsv": "\t"}.get(suffix), asked_names(options)
    expected = bool(own or wanted or need_labels)
    long = long_separator(text[:_START])
    rest = text.replace(long, "") if long else text  # the bars of ||| are no separators alone
    short = [mark for mark in _SEPARATORS if 2 * rest.count(mark) > text.count(mark)]
    tables = filter(None, (_table(text, mark, wanted) for mark in filter(None, [*short, long])))
    ranked = [(rank, x) for x in tables if (rank := _rank(x, wanted, expected, need_labels))]
    rank, best = max(ranked, key=lambda pair: pair[0], default=(None, None))
    if rank and (rank.named or rank.proof == 2 or (rank.rare and rank.share == 1)):
        return best
    asked = ",".join(asked_labels(options))
    if pairs := label_and_text(text, *((None, False) if best else (asked, need_labels))):
        first = next(pairs.records(text))
        if name_score(names := pairs.fit(first.cells, 2), wanted) > 1:
            return Layout(pairs, 2, Header(names, 1, [names]), first.end)
        return Layout(pairs, 2, Header())
    return best or _one_column(text, own, wanted, suffix)


def _one_column(text: str, own: str | None, wanted: Sequence[str], suffix: str) -> Layout | None:
    dialect = Dialect(own or ",", spill=0)
    dialect.learn_escapes(text[:_START].encode() + b"\n" if own else b"")
    records = _sample(text, dialect)
    rows = [dialect.fit(record.cells, 1) for record in records]
    at = named_header(rows, wanted)
    if at is not None and (own or wanted or not suffix):
        return Layout(dialect, 1, header_at(rows, at, wanted), records[at].end)
    # Quotes are CSV's own only if a separator or another quote never stands bare.
    bare = any(len(row.cells) > 1 or ('"' in row.cells[0] and not row.quoted) for row in records)
    return Layout(dialect, 1, Header()) if own and not bare else None


def _sample(text: str, dialect: Dialect) -> list[Record]:
    return list(islice(dialect.records(text), limits.SAMPLE_ROWS))


def _table(text: str, separator: str, wanted: Sequence[str]) -> Layout | None:
    """The table of two or more columns that this separator gives, believable or not."""
    dialect = _dialect(text, separator)
    records = _sample(text, dialect)
    rows = [record.cells[: limits.COLUMNS + 1] for record in records]
    rows = rows[: foot_start(rows)]
    header = find_header(rows, wanted)
    body = [row for row in rows[header.start :] if filled(row)]
    header.names = _widened(header.names, body)
    width = len(header.names) or mode([len(row) for row in body] or [0])
    if width < 2:
        return None

    quoted = sum(record.quoted for record in records)
    overflow = sum(len(dialect.fit(row, 2)) > 2 for row in body)
    if header.names:  # one row with a bare comma is a slip, to be named; several are a habit
        may_spill = width == 2 and (overflow > 1 or separator not in _IN_PROSE)
    else:
        deliberate = separator not in (*_IN_PROSE, "|", "｜") or bool(wanted or quoted)
        may_spill = not _is_wide(body, width, deliberate)
    if may_spill and (spill := _spill(body)) is not None:
        if header.names and _are_labels(body, spill):
            spill = 1 - spill
        width, dialect.spill = 2, spill
        dialect.quotes &= overflow <= 5 * quoted

    even = [cells for row in body if len(cells := dialect.fit(row, width)) == width]
    shapes = column_shapes(even, width)
    dialect.forms = [set() for _ in shapes]
    for column, shape in enumerate(shapes):
        if shape.could_be_labels or shape.numeric:
            dialect.learn(column, shape.counts)
    share = len(even) / len(body) if body else 1.0
    offset = records[header.start - 1].end if header.start else 0
    return Layout(dialect, width, header, offset, shapes, share)


def _widened(names: list[str], body: Rows) -> list[str]:
    """A header that is shorter than every row, with blanks over the columns that have no wording.

    They go after it, or before it as in R, whichever leaves the text's name over wording.
    """
    width = min(map(len, body), default=0)
    blanks, shapes = [""] * (width - len(names)), column_shapes(body, width)
    for wide in (names + blanks, blanks + names) if names and blanks else ():
        columns = list(zip(wide, shapes, strict=True))
        bare = all(name or (shape.values and not shape.wordiness) for name, shape in columns)
        if bare and all(shape.wordiness for name, shape in columns if role(name) == "text"):
            return wide
    return names


def _rank(table: Layout, wanted: Sequence[str], expected: bool, need_labels: bool) -> _Rank | None:
    """None if the text is better read as one text a line."""
    header, share, separator = table.header.names, table.share, table.dialect.separator
    even = share > 0.5
    named = name_score(header, wanted) > 1 and (expected or even)
    proof = 2 if names_text(header) else _proof(table)
    if not expected:
        believable = share >= NEARLY_ALL and (proof == 2 or len(separator) > 1)
    else:
        labelled = need_labels and table.dialect.spill is not None
        believable = names_text(header) or (even and (proof > 0 or labelled))
    rare = separator not in _IN_PROSE and (len(separator) == 1 or proof == 2)
    rank = _Rank(named, round(share, 1), rare, proof, table.width)
    return rank if named or believable else None


def _dialect(text: str, separator: str) -> Dialect:
    dialect = Dialect(separator)
    dialect.learn_escapes(text[:_START].encode() + b"\n")
    records = _sample(text, dialect)
    if separator in _IN_PROSE:
        seconds = [row.cells[1] for row in records if filled(row.cells[1:2]) and not row.quoted]
        return replace(dialect, padded=nearly_all(cell.startswith(" ") for cell in seconds))
    # Tabs and bars are often written with no quoting at all, and then every quote is text.
    bare = sum('"' in "".join(row.cells) for row in records if not row.quoted)
    return replace(dialect, quotes=dialect.escaped or bare <= sum(row.quoted for row in records))


def _is_wide(body: Rows, width: int, deliberate: bool) -> bool:
    """Whether rows with no header have over two columns, and not just separators in their text."""
    even = [row for row in body if len(row) == width]
    if width < 3 or not most(len(row) == width for row in body):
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


def _are_labels(body: Rows, text: int) -> bool:
    """Whether the surplus cells of two columns are more labels, and not more of the text."""
    labels = {row[text - 1].strip() for row in body}
    return most(cell in labels for row in body for cell in filled(row[1:-1]))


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
    return int(bool(table.header.names) or keyed or rare)
