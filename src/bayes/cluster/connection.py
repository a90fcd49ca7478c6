"""A Dask client whose waits end, and whose failures are errors that name their cause."""

import asyncio
import logging
import pickle
import warnings
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from copy import copy
from importlib import metadata
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Future, KilledWorker, Security, get_client
from distributed.comm import CommClosedError, get_address_host_port
from distributed.comm import connect as open_comm

from bayes import __version__
from bayes.classifier import Classifier
from bayes.errors import BayesError, CallError
from bayes.files import Source
from bayes.messages import Message, listing

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 60.0  # without any worker, after which a job gives up


class Cluster:
    def __init__(self, client: Client | None) -> None:
        try:
            self.client = get_client() if client is None else client
        except ValueError:
            raise CallError(
                "There is no Dask client. Start one with dask.distributed.Client(address), or "
                "pass it as client=."
            ) from None
        if not isinstance(self.client, Client) or self.client.status != "running":
            raise CallError(f"client must be a running dask.distributed.Client, not {client!r}.")
        self.address = self.client.scheduler.address
        self.threads = self._wait_for_workers()
        # Another version might hash features differently, and its counts would add up to nonsense.
        versions = self.client.run(metadata.version, "bayes-text", on_error="return")
        if odd := [worker for worker, version in versions.items() if version != __version__]:
            raise BayesError(
                Message("cluster.other_version", version=__version__, workers=listing(odd))
            )

    def _wait_for_workers(self) -> int:
        """How many tasks can run at once."""
        if not self.client.nthreads():
            logging.getLogger("bayes").warning(Message("cluster.waiting", address=self.address))
            try:
                self.client.wait_for_workers(1, WORKER_SECONDS)
            except TimeoutError:
                raise BayesError(
                    Message("cluster.no_worker", address=self.address, seconds=WORKER_SECONDS)
                ) from None
        return max(sum(self.client.nthreads().values()), 1)

    def split(self, source: Source, per_thread: int, most_bytes: int) -> list[Source]:
        return source.split(min(source.size / (per_thread * self.threads) + 1, most_bytes))

    def send(self, model: Classifier) -> Future:
        """The model as it is now, which each worker fetches once and runs on one thread.

        It is a task and not scattered data, so that it outlives the workers that hold it.
        """
        data = pickle.dumps(copy(model).set_params(threads=1))
        with unwarned():
            return self.client.submit(pickle.loads, data, pure=False)

    def finished(self, named: Mapping[Future, str]) -> Iterator[Future]:
        """The futures as they succeed. The first failure is raised under its task's name."""
        queue: SimpleQueue[Future] = SimpleQueue()
        for future in named:
            future.add_done_callback(queue.put)
        for _ in named:
            future = self._next(queue)
            if future.status in ("error", "cancelled"):
                with self._explained(named[future]):
                    future.result()
            yield future

    def result(self, future: Future, name: str) -> Any:
        next(self.finished({future: name}))
        with self._explained(name):
            return future.result()

    def _next(self, queue: SimpleQueue[Future]) -> Future:
        while True:
            with suppress(Empty):
                return queue.get(timeout=1)
            with self._explained(Message("cluster.the_job")):
                self._wait_for_workers()

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise BayesError(Message("cluster.workers_died", name=name)) from error
        except Exception as error:
            if isinstance(error, CommClosedError | CancelledError) or not self.client.scheduler:
                raise BayesError(Message("cluster.scheduler_gone", address=self.address)) from error
            if isinstance(error, BayesError) and not name.startswith("partition"):
                raise  # the reader has named the file
            raise BayesError(Message("cluster.failed", name=name, cause=error)) from error


def refuse_pipes(inputs: Iterable[str]) -> None:
    for name in (argument.rpartition("=")[2] for argument in inputs):
        if name == "-" or Path(name).is_fifo():
            raise BayesError(Message("cluster.pipe", name=name))


async def _greet(address: str) -> None:
    """A Client would start a cluster for an empty address, and wait for ever on a dashboard's."""
    get_address_host_port(address)
    async with asyncio.timeout(CONNECT_SECONDS):
        comm = await open_comm(address, **Security().get_connection_args("client"))
        await comm.close()


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """The command line's connection."""
    for name in "distributed", "distributed.client":
        logging.getLogger(name).setLevel(logging.CRITICAL)  # our error says it once
    try:
        asyncio.run(_greet(address))
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = str(error) or Message("cluster.no_answer", seconds=CONNECT_SECONDS)
        raise BayesError(Message("cluster.unreachable", address=address, cause=cause)) from error
    with client, unwarned():
        yield Cluster(client)


@contextmanager
def unwarned() -> Iterator[None]:
    """Models and batches travel inside their tasks on purpose."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


def name_of(share: Source) -> str:
    first, *others = share.files
    return (
        Message("cluster.several_files", first=first.name, n=len(others)) if others else first.name
    )
