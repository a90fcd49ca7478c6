"""Shared data. Every random input is seeded."""

import csv
import io
import os
import random
import re
import zipfile
from pathlib import Path

import pytest

import bayes
from bayes.cli import run
from bayes.kernels.compiling import jit
from bayes.messages import Message, say

ROOT = Path(__file__).parents[1]
os.environ["LANGUAGE"] = "en"  # whatever the locale, and in subprocesses too
jit.stop_interpreting()  # test_interpreting.py holds the interpreted kernels equal to these


def _labelled(path):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


@pytest.fixture(scope="session")
def phones():
    return _labelled(ROOT / "examples/phones.csv")


@pytest.fixture(scope="session")
def phones_test():
    return _labelled(ROOT / "examples/phones-test.csv")


@pytest.fixture(scope="session")
def clean():
    return _labelled(ROOT / "tests/data/cases/same-data/clean.csv")


@pytest.fixture
def model(phones):
    return bayes.Classifier().fit(*phones)


@pytest.fixture(scope="session")
def generate():
    """Texts whose words lean toward their class, mixed with words that all classes share."""

    def generate(rows, classes=2, seed=0, signal=0.25, length=12, shares=None):
        chance = random.Random(seed)
        labels = chance.choices(range(classes), shares, k=rows)

        def word(label):
            if chance.random() >= signal:
                rank = int(chance.expovariate(1 / 60)) % 900
                return bytes([0xB0 + rank // 94, 0xA1 + rank % 94]).decode("gb2312")
            topic = label if chance.random() < 0.8 else chance.randrange(classes)
            return f" {topic}x{int(chance.expovariate(1 / 25))} "

        return ["".join(word(label) for _ in range(length)) for label in labels], labels

    return generate


@pytest.fixture
def saved(tmp_path):
    """The bytes of a model's file."""

    def saved(model):
        model.save(tmp_path / "bytes.bayes")
        return (tmp_path / "bytes.bayes").read_bytes()

    return saved


@pytest.fixture
def unpacked():
    """All that a model's file, or its pickle, holds once it is inflated."""

    def unpacked(data):
        start, end = data.index(b"PK\x03\x04"), data.rindex(b"PK\x05\x06") + 22
        with zipfile.ZipFile(io.BytesIO(data[start:end])) as archive:
            return b"".join([data[:start], *map(archive.read, archive.namelist()), data[end:]])

    return unpacked


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in a scratch folder, check its exit status, and return its output.

    Any error that a command ends in must be one that can be said in Chinese.
    """
    monkeypatch.chdir(tmp_path)

    def checked(error, cause=bayes.cli._cause):
        if isinstance(error, bayes.BayesError):
            assert isinstance(error.args[0], Message), error
            assert re.search("[一-鿿]", say(error, "zh", page=True)), error
        return cause(error)

    monkeypatch.setattr(bayes.cli, "_cause", checked)

    def cli(*arguments, status=0):
        found = run(list(map(str, arguments)))
        output = capsys.readouterr()
        assert found == status, output.err
        return output

    return cli
