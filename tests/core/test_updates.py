import numpy as np
import pytest

import bayes

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")


def nb(texts, labels, **settings):
    return bayes.Classifier(method="nb", **settings).fit(texts, labels)


def counts(model):
    state = model.model_
    table = state.counts.table
    return state.labels, *(
        a.tolist() for a in (state.counts.rows, state.counts.totals, table.entries, table.values)
    )


def in_batches(texts, labels, order, method="nbsvm"):
    model = bayes.Classifier(method=method)
    for rows in np.array_split(order, 10):
        model.partial_fit([texts[row] for row in rows], [labels[row] for row in rows])
    return model


@pytest.mark.parametrize("method", ["nb", "nbsvm"])
def test_batches_in_any_order_give_the_counts_of_one_fit(method, generate):
    texts, labels = generate(2000, 4)
    test, whole = generate(2000, 4, seed=1), bayes.Classifier(method=method).fit(texts, labels)
    shuffled = in_batches(texts, labels, np.arange(2000), method)
    by_label = in_batches(texts, labels, np.argsort(labels)[::-1], method)
    assert counts(shuffled) == counts(by_label) == counts(whole)
    assert (shuffled.info()["method"], by_label.info()["method"]) == (method, "nb")
    assert shuffled.score(*test) > whole.score(*test) - 0.015
    assert by_label.score(*test) > nb(texts, labels).score(*test) - 0.015


def test_a_small_batch_of_one_class_is_learned_without_harm(generate):
    model, test = bayes.Classifier().fit(*generate(4000)), generate(3000, seed=1)
    before = model.score(*test)
    more = [text + " brandnew" for text in generate(100, seed=2, shares=[0, 1])[0]]
    model.partial_fit(more, [1] * 100)
    assert model.info()["method"] == "nbsvm"
    assert model.estimate_ is None
    assert model.score(*test) > before - 0.01
    assert model.classify("brandnew").label == 1


def test_a_new_class_keeps_the_method(model):
    model.partial_fit(["请问支持双卡吗", "请问有发票吗"], ["a question"] * 2)
    assert (model.info()["method"], model.notes_) == ("nbsvm", ["New classes: 'a question'."])
    assert model.predict(["请问支持发票吗", "非常满意"]).tolist() == ["a question", "positive"]


def test_a_first_batch_of_one_class_waits_for_a_second(tmp_path):
    bayes.Classifier().partial_fit(["好"], [1]).save(tmp_path / "m")
    model = bayes.load(tmp_path / "m")
    with pytest.raises(bayes.BayesError, match="second class"):
        model.classify("好")
    assert model.partial_fit(["差"], [0]).predict(["好", "差"]).tolist() == [1, 0]


def test_the_ready_made_model_adapts_and_stays_as_it_was(tmp_path):
    texts, labels = (
        ["这个很瓦", "太瓦了", "瓦得很", "这个很柚", "太柚了", "柚得很"],
        ["POSITIVE"] * 3 + ["negative"] * 3,
    )
    before = bayes.sentiment("真瓦")
    bayes.sentiment_model().partial_fit(texts, labels).save(tmp_path / "m")
    own = bayes.load(tmp_path / "m")
    assert (
        own.predict(["真瓦", "真柚", "非常满意", "terrible"]).tolist()
        == ["positive", "negative"] * 2
    )
    assert bayes.sentiment("真瓦") == before == bayes.sentiment_model().classify("真瓦")


def test_many_rows_of_one_class_do_not_pull_the_ready_made_model_along(phones, phones_test):
    complaints = [text for text, label in zip(*phones, strict=True) if label == "negative"]
    own = bayes.sentiment_model().partial_fit(complaints, ["negative"] * len(complaints))
    assert own.score(*phones_test) >= bayes.sentiment_model().score(*phones_test) - 0.02


@pytest.mark.parametrize("labels", [["好评", "差评"], [0, 1]])
def test_labels_that_share_nothing_are_refused(labels, model):
    for each in bayes.sentiment_model(), model:
        classes = len(each.classes_)
        with pytest.raises(bayes.BayesError, match=r"--map.*--new-classes"):
            each.partial_fit(["好", "差"], labels)
        assert len(each.classes_) == classes
        assert len(each.partial_fit(["好", "差"], labels, new_classes=True).classes_) == classes + 2
        assert each.classify("电池很耐用，非常满意").label == "positive"


