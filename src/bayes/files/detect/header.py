"""Find the header among a table's first rows, below any title."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from statistics import mode

from bayes.files.detect.shapes import Shape, column_shapes, is_name, is_number
from bayes.files.names import LABEL_WORDS, MISSING, USUAL_NAMES, name_key, role
from bayes.labels import label_key

Rows = list[list[str]]

_SEARCHED_ROWS = 30


@dataclass
class Header:
    """A table's column names, of which there are none if it has no header."""

    names: list[str] = field(default_factory=list)
    start: int = 0  # the first row of data, from 0
    rows: Rows = field(default_factory=list)  # the one or more rows that it fills
    titles: int = 0  # the other rows before `start` that are not blank


def find_header(rows: Rows, wanted: Sequence[str]) -> Header:
    """The row with known names; else one unlike those below; else one that names some columns."""
    at = named_header(rows, wanted)
    for rule in _shaped_header, _partial_header:
        at = rule(rows) if at is None else at
    return Header() if at is None else header_at(rows, at, wanted)


def header_at(rows: Rows, at: int, wanted: Sequence[str]) -> Header:
    """The header whose chief row is known: with its other rows, and where the data starts."""
    end = at + 1
    while end < min(at + 3, len(rows) - 1) and _continues(rows[at], rows[end:]):
        end += 1
    above = rows[at - 1] if at else []
    gaps = any(a.strip() and not b.strip() for a, b in zip(above, rows[at], strict=False))
    first = at - (gaps and len(filled(above)) > 1 and all(map(_is_word, filled(above))))
    ranked = sorted(rows[at:end], key=lambda row: (-len(filled(row)), -name_score(row, wanted)))
    stacks = zip_longest(*ranked, *rows[first:at], fillvalue="")
    names = [next(filter(str.strip, stack), "") for stack in stacks]
    data = _data_above(rows[:first], rows[end:])
    titles = sum(bool(filled(row)) for row in rows[: first - data])
    return Header(names, first - data if data else end, rows[first:end], titles)


def filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def name_score(row: Sequence[str], wanted: Sequence[str]) -> int:
    """A point for each usual column name in a row, and two for one that the user asked for."""
    keys = set(map(name_key, row))
    asked = {name_key(name) for name in wanted if not name.isdecimal()}
    return len(keys & USUAL_NAMES) + 2 * len(keys & asked)


def names_text(row: Sequence[str]) -> bool:
    return any(role(cell) == "text" for cell in row)


def named_header(rows: Rows, wanted: Sequence[str]) -> int | None:
    """The row that holds the most known column names."""
    width = _usual_width(rows)
    best, most = None, 0
    for at, row in enumerate(rows[:_SEARCHED_ROWS]):
        cells = filled(row)
        score = name_score(cells, wanted)
        if score <= most:
            continue
        above = [other for other in rows[:at] if filled(other)]
        # A lone name may be a short text or a label, so it needs more to go on.
        at_top = not above or not filled(rows[at - 1])
        if len(cells) == 1:
            fits = width == 1 and (score > 1 or names_text(cells)) and (at_top or len(above) == 1)
        else:
            at_top = at_top or all(len(filled(other)) < len(cells) for other in above)
            likely = at_top and 2 * len(cells) > width and all(map(is_name, cells))
            fits = score > 1 or (likely and _could_head(rows[at:]))
        if fits:
            best, most = at, score
    return best


def _shaped_header(rows: Rows) -> int | None:
    """The first full row, if its cells are unlike the columns below them."""
    width = _usual_width(rows)
    full = (at for at, row in enumerate(rows) if len(filled(row)) >= max(2, width - 1))
    at = next(full, _SEARCHED_ROWS)
    if at >= _SEARCHED_ROWS:
        return None
    if filled(rows[at]) == [str(number) for number in range(len(filled(rows[at])))]:
        return at  # pandas numbers columns that have no names
    if not _could_head(rows[at:]):
        return None
    columns = list(zip(rows[at], column_shapes(rows[at + 1 :], len(rows[at])), strict=True))
    names = all(is_name(cell) or _asks(cell, below.values) for cell, below in columns)
    for cell, below in columns:
        much_longer = not below.short and below.length >= 4 * len(cell)
        wordy = below.closed and len(cell) > 2 * max(map(len, below.counts))  # over a few labels
        likely = wordy or (names and (below.closed or much_longer))
        if cell.strip() and (below.numeric or below.usual_labels or likely):
            return at
    return None


def _partial_header(rows: Rows) -> int | None:
    """A row that names only some of the columns, the text or the label among them."""
    for at, row in enumerate(rows[:_SEARCHED_ROWS]):
        cells = filled(row)
        if {"text", "label"} & set(map(role, cells)) and all(map(_is_word, cells)):
            return at if _could_head(rows[at:]) else None
        if len(cells) > 1:
            break
    return None


def _continues(header: list[str], rows: Rows) -> bool:
    """Whether the first of these rows is more of the header: names, units or questions."""
    row = rows[0]
    if sorted(map(name_key, row)) == sorted(map(name_key, header)):  # a repeat, not a second row
        return False
    if len(filled(header)) < 2:
        return False
    pairs = [(role(a), role(b)) for a, b in zip(header, row, strict=False)]
    renames = sum(b in ("text", "label") and a in (b, "") for a, b in pairs)
    if renames > 1 or not _could_head(rows):
        return renames > 1
    if renames or (name_score(row, []) > 1 and all(map(is_name, row))):
        return True
    if len(row) != len(header):
        return False
    columns = list(zip(row, column_shapes(rows[1:], len(row)), strict=True))
    units = sum(below.numeric and not re.search(r"^\W*\d|^$", cell) for cell, below in columns)
    return units > 1 or any(below.usual_labels and not is_name(cell) for cell, below in columns)


def _data_above(above: Rows, below: Rows) -> int:
    """How many rows right above a header are data, as when a file without one came first."""
    shapes = column_shapes(below, max(map(len, below), default=0))

    def fits(cell: str, shape: Shape) -> bool:
        usual = shape.usual_labels and label_key(cell) in LABEL_WORDS
        return usual or cell.strip() in shape.counts or (shape.numeric and is_number(cell))

    keys = [at for at, shape in enumerate(shapes) if shape.numeric or shape.could_be_labels]
    run: Rows = []
    for row in reversed(above):
        if len(row) != len(shapes) or len(filled(row)) < 2:
            break
        if not any(fits(row[at], shapes[at]) for at in keys):
            break
        run.append(row)
    details = all(map(is_name, chain(*run))) and len(run) < 3  # such as "Total,20"
    return 0 if details else len(run)


def _is_word(cell: str) -> bool:
    return is_name(cell) and not is_number(cell)


def _asks(cell: str, below: Sequence[str]) -> bool:
    """Whether a cell is a survey's question, above answers that are not questions."""
    asking = [value.rstrip().endswith(("?", "？")) for value in (cell, *below)]
    return asking[0] and sum(asking[1:]) <= 0.05 * len(below)


def _could_head(rows: Rows) -> bool:
    """Whether no cell of the first row is a value: a number, a label or a repeat from below."""
    below = [row for row in rows if row != rows[0]]
    for at, cell in enumerate(map(str.strip, rows[0])):
        repeated = any(row[at].strip() == cell for row in below if at < len(row))
        key = label_key(cell)
        if cell and (repeated or is_number(cell) or key in LABEL_WORDS or key in MISSING):
            return False
    return True


def _usual_width(rows: Rows) -> int:
    return mode([count for row in reversed(rows) if (count := len(filled(row)))] or [0])
