"""JSON Lines and JSON arrays. Lists and objects inside a row are kept as JSON text."""

import json
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from bayes.files import limits
from bayes.files.arrays import (
    conform,
    flags,
    from_numpy,
    is_blank,
    nullify,
    shared_schema,
    strings,
    to_json,
    whole,
)
from bayes.files.inputs import Input
from bayes.files.part import Part, Tables, in_memory
from bayes.files.readers.decoding import chunks, lines, utf8_blocks

_KEPT_BYTES = 64 << 20  # a lone file up to this size is parsed only once
_DECODER = json.JSONDecoder(strict=False)
_NUMBERS: list[tuple[set[type], type]] = [({bool}, bool), ({int}, np.int64), ({int, float}, float)]


def is_json(head: str, suffix: str) -> bool:
    starts_so = re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', head)
    return bool(starts_so) or suffix in (".json", ".jsonl", ".ndjson")


def open_json(file: Input, head: str, alone: bool) -> Part:
    one_line = not re.search(r"[\r\n]", head.strip())
    whole_first_line = re.match(r'\s*(\{[^\r\n]*\}|"[^\r\n]*")[ \t]*[\r\n]', head)
    if not whole_first_line or (one_line and file.size < limits.BATCH_BYTES):
        return in_memory(file, _table(file, _document(file)), 1)

    # Any line may bring a new key or type, so the columns are known only after a whole pass.
    schemas, kept, size = [], [], 0 if alone else _KEPT_BYTES
    for table, rows in _line_tables(file):
        schemas.append(table.schema)
        size += table.nbytes + 1
        if size <= _KEPT_BYTES:
            kept.append((table, rows))
    if size > _KEPT_BYTES:
        kept.clear()
    schema = shared_schema(schemas)

    def tables() -> Tables:
        for done, (table, rows) in enumerate(kept or _line_tables(file), 1):
            file.fraction_read = done / len(schemas)
            yield conform(table, schema), rows

    return Part(file, schema, tables)


def _document(file: Input) -> list[Any]:
    """The rows of a file that is one JSON value."""
    data = bytearray()
    for block in utf8_blocks(file):
        data += block
        if max(len(data), file.size) > limits.JSON_ARRAY_BYTES:
            limit = f"{limits.JSON_ARRAY_BYTES >> 20:,} MB"
            raise file.error(f"a JSON array is read whole, up to {limit}. Save it as JSON Lines.")
    value = _loads(file, data.decode(), 1)
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = [item for item in value.values() if isinstance(item, list) and item]
    if len(tables := [item for item in lists if isinstance(item[0], dict)]) == 1:
        return tables[0]  # {"data": [...]}
    if not all(isinstance(item, list | dict) for item in value.values()):
        return [value]
    rows: dict[object, dict[str, Any]] = {}  # column by column, as pandas writes them
    for name, cells in value.items():
        for at, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            rows.setdefault(at, {})[name] = cell
    return list(rows.values())


def _line_tables(file: Input) -> Tables:
    dates: list[str] = []
    for line, chunk in chunks(file):
        texts = lines(chunk)
        used = np.flatnonzero(~is_blank(texts))
        table = _parse_flat(chunk, texts, dates)
        if table is None or len(table) != len(used):
            values = texts.to_pylist()
            table = _table(file, [_loads(file, values[at], line + at) for at in used.tolist()])
        yield table, used + line


def _parse_flat(chunk: bytes, texts: pa.Array, dates: list[str]) -> pa.Table | None:
    """Parse with PyArrow, or give None if it would change any value."""
    if flags(pc.match_substring_regex(texts, r'"\s*:\s*([\[{]|-?\d{20})|^\s*[^\s{]')).any():
        return None
    as_typed = pa.schema(dict.fromkeys(dates, pa.string()))
    try:
        table = pyarrow.json.read_json(
            pa.py_buffer(chunk),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(chunk) + 1),
            pyarrow.json.ParseOptions(explicit_schema=as_typed),
        )
        table.validate(full=True)
    except pa.ArrowInvalid:
        return None
    if found := [field.name for field in table.schema if pa.types.is_timestamp(field.type)]:
        dates += found
        again = _parse_flat(chunk, texts, dates)
        return again and again.select(table.column_names)
    floats = (whole(column) for column in table.columns if column.type == pa.float64())
    return None if any((pc.max(pc.abs(x)).as_py() or 0) >= 2**53 for x in floats) else table


def _loads(file: Input, text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON ({error.msg}). Correct it, or export the file again."
        raise file.error(message, line + error.lineno - 1) from error
    except RecursionError as error:
        raise _too_deep(file) from error
    except ValueError as error:
        raise file.error("a number has too many digits. Put it in quotes.", line) from error


def _too_deep(file: Input) -> Exception:
    return file.error(f"the JSON is nested over {limits.JSON_DEPTH} levels deep. Flatten it.")


def _table(file: Input, values: list[Any]) -> pa.Table:
    rows = [value if isinstance(value, dict) else _row(value) for value in values]
    keys = list({key: None for row in rows for key in row}) or ["text"]
    if len(keys) > limits.COLUMNS:
        raise file.error(f"it has over {limits.COLUMNS:,} keys. Give each row the same keys.")
    columns = [_column(file, [row.get(key) for row in rows]) for key in keys]
    return pa.Table.from_arrays(columns, strings(keys).to_pylist())


def _row(value: object) -> dict[str, Any]:
    if isinstance(value, list):
        return {f"column_{number}": cell for number, cell in enumerate(value, 1)}
    return {"text": value}


def _column(file: Input, values: list[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pa.nulls(len(values))
    if kinds & {list, dict}:
        level = values
        for _ in range(limits.JSON_DEPTH):
            inner = (x.values() if type(x) is dict else x for x in level if type(x) in (list, dict))
            level = [item for items in inner for item in items]
        if level:
            raise _too_deep(file)
        texts = strings([None if value is None else to_json(value) for value in values])
        return pa.ExtensionArray.from_storage(pa.json_(), texts)
    for allowed, dtype in _NUMBERS:
        exact = 2**53 if dtype is float else 2**63
        if kinds <= allowed and all(abs(x) < exact for x in values if type(x) is int):
            numbers = from_numpy(np.array([value or 0 for value in values], dtype))
            return nullify(numbers, np.array([value is None for value in values]))
    return strings([x if x is None or type(x) is str else to_json(x) for x in values])
