"""The pretrained prior: words that training never saw, in a model that needs no table."""

import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import bayes
from bayes.classifier import from_model
from bayes.model.vectors import moments
from bayes.model.vectors.text_vectors import embed
from bayes.model.vectors.word_vectors import word_vectors
from bayes.text.buffers import from_list
from bayes.text.walker import Walker
from bayes.training import pretrained

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")
TAUGHT = {
    "配送": ["快递太慢", "快递还没到", "the parcel came late"],
    "价格": ["价格太贵", "价格很高", "far too expensive"],
    "味道": ["味道很淡", "味道不好", "it tastes bland"],
}
NEW = {"配送": ["物流", "shipping"], "价格": ["便宜", "cheap"], "味道": ["口感", "flavour"]}


def rows(table, classes=3):
    pairs = [(text, label) for label in list(table)[:classes] for text in table[label]]
    return [text for text, _ in pairs], [label for _, label in pairs]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("tokenizer", ["auto", "words"])
def test_words_that_training_never_saw_get_their_class(classes, tokenizer):
    model = bayes.Classifier(tokenizer=tokenizer).fit(*rows(TAUGHT, classes))
    texts, labels = rows(NEW, classes)
    for each in model, pickle.loads(pickle.dumps(model)), model.compress("200KB"):
        assert each.classify_many(texts).labels == labels
        assert each.classify("qzxvk wjrtp").label is None
        assert each.info()["pretrained"]
    model.set_params(pretrained=False).fit(*rows(TAUGHT, classes))
    assert set(model.classify_many(texts).labels) == {None}
    assert not model.info()["pretrained"]


def test_several_labels_gain_too():
    texts, labels = rows(TAUGHT)
    model = bayes.Classifier().fit(texts, [[label] for label in labels])
    texts, labels = rows(NEW)
    assert model.classify_many(texts).label_lists == [[label] for label in labels]


