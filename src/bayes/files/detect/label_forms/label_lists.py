"""Several labels in one cell: typed as a list, or joined by a mark."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from bayes.files.arrays import from_json
from bayes.files.detect.nested import cell_text
from bayes.files.detect.shapes import is_number
from bayes.files.detect.votes import most
from bayes.files.names import FASTTEXT_MARK
from bayes.labels import label_key

LIST_MARKS = "|┋\n\t;、,#"
NAME_MARKS = "/\\+&:·~^@ "  # as in Sci/Tech and very good, so it takes more to split at these
_LOOKALIKES = {"|": "丨", "·": "・•", " ": "\u3000\xa0"}  # besides each mark's full-width form
_DECIMAL_COMMA = re.compile(r"\d,[05]|-?0,\d{2,}")
_COMMAS = ",，、;；|｜"
_QUOTED = r"""(?:u|np\.str_\()?(?:"([^"]*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’)\)?"""
_QUOTES = re.compile(rf"(?:{_QUOTED}[\s{_COMMAS}]*)+")
_ITEM = re.compile(rf"{_QUOTED}|([\d.]+(?=[\d. ]*$)|[^\s{_COMMAS}][^{_COMMAS}]*)")
_BRACKETS = ("[]", "{}", "()", "【】", "［］", "（）", "<>")
_ANY_BRACKET = re.escape("".join(_BRACKETS))
_BRACKETED = re.compile(
    rf"[{re.escape(''.join(x[0] for x in _BRACKETS))}]([^{_ANY_BRACKET}]*)"
    rf"[{re.escape(''.join(x[1] for x in _BRACKETS))}][\s{_COMMAS}]*"
)
_NESTED = re.compile(r"""\[\s*[\[{(]|\{\s*(["']).*?\1\s*:""")


def is_structure(cell: str) -> bool:
    """Whether a cell holds more than labels, as the spans of named entities do."""
    return bool(_NESTED.match(cell)) and typed_list(cell) is None


def typed_list(cell: str) -> list[str] | None:
    """The labels in a cell that is written as a list, or None for any other cell."""
    if cell.startswith(FASTTEXT_MARK):
        items = [label.strip(" ,") for label in cell.split(FASTTEXT_MARK)]
    elif cell[-1:].isalnum():
        return None
    elif not _BRACKETED.sub("", cell) and _BRACKETED.findall(cell)[1:]:
        items = _BRACKETED.findall(cell)
    else:
        value = from_json(cell)
        if isinstance(value, str) and value != cell:  # a lone string among JSON's lists
            value = [value]
        elif isinstance(value, dict):
            value = value.get("choices")  # in Label Studio's CSV
        if isinstance(value, list) and not any(isinstance(x, list | dict) for x in value):
            items = [cell_text(item) or "" for item in value]
        elif not _NESTED.match(cell) and (inner := _list_body(cell)) is not None:
            items = list(map("".join, _ITEM.findall(inner)))
        else:
            return None
    return list(filter(None, map(str.strip, items)))


def _list_body(cell: str) -> str | None:
    """The items of a list as people, Python, NumPy, R, Spark or PostgreSQL write it."""
    bare = re.sub(r"^(c|set)(?=\()", "", cell)
    if bare[:1] + bare[-1:] not in _BRACKETS:
        return cell if _QUOTES.fullmatch(cell) and _ITEM.findall(cell)[1:] else None
    inner = bare[1:-1].strip()
    numbers = bare[0] == "[" and re.match(r"[\d-]", inner)
    several = not set(inner).isdisjoint(_COMMAS)  # [smile] alone may be a label
    return inner if not inner or numbers or several or _QUOTES.match(inner) else None


def cut_at(marks: Sequence[str], cell: str) -> list[str]:
    pattern = "|".join(map(_pattern, marks))
    return list(filter(None, map(str.strip, re.split(pattern, cell) if marks else [cell])))


def _pattern(mark: str) -> str:
    wide = chr(ord(mark) + 0xFEE0) if len(mark) == 1 and "!" <= mark <= "~" else ""
    return "|".join(map(re.escape, [mark, *wide, *_LOOKALIKES.get(mark, "")]))


@dataclass(frozen=True)
class Joining:
    """How a column writes several labels, if it does."""

    marks: tuple[str, ...] = ()
    lists: bool = False  # some cell is a list of two or more
    example: str = ""  # a cell of several labels, or one that may be
    doubt: str = ""  # a mark that may or may not join labels
    kept: str = ""  # a mark that seems to be part of the labels' names

    def parts(self, cell: str) -> list[str]:
        if (listed := typed_list(cell)) is not None:
            return listed
        if self.lists and (match := _BRACKETED.fullmatch(cell) or _QUOTES.fullmatch(cell)):
            return cut_at((), "".join(match.groups("")))
        return cut_at(self.marks, cell)


def find_joining(
    cells: Iterable[str], is_whole: Callable[[str], bool], classes: Iterable[str], several: bool
) -> Joining:
    """Judge by a column's distinct cells. `several` says that rows may have several `classes`."""
    lists = {cell: typed_list(cell) for cell in cells if not is_whole(cell)}
    listed = [cell for cell, items in lists.items() if items and items[1:]]
    plain = [cell for cell, items in lists.items() if items is None and not is_structure(cell)]
    plain = [cell for cell in plain if several or not _DECIMAL_COMMA.fullmatch(cell)]
    classes = list(classes)
    alone = set(map(label_key, chain(plain, classes, *filter(None, lists.values()))))
    splits: dict[str, str] = {}  # each mark with a cell that holds it
    doubts, kept = {}, {}
    for mark in LIST_MARKS + NAME_MARKS:
        holds = re.compile(_pattern(mark)).search
        cut = {cell: cut_at([mark], cell) for cell in filter(holds, plain)}
        if not (joined := [cell for cell, parts in cut.items() if parts[1:]]):
            continue
        alone.update(label_key(parts[0]) for parts in cut.values() if len(parts) == 1)  # as in "a;"
        rows = [tuple(map(label_key, cut[cell])) for cell in joined]
        numbers = not several and all(is_number(part) for cell in joined for part in cut[cell])
        parts = list(chain(*rows))
        if mark in NAME_MARKS or (not several and (splits or listed)):  # likelier part of a name
            joins = most(map(alone.issuperset, rows))
            may_join = not numbers and len(rows) >= len(set(parts)) and _moves(rows)
        elif several:
            joins, may_join = not any(map(holds, classes)) or most(x in alone for x in parts), False
        else:
            both_orders = len(set(map(frozenset, rows))) < len(set(rows))
            some = not alone.isdisjoint(parts)
            joins = most(x in alone for x in parts) or (_moves(rows) and (some or not both_orders))
            may_join = some or both_orders
        if joins and not numbers:
            splits[mark] = joined[0]
            plain = list(dict.fromkeys(part for cell in plain for part in cut_at([mark], cell)))
            alone.update(map(label_key, plain))
        elif may_join:
            doubts[mark] = joined[0]
        elif joins or (mark in LIST_MARKS and not numbers):
            kept[mark] = joined[0]
    if splits or listed:
        return Joining(tuple(splits), bool(listed), [*listed, *splits.values()][0])
    mark, example = [*doubts.items(), *kept.items(), ("", "")][0]
    return Joining(example=example, doubt=mark) if doubts else Joining(example=example, kept=mark)


def _moves(rows: list[tuple[str | None, ...]]) -> bool:
    """Whether most parts stand at several places, as the levels of a hierarchy do not."""
    places = Counter(key for _, key in {place for row in rows for place in enumerate(row)})
    return most(places[key] > 1 for key in chain(*rows))
