"""Texts that fit no class, on the command line."""

import json
from pathlib import Path

import pytest
from test_commands import table, write

import bayes

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")


@pytest.fixture
def files(cli, generate):
    write("train.txt", *generate(1500, 3, signal=0.6))
    write("like.txt", *generate(600, 3, seed=1, signal=0.6))
    write("unlike.txt", generate(600, seed=2, signal=0)[0], ["其他"] * 600)


def test_other_is_a_class_in_every_command(cli, files):
    cli("train", "train.txt", "--other", "其他", "-o", "m")
    assert "fit no class: 其他" in cli("info", "m").out
    for name, low, high in ("like.txt", 0, 0.07), ("unlike.txt", 0.8, 1):
        rows = table(cli("predict", name, "-m", "m").out)
        assert low <= sum(row["predicted"] == "其他" for row in rows) / 600 <= high
    result = json.loads(cli("evaluate", "like.txt", "unlike.txt", "-m", "m", "--json").out)
    assert result["classes"]["其他"]["roc_auc"] > 0.95
    for cutoff in result["curves"]["coverage"][::30]:
        options = "-m", "m", "--json", "--min-confidence", cutoff["min_confidence"]
        again = json.loads(cli("evaluate", "like.txt", "unlike.txt", *options).out)
        assert again["coverage"] == cutoff["coverage"]
    cli("report", "unlike.txt", "-m", "m", "-o", "r.html")
    assert "其他" in Path("r.html").read_text("utf-8")


def test_folds_count_the_rows_that_are_turned_away(cli, files):
    result = json.loads(cli("evaluate", "train.txt", "--folds", 3, "--other", "x", "--json").out)
    assert result["classes"]["x"]["rows"] == 0
    assert 0.01 < result["classes"]["x"]["false_positive_rate"] < 0.06
    assert "under 10 rows: none" in cli("audit", "train.txt", "--other", "x").err
    with pytest.raises(bayes.BayesError, match="no rows"):
        bayes.cross_validate([], [], classifier=bayes.Classifier(other="x"))


def test_a_file_unlike_the_training_texts_is_pointed_out(cli, files):
    cli("train", "train.txt", "-o", "m")
    for name, unlike in ("like.txt", False), ("unlike.txt", True):
        assert ("As a whole" in cli("predict", name, "-m", "m").err) == unlike
        assert ("As a whole" in cli("report", name, "-m", "m", "-o", "r.html").err) == unlike
        assert ("整体上与模型的训练数据" in Path("r.html").read_text("utf-8")) == unlike
