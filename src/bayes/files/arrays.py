"""Small Arrow helpers.

`pa.array`, `pa.scalar` and `to_numpy` import pandas where it is installed, which takes longer
than reading most files, so values cross into and out of Arrow as buffers.
"""

import json
import operator
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import reduce
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_HALF_PAIR = re.compile(r"\\(?:(\\|u[dD][89abAB]..\\u[dD][c-fC-F]..)|u[dD][89a-fA-F]..)")


def from_numpy(values: np.ndarray) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(data)])


def flags(mask: pa.Array) -> np.ndarray:
    """A boolean array in NumPy, with null as False."""
    known = pc.and_kleene(mask, mask.is_valid())
    return np.from_dlpack(known.cast(pa.uint8())).view(bool)


def cut(data: bytes, ends: np.ndarray) -> pa.Array:
    """UTF-8 bytes as the strings that end at these offsets, without a copy."""
    offsets = np.zeros(len(ends) + 1, np.int32)
    offsets[1:] = ends
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(ends), buffers)


def strings(values: Sequence[str | None]) -> pa.Array:
    encoded = [value.encode(errors="replace") if value else b"" for value in values]
    array = cut(b"".join(encoded), np.fromiter(map(len, encoded), np.int64).cumsum())
    if None in values:
        array = nullify(array, np.array([value is None for value in values]))
    return array


def joined_bytes(array: pa.Array) -> memoryview:
    """All the strings of an array, end to end."""
    if not len(array):
        return memoryview(b"")
    _, offsets, data = array.buffers()
    ends = np.frombuffer(offsets, np.int32)[array.offset :]
    return memoryview(data or b"")[ends[0] : ends[len(array)]]


def holds_any(array: pa.Array, characters: str) -> np.ndarray:
    """Which strings hold one of these ASCII characters. Several times as fast as a pattern."""
    codes = np.frombuffer(joined_bytes(array), np.uint8)
    hits = np.flatnonzero(reduce(operator.ior, (codes == code for code in characters.encode())))
    offsets = np.frombuffer(array.buffers()[1], np.int32)[array.offset :][: len(array) + 1]
    return (np.diff(hits.searchsorted(offsets - offsets[0])) > 0) & flags(array.is_valid())


def scalar(value: str) -> pa.Scalar:
    return strings([value])[0]


def nullify(array: pa.Array, where: np.ndarray) -> pa.Array:
    return pc.if_else(from_numpy(where), pa.nulls(1, array.type)[0], array)


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column as one array of plain values."""
    if isinstance(column, pa.ChunkedArray):
        chunks = column.chunks or [pa.nulls(0, column.type)]
        column = chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def empty_table(schema: pa.Schema) -> pa.Table:
    return pa.Table.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Any column as strings: lists and records as JSON, and null as null."""
    array = whole(column)
    if isinstance(array, pa.JsonArray):
        return array.storage
    if pa.types.is_floating(array.type):
        return nullify(array.cast(pa.string()), is_blank(array))
    if pa.types.is_timestamp(array.type) and array.type.tz:
        clock, zone = local_time(array)
        return pc.binary_join_element_wise(as_text(clock), zone, scalar(""))
    if not isinstance(array, pa.ExtensionArray) and not pa.types.is_duration(array.type):
        try:
            text = array.cast(pa.string())
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            pass
        else:
            timed = pa.types.is_temporal(array.type)
            return pc.replace_substring_regex(text, r"\.0+$", "") if timed else text
    show = to_json if pa.types.is_nested(array.type) else str
    return strings([None if value is None else show(value) for value in array.to_pylist()])


def local_time(array: pa.Array) -> tuple[pa.Array, pa.Array]:
    """What the clock showed in the timestamps' zone, and each one's offset, as in +0800.

    Python's time zones are used because Arrow has none on Windows.
    """
    unit, zone = array.type.unit, _zone(array.type.tz)
    ticks = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[unit]
    stamps = np.frombuffer(array.buffers()[1] or b"", np.int64)[array.offset :][: len(array)]
    # Clocks change on the quarter hour, and Python's calendar ends with the years 1 and 9999.
    quarters = (stamps // (900 * ticks)).clip(-69_000_000, 281_000_000)
    distinct, places = np.unique(quarters, return_inverse=True)
    moments = [(_EPOCH + timedelta(minutes=15 * n)).astimezone(zone) for n in distinct.tolist()]
    seconds = np.array([(moment.utcoffset() or timedelta()).total_seconds() for moment in moments])
    clock = from_numpy(stamps + seconds.astype(np.int64)[places] * ticks).view(pa.timestamp(unit))
    offsets = strings(["Z" if zone is UTC else f"{moment:%z}" for moment in moments])
    return nullify(clock, flags(array.is_null())), offsets.take(from_numpy(places))


def _zone(name: str) -> tzinfo:
    try:
        fixed = datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else None
        return fixed or (UTC if name == "UTC" else ZoneInfo(name))
    except (KeyError, ValueError, OSError):  # the moment is right in any zone
        return UTC


def to_json(value: object) -> str:
    """Valid JSON, which has no NaN or infinity: they become null."""
    try:
        return json.dumps(value, ensure_ascii=False, default=str, allow_nan=False)
    except ValueError:
        return to_json(json.loads(json.dumps(value, default=str), parse_constant=lambda _: None))


def without_half_pairs(text: str) -> str:
    """JSON with ? for each half of an emoji, which an API leaves when it cuts a text short."""
    return _HALF_PAIR.sub(lambda match: match[0] if match[1] else "?", text)


def from_json(text: str | None) -> object:
    """The value in a JSON cell. Parquet does not check such cells, so a bad one stays text."""
    try:
        return json.loads(without_half_pairs(text or "null"))
    except (ValueError, RecursionError):
        return text


def is_blank(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    array = whole(column)
    if array.type not in (pa.string(), pa.large_string()):
        return flags(array.is_null(nan_is_null=True))
    filled = pc.and_not(pc.binary_length(array).cast(pa.bool_()), pc.utf8_is_space(array))
    return ~flags(filled)


def blank_rows(table: pa.Table) -> np.ndarray:
    blank = np.ones(len(table), bool)
    for column in table.columns:
        if blank.any():
            blank &= is_blank(column)
    return blank


def shared_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """Every column of these schemas. One whose types disagree becomes text."""
    kinds: dict[str, set[pa.DataType]] = {}
    for schema in schemas:
        for field in schema:
            kinds.setdefault(field.name, set()).add(field.type)
    return pa.schema({name: shared_type(found) for name, found in kinds.items()})


def shared_type(kinds: set[pa.DataType]) -> pa.DataType:
    kinds = kinds - {pa.null()}
    if len(kinds) == 1:
        return kinds.pop()
    if kinds and all(map(pa.types.is_signed_integer, kinds)):
        return pa.int64()
    return pa.float64() if kinds and all(map(is_number, kinds)) else pa.string()


def convert(column: pa.Array | pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if column.type == kind:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), kind)
    return as_text(column) if kind == pa.string() else column.cast(kind, safe=False)


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The table with the columns, order and types of a `shared_schema`, and its own marks."""
    if table.schema == schema:
        return table
    own = {field.name: (field, table[at]) for at, field in enumerate(table.schema)}
    missing = pa.nulls(len(table))
    found = [own.get(field.name, (field, missing)) for field in schema]
    fields = [field.with_type(kind) for (field, _), kind in zip(found, schema.types, strict=True)]
    arrays = [convert(column, kind) for (_, column), kind in zip(found, schema.types, strict=True)]
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))
