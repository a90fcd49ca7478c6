import os
import random
import shutil
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright

import bayes
from bayes.cli import run
from bayes.web.server import create_app

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def phones(examples):
    data = bayes.read(examples / "phones.csv")
    return bayes.Classifier().fit(data.texts, data.labels)


@pytest.fixture(scope="session")
def phones_file(phones, tmp_path_factory):
    phones.save(path := tmp_path_factory.mktemp("model") / "phones.bayes")
    return path


@pytest.fixture(scope="module")
def client(phones):
    with TestClient(create_app(phones), base_url="http://localhost:8000") as client:
        yield client


@pytest.fixture
def report(phones_file, tmp_path):
    """Runs `bayes report` on a file or on CSV text, and gives the HTML."""

    def make(data, *options, model=phones_file):
        if isinstance(data, str):
            (tmp_path / "data.csv").write_text(data, "utf-8")
            data = tmp_path / "data.csv"
        output = tmp_path / "report.html"
        assert run(list(map(str, ["report", data, "-m", model, "-o", output, *options]))) == 0
        return output.read_text("utf-8")

    return make


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="session")
def tagged():
    """Texts with none, one or both of two labels."""
    chance = random.Random(0)
    signs = {"price": "costly", "delivery": "the parcel is late"}

    def row():
        labels = [label for label in signs if chance.random() < 0.5]
        words = [f"{chance.choice(['a kettle', 'a lamp'])}", *map(signs.get, labels)]
        words += ["".join(chance.choices("abcdefg", k=2)) for _ in range(6)]
        return " ".join(chance.sample(words, len(words))), labels

    return [row() for _ in range(240)]
