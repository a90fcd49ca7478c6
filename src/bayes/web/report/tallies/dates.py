"""Find a date column, and read its dates without guessing which number is the day."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from bayes.files import arrays
from bayes.files.names import name_key

DateOrder = Literal["dmy", "mdy", "ymd"]
_ORDERS = ("dmy", "mdy", "ymd")
_MONTHS = "january february march april may june july august september october november december"
_NAMED = re.compile(
    "date|time|created|posted|published|^day$|month|period|日期|时间|時間|月份|年月"
)
_ABOUT_THE_TEXT = re.compile("review|comment|creat|post|publish|评|評|发布|發布|发表")
_NOT_OF_THE_TEXT = re.compile("birth|dob$|regist|join|生日|出生|注册|註冊")
_CLOCK = (
    r"(?i)T?\d\d?[:：时]\d\d([:：分]\d\d)?([.,]\d+|秒|分)?"
    r"\s*([ap]m)?\s*(z|utc|gmt)?\s*([+-]\d\d:?\d*)?"
)
_NOISE = re.compile(
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(at|of|[a-z]{1,2}[sd]t)\b"
    r"|(星期|周|週).|[上下]午"
)
_QUARTER = re.compile(r"q([1-4])(?!\d)|第?([1-4一二三四])季度?")
_MONTH_NAMES = {
    month[:end]: str(number)
    for number, month in enumerate(_MONTHS.split(), 1)
    for end in range(3, len(month) + 1)
}
_RELATIVE = re.compile(
    r"\b(ago|yesterday|today|just now|last (week|month|year))\b"
    r"|[秒钟鐘时時天日周週期月年]前|[今昨前]天|刚刚|剛剛|上周|上个?月|去年"
)


class AmbiguousDates(Exception):
    """Holds a date that can be read in two ways."""


def without_time(column: pa.ChunkedArray) -> pa.Array:
    """Dates as typed, but few distinct ones. Each stays in its own time zone."""
    texts = arrays.as_text(column)
    coded = texts.dictionary_encode()
    values = coded.dictionary

    def all_match(pattern: str) -> bool:
        return pc.all(pc.match_substring_regex(values, f"^({pattern}|$)")).as_py()

    if all_match(r"\d{4}-\d\d-\d\d"):  # the commonest form, and ten times as fast
        values = pc.utf8_slice_codeunits(values, 0, 10)
    elif all_match(r"1\d{9}(\d{3}|\.\d+)?$"):  # Unix time, in seconds or milliseconds
        seconds = arrays.nullify(pc.utf8_slice_codeunits(values, 0, 10), arrays.is_blank(values))
        values = (
            seconds.cast(pa.int64()).cast(pa.timestamp("s")).cast(pa.date32()).cast(pa.string())
        )
    else:
        values = pc.replace_substring_regex(values, _CLOCK, " ")
        values = pc.replace_substring_regex(values, r"^(\d{8})\d{6}$|^(\d{5})\.\d+$", r"\1\2")
    return pc.utf8_slice_codeunits(values, 0, 100).take(coded.indices)


def _plain(text: str) -> str:
    return _NOISE.sub(" ", unicodedata.normalize("NFKC", text).lower()).strip()


def _parts(text: str) -> list[str]:
    """From the first number or month's name to the last, without the words around them."""
    parts = re.findall(r"\d+|[a-z]+|[^\W\d_a-z年月日号號]+", text)
    own = [at for at, part in enumerate(parts) if part.isdecimal() or part in _MONTH_NAMES]
    return parts[own[0] : own[-1] + 1] if own else []


def what_lacks(text: str) -> str | None:
    """Why a text that looks like a date cannot be one: "relative", or "no_year"."""
    if _RELATIVE.search(text.lower()):
        return "relative"
    parts = _parts(_plain(text))
    numbers = [_MONTH_NAMES.get(part, part) for part in parts]
    short = len(numbers) == 2 and all(re.fullmatch(r"[0-3]?\d", each) for each in numbers)
    return "no_year" if short else None


def _readings(text: str) -> dict[str, date]:
    """The date that a text means in each order that can read it. A period is its first day."""
    text = _plain(text)
    if re.fullmatch(r"[34]\d{4}", text):  # a spreadsheet's day number, from 1982 to 2036
        return dict.fromkeys(_ORDERS, date(1899, 12, 30) + timedelta(int(text)))
    text = re.sub(
        r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", re.sub(r"(?<!\d)(\d\d)年", r"20\1年", text)
    )
    text = re.sub(r"^(199\d|20\d\d)(\d\d)$", r"\1-\2", text)
    text = _QUARTER.sub(lambda q: f" {'1234一二三四'.index(q[1] or q[2]) % 4 * 3 + 1} ", text)
    parts = _parts(text)
    fixed = "ymd" if parts and len(parts[0]) == 4 and parts[0].isdecimal() else None
    # Amid other words, two bare numbers are no month: think of "iPhone 12 2020".
    is_month = "月" in text or not re.search(r"[^\W\d_年]", text)
    for at, part in enumerate(parts):
        if part in _MONTH_NAMES:
            parts[at], fixed, is_month = _MONTH_NAMES[part], fixed or ("dmy" if at else "mdy"), True
    if len(parts) == 2 and 4 in map(len, parts) and is_month:
        parts, fixed = [*sorted(parts, key=len, reverse=True), "1"], "ymd"
    found = {}
    for order in _ORDERS:
        with suppress(ValueError, OverflowError):
            typed = dict(zip(fixed or order, parts, strict=True))
            year = int(typed["y"])
            year += (2000 if year < 69 else 1900) if len(typed["y"]) == 2 else 0
            if 1900 < year < 2200:
                found[order] = date(year, int(typed["m"]), int(typed["d"]))
    return found


def read_dates(texts: Collection[str], order: DateOrder | None) -> dict[str, date]:
    """The texts that are dates. Without `order`, the column as a whole must leave one reading."""
    readings = {text: found for text in texts if (found := _readings(text))}
    if order:
        return {text: found[order] for text, found in readings.items() if order in found}
    orders = [each for each in _ORDERS if all(each in found for found in readings.values())]
    for text, found in readings.items():
        if len({found.get(each) for each in orders or _ORDERS}) > 1:
            raise AmbiguousDates(text.strip())
    return {text: found[orders[0]] for text, found in readings.items()}


def find_date_column(table: pa.Table) -> str | None:
    """The column that is mostly dates; of several, the one named as the text's, else the first.

    Failing that, one that is named as dates and holds incomplete ones, so that a note can say so.
    """
    found = {}
    for name in table.column_names:
        key, column = name_key(name), table[name]
        filled = column.filter(arrays.from_numpy(~arrays.is_blank(column)))[:100]
        # Bare numbers may be orders, and 1.2.30 a version: they count only under a date's name.
        named = _NAMED.search(key)
        texts = without_time(filled).to_pylist()
        plain = [t for t in texts if t and (named or re.search(r"\d{4}\D|\D\d{4}|[/-].+[/-]", t))]
        whole = [bool(_readings(text)) for text in plain]
        dated = [read or (named and what_lacks(t)) for read, t in zip(whole, plain, strict=True)]
        if 2 * sum(map(bool, dated)) > len(texts) and not _NOT_OF_THE_TEXT.search(key):
            found[name] = 2 * sum(whole) > len(texts), bool(_ABOUT_THE_TEXT.search(key))
    return max(found, key=found.__getitem__, default=None)
