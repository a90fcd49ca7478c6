import csv
import io
import json
import re
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

import bayes
from bayes.cli import VERBS
from bayes.messages import Message
from bayes.ready import PATH

CASES = Path(__file__).parents[1] / "data/cases"
CLEAN, AWKWARD = CASES / "same-data/clean.csv", CASES / "awkward"
PHONES = Path(__file__).parents[2] / "examples/phones.csv"
STARS = "1-2=negative,4-5=positive,3="


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def write(name, texts, labels):
    Path(name).write_text(
        "".join(f"{b}|{a}\n" for a, b in zip(texts, labels, strict=True)), "utf-8"
    )


@pytest.mark.parametrize(
    "form", sorted((CASES / "same-data").iterdir()), ids=lambda path: path.name
)
def test_every_form_of_the_same_data_gives_the_same_answers(form, cli, clean, phones):
    cli("train", form, "-o", "m")
    expected = bayes.Classifier().fit(*clean).classify_many(phones[0])
    found = bayes.load("m").classify_many(phones[0])
    assert found.confidences == pytest.approx(expected.confidences, abs=1e-6)
    assert [str(label).lower() for label in found.labels] == list(
        map(str.lower, map(str, expected.labels))
    )
    result = json.loads(cli("evaluate", form, "-m", "m", "--json").out)
    assert (result["rows"], result["accuracy"], result["macro_f1"]) == (20, 1, 1)
    assert result["confusion"] == [[10, 0], [0, 10]]


def test_predict_keeps_every_row_and_column(cli):
    output = cli("predict", AWKWARD / "gaps.csv", "-o", "out.csv")
    rows = table(Path("out.csv").read_text("utf-8"))
    assert list(rows[0]) == ["订单号", "评论", "predicted", "confidence", "note"]
    assert [row["订单号"] for row in rows] == [
        *(f"0012{n}" for n in range(3, 8)),
        "4000123456789012345",
        "00129",
    ]
    assert (rows[0]["predicted"], rows[1]["predicted"], rows[1]["note"]) == (
        "positive",
        "",
        "the text is blank",
    )
    assert [row["评论"] for row in rows[3:6]] == ["第一行还行\n第二行太差了", "NA", "'=1+1"]
    assert "plain counts" in output.err and "true share" not in output.err
    assert "no label" in output.err


def test_predict_agrees_with_python_and_ranks_labels(cli, generate):
    texts, labels = generate(300, 4)
    write("data.txt", texts, labels)
    cli("train", "data.txt", "-o", "m")
    rows = table(cli("predict", "data.txt", "-m", "m", "--top", 3, "--min-confidence", 0.9).out)
    for row, answer in zip(rows, bayes.load("m").classify_many(texts), strict=True):
        assert row["predicted"] == (answer.label if answer.confidence >= 0.9 else "")
        assert [row["top2"], row["top3"]] == [label for label, _ in answer.top(3)[1:]]
        assert float(row["confidence"]) == pytest.approx(answer.confidence, abs=1.1e-4)


