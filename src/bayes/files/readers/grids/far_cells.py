"""Close up the gaps in a workbook's sheets, since the library makes a grid out to the last cell."""

import io
import re
import shutil
from functools import cache, reduce
from zipfile import ZipFile, ZipInfo

import numpy as np
from lxml import etree

_SMALL_GRID = 500_000  # cells, at 32 bytes each
_SMALL_SHEET = 16 << 20  # bytes of XML that are searched even if they state no large size
_STATED = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
# The tags that place a cell with a value, or a merged one; and every tag that has a place.
_FILLED = re.compile(rb"<(?:\w+:)?(?:c(?: [^<>]*)?(?<!/)>|mergeCell [^<>]*)")
_PLACED = re.compile(rb"<(?:\w+:)?(?:c|row|mergeCell) [^<>]*")
_PLACE = re.compile(rb'(\br="|\bref="|(?<=\d):)([A-Z]{0,3})(\d{1,7})\b')


def closed_up(book: ZipFile) -> tuple[io.BytesIO | None, dict[str, np.ndarray]]:
    """A copy if any sheet is mostly gaps, and each such sheet's own numbers for its new rows."""
    sheets, numbers = {}, {}
    for name, entry in _sheets(book).items():
        with book.open(entry) as stream:
            stated = _STATED.search(stream.read(4096))
        large = stated and _column(stated[1]) * int(stated[2]) > entry.file_size
        if (large or entry.file_size < _SMALL_SHEET) and (found := _close_up(book.read(entry))):
            sheets[entry], numbers[name] = found
    if not sheets:
        return None, {}
    with ZipFile(data := io.BytesIO(), "w") as copy:
        for entry in book.infolist():
            source = io.BytesIO(sheets[entry]) if entry in sheets else book.open(entry)
            with source, copy.open(entry.filename, "w", force_zip64=True) as target:
                shutil.copyfileobj(source, target)
    return data, numbers


def _sheets(book: ZipFile) -> dict[str, ZipInfo]:
    def tags(path: str, tag: str) -> list[dict[str, str]]:
        parser = etree.XMLParser(resolve_entities=False, recover=True)
        root = etree.fromstring(book.read(path), parser) if path in book.namelist() else None
        found = [] if root is None else root.iter(f"{{*}}{tag}")
        return [{key.rpartition("}")[2]: value for key, value in x.items()} for x in found]

    entries = {entry.filename.removeprefix("xl/"): entry for entry in book.infolist()}
    links = tags("xl/_rels/workbook.xml.rels", "Relationship")
    paths = {x.get("Id"): x.get("Target", "").removeprefix("/xl/") for x in links}
    named = {x.get("name", ""): paths.get(x.get("id")) for x in tags("xl/workbook.xml", "sheet")}
    return {name: entries[path] for name, path in named.items() if path in entries}


def _close_up(xml: bytes) -> tuple[bytes, np.ndarray] | None:
    letters = set(re.findall(rb' r="([A-Z]{1,3})', xml))
    last = _PLACE.search(xml, xml.rfind(b"row ", 0, xml.rfind(b"sheetData>")))
    if not last or max(map(_column, letters), default=0) * int(last[3]) < max(
        _SMALL_GRID, len(xml)
    ):
        return None
    from xlsxwriter.utility import xl_col_to_name

    used: tuple[set[int], set[int]] = ({0}, {0})
    for tag in _FILLED.finditer(xml):
        if not (places := _PLACE.findall(tag[0])):  # it follows the last cell, wherever that is
            return None
        used[0].update(_column(place[1]) for place in places)
        used[1].update(int(place[2]) for place in places)
    # One blank row or column is left of each gap.
    columns, rows = (np.array(sorted(x | {at + 1 for at in x})[1:]) for x in used)

    def moved(place: re.Match[bytes]) -> bytes:
        column = xl_col_to_name(int(columns.searchsorted(_column(place[2])))) if place[2] else ""
        return place[1] + f"{column}{rows.searchsorted(int(place[3])) + 1}".encode()

    return _PLACED.sub(lambda tag: _PLACE.sub(moved, tag[0]), xml), rows


@cache
def _column(letters: bytes) -> int:
    return reduce(lambda number, code: 26 * number + code - ord("@"), letters, 0)
