"""Fields inside a row's objects, which go by names such as `data.text`."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from bayes.files.arrays import as_text, from_json, strings, to_json

Keys = tuple[str, ...]


def fields(record: dict[str, Any], above: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Every value of an object that is not itself an object, with the keys that lead to it."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from fields(value, (*above, key))
        else:
            yield (*above, key), value


def is_nested(kind: pa.DataType) -> bool:
    return kind == pa.json_() or pa.types.is_nested(kind)


def nested_values(table: pa.Table) -> dict[Keys, list[Any]]:
    """The values that are present in each field of the columns that hold objects or lists."""
    found: dict[Keys, list[Any]] = {}
    for column in table.schema:
        for cell in _parsed(table[column.name]) if is_nested(column.type) else ():
            for keys, value in fields({column.name: cell}):
                if value is not None:
                    found.setdefault(keys, []).append(value)
    return found


def cell_text(value: object) -> str | None:
    text = value if isinstance(value, str) else to_json(value)
    return None if text == "null" != value else text


def read_field(keys: Keys, table: pa.Table) -> pa.Array:
    values = _parsed(table[keys[0]])
    for key in keys[1:]:
        values = [value.get(key) if isinstance(value, dict) else None for value in values]
    return strings(list(map(cell_text, values)))


def _parsed(column: pa.ChunkedArray) -> list[Any]:
    return list(map(from_json, as_text(column).to_pylist()))
