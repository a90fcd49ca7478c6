"""Zip files, and the limits on every container."""

import gzip
import io
import os
import pickle
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fastapi.testclient import TestClient

from bayes.errors import BayesError
from bayes.files import Source, TableWriter, limits, read
from bayes.web.server import create_app

TABLE = "label,text\n1,很好\n0,很差\n"
ROWS = [("1", "很好"), ("0", "很差")]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_a_zip_of_tables_in_any_format(make, tmp_path, pairs):
    table = pa.table({"text": ["很好", "很差"], "label": ["1", "0"]})
    pq.write_table(table, tmp_path / "a.parquet")
    with TableWriter(tmp_path / "a.xlsx") as writer:
        writer.write(table)
    files = {f"x/{name}": (tmp_path / name).read_bytes() for name in ("a.parquet", "a.xlsx")}
    files |= {"x/b.csv.gz": gzip.compress(TABLE.encode("gbk")), "x/": "", "x/.DS_Store": "\0"}
    path = make("a.zip", zipped(files | {"x/说明.txt": "本表由系统导出"}))
    assert pairs(path) == ROWS * 3
    assert "not 'x/说明.txt'" in read(path).notes[0]
    assert Source([path], labelled=True).paths == [path]


def test_a_zip_of_class_folders_named_in_gbk(make, pairs):
    data = zipped({f"d/{name}/{n}.txt": f"第{n}条" for name in ("AAAA", "BBBB") for n in (1, 2)})
    data = data.replace(b"AAAA", "好评".encode("gbk")).replace(b"BBBB", "差评".encode("gbk"))
    assert sorted(pairs(make("a.zip", data))) == [
        (label, f"第{n}条") for label in ("好评", "差评") for n in (1, 2)
    ]


def test_a_name_in_a_zip_is_never_a_path(make, tmp_path, pairs):
    path = make("in/a.zip", zipped({"../../a.csv": TABLE, "/b.csv": TABLE}))
    assert pairs(path) == ROWS * 2
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]


def test_a_zip_can_be_read_in_shares_by_other_processes(make):
    cloudpickle = pytest.importorskip("cloudpickle")
    source = Source([make("a.zip", zipped({"p1.csv": TABLE, "p2.csv": TABLE}))], labelled=True)
    shares = [pickle.loads(cloudpickle.dumps(share)) for share in source.split(1)]
    assert [next(share.batches()).texts.to_pylist() for share in shares] == [["很好", "很差"]] * 2


def locked():
    data = bytearray(zipped({"a.csv": TABLE}))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.csv": TABLE, "orders.csv": "id,item\n1,手机壳\n2,充电器\n"}), "not those of"),
        (zipped({"a.csv": TABLE})[:-30], "damaged"),
        (zipped({"a.csv": TABLE}, zipfile.ZIP_STORED).replace(b"1,", b"2,"), "damaged"),
        (zipped({"a.csv": TABLE}, zipfile.ZIP_BZIP2), "unusual method"),
        (zipped({"a.zip": zipped({"a.csv": TABLE})}), "zip inside a zip"),
        (zipped({"__MACOSX/._a": ""}), "no files"),
        (zipped({}), "no files"),
        (locked(), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_zips(make, content, message):
    with pytest.raises(BayesError, match=message):
        read(make("a.zip", content))


def test_what_is_packed_inside_a_zip_counts_too(make, monkeypatch):
    monkeypatch.setattr(limits, "ZIP_BYTES", 50_000)
    with pytest.raises(BayesError, match="unpacks to over"):
        read(make("a.zip", zipped({"a.csv.gz": gzip.compress(TABLE.encode() * 9000)})))


def swelling(start, piece, megabytes):
    """A small gzip file of that size unpacked."""
    return gzip.compress(start) + gzip.compress(piece * ((1 << 20) // len(piece))) * megabytes


def declaring(size):
    data = bytearray(zipped({"a.csv": TABLE}))
    at = data.index(b"PK\1\2") + 24
    data[at : at + 4] = size.to_bytes(4, "little")
    return bytes(data)


def crowded(files):
    """A zip whose index lists one file over and over."""
    data = zipped({"a.csv": TABLE})
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    index = data[start:end] * files
    return (
        data[:start] + index + data[end : end + 12] + len(index).to_bytes(4, "little") + data[-6:]
    )


BOMBS = {
    "large.zip": (lambda: declaring(3 << 30), "2,048 MB"),
    "crowded.zip": (lambda: crowded(1_000_000), "200,000 files"),
    "large.html.gz": (lambda: swelling(b"<table>", b"<tr><td>a\n", 300), "256 MB"),
    "wide.html": (lambda: b"<table><tr>" + b"<td colspan=9999>a" * 9, "16,384 columns"),
    "spans.html": (lambda: b"<table>" + b"<tr><td colspan=9999><td>a" * 9999, "20,000,000 cells"),
    "deep.html": (lambda: b"<table><tr><td>" * 500_000, "500 levels"),
    "merged.html": (
        lambda: b"<table><tr><td rowspan=99999>" + b"a" * 99_999 + b"<tr><td>b" * 99_999,
        "merged cells",
    ),
    "deep.json": (lambda: b'{"data": ' * 500_000, "100 levels"),
    "crowded.json.gz": (lambda: swelling(b"[", b"{},\n", 200), "50,000,000 values"),
    "large.json.gz": (lambda: swelling(b'["', b"a" * 1023 + b"\n", 1100), "1,024 MB"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("name", BOMBS)
def test_limits_are_refused_quickly_in_little_memory(make, name):
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (700 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
import bayes
try:
    bayes.read(sys.argv[1])
except bayes.BayesError as error:
    print(error)
"""
    content, limit = BOMBS[name]
    command = [sys.executable, "-c", script, make(name, content())]
    alone = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    done = subprocess.run(command, capture_output=True, text=True, env=alone)
    assert limit in done.stdout, done.stderr


def test_uploads_are_read_and_refused_as_files_are(model):
    page = "<table><tr><td>评论<tr><td>=1+1<tr><td>&lt;script&gt;x()&lt;/script&gt;</table>"
    with TestClient(create_app(model), base_url="http://localhost:8000") as client:

        def post(path, name, content):
            return client.post(path, params={"name": name}, content=content)

        rows = post("/predict", "a.zip", zipped({"../a.xls": page})).text.splitlines()
        assert [row.split(",")[0] for row in rows[1:]] == ["'=1+1", "<script>x()</script>"]
        assert "<script>x()" not in post("/report", "a.html", page).json()["html"]
        for name in "large.zip", "deep.html", "deep.json":
            content, limit = BOMBS[name]
            refusal = post("/report", name, content())
            assert refusal.status_code == 400
            assert refusal.json()["detail"].startswith(f"{name}: ")
            assert limit in refusal.json()["detail"]
