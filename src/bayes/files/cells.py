"""Numbers and dates that travel through a table as text, and get their types back in a workbook.

A column of a sheet may mix 00123, 42 and a date, which no Arrow type holds. So readers give text,
and mark each column with the kinds of value that its text may stand for.
"""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa

Value = tuple[Any, str]  # with the number format that shows it as it was typed

TEXT_KINDS = ("plain number", "date")  # in a format that has no types, such as CSV
SHEET_KINDS = ("number", "date", "clock", "truth")
DIGITS = 15  # Excel shows no more of a number

_MARK = b"bayes.cells"
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.([0-9]{1,30}))?")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T](\d\d:\d\d)(:\d\d)?(\.\d{1,3})?0*)?", re.ASCII)
_CLOCK = re.compile(r"(\d{2,7}):(\d\d):(\d\d(?:\.\d+)?)", re.ASCII)
_FIRST_DAY = datetime(1900, 3, 1)  # Excel's calendar is wrong before it


def show(value: object) -> str:
    """A workbook's cell as text, from which `SHEET_KINDS` read the same value."""
    if isinstance(value, float):
        text = repr(value)
        return f"{Decimal(text):.0f}" if "e+" in text else text.removesuffix(".0")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, timedelta):
        hours, rest = divmod(abs(value), timedelta(hours=1))
        return f"{'-' * (value.days < 0)}{hours:02}{show((datetime.min + rest).time())[2:]}"
    if isinstance(value, datetime | time):
        return value.isoformat(timespec="milliseconds").removesuffix(".000").replace("T", " ")
    return value.isoformat() if isinstance(value, date) else str(value)


def marked(field: pa.Field, kinds: Iterable[str], but: Iterable[str] = ()) -> pa.Field:
    """A column whose cells are of these kinds if they look so, `but` for some that are text."""
    return field.with_metadata({_MARK: json.dumps([list(kinds), list(but)])})


def mark_of(field: pa.Field) -> tuple[list[str], set[str]]:
    kinds, but = json.loads((field.metadata or {}).get(_MARK, "[[], []]"))
    return kinds, set(but)


def unmarked(schema: pa.Schema) -> pa.Schema:
    return pa.schema([f.remove_metadata() if _MARK in (f.metadata or ()) else f for f in schema])


def value_of(text: str, kinds: Iterable[str]) -> Value | None:
    """What a cell stands for, or None if it is text."""
    for kind in kinds:
        if value := _PARSERS[kind](text):
            return value
    return None


def number(value: float) -> Value:
    """Without a format, Excel shows 12 digits or more as 1.23E+11."""
    return value, "0" if 1e11 <= abs(value) < 10**DIGITS and value % 1 == 0 else ""


def _plain_number(text: str) -> Value | None:
    if not (match := _PLAIN_NUMBER.fullmatch(text)) or Decimal(repr(float(text))) != Decimal(text):
        return None
    return (float(text), f"0.{'0' * len(match[1])}") if match[1] else number(float(text))


def _date(text: str) -> Value | None:
    if match := _DATE.fullmatch(text):
        with suppress(ValueError):
            if (moment := datetime.fromisoformat(text)) >= _FIRST_DAY:
                parts = zip((" hh:mm", ":ss", ".000"), match.groups(), strict=True)
                return moment, "yyyy-mm-dd" + "".join(form for form, typed in parts if typed)
    return None


def _clock(text: str) -> Value | None:
    if not (match := _CLOCK.fullmatch(text)):
        return None
    span = timedelta(hours=int(match[1]), minutes=int(match[2]), seconds=float(match[3]))
    return span, "[h]:mm:ss" if span.days else "hh:mm:ss"


_PARSERS: dict[str, Callable[[str], Value | None]] = {
    "plain number": _plain_number,
    "number": lambda text: number(float(text)) if _NUMBER.fullmatch(text) else None,
    "date": _date,
    "clock": _clock,
    "truth": {"true": (True, ""), "false": (False, "")}.get,
}
