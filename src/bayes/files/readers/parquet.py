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


def open_parquet(file: Input) -> Part:
    with _opened(file) as parquet:
        stored, total = parquet.schema_arrow, parquet.metadata.num_rows
        # The sizes in the metadata count a repeated text once, so measure some rows too.
        groups = list(map(parquet.metadata.row_group, range(parquet.num_row_groups)))
        step = batch_rows(total, sum(group.total_byte_size for group in groups))
        if sample := next(parquet.iter_batches(limits.SAMPLE_ROWS), None):
            step = min(step, batch_rows(len(sample), sample.nbytes))
    names = column_names(stored.names)

    def tables(chosen: list[int] | None = None, done: int = 0) -> Tables:
        with _opened(file) as parquet:
            for batch in parquet.iter_batches(step, chosen, use_threads=False):
                batch.validate(full=True)
                file.fraction_read = (done + len(batch)) / total
                yield numbered(pa.Table.from_arrays(batch.columns, names), done + 1)
                done += len(batch)

    starts = [0, *accumulate(group.num_rows for group in groups)]
    pieces = [(g.total_byte_size, partial(tables, [at], starts[at])) for at, g in enumerate(groups)]
    return Part(file, pa.schema(zip(names, stored.types, strict=True)), tables, pieces=pieces)


@contextmanager
def _opened(file: Input) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(file.path, buffer_size=1 << 20, pre_buffer=False) as parquet:
            yield parquet
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise file.error(f"it is not a sound Parquet file ({error}). Export it again.") from error
