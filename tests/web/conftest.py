import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

import bayes
from bayes.cli import run
from bayes.web.server import create_app

expect.set_options(timeout=60_000)  # the first upload may wait for the kernels to compile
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


class Server:
    """A real `bayes serve`, which can be stopped, and started again at the same address."""

    def __init__(self, model):
        self._command, self._port = [sys.executable, "-m", "bayes", "serve", "-m", model], "0"
        self.start()

    def start(self, *options):
        self._job = subprocess.Popen(
            [*self._command, "--port", self._port, *options],
            stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
        )  # fmt: skip
        line = next(line for line in self._job.stderr if "http" in line)
        self.address, self._port = re.search(r"http\S+:(\d+)/", line).group(0, 1)

    def stop(self):
        self._job.terminate()
        said = "".join(self._job.communicate(timeout=20))
        assert [line for line in said.splitlines() if "compiling" not in line] == []


@pytest.fixture(scope="session")
def server(phones_file):
    yield (server := Server(phones_file))
    server.stop()


@pytest.fixture
def own_server(phones_file):
    yield (server := Server(phones_file))
    server.stop()


@pytest.fixture
def language():
    return "en"


@pytest.fixture
def page(browser, language):
    """At a phone's width. It must load nothing from elsewhere, run no user's text, and fit."""
    size, locale = {"width": 360, "height": 740}, {"en": "en-GB", "zh": "zh-CN"}[language]
    with browser.new_context(viewport=size, locale=locale) as context:
        faults, urls = [], []
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.on("request", lambda request: urls.append(request.url))
        yield (page := context.new_page())
        assert not faults
        assert all(re.match(r"(blob:)?http://127\.0\.0\.1:|file:.*\.html$", url) for url in urls)
        for frame in page.frames:
            assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
            assert not frame.locator("img").count()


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