def test_stars_with_and_without_a_map(cli):
    assert "5 classes" in cli("train", AWKWARD / "stars.csv", "-o", "m").err
    notes = cli("train", AWKWARD / "stars.csv", "-o", "m", "--map", STARS).err
    assert "20 rows, 2 classes" in notes
    assert "--map left out 2 rows" in notes
    assert "--map" in cli("evaluate", AWKWARD / "stars.csv", "-m", "m", status=2).err
    assert "100.0%" in cli("evaluate", AWKWARD / "stars.csv", "-m", "m", "--map", STARS).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", AWKWARD / "one-class.csv", "-o", "m"], "'好评'"),
        (["train", AWKWARD / "two-text-columns.csv", "-o", "m"], "--text"),
        (["train", AWKWARD / "header-only.csv", "-o", "m"], "no rows"),
        (["train", "missing.csv", "-o", "m"], "missing.csv"),
        (["train", CLEAN], "--output"),
        (["train", CLEAN, "-o", "no/folder/m"], "no folder"),
        (["train", CLEAN, "-o", "m", "--method", "svm"], "svm"),
        (["train", CLEAN, "-o", "m", "--max-false-positive", "5"], "spam=0.5%"),
        (["train", CLEAN, "-o", "m", "--max-false-positive", "negative=1%"], "needs 299"),
        (["learn", AWKWARD / "stars.csv", "-o", "m"], "--new-classes"),
        (["learn", CLEAN, "-o", PATH], "sentiment.bayes"),
        (["forget", CLEAN, "-o", "m"], "not exact"),
        (["classify", "好", "-m", CLEAN], "not a bayes model"),
        (["classify", "好", "--min-confidence", "80"], "from 0 to 1"),
        (["classify", "好", "--top", "0"], "1 or more"),
        (["evaluate", CLEAN, "--folds", "1"], "folds"),
        (["evaluate", CLEAN, "--method", "nb"], "--folds"),
        (["predict", CLEAN, "-o", "out.doc"], ".xlsx"),
        (["report", CLEAN, "-o", "r.html", "--threads", "-1"], "--threads"),
        (["predict", CLEAN, "--threads", "0"], "--threads"),
        (["nothing"], "nothing"),
        (["train", CLEAN, "-o", "out.csv"], "my.bayes"),
        (["predict", PATH, CLEAN], "Give it with -m"),
        (["classify"], "needs TEXTS"),
        (["classify", "-1 star"], "after --"),
        (["classify", CLEAN], "bayes predict"),
        (["classify", PATH, "好"], "-m"),
        (["explain", "-"], "bayes predict -"),
        (["explain", "not", "good"], "in quotes"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(arguments, message, cli, tmp_path):
    output = cli(*arguments, status=2)
    assert output.out == ""
    assert output.err.startswith("Error: ")
    assert message in output.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("verb", ["train", "predict", "learn", "audit"])
def test_an_output_that_is_an_input_is_refused(verb, cli):
    shutil.copy(CLEAN, "data.csv")
    cli(verb, "data.csv", "-o", "./data.csv", status=2)
    assert Path("data.csv").read_bytes() == CLEAN.read_bytes()


def test_four_rows_train(cli):
    cli("train", AWKWARD / "four-rows.csv", "-o", "m")
    assert cli("classify", "基金上涨", "-m", "m").out.split("\t")[0] == "财经"


def test_train_ends_with_an_accuracy(cli, model, phones_test):
    assert cli("train", PHONES, "-o", "m").out == f"Estimated accuracy: {model.estimate_}\n"
    tested = cli("train", PHONES, "-o", "m", "--test", PHONES.with_name("phones-test.csv"))
    assert tested.out == f"Test accuracy: {model.evaluate(*phones_test)}\n"


def test_evaluate_with_folds_is_cross_validate(cli, phones):
    found = json.loads(cli("evaluate", PHONES, "--folds", 3, "--method", "nb", "--json").out)
    expected = bayes.cross_validate(*phones, folds=3, classifier=bayes.Classifier(method="nb"))
    assert found["confusion"] == expected.confusion.tolist()
    shown = cli("evaluate", PHONES).out
    assert all(
        word in shown for word in ("95% interval", "Baseline", "false-positive", "Confusion")
    )


def test_classify_explain_and_info(cli):
    found = json.loads(cli("classify", "很好", "。", "--json").out)
    assert [(each["label"], bool(each["reason"])) for each in found] == [
        ("positive", False),
        (None, True),
    ]
    assert "\x1b" not in cli("explain", "屏幕不好\x1b[2J").out + cli("classify", "好\x1b[2J").out
    why = json.loads(cli("explain", "屏幕不好", "--json").out)
    assert max(why["spans"], key=lambda span: span["weight"])["text"] == "不好"
    cli("train", PHONES, "-o", "m", "--balanced")
    assert all(
        line in cli("info", "m").out for line in ("Rows: 240", "Class weight: balanced", "negative")
    )


def test_learn_forget_merge_and_compress(cli):
    def rows(path):
        return bayes.load(path).info()["rows"]

    cli("train", PHONES, "-o", "m")
    cli("learn", CLEAN, "-m", "m", "-o", "m")
    assert "--method nb" in cli("forget", CLEAN, "-m", "m", "-o", "less", status=2).err
    cli("forget", CLEAN, "-m", "m", "-o", "less", "--method", "nb")
    cli("merge", "m", "less", "-o", "both", "--method", "nb")
    assert (rows("m"), rows("less"), rows("both")) == (260, 240, 500)
    assert (
        "points lost" in cli("compress", "m", "-o", "small", "--size", "20KB", "--test", CLEAN).out
    )
    assert Path("small").stat().st_size <= 20_000


def test_audit_gives_the_rows_as_a_spreadsheet_numbers_them(cli, generate):
    texts, labels = generate(400, signal=0.9)
    labels[17] ^= 1
    rows = "".join(
        f"{n:05},{text},{label}\n"
        for n, (text, label) in enumerate(zip(texts, labels, strict=True))
    )
    Path("data.csv").write_text("id,text,label\n" + rows, "utf-8")
    assert (
        "Overlap: 400 of 400" in cli("audit", "data.csv", "-o", "out.csv", "--test", "data.csv").out
    )
    suspects = table(Path("out.csv").read_text("utf-8"))
    assert len(suspects) == 20
    assert [suspects[0][name] for name in ("id", "row", "suggested")] == [
        "00017",
        "19",
        str(1 - labels[17]),
    ]


@pytest.mark.parametrize("verb", VERBS)
def test_help(verb, cli):
    shown = cli(verb, "--help").out
    assert f"bayes {verb}" in shown
    assert not re.search(r"\b(STR|INT|FLOAT)\b|default: (\(\)|False)", shown)


@pytest.mark.parametrize(
    "command", [["train", CLEAN], ["learn", CLEAN], ["compress"], ["merge", "m"], ["forget", CLEAN]]
)
def test_a_model_replaces_no_other_kind_of_file(command, cli):
    Path("reviews").write_text("mine")
    assert "not a model" in cli(*command, "-o", "reviews", status=2).err
    assert Path("reviews").read_text() == "mine"


def test_a_second_file_may_name_its_columns_otherwise(cli, model, phones, phones_test):
    for name, header, data in ("a", "said|kind", phones), ("b", "sentence|gold", phones_test):
        rows = map("|".join, zip(*data, strict=True))
        Path(name).write_text("\n".join([header, *rows]), "utf-8")
    named = "a", "--text", "said", "--label", "kind"
    output = cli("train", *named, "--test", "b", "-o", "m")
    assert output.out == f"Test accuracy: {model.evaluate(*phones_test)}\n"
    assert "--test: Took the text from column 'sentence'" in output.err
    assert "'sentence'" in cli("train", *named, "--unlabelled", "b", "-o", "m").err
    assert "of 60 test texts" in cli("audit", *named, "--test", "b").err


def test_a_model_is_not_measured_on_its_own_answers(cli):
    Path("a.csv").write_text("review,liked\n" + "很好,1\n很差,0\n不错,0\n太差,0\n" * 5, "utf-8")
    cli("predict", "a.csv", "-o", "b.csv")
    output = cli("evaluate", "b.csv", "--map", "0=negative,1=positive", "--json")
    assert json.loads(output.out)["accuracy"] == 0.75


def test_a_confidence_may_be_a_percentage(cli):
    cli("train", CLEAN, "-o", "m", "--min-confidence", "80%")
    assert bayes.load("m").min_confidence == 0.8


def test_a_read_only_folder_is_refused_before_training(cli, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: False)  # root may write anywhere
    assert "read-only" in cli("train", AWKWARD / "one-class.csv", "-o", "m", status=2).err


@pytest.mark.parametrize(
    ("command", "failing"),
    [(["train", CLEAN, "-o", "m"], "numpy.lexsort"), (["info", PATH], "zipfile.ZipFile.open")],
)
@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_running_out_of_memory_gets_one_message(
    command, failing, error, cli, monkeypatch, tmp_path
):
    monkeypatch.setattr(failing, Mock(side_effect=error))
    assert cli(*command, status=2).err == f"Error: {Message('cli.out_of_memory')}\n"
    assert list(tmp_path.iterdir()) == []
