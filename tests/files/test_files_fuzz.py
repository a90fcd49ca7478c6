"""Seeded fuzzing: a mutated or cut-off file gives rows or a BayesError, and nothing else."""

import faulthandler
import io
import json
import os
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from bayes.errors import BayesError
from bayes.files import Source, read
from bayes.files.topic_lists import read_topics
from bayes.messages import Message, say

CASES = Path(__file__).parents[1] / "data" / "cases"
ROUNDS = 10 * int(os.environ.get("BAYES_FUZZ_SEEDS", "12"))
PAGE = """<html><table><thead><tr><th colspan=2>三月<tr><th>标签<th>评论</thead>
<tr><td rowspan="2">好评<td>很好 &amp; <b>快</b><br><tr><td><table><tr><td>还行</table>
<tr><td>差评<td><p>太差了</p><script>x()</script><tfoot><tr><td>合计<td>3</table>"""
SAMPLES = {
    "a.html": PAGE.encode(),
    "topics.txt": "# 话题\n价格=价格,便宜\n物流：快递、发货\nbattery, charge\n".encode(),
    **{path.name: path.read_bytes() for path in sorted((CASES / "several-labels").iterdir())},
    **{
        name: (CASES / "exports" / name).read_bytes()
        for name in """zipped.zip html-table.xls api-reply.json two-lists.json doccano.jsonl
        doccano-fasttext.txt label-studio.json gbk-labels-only.csv merged-labels.xlsx""".split()
    },
}
TOKENS = [
    *(
        token.encode()
        for token in [*"\"'[]{}<>,|#=:\\\n\r\0好", "null", "9e999", "\\ud83d", "\ufeff"]
    ),
    *b"<table> </table> <tr> <td> <tfoot> </td> __label__ [] \xff \xa8\xa6".split(),
    *(b"<td rowspan=0 colspan=99>", b"<td rowspan=9>"),
]
VALUES = [
    None,
    True,
    0,
    -1.5,
    10**30,
    "",
    "text",
    "\ud83d",
    "[",
    [],
    {},
    [[]],
    [None],
    [{}],
    {"": 1},
]
KEYS = "text label data rows columns values annotations result value choices a.b".split()


def mutated(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        start = rng.randrange(len(data) + 1)
        new = rng.choice([b"", rng.randbytes(1), rng.choice(TOKENS), data[start : start + 40]])
        data[at : at + rng.choice([0, 1, len(new), 30])] = new
    return bytes(data[: rng.choice([None, None, rng.randrange(len(data) + 1)])])


def reshaped(rng, value, rate):
    """Valid JSON of another shape, which damaged bytes seldom give."""
    if rng.random() < rate:
        return rng.choice([*VALUES, [value], {rng.choice(KEYS): value}])
    if isinstance(value, dict):
        keys = [rng.choice(KEYS) if rng.random() < rate else key for key in value]
        return dict(zip(keys, (reshaped(rng, x, rate) for x in value.values()), strict=True))
    return [reshaped(rng, x, rate) for x in value[:4]] if isinstance(value, list) else value


def zipped(rng, names):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in rng.sample(names, rng.randint(1, 3)):
            folder = rng.choice(["", "a/", "好/b/", "k=v/", "../", "a\\"])
            archive.writestr(
                folder + name, rng.choice([SAMPLES[name], mutated(rng, SAMPLES[name])])
            )
    return data.getvalue()


@pytest.fixture(autouse=True)
def no_hang():
    faulthandler.dump_traceback_later(5 * ROUNDS, exit=True)
    yield
    faulthandler.cancel_dump_traceback_later()


def check(path):
    try:
        data = read(path)
        assert len(data.texts) == len(data.table) == len(data.labels or data.texts)
        list(Source([path], labelled=True).batches(read_ahead=False))
        said = data.notes
    except BayesError as error:
        said = error.args
    assert all(isinstance(x, Message) and say(x, "zh", page=True) != x for x in said)


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_bytes(make, name):
    rng = random.Random(name)
    for _ in range(ROUNDS):
        check(make(name, mutated(rng, SAMPLES[name])))


@pytest.mark.parametrize("name", [name for name in SAMPLES if ".json" in name])
def test_json_of_other_shapes(make, name):
    rng, content = random.Random(name), SAMPLES[name]
    values = list(map(json.loads, content.splitlines()[:4] if name.endswith("l") else [content]))
    for _ in range(ROUNDS):
        rate = rng.choice([0.03, 0.1, 0.3])
        check(make(name, "\n".join(json.dumps(reshaped(rng, value, rate)) for value in values)))


def test_zips_of_anything(make):
    rng = random.Random(0)
    for _ in range(ROUNDS):
        check(make("a.zip", zipped(rng, list(SAMPLES))))


@pytest.mark.filterwarnings("ignore::bayes.errors.BayesWarning")
def test_topics(make):
    rng, read_well = random.Random(0), 0
    for _ in range(ROUNDS):
        with suppress(BayesError):
            topics = read_topics(make("a.txt", mutated(rng, SAMPLES["topics.txt"])))
            assert all(name.strip() and words and all(words) for name, words in topics.items())
            read_well += 1
    assert read_well > ROUNDS / 10
