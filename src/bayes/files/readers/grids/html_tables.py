"""The tables of a web page, which back offices export under the name .xls."""

import re
from collections.abc import Mapping
from contextlib import suppress

import pyarrow as pa
from lxml import etree

from bayes.files import limits
from bayes.files.arrays import strings
from bayes.files.inputs import Input
from bayes.files.names import chosen_sheet
from bayes.files.part import Part, text_schema
from bayes.files.read_options import ReadOptions
from bayes.files.readers.decoding import measure, utf8_blocks
from bayes.files.readers.grids.sheets import Sheet, open_sheets
from bayes.messages import Message

_BREAKS = {"br", "p", "div", "li"}
_UNSEEN = {"script", "style", "template", "tfoot"}  # a table's footer holds totals and links
_WRAP = re.compile(r"(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*")  # in the page's source, not in its text
_BREAK = "\0"  # the parser lets no NUL through
_MOST_TABLES = 1000


def open_html(file: Input, options: ReadOptions) -> Part:
    measure(file, limits.HTML_BYTES, "files.html_large")
    page = _Page(file)
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True, no_network=True)
    for block in utf8_blocks(file):
        for start in range(0, len(block), 1 << 16):  # a refusal stops the parser only between feeds
            parser.feed(block[start : start + (1 << 16)])
    parser.close()
    if not (tables := [table for table in page.tables if table.columns]):
        raise file.error(Message("files.html_no_table"))
    sheets = {str(number): table.sheet() for number, table in enumerate(tables, 1)}
    names = chosen_sheet(sheets, options, file.name) or sheets
    return open_sheets(file, {name: sheets[name] for name in names}, options)


class _Table:
    """A table as its tags arrive."""

    def __init__(self) -> None:
        self.columns: dict[int, tuple[list[int], list[str]]] = {}  # filled rows, and their texts
        self.merges: list[tuple[int, int, int]] = []
        self.height = self.width = 0
        self.pieces: list[str] | None = None  # of the open cell
        self._in_row = False
        self._column = self._next = 0
        self._spans: dict[int, tuple[int, int]] = {}  # from above: a column's last row, and width

    def start_row(self) -> None:
        self.end_cell()
        self.height, self._next, self._in_row = self.height + 1, 0, True

    def end_row(self) -> None:
        self.end_cell()
        self._in_row = False

    def start_cell(self, across: int, down: int) -> None:
        self.end_cell()
        if not self._in_row:
            self.start_row()
        while (span := self._spans.get(self._next)) and span[0] >= self.height - 1:
            self._next += span[1]
        self._column, self.pieces = self._next, []
        self._next += across
        self.width = max(self.width, self._column + 1)
        if down > 1:
            self._spans[self._column] = self.height + down - 2, across
            self.merges.append((self._column, self.height - 1, self.height + down - 2))

    def end_cell(self) -> None:
        if self.pieces:
            lines = _WRAP.sub(" ", "".join(self.pieces)).split(_BREAK)
            if text := "\n".join(filter(None, map(str.strip, lines))):
                rows, texts = self.columns.setdefault(self._column, ([], []))
                rows.append(self.height - 1)
                texts.append(text)
        self.pieces = None

    def sheet(self) -> Sheet:
        columns = []
        for at in range(self.width):
            cells: list[str | None] = [None] * self.height
            for row, text in zip(*self.columns.pop(at, ([], [])), strict=True):
                cells[row] = text
            columns.append(strings(cells))
        schema = text_schema(map(str, range(self.width)))
        return Sheet(pa.Table.from_arrays(columns, schema=schema), self.merges)


class _Page:
    """Takes the parser's events. No tree is built, and nothing is fetched or run."""

    def __init__(self, file: Input) -> None:
        self.tables: list[_Table] = []
        self._file = file
        self._open: list[_Table] = []
        self._depth = self._unseen = self._cells = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        self._check(self._depth, limits.HTML_DEPTH, "files.html_deep")
        self._unseen += tag in _UNSEEN
        if tag == "tfoot":
            self._file.note(Message("files.footer"))
        if self._unseen:
            return
        if tag == "table":
            self._open.append(_Table())
            self.tables.append(self._open[-1])
            self._check(len(self.tables), _MOST_TABLES, "files.html_tables")
        elif tag in _BREAKS:
            self.data(_BREAK)
        elif self._open and tag in ("tr", "td", "th"):
            table = self._open[-1]
            self._cells -= table.height * max(table.width, 1)
            if tag == "tr":
                table.start_row()
            else:
                table.start_cell(_span(attributes, "colspan"), _span(attributes, "rowspan"))
            self._cells += table.height * max(table.width, 1)
            self._check(table.width, limits.COLUMNS, "files.too_wide")
            self._check(self._cells, limits.HTML_CELLS, "files.html_cells")

    def end(self, tag: str) -> None:
        self._depth -= 1
        if self._unseen:
            self._unseen -= tag in _UNSEEN
        elif tag in _BREAKS:
            self.data(_BREAK)
        elif self._open and tag in ("td", "th"):
            self._open[-1].end_cell()
        elif self._open and tag in ("tr", "table"):
            (self._open.pop() if tag == "table" else self._open[-1]).end_row()

    def data(self, text: str) -> None:
        if self._open and not self._unseen and (pieces := self._open[-1].pieces) is not None:
            pieces.append(text)

    def close(self) -> None:
        """The parser calls this, having ended every open tag."""

    def _check(self, count: int, most: int, refusal: str) -> None:
        if count > most:
            raise self._file.error(Message(refusal, n=most))


def _span(attributes: Mapping[str, str], name: str) -> int:
    if name in attributes:
        with suppress(ValueError):
            return min(max(int(attributes[name]), 1), limits.HTML_CELLS)
    return 1
