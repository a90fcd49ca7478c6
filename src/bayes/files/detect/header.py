"""Find the header among a table's first rows, below any title."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from statistics import mode

from bayes.files.detect.label_forms.indicators import are_ticks
from bayes.files.detect.shapes import Shape, column_shapes, is_name, is_number, is_word
from bayes.files.detect.votes import nearly_all
from bayes.files.names import LABEL_WORDS, MISSING, USUAL_NAMES, name_key, role
from bayes.labels import label_key

Rows = list[list[str]]

_SEARCHED_ROWS, _HEADER_ROWS = 30, 3
_RULE = re.compile(r':?-{3,}:?|\{"ImportId":.*')  # ends a header in Markdown, and in Qualtrics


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
    first = at - 1 if at and _fills_gaps(rows[at - 1], rows[at]) else at
    last = min(at + _HEADER_ROWS, len(rows) - 1)
    end = max((row + 1 for row in range(at + 1, last) if _is_rule(rows[row])), default=at + 1)
    while end < last and _continues(rows[at], rows[end:]):
        end += 1
    # Each column takes its name from the fullest of the header's rows that gives it one.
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
    """The first row with the most known column names, among those that stand as a header does."""
    scores = {at: name_score(filled(row), wanted) for at, row in enumerate(rows[:_SEARCHED_ROWS])}
    best_first = sorted(filter(scores.get, scores), key=lambda at: -scores[at])
    return next((at for at in best_first if _stands_as_header(rows, at, scores[at])), None)


def _stands_as_header(rows: Rows, at: int, score: int) -> bool:
    """Two known names are proof. One may be a short text or a label, so it must top the table."""
    cells, width = filled(rows[at]), _usual_width(rows)
    above = [len(filled(row)) for row in rows[:at] if filled(row)]
    apart = not above or not filled(rows[at - 1])
    if len(cells) == 1:  # over a list, with at most a title right above it
        return width == 1 and (score > 1 or names_text(cells)) and (apart or len(above) == 1)
    if score > 1:
        return True
    on_top = apart or max(above) < len(cells)
    return on_top and 2 * len(cells) > width and all(map(is_name, cells)) and _could_head(rows[at:])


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
    return at if any(_is_unlike(cell, below, names) for cell, below in columns) else None


def _is_unlike(cell: str, below: Shape, among_names: bool) -> bool:
    """Whether a cell, which is no number or usual label, cannot be one of those below it."""
    if not cell.strip():
        return False
    if below.numeric or below.usual_labels:
        return True
    if below.short and below.varies and below.few:  # a few labels
        return among_names or len(cell) > 2 * max(map(len, below.counts))
    return among_names and not below.short and below.length >= 4 * len(cell)


def _partial_header(rows: Rows) -> int | None:
    """A row that names only some of the columns, the text or the label among them."""
    for at, row in enumerate(rows[:_SEARCHED_ROWS]):
        cells = filled(row)
        if {"text", "label"} & set(map(role, cells)) and all(map(is_word, cells)):
            return at if _could_head(rows[at:]) else None
        if len(cells) > 1:
            break
    return None


def _fills_gaps(above: list[str], header: list[str]) -> bool:
    """Whether the row above a header names a column that the header leaves blank."""
    gaps = any(a.strip() and not b.strip() for a, b in zip(above, header, strict=False))
    return gaps and len(filled(above)) > 1 and all(map(is_word, filled(above)))


def _is_rule(row: list[str]) -> bool:
    return len(filled(row)) > 1 and all(map(_RULE.fullmatch, filled(row)))


def _continues(header: list[str], rows: Rows) -> bool:
    """Whether the first of these rows is more of the header, and no repeat of it."""
    row = rows[0]
    if len(filled(header)) < 2 or sorted(map(name_key, row)) == sorted(map(name_key, header)):
        return False
    pairs = zip(map(role, header), map(role, row), strict=False)
    renames = sum(lower in ("text", "label") and upper in (lower, "") for upper, lower in pairs)
    if renames > 1:  # as label,text below 标签,评论
        return True
    named = renames or (name_score(row, []) > 1 and all(map(is_name, row)))
    return _could_head(rows) and bool(named or (len(row) == len(header) and _explains(rows)))


def _explains(rows: Rows) -> bool:
    """Whether the first row has units over columns of numbers, or a question over labels."""
    columns = list(zip(rows[0], column_shapes(rows[1:], len(rows[0])), strict=True))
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


def _asks(cell: str, below: Sequence[str]) -> bool:
    """Whether a cell is a survey's question, above answers that are not questions."""
    asking = [value.rstrip().endswith(("?", "？")) for value in (cell, *below)]
    return asking[0] and nearly_all(not asks for asks in asking[1:])


def _could_head(rows: Rows) -> bool:
    """Whether no cell of the first row is a value: a number, a label or a repeat from below."""
    below = [row for row in rows if row != rows[0]]
    for at, cell in enumerate(map(str.strip, rows[0])):
        column, key = {row[at].strip() for row in below if at < len(row)}, label_key(cell)
        # "spam" over 0s and 1s is their name.
        label = key in LABEL_WORDS and not (are_ticks(column) and not are_ticks([cell]))
        if cell and (cell in column or is_number(cell) or label or key in MISSING):
            return False
    return True


def _usual_width(rows: Rows) -> int:
    return mode([count for row in reversed(rows) if (count := len(filled(row)))] or [0])