def test_forget_and_merge_are_exact(generate):
    first, second = generate(300, 3), generate(200, 5, seed=1)
    both = nb(first[0] + second[0], first[1] + second[1])
    assert counts(bayes.merge([nb(*second), nb(*first)])) == counts(both)
    assert counts(both.forget(*first)) == counts(nb(*second))


def test_forgetting_a_whole_class_removes_it_and_its_phrases(phones, saved, unpacked):
    secret = [f"住在 elmstreet {number} 号" for number in range(6)]
    model = nb(phones[0] + secret, phones[1] + ["address"] * 6)
    assert b"elmstreet" in unpacked(saved(model))
    assert b"elmstreet" not in unpacked(saved(model.forget(secret[:2], ["address"] * 2)))
    assert counts(model.forget(secret[2:], ["address"] * 4)) == counts(nb(*phones))


def test_what_cannot_be_forgotten_changes_nothing(phones, saved):
    model = nb(*phones)
    before, other = saved(model), {"positive": "negative", "negative": "positive"}[phones[1][0]]
    for texts, labels in (
        (["从没见过"], ["positive"]),
        (phones[0][:1], [other]),
        (["好"], ["x"]),
        phones,
    ):
        with pytest.raises(bayes.BayesError, match="Cannot forget"):
            model.forget(texts, labels)
    assert saved(model) == before


def test_a_refined_model_offers_to_drop_its_refinement(model, phones):
    with pytest.raises(bayes.BayesError, match="--method nb"):
        bayes.merge([model, model])
    with pytest.raises(bayes.BayesError, match="--method nb"):
        model.forget(phones[0][:1], phones[1][:1])
    assert bayes.merge([model], method="nb").classify_many(phones[0]) == nb(*phones).classify_many(
        phones[0]
    )
    assert counts(model.forget(phones[0][:1], phones[1][:1], method="nb")) == counts(
        nb(phones[0][1:], phones[1][1:])
    )


def test_merge_refuses_other_settings_and_inexact_counts(phones):
    plain = nb(*phones)
    with pytest.raises(bayes.BayesError, match="stopwords"):
        bayes.merge([plain, nb(*phones, stopwords="zh")])
    for inexact in nb(*phones, max_features=100), plain.compress("1MB"):
        with pytest.raises(bayes.BayesError, match="not exact"):
            bayes.merge([plain, inexact])


@pytest.mark.parametrize("method", ["nb", "nbsvm"])
def test_unlabelled_texts_help_a_few_labels(method, generate, tmp_path):
    few, test = generate(70, 3, signal=0.4), generate(1500, 3, seed=1, signal=0.4)
    unlabelled = iter(generate(2000, 3, seed=2, signal=0.4)[0])
    bayes.Classifier(method=method).fit(*few, unlabelled=unlabelled).save(tmp_path / "m")
    model = bayes.load(tmp_path / "m")
    assert model.score(*test) > bayes.Classifier(method=method).fit(*few).score(*test) + 0.05
    assert (model.info()["exact"], model.estimate_.rows) == (False, 70)
    rows = model.info()["rows"]
    assert model.partial_fit(*generate(30, 3, seed=3)).info()["rows"] == rows + 30


def test_audit_finds_flipped_labels_repeats_and_leaks(generate):
    texts, labels = generate(1000, signal=0.7)
    flipped = set(range(0, 1000, 25))
    labels = [label ^ (row in flipped) for row, label in enumerate(labels)]
    texts += [texts[1] + "！", texts[2], "孤例", ""]
    labels += [labels[1], 1 - labels[2], 7, 0]
    found = bayes.audit(texts, labels, test=["新的", texts[5].upper()])
    assert len(found.suspects) >= 51
    assert len(flipped & {suspect.row for suspect in found.suspects[:51]}) >= 36
    assert all(
        suspect.suggested != suspect.label == labels[suspect.row] for suspect in found.suspects
    )
    assert (found.repeats, found.conflicts) == ([[1, 1000], [2, 1001]], [[2, 1001]])
    assert (found.tiny_classes, found.overlap) == ({7: 1}, [1])


def test_folds_survive_a_class_of_one_row():
    assert bayes.cross_validate(["好", "很好", "真好", "差"], [1, 1, 1, 0], folds=2).rows == 4
    with pytest.raises(bayes.BayesError, match="folds"):
        bayes.cross_validate(["好", "差"], [1, 0], folds=5)


def test_folds_refuse_a_weight_for_a_label_that_is_not_there(clean):
    with pytest.raises(bayes.BayesError, match="'negatve' is not one of the labels"):
        bayes.cross_validate(*clean, classifier=bayes.Classifier(class_weight={"negatve": 2}))
