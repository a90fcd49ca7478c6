import random
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bayes
from bayes.model.labelled.batch import Feed
from bayes.training.reading import intake, spill

METHODS = pytest.mark.parametrize("method", ["nb", "nbsvm"])


@METHODS
def test_learns_its_own_twenty_rows_and_stays_modest(method, clean):
    model = bayes.Classifier(method=method).fit(*clean)
    assert model.predict(clean[0]).tolist() == clean[1]
    assert model.predict_proba(["电池一般", "屏幕很大", "发货了"]).max() < 0.9


@METHODS
def test_classifies_new_reviews(method, phones):
    model = bayes.Classifier(method=method).fit(*phones)
    assert model.predict(["电池耐用，非常满意", "信号太差，很失望"]).tolist() == [
        "positive",
        "negative",
    ]


@METHODS
@pytest.mark.parametrize("classes", [2, 20])
def test_order_threads_and_batches_do_not_change_the_model(
    method, classes, generate, saved, monkeypatch
):
    texts, labels = generate(1500, classes)
    pairs = list(zip(texts + texts[:200], labels + labels[100:300], strict=True))
    expected = saved(bayes.Classifier(method=method, threads=1).fit(*zip(*pairs, strict=True)))
    random.Random(1).shuffle(pairs)
    monkeypatch.setattr(intake, "_PIECE", 3000)
    assert (
        saved(bayes.Classifier(method=method, threads=4).fit(*zip(*pairs, strict=True))) == expected
    )
    pairs.sort(key=lambda pair: -pair[1])
    monkeypatch.setattr(spill, "IN_MEMORY", 30_000)
    batches = (tuple(zip(*pairs[at : at + 100], strict=True)) for at in range(0, len(pairs), 100))
    assert (
        saved(bayes.Classifier(method=method).fit(Feed((*each, None) for each in batches)))
        == expected
    )


COLUMNS = {
    "tuple": tuple,
    "iterator": iter,
    "numpy": np.array,
    "numpy objects": lambda values: np.array(values, object),
    "numpy column": lambda values: np.array(values)[:, None],
    "arrow": lambda values: pa.array(values[:1] + values)[1:],
    "arrow chunks": lambda values: pa.chunked_array([values[:7], [], values[7:]]),
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
    "pandas": lambda values: pd.Series(values, index=range(len(values), 0, -1)),
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas category": lambda values: pd.Series(values, dtype="category"),
    "pandas frame": lambda values: pd.DataFrame({"a": values}),
    "polars": pl.Series,
    "polars category": lambda values: pl.Series(values, dtype=pl.Categorical),
    "polars frame": lambda values: pl.DataFrame({"a": values}),
}


@pytest.mark.filterwarnings("ignore::bayes.BayesWarning")
@pytest.mark.parametrize("kind", COLUMNS)
def test_every_kind_of_column_gives_the_same_model(kind, phones):
    column, missing = COLUMNS[kind], [] if kind in ("numpy", "numpy column") else [None]
    texts, labels = (
        phones[0] + missing + ["好"] * len(missing),
        phones[1] + ["positive"] * len(missing) + missing,
    )
    expected = bayes.Classifier().fit(*phones).predict_proba(texts)
    found = bayes.Classifier().fit(column(texts), column(labels)).predict_proba(column(texts))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "pair", [(0, 1), (False, True), (1.5, 2.0), ("B", "a"), ("10", "9"), (7, "x")]
)
def test_labels_come_back_as_they_went_in(pair, tmp_path):
    bayes.Classifier().fit(["差", "好"], pair[::-1]).save(tmp_path / "m")
    model = bayes.load(tmp_path / "m")
    for found in (
        model.classes_.tolist(),
        model.predict(["好", "差"]).tolist(),
        model.classify_many(["好", "差"]).labels,
    ):
        assert [(label, type(label)) for label in found] == [(label, type(label)) for label in pair]


def test_spellings_of_a_label_are_one_class_with_the_commonest_shown():
    labels = ["Good", " good ", "ＧＯＯＤ", "Good", 1, "1", "1.0", 1]
    model = bayes.Classifier().fit(list("好好好好差差差差"), labels)
    assert model.classes_.tolist() == [1, "Good"]
    assert model.score(["好", "差"], ["GOOD", 1.0]) == 1


def test_one_text_and_many_agree(model, phones_test):
    texts = [*phones_test[0], "", None, "。", "好" * 500, "\ud800", 666]
    many = model.classify_many(texts)
    assert [model.classify(text) for text in texts] == list(many)
    assert many[-1] == model.classify("666")
    np.testing.assert_array_equal(many.probabilities, model.predict_proba(texts))
    assert [p for part in model.classify_stream(texts) for p in part] == list(many)
    assert model.predict([]).shape == (0,)
    assert model.predict_proba([]).shape == (0, 2)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ([], [], "no rows"),
        (["", None, " "], [0, 1, 0], "no rows.*blank text"),
        (["好", "差"], ["甲", "甲"], "'甲'.*two classes"),
        (["好", "差"], [1], "2 texts but 1 labels"),
        (iter(["好"]), iter([1, 0]), "more labels than texts"),
        ("好差", [1, 0], "single string"),
        (["好", "差"], "10", "single string"),
        (None, [1], "list or a column"),
        ([b"a", b"b"], [1, 0], "Decode"),
        (["好", ["差"]], [1, 0], "strings and some are lists"),
        (["好", "差"], [[[1, 2]], [0]], "not the list"),
        (pd.DataFrame({"a": ["好"], "b": ["差"]}), [1], "one column"),
        (["好"] * 50, range(50), "wrong column"),
        (["好"] * 5000, range(5000), "wrong column"),
        (["好", "x" * (33 << 20)], [0, 1], "limit of 32 MB"),
    ],
)
def test_bad_training_input_is_named(texts, labels, message):
    with pytest.raises(bayes.BayesError, match=message):
        bayes.Classifier().fit(texts, labels)


