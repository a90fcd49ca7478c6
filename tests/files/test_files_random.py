"""Seeded property tests: random tables read back, and random damage loses nothing in silence."""

import csv
import gzip
import io
import json
import os
import random

import pyarrow as pa
import pytest

from bayes.errors import BayesError
from bayes.files import Source, TableWriter, read

SEEDS = range(int(os.environ.get("BAYES_FUZZ_SEEDS", "12")))
PIECES = [*"手机很好用电池太差了", " good ", "NA", "👍", *',;|\t"\\\n', '""', "\r\n", "007"]


def random_table(rng):
    count = rng.choice([1, 3, 40, 400])
    columns = {
        "text": ["这个" + "".join(rng.choices(PIECES, k=rng.randint(0, 20))) for _ in range(count)],
        "label": rng.choices(["好评", "差评", "other"], k=count),
        "id": [f"{rng.getrandbits(60):019}" for _ in range(count)],
        "remark": rng.choices(["", "见图", "a, b", '6.1"'], k=count),
    }
    names = ["text", "label", *rng.sample(["id", "remark"], rng.randint(0, 2))]
    return {name: columns[name] for name in rng.sample(names, len(names))}


@pytest.mark.parametrize("seed", SEEDS)
def test_tables_from_the_standard_library(make, small_batches, seed):
    rng = random.Random(seed)
    columns = random_table(rng)
    rows = list(zip(*columns.values(), strict=True))
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    contents = [json.dumps(records), "\n".join(map(json.dumps, records))]
    for separator in ",;\t|":
        out = io.StringIO()
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        end = rng.choice(["\n", "\r\n"])
        writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator=end)
        writer.writerows([*rng.choice([[], [["三月导出"], []]]), list(columns), *rows])
        contents.append(out.getvalue())
    for content in contents:
        data = content.encode(rng.choice(["utf-8", "utf-8-sig", "gb18030", "utf-16"]))
        path = make(rng.choice(["a.csv", "a.txt"]), rng.choice([data, gzip.compress(data)]))
        assert read(path).table.to_pydict() == columns


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_written_reads_back(tmp_path, small_batches, seed):
    table = pa.table(random_table(random.Random(seed)))
    for suffix in ("csv", "tsv", "jsonl", "parquet", "xlsx"):
        with TableWriter(tmp_path / f"a.{suffix}") as writer:
            writer.write(table.slice(0, 2))
            writer.write(table.slice(2))
        columns = read(tmp_path / f"a.{suffix}").table.to_pydict()
        assert {k: [x or "" for x in v] for k, v in columns.items()} == table.to_pydict()


@pytest.mark.parametrize("seed", SEEDS)
def test_damage_is_refused_or_loses_nothing(make, small_batches, seed):
    rng = random.Random(seed)
    junk = [*',;|\t"\r\n {[\0', '""', "text", "label", "1", "好", "__label__", "\ufeff"]
    for _ in range(20):
        mark = rng.choice(",;|\t")
        form = rng.choice(["{1}{0}{2}", "{2}{0}{1}", "7{0}{2}{0}{1}", "{2}", "__label__{1} {2}"])
        words = [f"第{n}条" for n in range(rng.choice([1, 4, 150]))]
        lines = [form.format(mark, rng.choice(["pos", "neg"]), word) for word in words]
        lines[:0] = rng.choice([[], [form.format(mark, "label", "text")]])
        for _ in range(rng.randint(0, 8)):
            at, extra = rng.randrange(len(lines)), rng.choice(junk)
            lines[at] = rng.choice(
                [extra + lines[at], lines[at] + extra, lines[at].replace(mark, mark + extra, 1)]
            )
        path = make(rng.choice(["a.csv", "a.tsv", "a.txt"]), "\n".join(lines))
        try:
            source = Source([path], labelled=rng.choice([True, False, None]))
            tables = [batch.table.to_pydict() for batch in source.batches()]
        except BayesError:
            continue
        kept = str(tables)
        lost = [word for word in words if word not in kept]
        assert not lost or any("above the header" in note for note in source.notes)
