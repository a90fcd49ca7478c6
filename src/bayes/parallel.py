"""Run long jobs on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from numbers import Integral
from threading import Event, Lock
from typing import TypeVar, cast

from bayes.errors import CallError

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[float], None]  # hears the share of a long job that is done


def unwatched(done: float) -> None:
    """The `Progress` of a job that nobody watches."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    if threads is None or threads == -1:  # scikit-learn's way to ask for all cores
        return core_count()
    if not isinstance(threads, Integral) or threads < 1:
        raise CallError(
            f"threads must be 1 or more, not {threads!r}. Leave it out to use all cores."
        )
    return int(threads)


def in_threads(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None
) -> Iterator[Result]:
    """Like `map`, in order, reading only a few jobs ahead.

    Each call has a pool of its own: a shared one would hang a forked child.
    """
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    threads = thread_count(threads)
    if threads == 1 or len(first) < 2:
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


def all_at_once(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None
) -> list[Result]:
    """`list(in_threads(...))`, faster on short jobs: this thread works instead of handing out.

    Any of the threads may advance `jobs`, so it must not be a user's iterator, such as a cursor.
    """
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    helpers = (thread_count(threads) - 1) * (len(first) > 1)
    numbered, turn, over = enumerate(chain(first, jobs)), Lock(), Event()
    results: dict[int, Result] = {}

    def run() -> None:
        try:
            while not over.is_set():
                with turn:
                    number, job = next(numbered, (None, None))
                if number is None:
                    return
                results[number] = work(cast(Job, job))
        finally:
            over.set()  # after an error, the others stop too

    with ThreadPoolExecutor(helpers or 1) as pool:
        others = [pool.submit(run) for _ in range(helpers)]
        run()
    for other in others:
        other.result()
    return [results[number] for number in range(len(results))]


def beside(
    main: Callable[[], Job], side: Callable[[], Result], threads: int | None
) -> tuple[Job, Result]:
    """Do two jobs at once. The longer, `main`, stays on this thread, where Ctrl-C reaches it."""
    if thread_count(threads) == 1:
        return main(), side()
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(side)
        return main(), coming.result()


def ahead(results: Iterator[Result]) -> Iterator[Result]:
    """Work out the next result on a thread while the caller uses this one. A None ends them."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, results, None)
        while (result := coming.result()) is not None:
            coming = pool.submit(next, results, None)
            yield result


def tracked(results: Iterable[Result], jobs: Sized, progress: Progress) -> Iterator[Result]:
    """The results of some jobs, with `progress` told of each."""
    for done, result in enumerate(results, 1):
        progress(done / len(jobs))
        yield result
