"""Tables as CSV, TSV or JSON Lines, built a column at a time in Arrow."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.files.arrays import (
    as_text,
    flags,
    from_json,
    from_numpy,
    holds_any,
    is_number,
    joined_bytes,
    nullify,
    scalar,
    strings,
    to_json,
    whole,
)

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_PLAIN_NUMBER = r"^\s*[+-]?(\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?%?\s*$"


def delimited_header(names: list[str], separator: str, escape: bool) -> memoryview:
    row = pa.Table.from_arrays([strings([name]) for name in names], names)
    return delimited_rows(row, separator, escape)


def delimited_rows(table: pa.Table, separator: str, escape: bool) -> memoryview:
    """With `escape`, a cell that a spreadsheet would run as a formula starts with a quote mark."""
    pieces: list[str | pa.Array] = []
    for column in table.columns:
        cells = as_text(column)
        if not is_number(column.type):
            cells = _quoted(_inert(cells) if escape else cells, separator)
        pieces += [cells, separator]
    return joined_bytes(_join(*pieces[:-1], "\n"))


def json_lines(table: pa.Table) -> memoryview:
    pieces: list[str | pa.Array] = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        values = pc.coalesce(_json_values(whole(column)), scalar("null"))
        pieces += [f"{', ' if pieces else '{'}{to_json(name)}: ", values]
    return joined_bytes(_join(*pieces, "}\n"))


def _inert(cells: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(cells, _FORMULA)
    if not risky.true_count:
        return cells
    some = cells.filter(risky)
    some = pc.if_else(pc.match_substring_regex(some, _PLAIN_NUMBER), some, _join("'", some))
    return pc.replace_with_mask(cells, pc.and_kleene(risky, risky.is_valid()), some)


def _quoted(cells: pa.Array, separator: str) -> pa.Array:
    # Excel splits on a semicolon in some countries, and a formula could start after it.
    special = from_numpy(holds_any(cells, '"\r\n\t;' + separator))
    if not special.true_count:
        return cells
    some = pc.replace_substring(cells.filter(special), '"', '""')
    return pc.replace_with_mask(cells, special, _join('"', some, '"'))


def _json_values(array: pa.Array) -> pa.Array:
    kind, text = array.type, as_text(array)
    if pa.types.is_floating(kind):
        text = pc.replace_substring_regex(text, r"^(-?\d+)$", r"\1.0")
        return nullify(text, ~flags(pc.is_finite(array.cast(pa.float64()))))
    if kind == pa.json_():  # as another program wrote it, which may be over several lines
        loose = pc.match_substring_regex(text, "[\r\n]|NaN|Infinity")
        values = [to_json(from_json(cell)) for cell in text.filter(loose).to_pylist()]
        return pc.replace_with_mask(text, from_numpy(flags(loose)), strings(values))
    if is_number(kind) or kind == pa.bool_() or pa.types.is_nested(kind):
        return text
    codes = np.frombuffer(joined_bytes(text), np.uint8)
    present = np.unique(codes[(codes < 32) | (codes == ord('"')) | (codes == ord("\\"))])
    for character in map(chr, present[::-1]):  # the backslash first
        text = pc.replace_substring(text, character, to_json(character)[1:-1])
    return pc.binary_join_element_wise(scalar('"'), text, scalar('"'), scalar(""))


def _join(*pieces: str | pa.Array) -> pa.Array:
    values = [scalar(piece) if isinstance(piece, str) else piece for piece in (*pieces, "")]
    return pc.binary_join_element_wise(*values, null_handling="replace")
