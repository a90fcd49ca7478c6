"""Labels that have a column each, in which a row says yes or no."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.files.arrays import as_text, from_numpy, nullify, scalar, strings, to_json
from bayes.files.inputs import Input
from bayes.files.names import MISSING
from bayes.labels import label_key

BLANK, NO, YES, OTHER = range(4)
_ANSWERS = (
    dict.fromkeys([None, *MISSING], BLANK)
    | dict.fromkeys("0 false f no n 否 无 無 - ×".split(), NO)
    | dict.fromkeys("1 true t yes y 是 有 x √ ✓ ✔ ✅".split(), YES)
)


def answers(cells: Iterable[str | None]) -> list[int]:
    return [_ANSWERS.get(label_key(cell), OTHER) for cell in cells]


def as_lists(
    table: pa.Table, names: Sequence[str], says_no: bool, rows: np.ndarray, file: Input
) -> pa.Array:
    """Each row's labels as a JSON list. If the file `says_no`, an all-blank row has none: null."""
    pieces, answered = [], np.full(len(table), not says_no)
    for name in names:
        encoded = pc.dictionary_encode(as_text(table[name]), null_encoding="encode")
        said = np.array(answers(encoded.dictionary.to_pylist()), np.int8)
        said = said[np.from_dlpack(encoded.indices).astype(np.intp)]
        if len(bad := np.flatnonzero(said == OTHER)):
            raise file.error(
                f"row {rows[bad[0]]} has {encoded[int(bad[0])].as_py()!r:.40} in column {name!r}. "
                "With several columns in --label, each says yes or no, as 1 and 0 do."
            )
        answered |= said != BLANK
        pieces.append(strings(["", f"{to_json(name)},"]).take(from_numpy((said == YES) * 1)))
    items = pc.ascii_rtrim(pc.binary_join_element_wise(*pieces, scalar("")), ",")
    lists = pc.binary_join_element_wise(scalar("["), items, scalar("]"), scalar(""))
    return nullify(lists, ~answered)
