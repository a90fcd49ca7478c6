"""Split delimited text into rows so that a stray quote swallows nothing.

This is the careful path, for samples and untidy chunks. Tidy chunks go to PyArrow.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_BREAK = r"(?:\r\n?|\n)"


class Record(NamedTuple):
    cells: list[str]
    end: int  # offset of the next record
    quoted: int = 0  # cells in proper quotes
    strays: int = 0  # cells whose opening quote was taken as text


@dataclass
class Dialect:
    """How a file writes its rows."""

    separator: str
    quotes: bool = True
    padded: bool = False  # a space follows each separator
    escaped: bool = False  # a backslash makes the next quote, separator or line break text
    spill: int | None = None  # the column whose text may hold bare separators
    # Patterns for each column's values if they are labels, numbers or dates: they betray a row.
    forms: list[set[str]] = field(default_factory=list)

    def well_quoted(self, data: bytes) -> int:
        """The length of the whole rows; 0 unless each quote opens or ends a cell or is doubled."""
        codes = np.frombuffer(data, np.uint8)
        quotes = np.flatnonzero(codes == ord('"'))
        end = len(data)
        if len(quotes) % 2:  # the last row goes on in the next chunk
            breaks = np.flatnonzero((codes == ord("\n")) | (codes == ord("\r"))) + 1
            end = int(breaks[quotes.searchsorted(breaks) % 2 == 0].max(initial=0))
            quotes = quotes[quotes < end]
        # The chunk's last line end serves for a quote at its very start.
        outside = codes.take(np.concatenate([quotes[::2] - 1, quotes[1::2] + 1]), mode="wrap")
        return end if np.isin(outside, list(f'{self.separator}"\r\n'.encode())).all() else 0

    def learn_escapes(self, data: bytes) -> None:
        r"""Take \" for a quote from here on, if only that makes sense of the quotes."""
        if not self.escaped and b'\\"' in data:
            masked = re.sub(rb"(?s)\\.", b"__", data)
            self.escaped = self.well_quoted(masked) > self.well_quoted(data)

    def learn(self, column: int, values: Iterable[str]) -> None:
        short = (value.strip() for value in values if len(value) <= 60 and value.strip())
        self.forms[column].update(re.sub("[0-9]+", "[0-9]+", re.escape(value)) for value in short)

    def seam(self, column: int) -> str | None:
        """A pattern for what lies between this column's cell in one row and in the next."""
        after, before = self.forms[column + 1 :], self.forms[:column]
        if not any(after + before) and (self.separator != "\t" or not after + before):
            return None
        mark = re.escape(self.separator) + " ?" * self.padded

        def cell(forms: set[str]) -> str:
            return f"(?:{'|'.join(forms)})" if forms else f"[^{re.escape(self.separator[0])}\r\n]*"

        ending = "".join(mark + cell(forms) for forms in after)
        return ending + _BREAK + "".join(cell(forms) + mark for forms in before)

    def swallows_rows(self, cell: str, column: int) -> bool:
        """Whether a quoted cell is really several rows between two stray quotes."""
        if self.separator not in cell or '"' in cell or column >= len(self.forms):
            return False  # a quote inside had been doubled, as only a CSV writer does
        breaks = len(re.findall(r"[\r\n]+", cell))
        if not breaks or not (seam := self.seam(column)):
            return False
        numbered_list = re.search(r"\b1[,;][^\n]{0,500}\n2[,;]", cell)
        even = cell.count(self.separator) == breaks * (len(self.forms) - 1)
        return not numbered_list and len(re.findall(seam, cell)) >= (1 if even else breaks / 2)

    def records(self, text: str, *, final: bool = True) -> Iterator[Record]:
        """Yield each row. Unless `final`, stop before one whose quote may close in later text."""
        mark = re.escape(self.separator)
        space = " *" * self.padded
        after = rf"({mark}|{_BREAK}|\Z)"
        inner = r'[^"\\]++|""|\\.?' if self.escaped else r'[^"]++|""'
        opening = rf'{space}"((?s:{inner})*+)'
        quoted_cell, open_cell = re.compile(rf'{opening}" *{after}'), re.compile(rf"{opening}\Z")
        bare = rf"[^{mark}\r\n]" if len(self.separator) == 1 else rf"(?!{mark})[^\r\n]"
        bare = rf"\\(?s:.)|{bare}" if self.escaped else bare
        bare_cell = re.compile(rf"{space}((?:{bare})*+){after}")
        escapes = re.compile(rf'\\(["\\\r\n]|{mark})')

        def unescaped(cell: str) -> str:
            return escapes.sub(r"\1", cell) if self.escaped else cell

        at = 0
        while at < len(text) and (line := _LINE.match(text, at)):
            special = (self.quotes and '"' in line[1]) or (self.escaped and "\\" in line[1])
            if not self.padded and not special:
                at = line.end()
                yield Record(line[1].split(self.separator), at)
                continue
            cells: list[str] = []
            quoted = strays = 0
            while True:
                match = quoted_cell.match(text, at) if self.quotes else None
                if match and not self.swallows_rows(match[1], len(cells)):
                    cells.append(
                        unescaped(match[1]) if self.escaped else match[1].replace('""', '"')
                    )
                    quoted += 1
                elif not final and self._may_close(open_cell.match(text, at), len(cells)):
                    return
                else:
                    match = bare_cell.match(text, at)
                    assert match  # it matches anywhere
                    cells.append(unescaped(match[1]))
                    strays += match[1].startswith('"')
                at = match.end()
                if match[2] != self.separator:
                    break
            yield Record(cells, at, quoted, strays)

    def _may_close(self, opened: re.Match[str] | None, column: int) -> bool:
        return bool(self.quotes and opened and not self.swallows_rows(opened[1][:20_000], column))

    def fit(self, cells: list[str], width: int) -> list[str]:
        """Put a row's surplus back into its text, or drop it if it is blank."""
        surplus = len(cells) - width
        if surplus <= 0:
            return cells
        if self.spill is not None and (self.spill == width - 1 or cells[-1].strip()):
            end = self.spill + surplus + 1
            text = (self.separator + " " * self.padded).join(cells[self.spill : end])
            return [*cells[: self.spill], text, *cells[end:]]
        return cells if "".join(cells[width:]).strip() else cells[:width]
