import asyncio
import csv
import io
import json
import re
import socket
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from unittest.mock import AsyncMock

import pytest
from fastapi.testclient import TestClient

import bayes
from bayes.cli import run
from bayes.web.server import create_app, request_limits

PETS = "text,label\n" + "".join(f"meow purr {n},1\nwoof bark {n},2\n" for n in range(20))


@pytest.mark.parametrize("count", [0, 1, 4, 2500])
def test_classify_answers_as_the_library_does(client, phones, count):
    texts = (["电池很耐用", "", None, "qqq", "屏幕太差"] * 500)[:count]
    expected = list(map(asdict, phones.classify_many(texts)))
    assert client.post("/classify", json={"texts": texts}).json() == {"predictions": expected}


def test_explain_info_health_and_openapi(client, phones):
    why = client.post("/explain", json={"text": "😀 屏幕不好"}).json()
    assert why["spans"] == list(map(asdict, phones.explain("😀 屏幕不好")))
    assert "".join(mark["text"] for mark in why["marks"]) == "😀 屏幕不好"
    assert client.get("/info").json()["rows"] == phones.info()["rows"]
    assert client.get("/health").json() == {"status": "ok"}
    body = client.get("/openapi.json").json()["paths"]["/classify"]["post"]["requestBody"]
    assert body["content"]["application/json"]["schema"]["required"] == ["texts"]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/classify", b"{", 422, "Invalid JSON"),
        ("/classify", b'{"texts": ["\xff"]}', 422, "Invalid JSON"),
        ("/classify", b'{"texts": "good"}', 422, "texts: Input should be a valid array"),
        ("/classify", b'{"texts": ["a", {}]}', 422, "texts.1"),
        ("/explain", b"{}", 422, "text: Field required"),
        ("/classify?model=../phones.bayes", b'{"texts": []}', 404, "no such model"),
        ("/classify", b'{"texts": [], "min_confidense": 0.9}', 422, "min_confidense: Extra"),
        ("/explain", b'{"text": "a", "top": 2}', 422, "top: Extra"),
        ("/classify?modle=x", b'{"texts": []}', 422, "modle: Extra"),
        ("/explain?top=2", b'{"text": "a"}', 422, "top: Extra"),
        ("/train?method=nb", b"good", 422, "method: Extra"),
        ("/report?output=x", b"good", 422, "output"),
        ("/report?name=a.csv&by=shop", b"text\ngood\n", 400, "'shop' is not one of"),
        (
            "/train?name=../我的.csv",
            b"text\ngood\n",
            400,
            "../我的.csv: it has texts but no labels",
        ),
    ],
)
def test_bad_input_gets_its_cause(client, path, body, status, cause):
    answer = client.post(path, content=body)
    assert answer.status_code == status and cause in answer.json()["detail"]


@pytest.mark.parametrize("path", ["/info?modle=x", "/health?modle=x", "/model?model=a&modle=x"])
def test_a_misspelt_query_key_is_refused(client, path):
    answer = client.get(path)
    assert answer.status_code == 422 and "modle" in answer.json()["detail"]


def test_uploads_whose_clients_go_free_their_turns_and_folders(phones, tmp_path, monkeypatch):
    app, started, ended = create_app(phones), [], []

    async def endless(*_, cancellable):
        started.append(cancellable)
        try:
            await asyncio.sleep(60)
        finally:
            ended.append(cancellable)

    async def visit():
        messages = [{"type": "http.request", "body": PETS.encode()}]

        async def receive():
            if messages:
                return messages.pop()
            while len(started) == len(ended):
                await asyncio.sleep(0.01)
            return {"type": "http.disconnect"}

        scope = {"type": "http", "method": "POST", "path": "/train", "query_string": b""}
        await app(scope | {"headers": [(b"host", b"localhost")]}, receive, AsyncMock())

    async def more_visits_than_turns():
        for _ in range(3):
            await asyncio.wait_for(visit(), 20)
            assert started == ended

    monkeypatch.setattr("anyio.to_process.run_sync", endless)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with ThreadPoolExecutor(1) as thread:  # the browser tests may hold this thread's loop
        thread.submit(asyncio.run, more_visits_than_turns()).result()
    assert ended == [True] * 3 and not list(tmp_path.iterdir())