@pytest.mark.parametrize(
    "setting",
    [
        {"method": "svm"}, {"tokenizer": "jieba"}, {"threads": 0}, {"max_features": 0},
        {"min_confidence": 80}, {"class_weight": "even"}, {"class_weight": {"nobody": 2}},
        {"stopwords": "fr"}, {"stopwords": [1]}, {"dictionary": "missing.txt"},
    ],
)  # fmt: skip
def test_bad_settings_are_refused_in_fit(setting, clean):
    model = bayes.Classifier(**setting)
    with pytest.raises(bayes.BayesError):
        model.fit(*clean)
    with pytest.raises(bayes.BayesError, match="not trained"):
        model.classify("好")


@METHODS
def test_blank_rows_are_counted_and_a_class_of_one_row_is_learned(method, phones):
    texts = [*phones[0], "请问支持双卡吗", "", float("nan"), "好"]
    with pytest.warns(bayes.BayesWarning) as caught:
        model = bayes.Classifier(method=method).fit(texts, [*phones[1], "question", "x", "x", None])
    assert [str(w.message) for w in caught] == model.notes_
    assert caught[0].filename == __file__
    assert "2 of the rows for a blank text" in model.notes_[0]
    assert "--unlabelled" in model.notes_[1]
    assert model.classes_.tolist() == ["negative", "positive", "question"]
    assert model.classify("请问支持双卡吗").label == "question"
    assert np.isfinite(model.predict_proba(texts)).all()


def test_a_ten_megabyte_text(clean):
    long = "电池很耐用，运行流畅。" * 320_000
    model = bayes.Classifier().fit([*clean[0], long], [*clean[1], "positive"])
    assert model.classify(long).label == "positive"


def test_the_rarest_features_go_past_the_budget(generate, monkeypatch, tmp_path):
    monkeypatch.setattr(intake, "_PIECE", 5000)
    with pytest.warns(bayes.BayesWarning, match="max_features"):
        bayes.Classifier(max_features=3000).fit(*generate(3000)).save(tmp_path / "m")
    model = bayes.load(tmp_path / "m")
    assert model.info()["features"] <= 3000
    assert not model.info()["exact"]
    assert model.score(*generate(1000, seed=1)) > 0.82


@pytest.mark.parametrize("error", [None, RuntimeError, KeyboardInterrupt])
def test_spilled_rows_are_gone_however_training_ends(error, generate, monkeypatch):
    monkeypatch.setattr(spill, "IN_MEMORY", 10_000)
    files, make = [], spill.tempfile.TemporaryFile
    monkeypatch.setattr(
        spill.tempfile,
        "TemporaryFile",
        lambda **options: files.append(make(**options)) or files[-1],
    )

    def batches():
        yield from (generate(300, seed=seed) for seed in range(8))
        if error:
            raise error

    if error:
        with pytest.raises(error):
            bayes.Classifier().fit(Feed((*each, None) for each in batches()))
    else:
        bayes.Classifier().fit(Feed((*each, None) for each in batches()))
    assert [file.closed for file in files] == [True]


def test_many_classes_keep_sparse_weights(generate):
    data, test = generate(6000, 200, signal=0.5), generate(500, 200, seed=1, signal=0.5)
    model = bayes.Classifier().fit(*data)
    state = model.model_
    assert len(state.svm.table) < 0.15 * 200 * len(state.layers[0].keys)
    assert model.score(*test) >= bayes.Classifier(method="nb").fit(*data).score(*test) - 0.01 > 0.7


def test_threads_keep_the_order_and_pass_on_errors(model, phones):
    texts = phones[0] * 200
    expected = np.tile(model.predict_proba(phones[0]), (200, 1))
    np.testing.assert_array_equal(model.set_params(threads=4).predict_proba(texts), expected)
    with pytest.raises(bayes.BayesError, match="Decode"):
        model.predict([*texts, b"bytes", *texts])
    # A cursor may be read only by the thread that made it.
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create table reviews (text)")
        database.executemany("insert into reviews values (?)", zip(texts))
        found = model.predict_proba(row[0] for row in database.execute("select * from reviews"))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.filterwarnings("ignore::bayes.BayesWarning")
@pytest.mark.parametrize("row", [list, tuple, lambda cells: np.array(cells, object)])
def test_rows_of_one_cell_are_their_texts(row, model, phones, phones_test):
    def cells(texts):
        return [row([text]) for text in [*texts, None]]

    found = bayes.Classifier().fit(cells(phones[0]), [*phones[1], "positive"])
    expected = model.predict_proba([*phones_test[0], None])
    np.testing.assert_array_equal(found.predict_proba(cells(phones_test[0])), expected)
    np.testing.assert_array_equal(found.predict_proba(phones_test[0]), expected[:-1])


def test_rows_of_several_cells_are_refused_and_short_token_lists_are_not(phones):
    with pytest.raises(bayes.BayesError, match=r"2 cells.*join the columns"):
        bayes.Classifier().fit([["标题", text] for text in phones[0]], phones[1])
    tokens = [["good"], ["bad"]] * 300 + [["very", "good"], ["very", "bad"]]
    model = bayes.Classifier().fit(tokens, [1, 0] * 301)
    assert model.predict([["so", "good"], ["bad"]]).tolist() == [1, 0]
    assert model.classify(["bad"]).label == 0
