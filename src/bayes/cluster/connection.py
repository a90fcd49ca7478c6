"""A Dask client whose waits end, and whose failures are errors that name their cause."""

import logging
import pickle
import warnings
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from copy import copy
from importlib import metadata
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Future, KilledWorker, get_client
from distributed.comm import CommClosedError

from bayes import __version__
from bayes.classifier import Classifier
from bayes.errors import BayesError, listing
from bayes.files import Source

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 60.0  # without any worker, after which a job gives up
TASKS_PER_THREAD = 3  # so that a slow one does not leave the others idle


class Cluster:
    def __init__(self, client: Client | None) -> None:
        try:
            self.client = get_client() if client is None else client
        except ValueError:
            raise BayesError(
                "There is no Dask client. Start one with dask.distributed.Client(address), or "
                "pass it as client=."
            ) from None
        if not isinstance(self.client, Client) or self.client.status != "running":
            raise BayesError(f"client must be a running dask.distributed.Client, not {client!r}.")
        self.address = self.client.scheduler.address
        self.threads = self._wait_for_workers()
        # Another version might hash features differently, and its counts would add up to nonsense.
        versions = self.client.run(metadata.version, "bayes-text", on_error="return")
        if odd := [worker for worker, version in versions.items() if version != __version__]:
            raise BayesError(f"Install bayes {__version__} on the workers {listing(odd)}.")

    def _wait_for_workers(self) -> int:
        """How many tasks can run at once."""
        if not self.client.nthreads():
            logging.getLogger("bayes").warning("Waiting for a worker to join %s.", self.address)
            try:
                self.client.wait_for_workers(1, WORKER_SECONDS)
            except TimeoutError:
                raise BayesError(
                    f"The scheduler at {self.address} had no worker for {WORKER_SECONDS:g} "
                    f"seconds. Start one with: dask worker {self.address}"
                ) from None
        return max(sum(self.client.nthreads().values()), 1)

    def split(self, source: Source, most_bytes: int) -> list[Source]:
        return source.split(min(source.size / (TASKS_PER_THREAD * self.threads) + 1, most_bytes))

    def send(self, model: Classifier) -> Future:
        """The model as it is now, which each worker fetches once and runs on one thread.

        It is a task and not scattered data, so that it outlives the workers that hold it.
        """
        data = pickle.dumps(copy(model).set_params(threads=1))
        with unwarned():
            return self.client.submit(pickle.loads, data, pure=False)

    def results(self, named: Mapping[Future, str]) -> Iterator[Any]:
        """The results as they come in. The first failure is raised under its task's name."""
        finished: SimpleQueue[Future] = SimpleQueue()
        for future in named:
            future.add_done_callback(finished.put)
        for _ in named:
            with self._explained("the job"):
                future = self._next(finished)
            with self._explained(named[future]):
                result = future.result()
            yield result

    def result(self, future: Future, name: str) -> Any:
        return next(self.results({future: name}))

    def _next(self, finished: SimpleQueue[Future]) -> Future:
        while True:
            try:
                return finished.get(timeout=1)
            except Empty:
                self._wait_for_workers()

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise BayesError(
                f"Several workers died on {name}. Give them more memory, or split the data."
            ) from error
        except Exception as error:
            if isinstance(error, CommClosedError | CancelledError) or not self.client.scheduler:
                raise BayesError(
                    f"The scheduler at {self.address} went away or cancelled the job. See its log."
                ) from error
            if isinstance(error, BayesError) and not name.startswith("partition"):
                raise  # the reader has named the file
            raise BayesError(f"The cluster failed on {name}: {error}") from error


def refuse_pipes(inputs: Iterable[str]) -> None:
    for name in (argument.rpartition("=")[2] for argument in inputs):
        if name == "-" or Path(name).is_fifo():
            raise BayesError(
                f"Workers cannot read standard input or a pipe ({name}). Save it as a file that "
                "they can see, or leave out --cluster."
            )


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """The command line's connection."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # our error says it once
    try:
        if not address.strip():  # Dask would start a cluster of its own
            raise ValueError("the address is empty")
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BayesError(
            f"Cannot reach a Dask scheduler at {address!r} ({error}). Give the address that "
            "`dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from error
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
    return first.name + (f" or one of the {len(others):,} files after it" if others else "")
