"""Large files and many classes, as whole commands. Needs 20 GB in the temporary folder."""

import csv
import io
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from common import BAYES, duration, header, load, main, process, row, timed

import bayes


def reviews(folder):
    """`shopping` over and over, each row ending in two random characters so that few repeat."""
    texts, labels = load(folder, "shopping", "train")
    chance = np.random.default_rng(0)
    while True:
        tails = chance.integers(0x4E00, 0x4E00 + 300, (len(texts), 2), np.uint32).view("U2")[:, 0]
        yield from zip(labels, map(str.__add__, texts, tails.tolist()), strict=True)


def generated(classes):
    """Texts of 30 words from a Zipf law, so that the vocabulary never stops growing."""
    chance = np.random.default_rng(0)
    while True:
        labels = chance.integers(0, classes, 20_000)
        ranks = chance.zipf(1.2, (len(labels), 30)) % 10**7
        ranks[:, ::6] = 10**7 + labels[:, None] * 50 + chance.integers(0, 75, (len(labels), 5))
        letters = np.stack(
            [*(ranks // 26**place % 26 + 97 for place in range(6)), 0 * ranks + 32], -1
        )
        texts = letters.astype(np.uint32).reshape(len(labels), -1).view("U210")[:, 0]
        yield from zip(labels.tolist(), texts.tolist(), strict=True)


def write(path, rows, size=np.inf, count=np.inf):
    with path.open("wb") as file:
        file.write(b"label,text\n")
        while file.tell() < size and count > 0:
            csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
                next(rows) for _ in range(1000)
            )
            file.write(text.getvalue().encode())
            count -= 1000


def _commands(name, rows, size):
    with tempfile.TemporaryDirectory() as scratch:
        data, model = Path(scratch, "data.csv"), Path(scratch, "model")
        write(data, rows, size * 1e6)
        figures = [
            process(*BAYES, "train", data, "-o", model, "--method", "nb"),
            process(*BAYES, "train", data, "-o", model),
            process(*BAYES, "predict", data, "-m", model, "-o", Path(scratch, "out.csv")),
        ]
    row(name, f"{size:,} MB", *(f"{duration(s)}, {memory:,.0f} MiB" for s, memory in figures))


def growth(folder):
    header("Text", "CSV", "`train --method nb`", "`train`", "`predict`")
    for size in 45, 450:
        _commands("Reviews", reviews(folder), size)
    for size in 45, 450:
        _commands("Generated, growing vocabulary", generated(2), size)


def five_gigabytes(folder):
    _commands("Reviews", reviews(folder), 5000)


def many_classes(folder):
    header("Classes", "Rows", "`train`", "Peak memory", "File", "Held-out accuracy")
    with tempfile.TemporaryDirectory() as scratch:
        data, path = Path(scratch, "data.csv"), Path(scratch, "model")
        write(data, generated(1000), count=200_000)
        for source in folder / "apps/train.csv.gz", data:
            seconds, memory = process(*BAYES, "train", source, "-o", path)
            facts = bayes.load(path).info()
            sizes = f"{len(facts['classes']):,}", f"{facts['rows']:,}"
            costs = duration(seconds), f"{memory:,.0f} MiB", f"{path.stat().st_size / 1e6:.0f} MB"
            row(*sizes, *costs, 100 * facts["estimate"]["accuracy"])


def file_overhead(folder):
    header("450 MB of CSV", "Time")
    with tempfile.TemporaryDirectory() as scratch:
        data, other, path, out = (
            Path(scratch, name) for name in ("a.csv", "b.csv", "model", "out.csv")
        )
        write(data, reviews(folder), 450e6)
        other.write_bytes(data.read_bytes().decode().encode("gb18030"))
        model = bayes.Classifier().fit(*load(folder, "shopping", "train"))
        model.save(path)
        options = pa.csv.ParseOptions(newlines_in_values=True)
        table, reading = timed(lambda: pa.csv.read_csv(data, parse_options=options), 3)
        _, writing = timed(lambda: pa.csv.write_csv(table, out), 3)
        _, scoring = timed(lambda: model.predict(table["text"]))
        row(
            "`Classifier.predict` in memory, plus PyArrow's read and write",
            duration(reading + scoring + writing),
        )
        for name, source in ("`bayes predict`", data), ("`bayes predict`, in GB18030", other):
            row(name, duration(process(*BAYES, "predict", source, "-m", path, "-o", out)[0]))


if __name__ == "__main__":
    main(growth, five_gigabytes, many_classes, file_overhead)
