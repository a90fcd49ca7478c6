"""Batches that are no random sample must not harm the model that learns them."""

from concurrent.futures import ThreadPoolExecutor
from copy import copy

import numpy as np
import pytest

import bayes
from bayes.training.earlier.drift import expected

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")


@pytest.fixture(
    scope="module",
    params=[
        (2, "nbsvm", 0),
        (2, "nbsvm", 1),
        (2, "nb", 0),
        (2, "nb", 1),
        (6, "nbsvm", 0),
        (6, "nbsvm", 1),
    ],
    ids=str,
)
def setting(request, generate):
    classes, method, compressed = request.param
    seen, more, test = (
        tuple(np.array(column, object) for column in generate(rows, classes, seed, signal=0.3))
        for seed, rows in enumerate([2000, 4000, 4000])
    )
    model = bayes.Classifier(method=method).fit(*seen)
    return model.compress("200KB") if compressed else model, seen, more, test


@pytest.mark.parametrize("count", [20, 60, 100, 200])
def test_corrections_are_learned_without_harm(setting, count):
    model, _, (texts, labels), test = setting
    wrong = np.flatnonzero(model.predict(texts) != labels)[:count]
    taught = copy(model).partial_fit(texts[wrong], labels[wrong])
    assert len(wrong) == count
    assert taught.score(*test) > model.score(*test) - 0.02
    assert taught.score(texts[wrong], labels[wrong]) >= 0.5
    assert taught.estimate_ is None


@pytest.mark.parametrize("kind", ["uncertain", "short", "one class", "seen", "half wrong"])
def test_other_chosen_batches_do_no_harm(setting, kind):
    model, seen, (texts, labels), test = setting
    right = model.predict(texts) == labels
    chosen = {
        "uncertain": np.argsort(model.predict_proba(texts).max(axis=1)),
        "short": np.argsort(list(map(len, texts))),
        "one class": np.flatnonzero(labels == 1),
        "seen": np.arange(300),
        "half wrong": np.append(np.flatnonzero(~right)[:150], np.flatnonzero(right)),
    }[kind][:300]
    texts, labels = seen if kind == "seen" else (texts, labels)
    taught = copy(model).partial_fit(texts[chosen], labels[chosen])
    accuracy = taught.score(*test)
    assert accuracy > model.score(*test) - 0.02
    assert taught.predict_proba(test[0]).max(axis=1).mean() == pytest.approx(accuracy, abs=0.06)
    assert taught.estimate_ is None


def test_the_ready_made_model_survives_labels_that_all_contradict_it(phones, phones_test):
    """Sixty such rows were enough to turn it upside down."""
    ready, other = bayes.sentiment_model(), {"positive": "negative", "negative": "positive"}
    texts = [f"{text} 编号{n}x" for n, text in enumerate(phones[0][:100])]
    given = bayes.sentiment_model(neutral=False).predict(texts)
    taught = copy(ready).partial_fit(texts, [other[label] for label in given])
    assert taught.predict(["非常满意", "太差了", "great", "awful"]).tolist() == [*other] * 2
    assert taught.score(*phones_test) > 0.8


@pytest.mark.parametrize("classes", [2, 30])
@pytest.mark.parametrize("rows", [1, 100])
def test_a_new_class_costs_no_more_than_training_again(classes, rows, generate):
    def of(count, seed, new):
        shares = [not new] * classes + [new]
        return generate(count, classes + 1, seed, signal=0.45, shares=shares)

    old, new = of(3000, 0, False), of(rows, 1, True)
    model = bayes.Classifier().fit(*old).partial_fit(*new)
    again = bayes.Classifier().fit(old[0] + new[0], old[1] + new[1])
    assert model.info()["method"] == "nbsvm"
    assert model.score(*of(3000, 2, False)) > again.score(*of(3000, 2, False)) - 0.01
    assert model.score(*of(500, 3, True)) > again.score(*of(500, 3, True)) - 0.2
    assert model.score(*new) > 0.9


def test_threads_that_teach_and_ask_at_once_lose_nothing(generate):
    model, probe = bayes.Classifier().fit(*generate(200)), generate(20, seed=99)[0]

    def teach(seed):
        model.partial_fit(*generate(25, seed=seed)).predict(probe)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(teach, range(1, 41)))
    assert model.info()["rows"] == 1200
    assert model.classify_many(probe) == copy(model).classify_many(probe)


