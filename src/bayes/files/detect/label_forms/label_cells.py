"""From a label column to labels: cells are split, missing ones become null, and --map applies."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.errors import BayesError
from bayes.files.arrays import as_text, from_json, from_numpy, is_blank, nullify, strings
from bayes.files.detect.label_forms.label_lists import (
    Joining,
    cut_at,
    find_joining,
    is_structure,
    typed_list,
)
from bayes.files.detect.label_forms.mapping import NO_LABEL, LabelMap
from bayes.files.inputs import Input, about
from bayes.files.names import MISSING
from bayes.labels import label_key
from bayes.messages import Message, Question, listing

_MARK_NAMES = {"space": " ", "tab": "\t", "newline": "\n"}


class Labeller:
    """Works on each batch's distinct cells, and keeps the tallies of one pass."""

    def __init__(
        self, rules: LabelMap | None, split: str | None, classes: Sequence[object], several: bool
    ) -> None:
        if split == "":
            raise BayesError(Message("files.empty_split"))
        self._rules, self._split = rules, split
        self._classes = {label_key(name) or "" for name in classes}
        self._several = several  # known without a look at the cells
        self._joining, self._sample, self._type = Joining(), dict[str, None](), pa.string()
        self.multi_label = several
        self._start()

    def _start(self) -> None:
        self._seen = dict(self._sample)
        self._left_out: Counter[str] = Counter()
        self._missing: Counter[str] = Counter()
        self._unnamed: dict[str | None, str] = {}

    def fresh(self) -> "Labeller":
        """The same reading, for another pass."""
        other = copy(self)
        other._start()
        return other

    def settle(self, cells: Iterable[str | None], typed: bool) -> None:
        """Decide from the first cells whether rows have several labels, in `typed` lists or not."""
        self._sample = dict.fromkeys(cell.strip() for cell in cells if cell)
        if self._split != "none":
            self._joining = self._find(self._sample)
            if self._split:
                mark = _MARK_NAMES.get(self._split, self._split)
                example = next((cell for cell in self._sample if mark in cell), "")
                self._joining = Joining((mark,), self._joining.lists, example)
            self.multi_label |= bool(self._joining.marks or self._joining.lists)
        if typed and self.multi_label and not self._rules:
            values = (
                value if isinstance(value, list) else [value]
                for value in map(from_json, self._sample)
            )
            kinds = set(map(type, chain(*values))) - {type(None)}
            if kinds and kinds <= {int, float}:
                self._type = pa.float64() if float in kinds else pa.int64()

    def check(self, name: str) -> None:
        """Refuse cells that would each train a combination of labels as a class."""
        if self._split or self._joining.marks:
            return
        late = len(self._seen) > len(self._sample)
        found = self._find(self._seen) if late else self._joining
        mark = [*found.marks, found.doubt][0]
        if mark or (found.lists and not self.multi_label):
            example = next((cell for cell in self._seen if mark and mark in cell), found.example)
            said = _on_splitting("files.ask_split", example, mark or "|")
            raise BayesError(about(name, said))
        self._joining = replace(found, lists=self._joining.lists)
        lists = [items for cell in self._seen if (items := typed_list(cell))]
        vectors = len({*map(len, lists)}) == 1 and len(lists[0]) > 1
        if vectors and {*map(label_key, chain(*lists))} <= {"0", "1"}:
            raise BayesError(about(name, Message("files.label_vectors", cell=found.example)))

    def __call__(
        self, column: pa.Array, rows: np.ndarray, file: Input
    ) -> tuple[pa.Array, np.ndarray | None]:
        """The labels, and which rows --map keeps if it drops any."""
        if (blank := is_blank(column)).any():
            column = nullify(column, blank)
        if column.type != pa.string() and not self._rules and not self.multi_label:
            return column, None
        encoded = pc.dictionary_encode(as_text(column), null_encoding="encode")
        codes: np.ndarray = np.from_dlpack(encoded.indices)
        cells = [(cell or "").strip() for cell in encoded.dictionary.to_pylist()]
        self._seen |= dict.fromkeys(filter(None, cells))
        found: list[list[str] | None] = []
        kept = np.ones(len(cells), bool)
        for code, (cell, count) in enumerate(zip(cells, np.bincount(codes).tolist(), strict=True)):
            if is_structure(cell):
                row = int(rows[(codes == code).argmax()])
                raise file.error(Message("files.label_structure", row=row, cell=cell))
            labels, kept[code] = self._labels(cell, count)
            found.append(labels)
        if self.multi_label:
            distinct = self._lists(found, file)
        else:
            distinct = strings([labels[0] if labels else None for labels in found])
        return distinct.take(encoded.indices), None if kept.all() else kept[codes]

    def absorb(self, other: "Labeller") -> None:
        self._seen |= other._seen
        self._left_out += other._left_out
        self._missing += other._missing
        self._unnamed = self._unnamed | other._unnamed

    def notes(self) -> list[Message]:
        notes, joining, missing = [], self._joining, Counter(self._missing)
        if joining.example and (joining.marks or joining.lists):
            code = "files.split" if joining.marks else "files.read_lists"
            notes.append(Message(code, marks=listing(joining.marks), cell=joining.example))
        elif joining.kept:
            notes.append(_on_splitting("files.kept_whole", joining.example, joining.kept))
        if blanks := missing.pop("", 0):
            notes.append(Message("files.blank_labels", rows=Message("files.rows", n=blanks)))
        if missing:
            rows, words = Message("files.rows", n=missing.total()), listing(missing)
            word = next(iter(missing))
            notes.append(Message("files.missing_labels", words=words, word=word, rows=rows))
        if self._left_out:
            code = "files.left_out_labels" if self.multi_label else "files.left_out_rows"
            rows = Message("files.rows", n=self._left_out.total())
            notes.append(Message(code, names=listing(self._left_out), rows=rows))
        if self._unnamed:
            notes.append(Message("files.unmapped", names=listing(self._unnamed.values())))
        return notes

    def _find(self, cells: Iterable[str]) -> Joining:
        cells = list(cells)
        known = [*self._classes, *filter(self._is_whole, cells)]
        return find_joining(cells, self._is_whole, known, self._several)

    def _is_whole(self, cell: str) -> bool:
        """Whether a cell is known to be one label, whatever marks it holds."""
        key = label_key(cell)
        named = self._rules and not self._split and self._rules.get(cell) is not None
        return bool(key in self._classes or key in MISSING or named)

    def _parts(self, cell: str) -> list[str]:
        parts = [cell] if self._is_whole(cell) else self._joining.parts(cell)
        single = self._split == "none" or not self.multi_label
        return [cell] if single and len(set(parts)) > 1 else parts

    def _labels(self, cell: str, rows: int) -> tuple[list[str] | None, bool]:
        """A cell's labels, or None if they are missing; and whether its rows are kept."""
        if not cell:
            if self._rules and self._rules.get("") == NO_LABEL:
                return [], True
            self._missing += Counter({"": rows * self.multi_label})
            return None, True
        names = [self._rename(part, rows) for part in self._parts(cell)]
        labels = {label_key(name): name for name in names if name and name != NO_LABEL}
        if labels or not names or NO_LABEL in names:
            return list(labels.values()), True
        return None, "" not in names

    def _rename(self, label: str, rows: int) -> str | None:
        """The label's name, None if it stands for no label, or "" to leave it out."""
        new = self._rules.get(label) if self._rules else None
        if new == "":
            self._left_out[label] += rows
        elif new is None and label_key(label) in MISSING:
            self._missing[label] += rows
            return None
        elif new is None and self._rules and self._rules.renames:
            self._unnamed.setdefault(label_key(label), label)
        return label if new is None else new

    def _lists(self, found: list[list[str] | None], file: Input) -> pa.Array:
        values = strings([label for labels in found for label in labels or ()])
        try:
            values = values.cast(self._type)
        except pa.ArrowInvalid as error:
            raise file.error(Message("files.labels_mixed")) from error
        ends = np.cumsum([0, *(len(labels or ()) for labels in found)], dtype=np.int32)
        missing = np.array([labels is None for labels in found], bool)
        return pa.ListArray.from_arrays(from_numpy(ends), values, mask=from_numpy(missing))


def _on_splitting(code: str, cell: str, mark: str) -> Message:
    name = {value: name for name, value in _MARK_NAMES.items()}.get(mark)
    ask = Question(
        "--split", {name or mark: typed_list(cell) or cut_at([mark], cell), "none": [cell]}
    )
    return Message(code, cell=cell, mark=name or f'"{mark}"', ask=ask)
