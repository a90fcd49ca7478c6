"""The exports in tests/data/cases/exports, each read with no option."""

import csv
from pathlib import Path

import pytest

from bayes.errors import BayesError
from bayes.files import Source, read

CASES = Path(__file__).parents[1] / "data" / "cases"
EXPORTS = CASES / "exports"
with (CASES / "same-data" / "clean.csv").open(encoding="utf-8", newline="") as file:
    CLEAN = list(map(tuple, csv.reader(file)))[1:]
TEXTS = [text for _, text in CLEAN]
LABELS = ["positive", "negative"] * 10
KETTLE = ["I am very happy with this kettle", "It took two days to break the kettle"]


@pytest.mark.parametrize(
    "name",
    """api-reply.json doccano.jsonl label-studio.json zipped.zip string-view.parquet partitioned
    merged-labels.xlsx repeated-header.xlsx two-row-header.csv joined-with-marks.csv
    joined-other-order.csv""".split(),
)
def test_the_rows_of_the_clean_file(name, pairs):
    data = read(EXPORTS / name)
    assert sorted(zip(data.labels, data.texts, strict=True)) == sorted(CLEAN)
    assert sorted(pairs(EXPORTS / name)) == sorted(CLEAN)
    batches = Source([EXPORTS / name], labelled=False).batches()
    assert [text for batch in batches for text in batch.texts.to_pylist()] == data.texts


@pytest.mark.parametrize(
    ("name", "labels", "texts"),
    [
        ("label-space-text.txt", LABELS, KETTLE),
        ("fasttext-comma.txt", LABELS, KETTLE),
        ("doccano-fasttext.txt", LABELS, [*KETTLE, "Good value and a sturdy kettle, honestly"]),
        ("fasttext-half-labelled.txt", [x for y in LABELS for x in (y, None)], KETTLE[:1]),
        ("backslash-quotes.csv", LABELS, [f'a "new", {text}' for text in KETTLE]),
        ("gbk-labels-only.csv", ["好评", "差评"] * 10, KETTLE),
        ("gbk-mostly-english.csv", ["negative", *LABELS], ["质量太差了，不推荐", *KETTLE]),
        ("korean.csv", LABELS[:10], ["배송이 빠르고 품질이 좋아요"]),
        ("null-labels.csv", [*LABELS, None, None, None], [*TEXTS, "还没用"]),
        ("html-table.xls", [*LABELS[:7], *LABELS[:4]], [*TEXTS[:2], "发货快；包装严实"]),
    ],
)
def test_labelled_rows(name, labels, texts, pairs):
    data = read(EXPORTS / name)
    assert (data.labels, data.texts[: len(texts)]) == (labels, texts)
    assert pairs(EXPORTS / name) == list(zip(data.labels, data.texts, strict=True))


@pytest.mark.parametrize(
    ("name", "count", "texts"),
    [
        ("shop-reply.csv", 20, TEXTS),
        ("half-header.xlsx", 20, TEXTS),
        ("developer-reply.csv", 20, KETTLE),
        ("long-separator.txt", 11, TEXTS[:2]),
        ("daily-files", 120, TEXTS),
    ],
)
def test_texts_alone(name, count, texts):
    data = read(EXPORTS / name)
    assert (len(data), data.texts[: len(texts)], data.labels) == (count, texts, None)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gbk-cut-character.csv", "line 13: .*character is cut"),
        ("half-header.xlsx", "scores.*--map"),
        ("two-lists.json", "'train', 'test'.*--sheet"),
        ("reviews.xml", "it is XML"),
    ],
)
def test_refusals_name_the_cause(name, message, pairs):
    with pytest.raises(BayesError, match=message):
        pairs(EXPORTS / name)


def test_the_named_option_decides(pairs):
    lists = [pairs(EXPORTS / "two-lists.json", sheet=name) for name in ("train", "test")]
    assert lists[0] + lists[1] == CLEAN
    scored = pairs(EXPORTS / "half-header.xlsx", map="0-0.5=negative,0.5-1=positive")
    assert scored == list(zip(["negative"] * 12 + ["positive"] * 8, TEXTS, strict=True))
