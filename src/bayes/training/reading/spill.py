"""Rows that training keeps: a sample in memory, and all of them, on disk if need be."""

import pickle
import tempfile
import threading
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from bayes.errors import BayesError
from bayes.messages import Message
from bayes.model.rows import ROW_BYTES, Rows
from bayes.text.buffers import offsets_of

IN_MEMORY = 40 << 20  # bytes of rows; more go to a temporary file
_PARTS, _PART_BYTES = 256, 4 << 20  # on disk, and in memory


def _part_numbers(digests: np.ndarray, parts: int) -> np.ndarray:
    """Which of some even ranges each digest is in."""
    return (digests >> 32) * parts >> 32


def _run_starts(*columns: np.ndarray) -> np.ndarray:
    """Where each run of rows that are equal in all the columns begins."""
    return np.flatnonzero(np.append(True, np.any([c[1:] != c[:-1] for c in columns], axis=0)))


class Sample:
    """The distinct rows with the lowest digests: random, yet the same however rows are split."""

    def __init__(self, rows: int = 40_000, features: float = 5e6) -> None:
        self.most_rows, self.most_features = rows, features
        self.parts: list[Rows] = []
        self._highest = np.uint64(2**64 - 1)
        self._waiting = 0.0  # the share of a whole sample added since the last cut

    def _wanted(self, rows: Rows) -> Rows:
        wanted = rows.digests <= self._highest
        return rows if wanted.all() else rows.take(np.flatnonzero(wanted))

    def _lower_to_fit(self, digests: np.ndarray, sizes: np.ndarray) -> None:
        """Given distinct rows in order."""
        fitting = int(np.searchsorted(np.cumsum(sizes), self.most_features))
        if (last := min(fitting, self.most_rows)) < len(digests):
            self._highest = digests[last]

    def add(self, rows: Rows) -> None:
        self.parts.append(rows := self._wanted(rows))
        self._waiting += max(len(rows) / self.most_rows, rows.sizes.sum() / self.most_features)
        if self._waiting > 3:
            self.rows()

    def rows(self) -> Rows:
        # First by the texts alone, so that those which cannot stay are not copied.
        digests = np.concatenate([part.digests for part in self.parts])
        order = np.argsort(digests)
        order = order[_run_starts(digests[order])]
        self._lower_to_fit(digests[order], np.concatenate([p.sizes for p in self.parts])[order])
        rows = Rows.join([self._wanted(part) for part in self.parts])
        order = rows.order()
        digests, answers = rows.digests[order], rows.answers[order]
        first = _run_starts(digests, answers)
        weights, copies = (np.add.reduceat(c[order], first) for c in (rows.weights, rows.copies))
        self._lower_to_fit(digests[first], rows.sizes[order[first]])
        kept = digests[first] <= self._highest
        self.parts = [
            replace(rows.take(order[first[kept]]), weights=weights[kept], copies=copies[kept])
        ]
        self._waiting = 0
        return self.parts[0]


class SpillFile:
    """A dict in a temporary file that has no name, so that it goes however the process ends."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="bayes-")  # noqa: SIM115
        self._places: dict[Hashable, tuple[int, int]] = {}
        self._lock = threading.Lock()

    def __setitem__(self, key: Hashable, value: Any) -> None:
        data = pickle.dumps(value, 4)
        with self._lock:
            start, room = self._places.get(key, (0, 0))
            try:
                start = self._file.seek(start) if room == len(data) else self._file.seek(0, 2)
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise BayesError(
                    Message("training.no_room", folder=tempfile.gettempdir(), cause=error.strerror)
                ) from error
            self._places[key] = start, len(data)

    def __getitem__(self, key: Hashable) -> Any:
        with self._lock:
            start, size = self._places[key]
            self._file.seek(start)
            data = self._file.read(size)
        return pickle.loads(data)

    def __delitem__(self, key: Hashable) -> None:
        del self._places[key]

    def close(self) -> None:
        self._file.close()


class RowStore:
    """Keeps all rows, in memory or in a spill file, and hands them back in order."""

    def __init__(self) -> None:
        self.spill: SpillFile | dict[Hashable, Any] = {}
        self._waiting: list[Rows] = []
        self._size = self._runs = 0

    def __enter__(self) -> "RowStore":
        return self

    def __exit__(self, *_: object) -> None:
        if isinstance(self.spill, SpillFile):
            self.spill.close()

    def add(self, rows: Rows) -> None:
        self._waiting.append(rows)
        self._size += rows.nbytes
        if self._size > IN_MEMORY:
            self._spill()

    def _spill(self) -> None:
        self.spill = self.spill if self._runs else SpillFile()
        rows, self._waiting, self._size = Rows.join(self._waiting), [], 0
        # A repeated row is kept once: all its repeats fall in one part, which must fit in memory.
        order = rows.order()
        first = _run_starts(rows.digests[order], rows.answers[order], rows.weights[order])
        order, repeats = order[first], np.diff(first, append=len(rows))
        edges = np.searchsorted(_part_numbers(rows.digests[order], _PARTS), np.arange(_PARTS + 1))
        for part, (start, stop) in enumerate(pairwise(edges)):
            self.spill["rows", self._runs, part] = rows.take(order[start:stop]), repeats[start:stop]
        self._runs += 1

    def _parts(self) -> Iterator[tuple[Rows, np.ndarray]]:
        """Rows and how often each came, by rising ranges of digests."""
        if not self._runs:
            parts = self._size // _PART_BYTES + 1
            waiting, self._waiting = self._waiting, []
            numbers = [_part_numbers(each.digests, parts) for each in waiting]
            for part in range(parts):
                chosen = (np.flatnonzero(own == part) for own in numbers)
                rows = Rows.join([*map(Rows.take, waiting, chosen)])
                yield rows, np.ones(len(rows), np.int64)
            return
        if self._waiting:
            self._spill()
        for part in range(_PARTS):
            runs = [self.spill["rows", run, part] for run in range(self._runs)]
            yield Rows.join([run[0] for run in runs]), np.concatenate([run[1] for run in runs])

    def drain(self, places: np.ndarray, size: int) -> Iterator[Rows]:
        """All rows, once, in order and in pieces of `size` bytes, with class k as `places[k]`."""
        for stored, repeats in self._parts():
            rows = stored.relabel(places)
            order = rows.order()
            starts = offsets_of(repeats[order])
            nbytes = int(((np.diff(rows.texts.offsets) + ROW_BYTES) * repeats).sum())
            total, pieces = int(starts[-1]), nbytes // size + 1
            each, longer = divmod(total, pieces)
            for start, stop in pairwise(n * each + min(n, longer) for n in range(pieces + 1)):
                chosen = np.arange(start, stop)
                if total > len(rows):
                    chosen = np.searchsorted(starts, chosen, "right") - 1
                if len(chosen):
                    yield rows.take(order[chosen])
