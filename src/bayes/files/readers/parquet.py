"""Stream Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq

from bayes.files import limits
from bayes.files.inputs import Input
from bayes.files.names import column_names
from bayes.files.part import Part, Tables, batch_rows, numbered
from bayes.files.readers.zips import Member
from bayes.messages import Message


def open_parquet(file: Input) -> Part:
    with _opened(file) as parquet:
        stored, total = parquet.schema_arrow, parquet.metadata.num_rows
        # The sizes in the metadata count a repeated text once, so measure some rows too.
        groups = list(map(parquet.metadata.row_group, range(parquet.num_row_groups)))
        step = batch_rows(total, sum(group.total_byte_size for group in groups))
        if sample := next(parquet.iter_batches(limits.SAMPLE_ROWS), None):
            step = min(step, batch_rows(len(sample), sample.nbytes))
    names = column_names(stored.names)
    schema = pa.schema(zip(names, map(_without_views, stored.types), strict=True))

    def tables(chosen: list[int] | None = None, done: int = 0) -> Tables:
        with _opened(file) as parquet:
            for batch in parquet.iter_batches(step, chosen, use_threads=False):
                batch.validate(full=True)
                file.fraction_read = (done + len(batch)) / total
                table = pa.Table.from_arrays(batch.columns, names)
                yield numbered(table if table.schema == schema else table.cast(schema), done + 1)
                done += len(batch)

    starts = [0, *accumulate(group.num_rows for group in groups)]
    pieces = [(g.total_byte_size, partial(tables, [at], starts[at])) for at, g in enumerate(groups)]
    return Part(file, schema, tables, pieces=pieces)


def _without_views(kind: pa.DataType) -> pa.DataType:
    """Arrow cannot yet filter the view types, which Polars writes."""
    inner = [kind.field(at) for at in range(kind.num_fields)]
    plain = [field.with_type(_without_views(field.type)) for field in inner]
    if plain == inner:
        return {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}.get(kind, kind)
    if pa.types.is_map(kind):
        return pa.map_(*plain[0].type)
    return pa.struct(plain) if pa.types.is_struct(kind) else pa.large_list(plain[0])


@contextmanager
def _opened(file: Input) -> Iterator[pq.ParquetFile]:
    try:
        # Parquet is read out of order, which a file inside a zip cannot be.
        zipped = isinstance(file, Member)
        source = pa.BufferReader(b"".join(file.blocks(file.size))) if zipped else file.path
        with pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False) as parquet:
            yield parquet
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise file.error(Message("files.bad_parquet", cause=error)) from error
