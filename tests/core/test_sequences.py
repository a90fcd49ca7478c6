"""Whatever was done to a model, it saves, loads, pickles and answers alike."""

import pickle
import random
import re

import numpy as np
import pytest

import bayes
from bayes.storage import writing

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")

SETTINGS = [
    {},
    {"max_features": 5},
    {"max_features": 300},
    {"class_weight": {1: 2.0}},
    {"class_weight": "balanced", "min_confidence": 0.6},
    {"tokenizer": "words", "stopwords": "zh, en", "dictionary": ["阿埃"]},
]


@pytest.mark.parametrize("seed", range(40))
def test_any_sequence_of_updates_survives_saving(seed, generate, tmp_path):
    chance = random.Random(seed)
    settings = chance.choice(SETTINGS) | {"method": chance.choice(["nb", "nbsvm"])}
    probe = generate(10, 4, seed=1)[0]

    def rows():
        size, classes = chance.choice([1, 3, 30, 150]), chance.choice([1, 2, 3, 5, 18])
        return generate(size, classes, seed=chance.random())

    first = generate(chance.choice([30, 300]), chance.choice([2, 3, 5]), seed=seed)
    unlabelled = rows()[0] if chance.random() < 0.3 else None
    caps = {1: 0.4} if chance.random() < 0.3 else None
    model = bayes.Classifier(**settings)
    model.fit(*first, unlabelled=unlabelled, max_false_positive=caps)
    steps = [
        lambda: model.partial_fit(*rows(), new_classes=True),
        lambda: model.partial_fit(*rows(), classes=[-1]),
        lambda: model.compress(chance.choice(["9KB", "30KB", "1MB"])),
        lambda: model.forget(first[0][:10], first[1][:10], method="nb"),
        lambda: bayes.merge(
            [model, bayes.Classifier(**settings).partial_fit(*rows())], method="nb"
        ),
    ]
    for _ in range(6):
        step, before = chance.choice(steps), model.model_
        try:
            model = step()
        except bayes.BayesError as error:  # only these may be refused, and it changes nothing
            assert re.match("Cannot (forget|merge)|The model does not fit", str(error))
            assert model.model_ is before
        model.save(tmp_path / "m")
        copies = bayes.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))
        expected = model.predict_proba(probe)
        assert np.allclose(expected.sum(axis=1), 1)
        for copy in copies:
            assert np.allclose(copy.predict_proba(probe), expected, atol=1e-5)
            assert copy.info() == model.info()
        why = model.explain(probe[0])
        odds = why.prediction.probabilities
        assert why.log_odds == pytest.approx(
            np.log(odds[why.label] / odds[why.runner_up]), abs=1e-3
        )
        model = chance.choice([model, *copies])


def test_a_model_that_deflates_very_well_still_loads(phones, tmp_path):
    words = ["x" * 6000 + str(number) for number in range(1000)]
    model = bayes.Classifier(stopwords=words)
    small = model.fit(*phones).compress("20MB")
    small.save(tmp_path / "m")
    assert bayes.load(tmp_path / "m").classify_many(phones[0]) == small.classify_many(phones[0])
    assert (tmp_path / "m").stat().st_size > 6e6 / writing.MOST_INFLATION


def test_a_tiny_update_does_not_stop_a_second_compression(generate, tmp_path):
    model = bayes.Classifier().fit(*generate(4000)).compress("1MB").partial_fit(["新"], [1])
    model.compress("20KB").save(tmp_path / "m")
    assert (tmp_path / "m").stat().st_size <= 20_000
    assert bayes.load(tmp_path / "m").score(*generate(500, seed=1)) > 0.8


@pytest.mark.parametrize("method", ["nb", "nbsvm"])
def test_a_compressed_model_of_many_classes_learns_a_new_one(method, generate):
    def of(seed, shares):
        return generate(300 * sum(shares), 6, seed, signal=0.4, shares=shares)

    old, new = [1] * 5 + [0], [0] * 5 + [1]
    model = bayes.Classifier(method=method).fit(*of(0, old)).compress()
    model.partial_fit(*of(1, new), new_classes=True)
    assert model.score(*of(2, new)) > 0.6
    assert model.score(*of(3, old)) > 0.85


def test_a_weight_goes_with_its_class(tmp_path):
    texts, labels = ["好", "很好", "差", "很差", "问"], [1, 1, 0, 0, 2]
    model = bayes.Classifier(method="nb", class_weight={"2": 3, 1: 2})
    assert bayes.cross_validate(texts, labels, folds=2, classifier=model).rows == 5
    model.fit(texts, labels).forget(["问"], [2]).save(tmp_path / "m")
    assert model.class_weight == {1: 2}
    assert bayes.load(tmp_path / "m").predict(["好", "差"]).tolist() == [1, 0]


def test_learning_a_column_of_ids_is_refused(model, phones):
    ids = [f"order {number}" for number in range(len(phones[0]))]
    with pytest.raises(bayes.BayesError, match="wrong column"):
        model.partial_fit(phones[0], ids)
    assert len(model.classes_) == 2


def test_an_update_says_what_it_costs(phones):
    def small(texts, labels):
        return bayes.Classifier(method="nb", max_features=30).fit(texts, labels)

    one, other = (["a b", "c d"], [0, 1]), (["e f", "g h"], [0, 1])
    assert small(*one).notes_ == []
    assert "max_features" in small(*one).partial_fit(*other).notes_[-1]
    assert "max_features" in bayes.merge([small(*one), small(*other)]).notes_[-1]
    capped = bayes.Classifier().fit(*phones, max_false_positive={"negative": np.float32(0.1)})
    assert "is unproven" in capped.compress().notes_[0]