def test_a_model_that_meets_most_classes_late_goes_by_its_counts(generate):
    texts, labels = (np.array(column, object) for column in generate(3000, 8, signal=0.4))
    model, test = (
        bayes.Classifier().fit(texts[labels < 2], labels[labels < 2]),
        generate(3000, 8, 1, 0.4),
    )
    methods = []
    for label in range(2, 8):
        model.partial_fit(texts[labels == label], labels[labels == label])
        methods.append(model.info()["method"])
    assert (methods[0], methods[-1]) == ("nbsvm", "nb")
    assert model.score(*test) > bayes.Classifier(method="nb").fit(texts, labels).score(*test) - 0.01


def test_corrections_of_one_class_alone_are_learned(setting):
    model, _, (texts, labels), test = setting
    missed = np.flatnonzero((model.predict(texts) != labels) & (labels == 1))[:50]
    taught = copy(model).partial_fit(texts[missed], labels[missed])
    assert taught.score(*test) > model.score(*test) - 0.02
    assert taught.score(texts[missed], labels[missed]) >= 0.5


def _only(label, classes=2):
    return [k == label for k in range(classes)]


@pytest.mark.parametrize("method", ["nb", "nbsvm"])
@pytest.mark.parametrize("missed", [False, True])
def test_a_batch_of_one_class_does_not_pull_a_small_model_along(method, missed, generate):
    model = bayes.Classifier(method=method).fit(*generate(300, signal=0.3))
    texts, test = np.array(generate(2000, 2, 1, 0.3, shares=_only(1))[0]), generate(4000, 2, 2, 0.3)
    texts = (texts[model.predict(texts) != 1] if missed else texts)[:200]
    taught = copy(model).partial_fit(texts, [1] * len(texts))
    assert taught.predict(test[0]).mean() == pytest.approx(model.predict(test[0]).mean(), abs=0.08)
    assert taught.score(*test) > model.score(*test) - 0.02
    assert taught.score(texts, [1] * len(texts)) >= 0.5


def test_more_rows_of_a_rare_class_get_it_found(generate):
    first, test = generate(1050, shares=[20, 1]), generate(4000, seed=2)
    more = generate(600, seed=1, shares=_only(1))
    again = bayes.Classifier().fit(first[0] + more[0], first[1] + more[1])
    taught = bayes.Classifier().fit(*first).partial_fit(*more)
    assert taught.score(*test) > again.score(*test) - 0.04


def test_expected_counts_are_those_of_another_sample():
    chance, rates = np.random.default_rng(0), 3000 / np.arange(1, 200_000) ** 1.1
    counts, others = chance.poisson(rates, (2, len(rates))).astype(float)
    found = expected(counts, counts, np.zeros(len(counts)))
    for count in range(3):
        assert found[counts == count].mean() == pytest.approx(others[counts == count].mean(), 0.15)


@pytest.mark.parametrize("classes", [2, 5])
def test_a_large_new_class_leaves_a_compressed_model_its_old_ones(classes, generate):
    shares = _only(classes, classes + 1)
    old = generate(2000 * classes, classes + 1, 0, 0.3, shares=[1] * classes + [0])
    new, test = (
        generate(2000, classes + 1, 1, 0.3, shares=shares),
        generate(4000, classes + 1, 2, 0.3),
    )
    small = bayes.Classifier().fit(*old).compress("100KB")
    taught = copy(small).partial_fit(*new, new_classes=True)
    again = bayes.Classifier().fit(old[0] + new[0], old[1] + new[1])
    assert taught.score(*test) > again.score(*test) - 0.06
    assert taught.model_.recipe.update_cost == small.model_.recipe.update_cost


def test_a_second_class_that_was_barely_met_is_still_learned(generate):
    texts, labels = (np.array(column, object) for column in generate(4000))
    order, test = np.argsort(labels), generate(4000, seed=1)
    first, *others = np.split(order, (labels == 0).sum() + np.array([3, 700, 1400]))
    model = bayes.Classifier().fit(texts[first], labels[first])
    for rows in others:
        model.partial_fit(texts[rows], labels[rows])
    assert model.score(*test) > bayes.Classifier().fit(texts, labels).score(*test) - 0.03
