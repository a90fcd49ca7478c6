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
_NAMED = re.compile("date|time|created|posted|published|^day$|month|日期|时间|時間|月份")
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
    return pc.utf8_slice_codeunits(values, 0, 60).take(coded.indices)


def _readings(text: str) -> dict[str, date]:
    """The date that a text means in each order that can read it."""
    text = _NOISE.sub(" ", unicodedata.normalize("NFKC", text).lower()).strip()
    if re.fullmatch(r"[34]\d{4}", text):  # a spreadsheet's day number, from 1982 to 2036
        return dict.fromkeys(_ORDERS, date(1899, 12, 30) + timedelta(int(text)))
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", re.sub(r"^(\d\d)年", r"20\1年", text))
    parts = re.findall(r"\d+|[^\W\d_年月日号號]+", text)
    fixed = "ymd" if parts and len(parts[0]) == 4 and parts[0].isdecimal() else None
    for at, part in enumerate(parts):
        for number, month in enumerate(_MONTHS.split(), 1):
            if len(part) > 2 and month.startswith(part):
                parts[at], fixed = str(number), fixed or ("dmy" if at else "mdy")
    if len(parts) == 2 and 4 in map(len, parts):  # a month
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
    """The column that is mostly dates; of several, the one named as the text's, else the first."""
    found = []
    for name in table.column_names:
        key, column = name_key(name), table[name]
        filled = column.filter(arrays.from_numpy(~arrays.is_blank(column)))[:100]
        # Bare numbers may be orders, and 1.2.30 a version: they count only under a date's name.
        named = _NAMED.search(key)
        texts = without_time(filled).to_pylist()
        plain = [t for t in texts if t and (named or re.search(r"\d{4}\D|\D\d{4}|[/-].+[/-]", t))]
        if 2 * sum(map(bool, map(_readings, plain))) > len(texts):
            found += [] if _NOT_OF_THE_TEXT.search(key) else [name]
    return max(found, key=lambda name: bool(_ABOUT_THE_TEXT.search(name_key(name))), default=None)
