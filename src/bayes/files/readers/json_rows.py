"""JSON Lines and JSON documents. Lists and objects inside a row are kept as JSON text."""

import json
import re
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.files import cells, limits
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
    without_half_pairs,
)
from bayes.files.detect.nested import Keys, cell_text
from bayes.files.inputs import Input
from bayes.files.part import Part, Tables, in_memory
from bayes.files.read_options import ReadOptions
from bayes.files.readers.decoding import chunks, lines, measure, utf8_blocks
from bayes.files.readers.json_paths import (
    ANNOTATED,
    Record,
    as_record,
    find_rows,
    rows_at,
    unfolded,
)
from bayes.messages import Message

_KEPT_BYTES = 64 << 20  # a lone file up to this size is parsed only once
_DECODER = json.JSONDecoder(strict=False)
_CALLBACK = r"\s*[\w$.]*\("  # as shops' pages wrap a reply
_NUMBERS: list[tuple[set[type], type]] = [({bool}, bool), ({int}, np.int64), ({int, float}, float)]


def is_json(head: str, suffix: str) -> bool:
    starts_so = re.match(rf'(?:{_CALLBACK})?\s*(\[\s*)?\{{\s*"[^"\n]*"\s*:', head)
    return bool(starts_so) or suffix in (".json", ".jsonl", ".ndjson")


def open_json(file: Input, head: str, options: ReadOptions, alone: bool) -> Part:
    line_by_line = re.match(r'\s*(\{[^\r\n]*\}|"[^\r\n]*")[ \t]*[\r\n]\s*\S', head)
    try:
        if line_by_line:
            part, keys = _open_lines(file, options, alone)
        else:
            records = _document(file)
            keys = find_rows(file, records, options)
            rows = [row for x in records for row in rows_at(file, x, keys, len(records) > 1)]
            part = in_memory(file, _table(file, rows), 1)
    except RecursionError as error:
        raise file.error(Message("files.json_deep", n=limits.JSON_DEPTH)) from error
    labels = [name for name in part.schema.names if name.startswith(ANNOTATED)]
    return replace(part, prefix="".join(f"{key}." for key in keys), labels=labels)


def _open_lines(file: Input, options: ReadOptions, alone: bool) -> tuple[Part, Keys]:
    line, chunk = next(chunks(file))
    first = enumerate(lines(chunk)[: limits.SAMPLE_ROWS].to_pylist(), line)
    records = [as_record(_loads(file, text, line)) for line, text in first if text.strip()]
    keys = find_rows(file, records, options)

    # Any line may bring a new key or type, so the columns are known only after a whole pass.
    schemas, kept, size = [], [], 0 if alone else _KEPT_BYTES
    for table, rows in _line_tables(file, keys):
        schemas.append(table.schema)
        size += table.nbytes + 1
        if size <= _KEPT_BYTES:
            kept.append((table, rows))
    if size > _KEPT_BYTES:
        kept.clear()
    schema = _with_dates(shared_schema(schemas))

    def tables() -> Tables:
        for done, (table, rows) in enumerate(kept or _line_tables(file, keys), 1):
            file.fraction_read = done / len(schemas)
            yield conform(table, schema), rows

    return Part(file, schema, tables), keys


def _document(file: Input) -> list[Record]:
    """The outermost records of a file that is one JSON value, or several one after another."""
    measure(file, limits.JSON_BYTES, "files.json_large")
    # Each value follows one of these marks, and takes up to 25 times its size in memory.
    counts = (block.count(mark) for block in utf8_blocks(file) for mark in (b",", b"[", b"{"))
    if any(count > limits.JSON_VALUES for count in accumulate(counts)):
        raise file.error(Message("files.json_crowded", n=limits.JSON_VALUES))
    data = bytearray()
    for block in utf8_blocks(file):
        data += block
    text = data.decode()
    del data
    text, values = without_half_pairs(text), []
    between = re.compile(rf"[\s\ufeff]*(?:\);?\s*)?(?:{_CALLBACK}\s*)?")
    at = 0
    while (gap := between.match(text, at)) and gap.end() < len(text):
        try:
            value, at = _DECODER.raw_decode(text, gap.end())
        except ValueError as error:
            raise _invalid(file, error, 1) from error
        values.append(value)
    values = [unfolded(values[0], "rows")] if len(values) == 1 else values
    return [
        as_record(x) for value in values for x in (value if isinstance(value, list) else [value])
    ]


def _line_tables(file: Input, keys: Keys) -> Tables:
    dates: list[str] = []
    for line, chunk in chunks(file):
        texts = lines(chunk)
        used = np.flatnonzero(~is_blank(texts))
        table = None if keys else _parse_flat(chunk, texts, dates)
        if table is None or len(table) != len(used):
            values = texts.to_pylist()
            records = (as_record(_loads(file, values[at], line + at)) for at in used.tolist())
            rows = [list(rows_at(file, record, keys, inherit=True)) for record in records]
            table = _table(file, [row for each in rows for row in each])
            used = used.repeat(np.fromiter(map(len, rows), int))
        if len(table):
            yield table, used + line


def _parse_flat(chunk: bytes, texts: pa.Array, dates: list[str]) -> pa.Table | None:
    """Parse with PyArrow, or give None if it would change any value."""
    import pyarrow.json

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
        return _DECODER.decode(without_half_pairs(text))
    except ValueError as error:
        raise _invalid(file, error, line) from error


def _invalid(file: Input, error: ValueError, line: int) -> Exception:
    if not isinstance(error, json.JSONDecodeError):
        return file.error(Message("files.json_number"), line)
    return file.error(Message("files.bad_json", cause=error.msg), line + error.lineno - 1)


def _table(file: Input, rows: list[Record]) -> pa.Table:
    keys = list({key: None for row in rows for key in row}) or ["text"]
    if len(keys) > limits.COLUMNS or len(keys) * len(rows) > limits.SHEET_CELLS:
        raise file.error(Message("files.json_keys", n=len(keys)))
    columns = [_column([row.get(key) for row in rows]) for key in keys]
    table = pa.Table.from_arrays(columns, strings(keys).to_pylist())
    return pa.Table.from_arrays(columns, schema=_with_dates(table.schema))


def _with_dates(schema: pa.Schema) -> pa.Schema:
    """JSON has a type for numbers, but writes its dates as strings."""
    return pa.schema([cells.marked(x, ["date"]) if x.type == pa.string() else x for x in schema])


def _column(values: list[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pa.nulls(len(values))
    if kinds & {list, dict}:
        level = values
        for _ in range(limits.JSON_DEPTH):
            inner = (x.values() if type(x) is dict else x for x in level if type(x) in (list, dict))
            level = [item for items in inner for item in items]
        if level:
            raise RecursionError
        texts = strings([None if value is None else to_json(value) for value in values])
        return pa.ExtensionArray.from_storage(pa.json_(), texts)
    for allowed, dtype in _NUMBERS:
        exact = 2**53 if dtype is float else 2**63
        if kinds <= allowed and all(abs(x) < exact for x in values if type(x) is int):
            numbers = from_numpy(np.array([value or 0 for value in values], dtype))
            return nullify(numbers, np.array([value is None for value in values]))
    return strings(list(map(cell_text, values)))
