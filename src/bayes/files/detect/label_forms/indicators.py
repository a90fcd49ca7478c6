"""Labels in several columns: a yes or no for each label, or a row's first, second and so on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.files.arrays import as_text, nullify, scalar, strings, to_json
from bayes.files.detect.shapes import Shape
from bayes.files.inputs import Input
from bayes.files.names import MISSING, name_key
from bayes.labels import label_key
from bayes.messages import Message

_BLANK, _NO, _YES, _OTHER = range(4)
_ANSWERS = (
    dict.fromkeys([None, *MISSING], _BLANK)
    | dict.fromkeys("0 false f no n 否 无 無 - × ✗ ✘ ❌ ☐".split(), _NO)
    | dict.fromkeys("1 true t yes y 是 有 x √ ✓ ✔ ✔\ufe0f ✅ ☑".split(), _YES)
)


def _answers(cells: Iterable[str | None]) -> list[int]:
    return [_ANSWERS.get(label_key(cell), _OTHER) for cell in cells]


def are_ticks(cells: Iterable[str]) -> bool:
    """Whether some cells say yes or no, and the rest are blank."""
    return max(_answers(cells), default=_BLANK) in (_NO, _YES)


def says_no(cells: Iterable[str]) -> bool:
    return _NO in _answers(cells)


def says_both(shape: Shape, rows: int) -> bool:
    """Whether some of so many rows say yes, and the others say no or are blank."""
    said = _answers(shape.counts)
    return max(said, default=_BLANK) == _YES and (_NO in said or len(shape.values) < rows)


def stem(name: str) -> str:
    """What columns such as label, label_2 and 标签三 have in common."""
    return re.sub(r"[\d._一二三四五六七八九十]+$", "", name_key(name))


@dataclass(frozen=True)
class Indicators:
    names: Sequence[str]
    says_no: bool  # so that a row of blanks is not labelled yet
    numbered: bool  # the cells hold the labels' names


def as_lists(table: pa.Table, columns: Indicators, rows: np.ndarray, file: Input) -> pa.Array:
    """Each row's labels as a JSON list, or null."""
    pieces, answered = [], np.full(len(table), not (columns.says_no or columns.numbered))
    for name in columns.names:
        encoded = pc.dictionary_encode(as_text(table[name]), null_encoding="encode")
        cells = encoded.dictionary.to_pylist()
        said = np.array(_answers(cells), np.int8)
        if columns.numbered:
            said[said != _BLANK] = _YES
        labels = cells if columns.numbered else [name] * len(cells)
        items = [f"{to_json(x)}," * (y == _YES) for x, y in zip(labels, said.tolist(), strict=True)]
        pieces.append(strings(items).take(encoded.indices))
        said = said[np.from_dlpack(encoded.indices).astype(np.intp)]
        if len(bad := np.flatnonzero(said == _OTHER)):
            row, value = int(rows[bad[0]]), encoded[int(bad[0])].as_py()
            raise file.error(Message("files.not_yes_or_no", row=row, value=value, name=name))
        answered |= said != _BLANK
    joined = pc.ascii_rtrim(pc.binary_join_element_wise(*pieces, scalar("")), ",")
    lists = pc.binary_join_element_wise(scalar("["), joined, scalar("]"), scalar(""))
    return nullify(lists, ~answered)
