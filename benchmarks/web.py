"""The speed of the HTTP API and of the report. Usage: python benchmarks/web.py CORPORA [PART...]

CORPORA holds shopping/ and takeaway/, each with train.csv.gz. The parts are http and report.
"""

import csv
import gzip
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

ROWS, BATCH = 1_000_000, 50_000
BAYES = [sys.executable, "-m", "bayes"]
# The same FastAPI and Uvicorn, with none of our code.
BARE = """
import socket, sys, fastapi, uvicorn
app = fastapi.FastAPI()

@app.post("/empty")
async def empty():
    return fastapi.Response(b"{}", media_type="application/json")

@app.post("/read")
async def read(request: fastapi.Request):
    await request.body()
    return fastapi.Response(b"{}", media_type="application/json")

listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"http://127.0.0.1:{listener.getsockname()[1]}/", file=sys.stderr, flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
"""


def table(title, header, rows):
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |", flush=True)


def corpus(folder, name):
    with gzip.open(folder / name / "train.csv.gz", "rt", encoding="utf-8", newline="") as file:
        return [row["text"] for row in csv.DictReader(file)]


def write_reviews(path, texts, rows):
    """The texts over and over, each row made distinct, with a shop and a time."""
    chance, start = random.Random(0), datetime(2025, 1, 1)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "shop", "time"])
        for number, text in enumerate(islice(cycle(texts), rows)):
            when = start + timedelta(seconds=chance.randrange(365 * 86_400))
            writer.writerow([f"{text} {number}", f"shop {chance.randrange(20)}", when])


@contextmanager
def server(command):
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if "127.0.0.1:" in line)
            yield int(line.rpartition(":")[2].partition("/")[0])
        finally:
            process.terminate()


def post(port, path, bodies):
    """Each request's seconds on one connection. A bare socket, so that the client costs little."""
    with socket.create_connection(("127.0.0.1", port)) as link, link.makefile("rb") as answers:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\n".encode()
        for body in bodies:
            request, start = (
                b"%bContent-Length: %d\r\n\r\n%b" % (head, len(body), body),
                time.perf_counter(),
            )
            link.sendall(request)
            status, size = answers.readline(), 0
            while (line := answers.readline()).strip():
                size = int(line[15:]) if line.startswith(b"content-length:") else size
            answer = answers.read(size)
            if b" 200 " not in status:
                raise SystemExit(f"{path}: {status!r} {answer!r}")
            yield time.perf_counter() - start


def batches(texts, size, count):
    stream = cycle(texts)
    bodies = ({"texts": list(islice(stream, size))} for _ in range(count))
    return [json.dumps(body, ensure_ascii=False).encode() for body in bodies]


def http(folder, scratch):
    texts = corpus(folder, "shopping")
    singles = batches(texts, 1, 2000)
    with (
        server([*BAYES, "serve", "--port", "0"]) as ours,
        server([sys.executable, "-c", BARE]) as bare,
    ):
        targets = [(ours, "/classify"), (bare, "/empty")]
        rounds = [[2000 / sum(post(*target, singles)) for target in targets] for _ in range(7)]
        rate, empty = map(median, zip(*rounds, strict=True))
        table(
            "Single-text requests a second, on one connection",
            ["/classify", "Empty endpoint", "Ratio"],
            [[f"{rate:,.0f}", f"{empty:,.0f}", f"{rate / empty:.0%}"]],
        )

        rows = []
        for size, bodies, total in [
            (1, singles, median),
            (1000, batches(texts, 1000, 50), median),
            (ROWS, batches(texts, BATCH, ROWS // BATCH), sum),
        ]:
            took, floor = total(post(ours, "/classify", bodies)), total(post(bare, "/read", bodies))
            rows.append(
                [f"{size:,}", f"{took * 1e3:,.2f}", f"{floor * 1e3:,.2f}", f"{size / took:,.0f}"]
            )
        table(
            f"Latency (the last row in batches of {BATCH:,})",
            [
                "Texts",
                "/classify, ms",
                "Only reading the bytes, ms",
                "Texts a second",
            ],
            rows,
        )

        write_reviews(upload := scratch / "upload.csv", texts, 500_000)
        quiet, busy = list(post(ours, "/classify", singles)), []
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(list, post(ours, "/report", [upload.read_bytes()]))
            for seconds in islice(post(ours, "/classify", cycle(singles)), 60_000):
                busy.append(seconds)
                time.sleep(0.002)
                if job.done():
                    break
            job.result()
        cases = {
            "Idle": quiet,
            f"During a {upload.stat().st_size / 1e6:.0f} MB upload and its report": busy,
        }
        table(
            "Single-text latency, ms",
            ["Server", "Median", "99th percentile", "Worst"],
            [
                [name, *(f"{1e3 * s:.2f}" for s in (median(t), quantiles(t, n=100)[98], max(t)))]
                for name, t in cases.items()
            ],
        )


def run(*arguments):
    """Seconds and peak MB of a command."""
    start = time.perf_counter()
    with subprocess.Popen([*BAYES, *map(str, arguments)], stderr=subprocess.PIPE) as process:
        notes = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(notes.decode())
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def report(folder, scratch):
    data, page, rows = scratch / "reviews.csv", scratch / "report.html", []
    for name, size in [("takeaway", 1000), ("takeaway", ROWS), ("shopping", ROWS)]:
        write_reviews(data, corpus(folder, name), size)
        predict, _ = min(run("predict", data, "-o", scratch / "out.csv") for _ in range(2))
        took, peak = min(run("report", data, "--by", "shop", "-o", page) for _ in range(2))
        written = page.stat().st_size / 1e6
        figures = f"{predict:.2f} {took:.2f} {took / predict:.1f} {peak:.0f} {written:.2f}"
        rows.append([f"{name}, {data.stat().st_size / 1e6:.1f} MB", f"{size:,}", *figures.split()])
    table(
        "`bayes report --by shop`, with topics and a trend, beside `bayes predict`",
        [
            "Texts",
            "Rows",
            "predict, s",
            "report, s",
            "Ratio",
            "Peak MB",
            "File MB",
        ],
        rows,
    )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    for part in sys.argv[2:] or ["http", "report"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"http": http, "report": report}[part](Path(sys.argv[1]), Path(scratch))
