"""What differs on Windows, as far as it can be simulated elsewhere."""

import datetime
import json
import mimetypes
import os
import subprocess
import sys
import zoneinfo
from importlib import resources

import pyarrow as pa
import pytest
from fastapi.testclient import TestClient

import bayes
from bayes.files.arrays import as_text
from bayes.web.server import create_app


def test_the_registry_does_not_choose_the_scripts_type(model):
    for suffix in ".js", ".css":
        mimetypes.add_type("text/plain", suffix)
    with TestClient(create_app(model), base_url="http://localhost:8000") as client:
        types = [client.get(f"/static/page.{x}").headers["content-type"] for x in ("js", "css")]
    assert types == ["text/javascript; charset=utf-8", "text/css; charset=utf-8"]


@pytest.mark.parametrize("code_page", ["cp1252", "gbk"])
def test_a_pipe_is_written_in_utf8(code_page):
    command = [sys.executable, "-m", "bayes", "classify", "很好👍", "--json"]
    env = os.environ | {"PYTHONIOENCODING": code_page}
    output = subprocess.run(command, capture_output=True, env=env, check=True).stdout
    assert "很好👍".encode() in output
    assert json.loads(output)[0]["label"] == "positive"


@pytest.mark.parametrize("verb", ["classify", "predict"])
def test_a_closed_pipe_is_an_invalid_argument(make, verb):
    script = """
import errno, io, os, sys
from bayes.cli import main

class Closed(io.FileIO):
    def write(self, data):
        if not os.path.samestat(os.fstat(1), os.stat(os.devnull)):
            raise OSError(errno.EINVAL, "Invalid argument")
        return len(data)

sys.stdout = io.TextIOWrapper(io.BufferedWriter(Closed(1, "w", closefd=False)))
main()
"""
    argument = make("a.txt", "很好\n" * 9000) if verb == "predict" else "很好"
    done = subprocess.run([sys.executable, "-c", script, verb, argument], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_merge_expands_a_glob_itself(cli, phones):
    for name in "ab":
        bayes.Classifier(method="nb").fit(*phones).save(f"{name}.bayes")
    assert f"{2 * len(phones[0])} rows" in cli("merge", "*.bayes", "-o", "all").err
    assert "x*.bayes" in cli("merge", "x*.bayes", "a.bayes", "-o", "all", status=2).err


def test_time_zones_come_from_python(make, tmp_path):
    rules = resources.files("tzdata.zoneinfo").joinpath("America", "New_York").read_bytes()
    make("Unknown/To_Arrow", rules)
    zoneinfo.reset_tzpath([tmp_path])
    try:
        moments = [datetime.datetime(2026, 3, 8, hour, 59) for hour in (6, 7)]
        column = pa.array([*moments, None], pa.timestamp("ns"))
        texts = as_text(column.view(pa.timestamp("ns", "Unknown/To_Arrow"))).to_pylist()
    finally:
        zoneinfo.reset_tzpath()
    assert texts == ["2026-03-08 01:59:00-0500", "2026-03-08 03:59:00-0400", None]


@pytest.mark.parametrize(
    ("zone", "text"), [("UTC", "00:00:01.500Z"), ("+05:30", "05:30:01.500+0530")]
)
def test_fixed_time_zones(zone, text):
    column = pa.array([0, 1500], pa.timestamp("ms", zone))
    assert as_text(column[1:]).to_pylist() == [f"1970-01-01 {text}"]
    assert as_text(column[:0]).to_pylist() == []
