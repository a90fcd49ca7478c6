"""Several labels a text, and minimum confidences, in the report and the API."""

import csv
import io
import re

import numpy as np
import openpyxl
import pytest
from fastapi.testclient import TestClient
from test_web_report import words

import bayes
from bayes.web.server import create_app


@pytest.fixture(scope="module")
def tags(tagged):
    return bayes.Classifier().fit(*zip(*tagged, strict=True))


def test_the_report_counts_a_text_once_and_under_each_label(report, tags, tagged, tmp_path):
    tags.save(model := tmp_path / "m.bayes")
    (topics := tmp_path / "topics.txt").write_text("kettle")
    rows = [*tagged, ("", ["price"]), ("a costly kettle, and the parcel is late", ["price"])]
    data = "text,labels,shop,date\n" + "".join(
        f'"{text}",{"|".join(labels) or "[]"},s{n % 2},2026-0{n % 3 + 1}-01\n'
        for n, (text, labels) in enumerate(rows)
    )
    page = report(data, "--by", "shop", "--topics", topics, model=model)
    texts, lists = zip(*rows, strict=True)
    answers = tags.classify_many(texts)
    overview, bare = words(page, "overview"), answers.label_lists.count([]) - 1
    for label, count in answers.counts.items():
        assert f"{label} {answers.shares[label]:.1%} ({count} counted)" in overview
    assert f"No label applies to {bare} texts" in overview and "1 text got no" in overview
    assert re.findall(r"s\d (\d+)", words(page, "groups"))[:2] == ["121", "120"]
    assert re.findall(r"2026-0\d (\d+) \d+%", words(page, "trend")) == ["80", "81", "80"]
    said = bayes.opinions(texts, ["kettle"], tags)["label"].to_pylist()
    given = np.array([[label in (own or []) for label in answers.classes] for own in said])
    header, cells = openpyxl.load_workbook(tmp_path / "report.topics.xlsx").active.values
    topic = dict(zip(header, cells, strict=True))
    assert [topic[name] for name in ("Mentions", *answers.classes)] == [len(given), *given.sum(0)]
    assert len(set(cells[-3:])) == 3
    accuracy = words(page, "accuracy")
    assert f"Micro F1 {tags.evaluate(texts, lists).micro_f1:.3f}" in accuracy
    assert re.search(r"delivery \S+ · file: price a costly kettle", accuracy)
    assert "Coverage against precision and recall" in words(page, "thresholds")
    assert "微平均 F1" in report(data, "--lang", "zh", model=model)


def test_several_labels_against_a_model_of_one_leave_the_accuracy_out(report):
    page = report(
        "text,label\n很好,positive\n很差,negative\n又好又差,positive|negative\n", "--lang", "en"
    )
    assert "several a text" in words(page) and 'id="accuracy"' not in page


def test_the_api(tags):
    text = "costly, and the parcel is late"
    with TestClient(create_app(tags), base_url="http://localhost") as client:

        def labels(**more):
            answer = client.post("/classify", json={"texts": [text, "a kettle"], **more}).json()
            return [sorted(each["labels"]) for each in answer["predictions"]]

        assert labels(min_confidence={"price": 1}) == [["delivery"], []]
        assert labels() == [["delivery", "price"], []]
        why = client.post("/explain", json={"text": text, "label": "price"}).json()
        assert max(why["marks"], key=lambda mark: mark["level"])["text"].startswith("costly")
        assert client.post("/explain", json={"text": text, "label": "no"}).status_code == 400
        query = "label_columns=true&min_confidence=delivery=1"
        file = client.post(f"/predict?{query}", content=f'text\n"{text}"\n').content
        (row,) = csv.DictReader(io.StringIO(file.decode("utf-8-sig")))
        assert (row["predicted"], row["predicted_price"], row["predicted_delivery"]) == (
            "price",
            "1",
            "0",
        )
        trained = client.post("/train?split=/", content="text,label\nlate and dear,a/b\nslow,c/a\n")
        assert [each["label"] for each in trained.json()["info"]["classes"]] == ["a", "b", "c"]


def test_a_requests_minimum_confidence_is_its_own(client):
    def ask(**more):
        return client.post("/classify", json={"texts": ["电池太差了"], **more})

    for least, label in (1, None), ({"negative": 1}, None), ({"positive": 1}, "negative"):
        assert ask(min_confidence=least).json()["predictions"][0]["label"] == label
    assert ask().json()["predictions"][0]["label"] == "negative"
    statuses = [ask(min_confidence=bad).status_code for bad in (80, {"spam": 0.5}, "high", True)]
    assert statuses == [400, 400, 422, 422]


def test_training_takes_a_label_for_texts_that_fit_no_class(client, examples):
    key = client.post("/train?other=其他", content=(examples / "phones.csv").read_bytes()).json()
    answer = client.post(f"/classify?model={key['model']}", json={"texts": ["qqq", "电池太差了"]})
    assert [each["label"] for each in answer.json()["predictions"]] == ["其他", "negative"]
