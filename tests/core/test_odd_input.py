import enum
import tracemalloc
from itertools import permutations

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import bayes
from bayes.training.reading import spill

TEXTS = ["好 good", "很好 good", "差 bad", "很差 bad"]


class Mood(int, enum.Enum):
    BAD, GOOD = 0, 1


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([2**63, 2**63, -1, -1], [2**63, -1]),
        ([Mood.GOOD, Mood.GOOD, Mood.BAD, Mood.BAD], [1, 0]),
        (pd.Series([1, 1, 0, 0], dtype="Sparse[int]"), [1, 0]),
    ],
)
def test_labels_come_back_exactly(labels, expected):
    found = bayes.Classifier().fit(TEXTS, labels).predict(["好", "差"]).tolist()
    assert repr(found) == repr(expected)


def test_equal_numbers_are_one_class_in_any_order():
    for ones in permutations([1.0, True, 1, 1]):
        model = bayes.Classifier(method="nb").fit(["好"] * 4 + ["差"], [*ones, 0])
        assert repr(model.classes_.tolist()) == "[0, 1]"


def test_a_model_of_bools_takes_ones_and_zeros(tmp_path):
    model = bayes.Classifier(class_weight={1: 3}).fit(TEXTS, [True, True, False, False])
    assert model.score(TEXTS, [1, 1, 0, 0]) == model.score(TEXTS, ["TRUE"] * 2 + ["false"] * 2) == 1
    model.partial_fit(["棒"], [1]).save(tmp_path / "m")
    assert repr(model.classes_.tolist()) == "[False, True]"
    assert bayes.load(tmp_path / "m").classify("好") == model.classify("好")
    with pytest.raises(bayes.BayesError, match="one type"):
        bayes.Classifier().fit(TEXTS, [1, 1, "true", "true"]).partial_fit(["好"], [True])


@pytest.mark.parametrize("size", [1, 4])
@pytest.mark.parametrize(
    "column",
    [
        lambda texts: dict.fromkeys(texts).keys(),
        lambda texts: pd.DataFrame({"column": texts}),
        lambda texts: pa.table({"text": texts}),
        lambda texts: pa.record_batch({"text": texts}),
    ],
)
def test_other_shapes_of_a_column(column, size):
    model = bayes.Classifier().fit(column(TEXTS), [1, 1, 0, 0])
    assert model.predict(column(TEXTS[:size])).tolist() == [1, 1, 0, 0][:size]


def test_mistaken_arguments_get_clear_errors(model):
    for mistake, message in [
        (lambda: model.predict(np.array("好")), "shape"),
        (lambda: model.classify(["好", "差"]), "classify_many"),
        (lambda: model.partial_fit(["好"], ["positive"], classes="positive"), "single string"),
        (lambda: bayes.merge(model), "list of classifiers"),
        (lambda: bayes.merge(["a.bayes"]), "bayes.load"),
        (lambda: model.evaluate(TEXTS, [1, 2, 4, 5]), "1-2=negative,4-5=positive,3="),
        (lambda: bayes.sentiment_model().evaluate(TEXTS, [1, 2, 4, 5]), "1-2=negative,4-5="),
        (lambda: model.evaluate(TEXTS, [1, 1, 0, 0]), "--map 0=NEW,1=NEW"),
        (lambda: model.set_params(class_weight=pd.Series([1, 2])).predict(TEXTS), "class_weight"),
    ]:
        with pytest.raises(bayes.BayesError, match=message):
            mistake()


def test_an_iterator_of_stop_words_serves_every_fit():
    model = bayes.Classifier(stopwords=iter(["the"]))
    for _ in range(2):
        assert model.fit(TEXTS, [1, 1, 0, 0]).info()["stopwords"] == ("the",)


@pytest.mark.parametrize("text", ["すごいです", "สวัสดี", "don't stop 3.5 café", "좋아요 👍🏽 🇨🇳"])
def test_words_are_cut_alike_whatever_else_is_in_the_batch(text):
    model = bayes.Classifier(tokenizer="words").fit([text, "差"], [1, 0])
    assert model.classify_many([text, "差"])[0] == model.classify(text)


def test_one_text_in_five_punctuations_is_not_stored(phones, saved, unpacked):
    secret = ["住在 elmstreet" + "！" * times for times in range(6)]
    model = bayes.Classifier().fit(phones[0] + secret, phones[1] + ["address"] * 6)
    assert b"elmstreet" not in unpacked(saved(model))


def test_memory_to_predict_does_not_grow_with_texts_times_classes(generate):
    model = bayes.Classifier(method="nb", threads=1).fit(*generate(2000, 500))
    expected = model.predict(["0x1"])[0]
    tracemalloc.start()
    try:
        assert (model.predict(["0x1"] * 50_000) == expected).all()
        assert tracemalloc.get_traced_memory()[1] < 50e6  # all their scores would take 200 MB
    finally:
        tracemalloc.stop()


def test_a_text_repeated_past_the_spill_is_never_all_in_memory(monkeypatch, generate):
    texts, labels = generate(300)
    filler = "此用户未填写评价内容" * 10
    whole = bayes.Classifier().fit(texts + [filler] * 100_000, labels + [1] * 100_000)
    monkeypatch.setattr(spill, "IN_MEMORY", 1 << 20)
    sizes, parts = [], spill.RowStore._parts

    def watched(store):
        for part in parts(store):
            sizes.append(len(part[0]))
            yield part

    monkeypatch.setattr(spill.RowStore, "_parts", watched)
    spilled = bayes.Classifier().fit([filler] * 100_000 + texts, [1] * 100_000 + labels)
    assert max(sizes) < 100
    assert spilled.classify_many(texts) == whole.classify_many(texts)
