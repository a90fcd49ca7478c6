"""The worksheet's last column: what it takes to go on, beyond the labels themselves.

Each cell is a JSON object. An answered row's has its turn, and any check. The first row's also has
the categories, their words and the text columns. People edit these files, so nothing here is
needed, and what cannot be read is passed over.
"""

import json
from contextlib import suppress
from dataclasses import astuple
from typing import Any, NamedTuple

from bayes.files.names import PROGRESS
from bayes.teaching.lesson import Category, Check, Lesson

COLUMN = PROGRESS
_LONGEST = 16_000  # characters that are sure to fit a cell in Excel

Cell = dict[str, Any]


class Heading(NamedTuple):
    categories: list[Category]
    none: str
    text: list[str]


def write(cell: Cell) -> str:
    return json.dumps(cell, ensure_ascii=False, separators=(",", ":"))


def read(text: str | None) -> Cell:
    with suppress(ValueError, RecursionError):
        if isinstance(cell := json.loads(text or "{}"), dict):
            return cell
    return {}


def heading_cell(lesson: Lesson, text: list[str]) -> Cell:
    """With as many of each category's words as fit."""
    most = max(len(category.words) for category in lesson.categories)
    while True:
        listed = [[each.name, *each.words[:most]] for each in lesson.categories]
        cell = {"categories": listed, "none": lesson.none, "text": text}
        if len(write(cell)) <= _LONGEST or not most:
            return cell
        most //= 2


def row_cells(lesson: Lesson) -> dict[str, Cell]:
    cells: dict[str, Cell] = {each.text: {"turn": at} for at, each in enumerate(lesson.answers)}
    for check in lesson.checks:
        cells.setdefault(check.text, {})["check"] = astuple(check)[1:]
    return cells


def _all(kind: type, values: object) -> bool:
    return isinstance(values, list) and all(type(value) is kind for value in values)


def heading_of(cell: Cell) -> Heading | None:
    match cell:
        case {"categories": [*listed], "none": str(none), "text": text} if _all(str, text) and all(
            each and _all(str, each) for each in listed
        ):
            return Heading([Category(name, words) for name, *words in listed], none, text)
    return None


def turn_of(cell: Cell) -> float:
    """An answer that was typed into the file comes last."""
    return cell["turn"] if isinstance(cell.get("turn"), int) else float("inf")


def check_of(cell: Cell, text: str, categories: int) -> Check | None:
    def fits(labels: Any) -> bool:
        return labels is None or (_all(int, labels) and {*labels} <= {*range(categories)})

    match cell.get("check"):
        case [guess, float(sure) | int(sure), int(learned), answer] if fits(guess) and fits(answer):
            return (
                Check(text, guess, sure, learned, answer)
                if 0 <= sure <= 1 and 0 <= learned < 1e9
                else None
            )
    return None
