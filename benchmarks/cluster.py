"""The cluster's targets, on worker processes at 127.0.0.1. Prints a Markdown table.

python benchmarks/cluster.py CORPORA [--copies 6] [--only exact cores train predict]
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster, get_task_stream

import bayes
from bayes.model.labelled.batch import Feed
from bayes.model.recipe import Recipe
from bayes.text.walker import Walker
from bayes.training.reading.intake import Intake

FILES = 12


def row(measure: str, result: str, target: str = "", met: bool | None = None) -> None:
    verdict = {None: "", True: "yes", False: "**no**"}[met]
    print(f"| {measure} | {result} | {target} | {verdict} |", flush=True)


@contextmanager
def cluster_of(workers: int) -> Iterator[Client]:
    """One-thread workers that have loaded their kernels, as a running cluster's have."""

    def warm() -> None:
        import bayes.cluster

        bayes.Classifier(method="nb").fit(["good", "bad"], [1, 0]).predict(["good"])

    with (
        LocalCluster(
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            silence_logs=50,
        ) as cluster,
        Client(cluster) as client,
    ):
        client.run(warm)
        yield client


def timed(client: Client, *arguments: object) -> float:
    """The whole command, from the start of its process."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "bayes", *map(str, arguments)]
    done = subprocess.run([*command, "--cluster", client.scheduler.address], capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start


def same_counts(one: bayes.Classifier, other: bayes.Classifier, times: int = 1) -> bool:
    a, b = one.model_.counts, other.model_.counts * times
    pairs = (a.rows, b.rows), (a.table.entries, b.table.entries), (a.table.values, b.table.values)
    return all(np.array_equal(*pair) for pair in pairs)


def write_copies(train: pd.DataFrame, folder: Path, copies: int) -> float:
    """Files that each hold `copies` of the rows. Returns the megabytes of text."""
    folder.mkdir()
    pd.concat([train] * copies).to_parquet(first := folder / "part-0.parquet", index=False)
    for number in range(1, FILES):
        shutil.copy(first, folder / f"part-{number}.parquet")
    return FILES * copies * sum(len(text.encode()) for text in train.text) / 1e6


def exact(train: pd.DataFrame, test: pd.DataFrame, folder: Path) -> None:
    alone = bayes.Classifier(method="nb").fit(train.text, train.label)
    expected = 100 * alone.score(test.text, test.label)
    with cluster_of(2) as client:
        for name, rows in ("shuffled", train), ("sorted by label", train.sort_values("label")):
            model = bayes.cluster.fit(dd.from_pandas(rows.reset_index(drop=True), npartitions=8))
            same, accuracy = same_counts(model, alone), 100 * model.score(test.text, test.label)
            row(f"Counts, {name}", "equal" if same else "differ", "one machine's", same)
            near = abs(accuracy - expected) <= 0.2
            row(f"Accuracy, {name}", f"{accuracy:.2f}%", f"{expected:.2f}% ± 0.2", near)

        write_copies(train, folder / "some", 1)
        worker, victim = next(iter(client.run(os.getpid).items()))

        def kill() -> None:
            while not (client.has_what()[worker] and client.processing()[worker]):
                time.sleep(0.02)
            os.kill(victim, signal.SIGKILL)

        while any(client.has_what().values()):  # what is left of the runs above
            time.sleep(0.1)
        threading.Thread(target=kill, daemon=True).start()
        timed(client, "train", folder / "some", "-o", folder / "m.bayes")
        killed = victim not in client.run(os.getpid).values()
        same = same_counts(bayes.load(folder / "m.bayes"), alone, FILES)
        result = "no worker died" if not killed else "equal" if same else "differ"
        row("Counts, a worker killed midway", result, "one machine's", killed and same)


def cores(train: pd.DataFrame) -> None:
    """The most that a second worker can bring on this machine."""

    def count() -> float:
        intake, start = Intake(Walker(), Recipe("nb")), time.perf_counter()
        intake.read(Feed([(train.text, train.label, None)] * 20), threads=1)
        return time.perf_counter() - start

    with cluster_of(2) as client:
        client.run(count)  # the first time is slower
        one = max(client.run(count, workers=list(client.nthreads())[:1]).values())
        both = max(client.run(count).values())
    row("Two processes that count with no scheduling, against one", f"{2 * one / both:.2f} times")


def speed(title: str, job: list[object], output: Path, target: float | None) -> None:
    whole, on_workers = [], []
    for workers in 1, 2:
        with cluster_of(workers) as client:
            with get_task_stream(client) as tasks:
                whole.append(timed(client, *job, "-o", str(output).format(workers)))
            spans = [span for task in tasks.data for span in task["startstops"]]
            on_workers.append(max(s["stop"] for s in spans) - min(s["start"] for s in spans))
            sent = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
    for name, (one, two) in ("first task to last", on_workers), ("whole command", whole):
        goal = (f"{target} times", one / two >= target) if target else ()
        row(f"{title}: {name}", f"{one:.1f} s, {two:.1f} s: {one / two:.2f} times", *goal)
    if job[0] == "train":  # Dask knows the size of counts, but not of a model
        sizes = ", ".join(f"{size / 1e6:.1f} MB" for size in sent.values())
        row(f"{title}: sent by each of two workers", sizes)


def main() -> None:
    parts = ["exact", "cores", "train", "predict"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds shopping/")
    parser.add_argument("--copies", type=int, default=6, help="of shopping in each timed file")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    warnings.simplefilter("ignore", bayes.BayesWarning)
    data = [bayes.read(options.corpora / f"shopping/{name}.csv.gz") for name in ("train", "test")]
    train, test = (pd.DataFrame({"text": each.texts, "label": each.labels}) for each in data)

    print("| Measure | Result | Target | Met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "exact" in options.only:
            exact(train, test, folder)
        if "cores" in options.only:
            cores(train)
        if {"train", "predict"} & {*options.only}:
            size = write_copies(train, big := folder / "big", options.copies)
        if "train" in options.only:
            speed(f"`train` on {size:.0f} MB", ["train", big], folder / "{}.bayes", 1.6)
        if "predict" in options.only:
            bayes.Classifier().fit(train.text, train.label).save(model := folder / "m.bayes")
            job = ["predict", big, "-m", model]
            speed(f"`predict` on {size:.0f} MB into parts", job, folder / "{}/*.parquet", None)


if __name__ == "__main__":
    main()
