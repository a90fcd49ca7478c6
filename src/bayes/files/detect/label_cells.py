"""From a label column to labels: blanks become null, --map applies, several labels are refused."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.errors import listing
from bayes.files.arrays import as_text, is_blank, nullify, strings
from bayes.files.detect.mapping import LabelMap
from bayes.files.inputs import Input
from bayes.labels import label_key

_JOINER = re.compile(r"\s*[,，;；|、]\s*")
_LIST = re.compile(r"""\[\s*(|(?:["'\d-].*))\]""")  # JSON's, or Python's as pandas saves it


class Labeller:
    """Works on each batch's distinct labels, and keeps the tallies of one pass."""

    def __init__(self, rules: LabelMap | None) -> None:
        self._rules = rules
        self._seen: set[str | None] = set()
        self._left_out: Counter[str] = Counter()
        self._unnamed: dict[str | None, str] = {}

    def __call__(
        self, column: pa.Array, rows: np.ndarray, file: Input
    ) -> tuple[pa.Array, np.ndarray | None]:
        """The labels, and which rows --map keeps if it drops any."""
        if (blank := is_blank(column)).any():
            column = nullify(column, blank)
        if column.type != pa.string() and not self._rules:
            return column, None
        encoded = pc.dictionary_encode(as_text(column), null_encoding="encode")
        codes: np.ndarray = np.from_dlpack(encoded.indices)
        spellings = encoded.dictionary.to_pylist()
        self._seen.update(map(label_key, spellings))
        names: list[str | None] = []
        for code, spelling in enumerate(spellings):
            found = self._split(spelling or "")
            if len(found) > 1:
                raise file.error(
                    f"row {rows[(codes == code).argmax()]} has several labels ({spelling!r}), and "
                    "a text can have only one. Keep one, or choose another column with --label."
                )
            names.append(self._rename(found[0]) if found else None)
        labels = strings(names).take(encoded.indices)
        if "" not in names:
            return labels, None
        for spelling, name, count in zip(spellings, names, np.bincount(codes), strict=True):
            if name == "":
                self._left_out[spelling.strip()] += int(count)
        return labels, np.array([name != "" for name in names])[codes]

    def absorb(self, other: "Labeller") -> None:
        self._left_out += other._left_out
        self._unnamed = self._unnamed | other._unnamed

    def notes(self) -> list[str]:
        notes = []
        if total := self._left_out.total():
            rows = "rows" if total > 1 else "row"
            notes.append(f"--map left out {total:,} {rows} labelled {listing(self._left_out)}.")
        if self._unnamed:
            notes.append(f"--map has no rule for {listing(self._unnamed.values())}: kept as is.")
        return notes

    def _split(self, spelling: str) -> list[str]:
        """The labels in a cell. "a, b" is two only if a or b is also a label by itself."""
        spelling = spelling.strip()
        if listed := _LIST.fullmatch(spelling):
            items = re.findall(r""""([^"]*)"|'([^']*)'|([^\s,]+)""", listed[1])
            return [label for item in items if (label := "".join(item).strip())]
        pieces = [piece for piece in _JOINER.split(spelling) if piece]
        if len(pieces) > 1 and any(label_key(piece) in self._seen for piece in pieces):
            decimal_comma = re.fullmatch(r"\d,[05]", spelling)
            return [spelling] if decimal_comma else pieces
        return [spelling] if spelling else []

    def _rename(self, label: str) -> str:
        new = self._rules.get(label) if self._rules else label
        if new is None:
            self._unnamed.setdefault(label_key(label), label)
        return label if new is None else new
