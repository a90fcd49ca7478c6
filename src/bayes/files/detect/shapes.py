"""What a column looks like, judged on a sample of its cells."""

import re
from collections import Counter
from collections.abc import Iterable
from statistics import median

from bayes.files.names import LABEL_WORDS
from bayes.labels import label_key

_NUMBER = re.compile(r"[-+¥$]?\d[\d\s.,:/TZ%年月日+-]*")  # dates and times too
_DATE = re.compile(r"\d+[-/年.]\d+[-/月.]\d+|\d+:\d+")
_CODE = re.compile(r"https?://\S+|(?=\D*\d)[\w@./-]+", re.ASCII)
_PROSE = re.compile(r"[，。！？!?；…]|(\S+\s+){5}")


class Shape:
    """The cells of one column that are not blank, each cut to a telling length."""

    def __init__(self, cells: Iterable[str | None]) -> None:
        self.values = [value for cell in cells if cell and (value := cell[:200].strip())]
        self.counts = Counter(self.values)

    def _mostly(self, pattern: re.Pattern[str]) -> bool:
        matches = sum(n for value, n in self.counts.items() if pattern.fullmatch(value))
        return matches > 0.9 * len(self.values)

    @property
    def numeric(self) -> bool:
        return self._mostly(_NUMBER)

    @property
    def length(self) -> float:
        return median(map(len, self.values or [""]))

    @property
    def short(self) -> bool:
        prose = sum(not is_name(value) for value in self.counts)
        return bool(self.values) and prose <= 0.1 * len(self.counts)

    @property
    def repeats(self) -> bool:
        return self.short and len(self.counts) <= 0.75 * len(self.values)

    @property
    def closed(self) -> bool:
        """A few values, each of which comes again."""
        return self.short and len(self.counts) > 1 and min(self.counts.values()) > 1

    @property
    def usual_labels(self) -> bool:
        return bool(self.values) and all(label_key(value) in LABEL_WORDS for value in self.counts)

    @property
    def graded(self) -> bool:
        """Usual labels in words. A column of 0 and 1 could be any flag."""
        return self.usual_labels and not self.numeric

    @property
    def could_be_labels(self) -> bool:
        if any(map(_DATE.match, self.counts)):
            return False
        few_words = self.short and len(self.values) <= 10 and not self._mostly(_CODE)
        return self.repeats or self.usual_labels or few_words

    @property
    def wordiness(self) -> int:
        """Bytes of distinct wording: high for texts; low for labels, numbers and codes."""
        if self.usual_labels or self.numeric or self._mostly(_CODE):
            return 0
        return sum(len(value.encode()) for value in self.counts)


def is_name(cell: str) -> bool:
    """Whether a cell could be a label or a column's name, as a sentence could not."""
    return len(cell.encode()) <= 60 and not _PROSE.search(cell)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def column_shapes(rows: list[list[str]], width: int) -> list[Shape]:
    return [Shape(row[at] for row in rows if at < len(row)) for at in range(width)]