def test_limits(client, monkeypatch):
    for name in ("TEXTS", "EXPLAINED_CHARACTERS"):
        monkeypatch.setattr(request_limits, name, 3)
    for name in ("BODY_BYTES", "UPLOAD_BYTES"):
        monkeypatch.setattr(request_limits, name, 100)
    assert client.post("/classify", json={"texts": ["a"] * 3}).status_code == 200
    assert client.post("/classify", json={"texts": ["a"] * 4}).status_code == 413
    assert client.post("/explain", json={"text": "abcd"}).status_code == 413
    for path in ("/classify", "/report"):
        assert client.post(path, content=b" " * 101).status_code == 413
        assert client.post(path, content=iter([b" " * 60] * 2)).status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, headers, status):
    assert client.get("/health", headers=headers).status_code == status


def test_another_address_needs_a_token(phones):
    for token in (None, ""):
        with pytest.raises(bayes.BayesError, match="needs a token"):
            create_app(phones, host="0.0.0.0", token=token)
    client = TestClient(create_app(phones, host="0.0.0.0", token="secret"))
    for token, status in [("", 401), ("Bearer wrong", 401), ("Bearer secret", 200)]:
        assert client.get("/info", headers={"Authorization": token}).status_code == status
    assert client.post("/train", content=PETS).status_code == 401
    assert 'id="token"' in client.get("/").text and "secret" not in client.get("/").text


def test_uploads_give_results_and_are_removed(client, examples, phones, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    data = (examples / "phones-new.csv").read_text("utf-8").encode("gb18030")
    query = {"name": 'a"\r\n.csv', "topics": "续航=电池", "by": "型号"}
    made = client.post("/report", params=query, content=data).json()
    assert made["rows"] == 80 and '<th scope="row">续航' in made["html"]
    answer = client.post("/predict", params={"name": query["name"]}, content=data)
    assert answer.headers["content-disposition"] == 'attachment; filename="labelled.csv"'
    rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))
    labels = phones.classify_many([row["评论"] for row in rows]).labels
    assert [row["predicted"] or None for row in rows] == labels and len(rows) == 80
    failed = client.post("/train", content=b"")
    assert failed.status_code == 400 and str(tmp_path) not in failed.text + str(made)
    assert not list(tmp_path.iterdir())


def test_a_trained_model_is_its_trainer_s_alone(client, tmp_path):
    before = client.get("/info").json()
    key = {"model": client.post("/train", content=PETS).json()["model"]}
    answer = client.post("/classify", params=key, json={"texts": ["woof"]}).json()
    assert answer["predictions"][0]["label"] == "2"
    assert client.get("/info").json() == before
    (tmp_path / "pets.bayes").write_bytes(client.get("/model", params=key).content)
    assert bayes.load(tmp_path / "pets.bayes").classify("meow").label == "1"


def test_serve_names_the_missing_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert run(["serve"]) == 2
    assert 'pip install ".[serve]"' in capsys.readouterr().err


