"""Label files, or list their opinions, on the workers, into one table or into a folder of parts."""

import secrets
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
from distributed import Future

from bayes.atomic import check_writable
from bayes.classifier import Classifier
from bayes.cluster.connection import Cluster, name_of
from bayes.errors import BayesError
from bayes.files import Block, Source, TableWriter
from bayes.messages import Message
from bayes.parallel import Progress

TASKS_PER_THREAD = 8  # they cost little, and small ones keep the workers even
SHARE_BYTES = 16 << 20  # of input, for rows that come to the client
PART_BYTES = 256 << 20  # of input, for a part that a worker writes
MOST_AHEAD = 16  # tasks beyond the one whose rows the client is writing


class Rows(Protocol):
    """What turns batches into the output's rows: a `Labeller` or an `OpinionRows`."""

    tally: Any  # which can `absorb` another's

    def tables(self, batches: Iterable[Block]) -> Iterator[pa.Table]: ...


Make = Callable[[Classifier], Rows]


def _label(make: Make, work: Source | Block, model: Classifier) -> tuple[list[pa.Table], Any, Any]:
    rows = make(model)
    if isinstance(work, Block):
        return list(rows.tables([work])), rows.tally, None
    return list(rows.tables(work.batches(read_ahead=False))), rows.tally, work.findings


def _write_part(make: Make, share: Source, path: Path, model: Classifier) -> tuple[Any, Any]:
    rows = make(model)
    with TableWriter(path) as writer:
        for table in rows.tables(share.batches(read_ahead=False)):
            writer.write(table)
    return rows.tally, share.findings


class Job:
    """Labels a source. Its summary goes to `tally`, and its notes to the source."""

    def __init__(
        self, cluster: Cluster, model: Classifier, source: Source, make: Make, tally: Any
    ) -> None:
        self.cluster, self.source, self.make, self.tally = cluster, source, make, tally
        self.model = cluster.send(model)

    def _start(self, task: Any, *arguments: Any) -> Future:
        # Inside a partial, Dask does not take the arguments apart in search of futures.
        bound = partial(task, self.make, *arguments)
        return self.cluster.client.submit(bound, self.model, pure=False)

    def _absorb(self, tally: Any, findings: Any) -> None:
        self.tally.absorb(tally)
        if findings:
            self.source.absorb(findings)

    def write(self, output: str | None, writer: TableWriter, progress: Progress) -> None:
        """Into parts if the output's name has a `*`, and else through `writer`."""
        if output and "*" in Path(output).name:
            self._write_parts(output, progress)
        else:
            self._write_table(writer, progress)

    def _write_table(self, writer: TableWriter, progress: Progress) -> None:
        running: deque[tuple[Future, str]] = deque()

        def write_until(left: int) -> None:
            while len(running) > left:
                tables, *summary = self.cluster.result(*running.popleft())
                self._absorb(*summary)
                for table in tables:
                    writer.write(table)

        shares = self.cluster.split(self.source, TASKS_PER_THREAD, SHARE_BYTES)
        with writer:
            for done, share in enumerate(shares):
                # What cannot be split might not fit in memory, so it is read here, in batches.
                for work in share.batches() if share.size > 8 * SHARE_BYTES else [share]:
                    running.append((self._start(_label, work), name_of(share)))
                    write_until(min(2 * self.cluster.threads, MOST_AHEAD))
                    progress((done + share.fraction_read) / len(shares))
            write_until(0)

    def _write_parts(self, output: str, progress: Progress) -> None:
        """Write `FOLDER/*.csv` or the like. The folder gets its name only when it is whole."""
        pattern = Path(output).expanduser()
        folder = pattern.parent.resolve()
        if folder.exists():
            raise BayesError(Message("cluster.folder_exists", folder=folder))
        check_writable(folder)
        shares = self.cluster.split(self.source, TASKS_PER_THREAD, PART_BYTES)
        draft = folder.with_name(f".{folder.name[:40]}.{secrets.token_hex(4)}.part")
        draft.mkdir()
        try:
            named = {}
            for number, share in enumerate(shares):
                path = draft / pattern.name.replace("*", f"{number:06}")
                named[self._start(_write_part, share, path)] = name_of(share)
            for done, future in enumerate(self.cluster.finished(named), 1):
                self._absorb(*self.cluster.result(future, named[future]))
                future.release()
                progress(done / len(named))
            for leftover in draft.glob(".*.part"):  # of a worker that died
                leftover.unlink(missing_ok=True)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
