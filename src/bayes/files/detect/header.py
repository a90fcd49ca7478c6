"""Find the header among a table's first rows, below any title."""

from collections.abc import Sequence
from itertools import chain
from statistics import mode

from bayes.files.detect.shapes import column_shapes, is_name, is_number
from bayes.files.names import LABEL_NAMES, LABEL_WORDS, OTHER_NAMES, TEXT_NAMES, name_key
from bayes.labels import label_key

Rows = list[list[str]]

_SEARCHED_ROWS = 30
_TEXT_NAMES = frozenset(chain(*TEXT_NAMES))
_NAMES = _TEXT_NAMES.union(*LABEL_NAMES, OTHER_NAMES)


def filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def name_score(row: Sequence[str], wanted: Sequence[str]) -> int:
    """A point for each usual column name in a row, and two for one that the user asked for."""
    keys = set(map(name_key, row))
    asked = {name_key(name) for name in wanted if not name.isdecimal()}
    return len(keys & _NAMES) + 2 * len(keys & asked)


def names_text(row: Sequence[str]) -> bool:
    return any(name_key(cell) in _TEXT_NAMES for cell in row)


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
            alone = width == 1 or len(row) > 1 == len(filled(row[1:]))  # beside a pandas index
            fits = alone and (score > 1 or names_text(cells)) and (at_top or len(above) == 1)
        else:
            at_top = at_top or all(len(filled(other)) < len(cells) for other in above)
            likely = at_top and 2 * len(cells) > width and all(map(is_name, cells))
            fits = score > 1 or (likely and _could_head(rows[at:]))
        if fits:
            best, most = at, score
    return best


def shaped_header(rows: Rows) -> int | None:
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


def _asks(cell: str, below: Sequence[str]) -> bool:
    """Whether a cell is a survey's question, above answers that are not questions."""
    asking = [value.rstrip().endswith(("?", "？")) for value in (cell, *below)]
    return asking[0] and sum(asking[1:]) <= 0.05 * len(below)


def _could_head(rows: Rows) -> bool:
    """Whether no cell of the first row is a value: a number, a label or a repeat from below."""
    below = [row for row in rows if row != rows[0]]
    for at, cell in enumerate(map(str.strip, rows[0])):
        repeated = any(row[at].strip() == cell for row in below if at < len(row))
        if cell and (repeated or is_number(cell) or label_key(cell) in LABEL_WORDS):
            return False
    return True


def _usual_width(rows: Rows) -> int:
    return mode([count for row in reversed(rows) if (count := len(filled(row)))] or [0])