def test_serve_names_a_port_in_use(phones_file, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert run(["serve", "-m", str(phones_file), "--port", str(taken.getsockname()[1])]) == 2
    assert "Choose another --port" in capsys.readouterr().err


def test_training_takes_a_weight_column(client):
    data = "text,label,n\nmeow purr,1,3\nwoof bark,2,4\n"
    assert client.post("/train?weight=n", content=data).json()["info"]["rows"] == 7
    assert client.post("/predict?weight=n", content=data).status_code == 400


def test_an_error_has_a_code_values_and_words_for_the_page(client):
    data = "甲,乙\n" + "".join(
        f"电池很耐用，真的很满意{n},屏幕太差了，实在很失望{n}\n" for n in range(9)
    )
    asked = {"params": {"name": "我的.csv"}, "headers": {"Accept-Language": "zh-CN"}}
    answer = client.post("/predict", content=data, **asked)
    error = answer.json()
    assert "--text" in error["detail"] and "「文本列」" in error["message"]
    assert error["code"].startswith("files.") and "我的.csv" in str(error["values"])
    assert "bayes-" not in answer.text
    (question,) = error["questions"]
    assert question["option"] == "text" and [c["value"] for c in question["choices"]] == [
        "甲",
        "乙",
    ]
    trained = client.post("/train", content=PETS, **asked).json()
    assert trained["notes"][0].startswith("Took") and "列" in trained["messages"][0]["message"]
    for path, more in [
        ("/health", {"Host": "other.example"}),
        ("/info?model=a", {}),
        ("/model", {}),
    ]:
        assert not client.get(path, headers=asked["headers"] | more).json()["message"].isascii()


def test_several_files_come_one_after_another(client):
    files = {"../a.csv": b"text\ngood\n", "..\\a.csv": b"text\nbad\nworse\n", "": b"text\nfine\n"}
    query, body = (
        {"name": list(files), "size": [*map(len, files.values())]},
        b"".join(files.values()),
    )
    chunks = (body[at : at + 4] for at in range(0, len(body), 4))
    lines = client.post("/predict", params=query, content=chunks).text.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["good", "bad", "worse", "fine"]
    for params, content in [(query, body[:-1]), (query, body + b"x"), (query | {"size": []}, body)]:
        answer = client.post("/predict", params=params, content=content)
        assert (answer.status_code, answer.json()["code"]) == (400, "page.bad_sizes")


@pytest.mark.parametrize("rule", ["'1=a,2=b'", '"1=a,2=b"', "“1=a,2=b”", "--map '1=a,2=b' "])
def test_a_map_rule_may_be_copied_from_a_command(client, rule):
    classes = client.post("/train", params={"map": rule}, content=PETS).json()["info"]["classes"]
    assert [each["label"] for each in classes] == ["a", "b"]


def test_a_model_file_can_be_opened_within_its_limit(client, phones_file, monkeypatch):
    data = phones_file.read_bytes()
    key = {"model": client.post("/model", content=data).json()["model"]}
    assert client.get("/info", params=key).json()["rows"] == 240
    with zipfile.ZipFile(
        swollen := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as packed:
        packed.writestr("header.npy", bytes(request_limits.MODEL_BYTES + 1))
    for bad, cause in (data[:-99], "damaged"), (b"", "not a"), (swollen.getvalue(), "256 MB"):
        answer = client.post("/model?name=my.bayes", content=bad)
        assert answer.status_code == 400 and re.match(
            f"my.bayes .*{cause}", answer.json()["detail"]
        )
    monkeypatch.setattr(request_limits, "MODEL_BYTES", 100)
    assert client.post("/model", content=data).status_code == 413


def test_a_lesson_is_checked_and_leaves_nothing_behind(client, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    lesson = {"categories": [{"name": "cat"}, {"name": "dog"}]}
    turns = client.post("/teach/next", json={"lesson": lesson, "pool": ["a dog"]}).json()["turns"]
    assert [(turn["text"], turn["guess"]["labels"]) for turn in turns] == [("a dog", [1])]
    for change, status in [
        ({"answers": [{"text": "a", "labels": [2]}]}, 400),
        ({"none": "Cat"}, 400),
        ({"answers": "a"}, 422),
    ]:
        told = json.dumps({"lesson": lesson | change})
        assert client.post("/teach/doubts", content=told).status_code == status
        answer = client.post(f"/teach/file?lesson={len(told)}", content=told + PETS)
        assert answer.status_code == status
    assert not list(tmp_path.iterdir())


def test_a_worksheets_guesses_are_not_taken_for_labels(client, cli, tmp_path):
    told = json.dumps({"lesson": {"categories": [{"name": "positive"}, {"name": "negative"}]}})
    texts = "text\n" + "".join(f"{word} phone {n}\n" for n in range(9) for word in ("good", "bad"))
    sheet = client.post(f"/teach/file?lesson={len(told)}", content=told + texts).content
    assert client.post("/train", content=sheet).json()["detail"].count("a model's guesses")
    assert client.post("/train?label=category", content=sheet).json()["info"]["rows"] == 18
    (tmp_path / "sheet.csv").write_bytes(sheet)
    assert "a model's guesses" in cli("evaluate", "sheet.csv", status=2).err
    for query, measured in ("", False), ("?label=category", True):
        html = client.post(f"/report{query}", content=sheet).json()["html"]
        assert ('id="accuracy"' in html) == measured


def test_a_labelled_files_notes_may_be_in_chinese(client):
    assert "没有模型认识的词" in client.post("/predict?lang=zh", content="text\nqqq\n").text
    assert "no evidence" in client.post("/predict", content="text\nqqq\n").text