def test_the_discriminant_is_scikit_learns_without_its_shrinking(monkeypatch):
    monkeypatch.setattr(moments, "_RIDGE", 0)
    monkeypatch.setattr(moments, "_SHRINK", 0)
    chance, classes = np.random.default_rng(0), np.arange(300) % 3
    vectors = chance.normal(size=(300, 5)) + chance.normal(size=(3, 5))[classes]
    halves = (
        moments.Moments.of(vectors[part], np.eye(3)[classes[part]], np.ones(150))
        for part in (slice(150), slice(150, None))
    )
    weights, bias = (next(halves) + next(halves)).discriminant(rivals=True)
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(vectors, classes)
    assert np.allclose(
        np.diff(vectors @ weights + bias), np.diff(theirs.decision_function(vectors))
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_the_folded_weights_score_as_the_vectors_do(classes, phones):
    state = bayes.Classifier().fit(*rows(TAUGHT, classes)).model_
    slopes = dict.fromkeys(state.head.slopes, 0.0) | {"prior": 1.0}
    head = replace(state.head, slopes=slopes, curve=state.head.curve._replace(steady=1, fading=0))
    chances = from_model(replace(state, heads={"nbsvm": head})).predict_proba(phones[0])
    line = np.vstack(pretrained._line(state, state.prior))
    expected = embed(word_vectors(), Walker(), from_list(phones[0])) @ line
    assert np.allclose(np.diff(np.log(chances)), np.diff(expected), atol=0.1)


def test_explanations_show_new_words_and_add_up():
    for classes in 2, 3:
        why = bayes.Classifier().fit(*rows(TAUGHT, classes)).explain("物流 shipping 太")
        chances = why.prediction.probabilities
        assert why.log_odds == pytest.approx(
            np.log(chances[why.label] / chances[why.runner_up]), abs=1e-3
        )
        assert {span.text for span in why if span.weight > 0} >= {"物流", "shipping"}


def test_learning_adds_to_it_and_brings_new_classes():
    texts, labels = rows(TAUGHT)
    whole, model = (
        bayes.Classifier().fit(texts, labels),
        bayes.Classifier().fit(texts[:6], labels[:6]),
    )
    model = pickle.loads(pickle.dumps(model)).partial_fit(texts[6:], labels[6:])
    assert np.allclose(model.model_.prior.moments.sums, whole.model_.prior.moments.sums, atol=1e-4)
    assert model.predict(NEW["味道"]).tolist() == ["味道", "味道"]


def test_under_another_releases_table_it_stays_as_it_was(phones):
    state = bayes.Classifier().fit(phones[0][::2], phones[1][::2]).model_
    older = replace(state.prior, checksum=state.prior.checksum + 1)
    model = from_model(replace(state, sources={**state.sources, "prior": older}))
    model.partial_fit(phones[0][1::2], phones[1][1::2])
    assert model.model_.prior.weights is state.prior.weights
    assert model.score(*phones) > 0.9


def test_it_is_left_out_where_it_cannot_help(phones, monkeypatch):
    assert not bayes.Classifier(method="nb").fit(*phones).info()["pretrained"]
    assert not bayes.Classifier().fit(["очень хорошо", "очень плохо"], [1, 0]).info()["pretrained"]
    monkeypatch.setattr(pretrained, "MOST_ROWS", 100)
    assert not bayes.Classifier().fit(*phones).info()["pretrained"]


def test_a_saved_model_is_small_and_needs_no_table(phones, tmp_path):
    bayes.Classifier().fit(phones[0][:150], phones[1][:150]).save(path := tmp_path / "model")
    assert path.stat().st_size < 1e6
    code = (
        "import sys, bayes; from bayes.model.vectors.word_vectors import word_vectors;"
        "model = bayes.load(sys.argv[1]); model.explain('excellent'), model.info();"
        "assert model.classify('excellent').label == 'positive';"
        "assert not word_vectors.cache_info().misses"
    )
    subprocess.run([sys.executable, "-c", code, path], check=True)


TOPICS = {"配送": ["快递", "送货"], "价格": ["贵"], "味道": "好吃,难吃"}


def test_topics_make_an_ordinary_model_that_has_learned_no_row(tmp_path):
    bayes.from_topics(TOPICS).save(tmp_path / "model")
    model = bayes.load(tmp_path / "model")
    texts, labels = (a + b for a, b in zip(rows(TAUGHT), rows(NEW), strict=True))
    assert model.predict(texts).tolist() == labels
    assert model.classify_many(texts).confidences.mean() < 0.85
    assert (model.estimate_, model.info()["rows"]) == (None, 0)
    assert "no labelled row" in model.info()["no_estimate"]
    model.partial_fit(["屏幕碎了", "快递真快"], ["屏幕", "配送"])
    assert [each["rows"] for each in model.info()["classes"]] == [0, 0, 1, 1]
    small = pickle.loads(pickle.dumps(model.compress("300KB")))
    assert (small.predict(texts).tolist(), small.info()["rows"]) == (
        model.predict(texts).tolist(),
        2,
    )


def test_labelled_rows_only_improve_on_topics(phones, phones_test):
    topics = {"positive": ["好", "满意"], "negative": ["差", "失望"]}
    for unlabelled in None, iter(phones[0]):
        model = bayes.from_topics(topics, unlabelled)
        scores = [model.score(*phones_test)]
        for part in slice(1), slice(1, 4), slice(4, 12), slice(12, None):
            model.partial_fit(phones[0][part], phones[1][part])
            scores.append(model.score(*phones_test))
        assert min(scores) > scores[0] - 0.02 > 0.7
        assert scores[-1] >= bayes.Classifier().fit(*phones).score(*phones_test) - 0.02


def test_a_word_that_the_table_lacks_still_counts():
    model = bayes.from_topics({"qzxv": [], "价格": ["贵"]}, ["太少了"], other="其他")
    assert model.predict(["qzxv", "便宜", "wjrtp"]).tolist() == ["qzxv", "价格", "其他"]
    assert any("No word of 'qzxv'" in note for note in model.notes_)
    assert any("were not used" in note for note in model.notes_)


@pytest.mark.parametrize(
    ("topics", "settings", "message"),
    [({"价格": ["贵"]}, {}, "from 2 to 256 topics"), (TOPICS, {"method": "nb"}, "need the method")],
)
def test_topics_that_cannot_work_are_named(topics, settings, message):
    with pytest.raises(bayes.BayesError, match=message):
        bayes.from_topics(topics, **settings)


def test_the_commands_train_from_topics_and_without_the_prior(cli, tmp_path, phones):
    (tmp_path / "topics.txt").write_text("配送=快递,送货\n价格=贵\n", encoding="gbk")
    (tmp_path / "new.txt").write_text("\n".join(phones[0]), encoding="utf-8")
    (tmp_path / "some.csv").write_text("text,label\n太慢,配送\n太贵,价格\n", encoding="utf-8")
    done = cli("train", "--topics", "topics.txt", "--unlabelled", "new.txt", "-o", "m")
    assert "0 rows" in done.err and "cannot be estimated" in done.out
    assert cli("classify", "物流", "-m", "m").out.startswith("配送")
    cli("learn", "some.csv", "-m", "m", "-o", "m2")
    assert bayes.load("m2").info()["rows"] == 2
    assert "either" in cli("train", "some.csv", "--topics", "topics.txt", "-o", "m", status=2).err
    cli("train", "some.csv", "--no-pretrained", "-o", "plain")
    assert not bayes.load("plain").info()["pretrained"]


def test_a_guessed_encoding_of_a_topics_file_is_named(cli, tmp_path):
    (tmp_path / "topics.txt").write_text("配送=快递,送货\n价格=便宜,太贵\n", encoding="gbk")
    said = cli("train", "--topics", tmp_path / "topics.txt", "-o", tmp_path / "m.bayes").err
    assert "topics.txt: read it as gb18030" in said


def test_a_file_of_texts_is_not_taken_for_topics(phones, tmp_path):
    lines = (f"{label},{text}\n" for text, label in zip(*phones, strict=True))
    (tmp_path / "data.csv").write_text("".join(lines), encoding="utf-8")
    with pytest.raises(bayes.BayesError, match="texts, not topics"):
        bayes.from_topics(tmp_path / "data.csv")


def test_a_batch_of_mistakes_hardly_moves_the_classes_means(phones):
    model = bayes.Classifier().fit(phones[0][:200], phones[1][:200])
    flipped = ["positive" if each == "negative" else "negative" for each in phones[1][200:]]
    assert model.partial_fit(phones[0][200:], flipped).model_.prior.moments.rows[-1] < 201


@pytest.mark.parametrize("size", [None, "200KB"])
def test_it_goes_once_the_classes_are_too_many(size, phones, phones_test):
    model = bayes.Classifier().fit(*phones)
    model = model.compress(size) if size else model
    model.partial_fit(["别的"], ["new"], classes=[f"c{number}" for number in range(300)])
    assert any("vectors were dropped" in note for note in model.notes_)
    assert not pickle.loads(pickle.dumps(model)).info()["pretrained"]
    assert model.score(*phones_test) > 0.8


def test_the_mix_of_a_few_rows_does_not_move_the_topics():
    """Typical rows of one class leave the other where it was."""
    model = bayes.from_topics({"positive": ["好", "满意"], "negative": ["差", "失望"]})
    seeds = model.model_.prior.seeds
    means = seeds.moments.sums[:-1] / seeds.moments.rows[:-1, None]
    typical = means.mean(axis=0) + 0.35 * (means[0] - means.mean(axis=0))
    real = moments.Moments.of(typical[None], np.array([[1.0, 0.0]]), np.array([12.0]))
    assert seeds.with_rows(real).sums[1] == pytest.approx(seeds.moments.sums[1], abs=1e-5)


def test_the_subject_of_a_few_rows_moves_all_the_topics_alike():
    seeds = bayes.from_topics({"positive": ["好"], "negative": ["差"]}).model_.prior.seeds
    own = seeds.moments
    line = own.sums[0] - own.sums[1]
    subject = np.ones(len(line)) - line * line.sum() / (line @ line)
    row = own.sums[-1] / own.rows[-1] + subject
    real = moments.Moments.of(row[None], np.array([[1.0, 0.0]]), np.array([18.0]))
    moved = (seeds.with_rows(real).sums[1] - own.sums[1]) / own.rows[1]
    assert moved @ subject / (subject @ subject) == pytest.approx(0.9, abs=1e-3)
