"""What a column looks like, judged on a sample of its cells."""

import re
from collections import Counter
from collections.abc import Iterable
from statistics import median

from bayes.files.detect.votes import nearly_all
from bayes.files.names import FASTTEXT_MARK, LABEL_WORDS, MISSING
from bayes.labels import label_key

_NUMBER = re.compile(r"[-+¥$]?\d[\d\s.,:/TZ%年月日+-]*")  # dates and times too
_DATE = re.compile(r"\d+[-/年.]\d+[-/月.]\d+|\d+:\d+")
_CODE = re.compile(r"https?://\S+|(?=\D*\d)[\w@./-]+", re.ASCII)
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?%?|\de-\d+", re.I)
_HALF = re.compile(r".*[.,][05]0*%?")
_MOST_FRACTIONS = 50  # that can be the numbers of classes, as 2.1 and 2.2 are in a code book
_PROSE = re.compile(r"[，。！？!?；…]|(\S+\s+){5}")


class Shape:
    """The cells of one column that have a value, each cut to a telling length."""

    def __init__(self, cells: Iterable[str | None]) -> None:
        typed = (cell[:200].strip().removeprefix(FASTTEXT_MARK) for cell in cells if cell)
        self.values = [value for value in typed if value and value.lower() not in MISSING]
        self.counts = Counter(self.values)

    @property
    def numeric(self) -> bool:
        return nearly_all(map(_NUMBER.fullmatch, self.values))

    @property
    def _codes(self) -> bool:
        return nearly_all(map(_CODE.fullmatch, self.values))

    @property
    def length(self) -> float:
        return median(map(len, self.values or [""]))

    @property
    def short(self) -> bool:
        return nearly_all(map(is_name, self.counts))

    @property
    def varies(self) -> bool:
        return len(self.counts) > 1

    @property
    def sentences(self) -> bool:
        return self.varies and not self.short and bool(self.wordiness)

    @property
    def prose(self) -> bool:
        """Sentences that seldom come again, as long labels would."""
        return self.sentences and not self._recurs

    @property
    def coded(self) -> bool:
        """Numbers, codes, usual labels or a few repeated values."""
        return self.few or bool(self.values and not self.wordiness)

    @property
    def _recurs(self) -> bool:
        return len(self.counts) <= 0.75 * len(self.values)

    @property
    def repeats(self) -> bool:
        return self.short and self._recurs

    @property
    def few(self) -> bool:
        """Each value comes again."""
        return min(self.counts.values(), default=0) > 1

    @property
    def usual_labels(self) -> bool:
        return bool(self.values) and all(label_key(value) in LABEL_WORDS for value in self.counts)

    @property
    def graded(self) -> bool:
        """Usual labels in words. A column of 0 and 1 could be any flag."""
        return self.usual_labels and not self.numeric

    @property
    def scores(self) -> bool:
        """Mostly distinct fractions. Whole numbers and half stars are classes."""
        fractions = sum(bool(_DECIMAL.fullmatch(x) and not _HALF.fullmatch(x)) for x in self.counts)
        return 2 * fractions > max(len(self.counts), min(len(self.values), 2 * _MOST_FRACTIONS))

    @property
    def could_be_labels(self) -> bool:
        if any(map(_DATE.match, self.counts)) or self.scores:
            return False
        few_words = self.short and len(self.values) <= 10 and not self._codes
        return self.repeats or self.usual_labels or few_words

    @property
    def wordiness(self) -> int:
        """Bytes of distinct wording: high for texts; low for labels, numbers and codes."""
        if self.usual_labels or self.numeric or self._codes:
            return 0
        return sum(len(value.encode()) for value in self.counts)


def is_name(cell: str) -> bool:
    """Whether a cell could be a label or a column's name, as a sentence could not."""
    return len(cell.encode()) <= 60 and not _PROSE.search(cell)


def is_word(cell: str) -> bool:
    return is_name(cell) and not is_number(cell)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def column_shapes(rows: list[list[str]], width: int) -> list[Shape]:
    return [Shape(row[at] for row in rows if at < len(row)) for at in range(width)]
