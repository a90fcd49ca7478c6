"""Run long jobs on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[float], None]  # hears the share of a long job that is done


def unwatched(done: float) -> None:
    """The `Progress` of a job that nobody watches."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None
) -> Iterator[Result]:
    """Like `map`, in order, reading only a few jobs ahead.

    Each call has a pool of its own: a shared one would hang a forked child.
    """
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    threads = 1 if len(first) < 2 else threads or core_count()
    if threads == 1:
        yield from map(work, chain(first, jobs))
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for job in chain(first, jobs):
            running.append(pool.submit(work, job))
            if len(running) > threads + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def ahead(results: Iterator[Result]) -> Iterator[Result]:
    """Work out the next result on a thread while the caller uses this one. A None ends them."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, results, None)
        while (result := coming.result()) is not None:
            coming = pool.submit(next, results, None)
            yield result
