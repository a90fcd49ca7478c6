"""Write tables to a file, whole or not at all, or to standard output."""

import codecs
import errno
import os
import stat
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Self

import pyarrow as pa

from bayes.atomic import atomic_write
from bayes.errors import BayesError
from bayes.files import cells
from bayes.files.inputs import PathLike, refuse_overwrite
from bayes.files.names import free_name
from bayes.files.writers.text_output import delimited_header, delimited_rows, json_lines
from bayes.messages import Message

Write = Callable[[pa.Table], object]

_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx")


def with_columns(table: pa.Table, columns: Mapping[str, pa.Array]) -> pa.Table:
    """Append columns. One whose name is taken gets a number, as in `predicted_2`."""
    for name, column in columns.items():
        field = pa.field(free_name(name, table.column_names), column.type)
        # The predicted label 5 must equal the 5 of a label column in Excel.
        typed = cells.marked(field, cells.TEXT_KINDS) if column.type == pa.string() else field
        table = table.append_column(typed, column)
    return table


class TableWriter:
    """Writes tables in the format of the path's extension; for None, CSV on standard output."""

    def __init__(self, path: PathLike | None, inputs: Sequence[PathLike] = ()) -> None:
        self._path = None if path is None or path == "-" else path
        self._suffix = ".csv" if self._path is None else Path(self._path).suffix.lower()
        if self._suffix not in _SUFFIXES:
            raise BayesError(Message("files.bad_output", path=path, suffixes=list(_SUFFIXES)))
        if self._path is not None:
            refuse_overwrite(self._path, inputs)
        elif _redirected():
            refuse_overwrite(sys.stdout.fileno(), inputs)
        self._stack = ExitStack()
        self._write: Write | None = None

    def __enter__(self) -> Self:
        output = _standard_output() if self._path is None else atomic_write(self._path)
        self._stream: BinaryIO = self._stack.enter_context(output)
        return self

    def __exit__(self, *error: Any) -> None:
        if not self._write and not error[0]:
            with self._stack:
                self._start(pa.schema([]))
        self._stack.__exit__(*error)

    def write(self, table: pa.Table) -> None:
        """Add rows. The first table, which may have none, sets the header."""
        self._write = self._write or self._start(table.schema)
        if len(table):
            self._write(table)

    def _start(self, schema: pa.Schema) -> Write:
        stream = self._stream
        if self._suffix == ".xlsx":
            from bayes.files.writers.excel_output import excel_writer

            return self._stack.enter_context(excel_writer(stream, schema))
        if self._suffix == ".parquet":
            from pyarrow.parquet import ParquetWriter

            schema = cells.unmarked(schema)
            parquet = self._stack.enter_context(ParquetWriter(stream, schema))
            return lambda table: parquet.write_table(table.cast(schema))
        if self._suffix == ".jsonl":
            return lambda table: stream.write(json_lines(table))
        separator = "\t" if self._suffix == ".tsv" else ","
        for_spreadsheet = self._path is not None or _redirected()
        if for_spreadsheet and (self._path is not None or not os.fstat(stream.fileno()).st_size):
            stream.write(codecs.BOM_UTF8)  # without it, Chinese Excel assumes GBK
        if schema.names:
            stream.write(delimited_header(schema.names, separator, for_spreadsheet))
        return lambda table: stream.write(delimited_rows(table, separator, for_spreadsheet))


def _redirected() -> bool:
    """Whether standard output is a file, as after `> out.csv`."""
    try:
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except (OSError, ValueError):
        return False


class _Console:
    """Takes UTF-8, and shows what the console's own encoding can."""

    def write(self, data: memoryview) -> None:
        encoding = sys.stdout.encoding or "utf-8"
        sys.stdout.write(bytes(data).decode().encode(encoding, "replace").decode(encoding))


@contextmanager
def _standard_output() -> Iterator[Any]:
    try:
        sys.stdout.flush()
        piped = hasattr(sys.stdout, "buffer") and not sys.stdout.isatty()
        yield sys.stdout.buffer if piped else _Console()
        sys.stdout.flush()
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.EINVAL):  # a closed pipe, on Unix and on Windows
            raise
        raise BayesError(Message("files.cannot_write", cause=error.strerror or error)) from error
