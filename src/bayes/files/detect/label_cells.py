"""From a label column to labels: missing ones become null, --map applies, several are refused."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.errors import listing
from bayes.files.arrays import as_text, from_json, is_blank, nullify, strings, to_json
from bayes.files.detect.mapping import LabelMap
from bayes.files.inputs import Input
from bayes.files.names import MISSING
from bayes.labels import label_key

_JOINER = re.compile(r"\s*[,，;；|、#]\s*")
# JSON's, Python's as pandas saves it, or Spark's. [smile] alone may be a label.
_LIST = re.compile(r"""\[\s*(|["'\d-].*|[^,]*,.*)\]""")
_CHOICES = re.compile(r'\{\s*"choices"\s*:\s*(\[.*\])\s*\}')  # in Label Studio's CSV
_NESTED = re.compile(r"""\[\s*[\[{]|\{\s*["']""")


class Labeller:
    """Works on each batch's distinct labels, and keeps the tallies of one pass."""

    def __init__(self, rules: LabelMap | None) -> None:
        self._rules = rules
        self._seen: set[str | None] = set()
        self._left_out: Counter[str] = Counter()
        self._missing: Counter[str] = Counter()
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
        for code, (spelling, count) in enumerate(zip(spellings, np.bincount(codes), strict=True)):
            found = self._split(spelling or "")
            if len(found) > 1 or (found and _NESTED.match(found[0])):
                cause = "several labels" if len(found) > 1 else "a structure for its label"
                raise file.error(
                    f"row {rows[(codes == code).argmax()]} has {cause} ({spelling!r:.80}), and a "
                    "text takes one class. Keep one, or choose another column with --label."
                )
            names.append(self._rename(found[0], int(count)) if found else None)
        labels = strings(names).take(encoded.indices)
        return labels, np.array([name != "" for name in names])[codes] if "" in names else None

    def absorb(self, other: "Labeller") -> None:
        self._left_out += other._left_out
        self._missing += other._missing
        self._unnamed = self._unnamed | other._unnamed

    def notes(self) -> list[str]:
        notes = []
        if total := self._missing.total():
            example = next(iter(self._missing))
            notes.append(
                f"Took {listing(self._missing)} as no label, in {total:,} row{'s' * (total > 1)}. "
                f"To keep a class of that name, give --map '{example}={example}'."
            )
        if total := self._left_out.total():
            rows = "rows" if total > 1 else "row"
            notes.append(f"--map left out {total:,} {rows} labelled {listing(self._left_out)}.")
        if self._unnamed:
            notes.append(f"--map has no rule for {listing(self._unnamed.values())}: kept as is.")
        return notes

    def _split(self, spelling: str) -> list[str]:
        """The labels in a cell. "a, b" is two only if a or b is also a label by itself."""
        spelling = spelling.strip()
        if spelling.startswith("__label__"):
            return [label.strip(" ,") for label in spelling.split("__label__")[1:]]
        if choices := _CHOICES.fullmatch(spelling):
            spelling = to_json(from_json(choices[1]))  # without its escapes
        if _NESTED.match(spelling):
            return [spelling]
        if listed := _LIST.fullmatch(spelling):
            items = re.findall(r""""([^"]*)"|'([^']*)'|([^\s,][^,]*)""", listed[1])
            return [label for item in items if (label := "".join(item).strip())]
        if self._rules and self._rules.get(spelling) is not None:
            return [spelling]
        pieces = [piece for piece in _JOINER.split(spelling) if piece]
        if len(pieces) > 1 and any(label_key(piece) in self._seen for piece in pieces):
            decimal_comma = re.fullmatch(r"\d,[05]|-?0,\d{2,}", spelling)
            return [spelling] if decimal_comma else pieces
        return [spelling] if spelling else []

    def _rename(self, label: str, rows: int) -> str | None:
        """The label's name, None if it stands for no label, or "" to leave its rows out."""
        new = self._rules.get(label) if self._rules else None
        if new == "":
            self._left_out[label] += rows
        elif new is None and label_key(label) in MISSING:
            self._missing[label] += rows
            return None
        elif new is None and self._rules:
            self._unnamed.setdefault(label_key(label), label)
        return label if new is None else new
