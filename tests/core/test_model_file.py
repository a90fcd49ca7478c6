import io
import json
import os
import pickle
import runpy
import struct
import tracemalloc
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import bayes
from bayes.classifier import from_model
from bayes.model.labelled.batch import Feed
from bayes.model.recipe import Recipe
from bayes.storage.writing import VERSION
from bayes.text.walker import Walker
from bayes.training.fitting import fit

pytestmark = pytest.mark.filterwarnings("ignore::bayes.BayesWarning")

DATA = Path(__file__).parents[1] / "data/format-1"
PINNED = sorted(DATA.parent.glob("format-2/*.bayes"))


def rewritten(data, **changes):
    arrays = dict(np.load(io.BytesIO(data)))
    header = json.loads(arrays["header"].tobytes()) | changes
    np.savez(
        out := io.BytesIO(),
        **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)},
    )
    return out.getvalue()


@pytest.mark.parametrize("name", sorted(path.stem for path in DATA.glob("*.bayes")))
def test_files_of_format_1_open_whole(name, tmp_path):
    """These files were saved by the first release. Never save them again."""
    everything = json.loads((DATA / "expected.json").read_text("utf-8"))
    expected = everything[name]
    texts, old = expected.get("texts", everything["texts"]), bayes.load(DATA / f"{name}.bayes")
    old.save(tmp_path / "m")
    for model in old, bayes.load(tmp_path / "m"):
        np.testing.assert_allclose(model.predict_proba(texts), expected["probabilities"], atol=1e-5)
        assert model.classify_many(texts).labels == expected["labels"]
        facts, stated = json.loads(json.dumps(model.info())), dict(expected["info"])
        estimate = stated.pop("estimate")
        assert {name: facts[name] for name in stated} == stated
        # The others were changed, capped or weighted after their estimate, or had too few rows.
        holds = name in ("nb", "stopwords", "tokens", "integers")
        assert (model.estimate_ and model.estimate_.accuracy) == (
            estimate["accuracy"] if holds else None
        )
    more = texts[:3], [old.classes_.tolist()[0]] * 3
    assert old.partial_fit(*more).info()["rows"] == stated["rows"] + 3


@pytest.mark.parametrize("path", PINNED, ids=lambda path: path.stem)
def test_files_of_format_2_open_whole(path, tmp_path):
    """scripts/pin_format.py saved these. Never save them again."""
    everything = json.loads((path.parent / "expected.json").read_text("utf-8"))
    expected = everything[path.stem]
    texts, old = expected.get("texts", everything["texts"]), bayes.load(path)
    old.save(tmp_path / "m")
    for model in old, bayes.load(tmp_path / "m"):
        np.testing.assert_allclose(model.predict_proba(texts), expected["probabilities"], atol=1e-5)
        assert model.predict(texts).tolist() == expected["predicted"]
        assert [each.reason for each in model.classify_many(texts)] == expected["reasons"]
        assert repr(model.classes_.tolist()) == repr(expected["classes"])
        assert (model.estimate_ and model.estimate_.accuracy) == pytest.approx(expected["accuracy"])
    label = expected["classes"][1]
    before = old.predict_proba(texts[:1])[0, 1]
    old.partial_fit(texts[:1] * 3, [[label] if old.multi_label_ else label] * 3).save(
        tmp_path / "m"
    )
    taught = bayes.load(tmp_path / "m")
    assert taught.info()["rows"] == expected["rows"] + 3
    assert taught.predict_proba(texts[:1])[0, 1] > before


def test_what_follows_a_mention_leaves_the_word_before_it():
    model = bayes.load(DATA.parent / "format-2/posts.bayes")
    assert model.classify("good @john's").label == model.classify("good").label is not None
    assert model.explain("good @john's").spans[0].text == "good"


def layout(data):
    """The names of a file's members and of its header's fields, at any depth."""

    def fields(value, path):
        by_label = path.endswith(("class_weight", "min_confidence", "needs", "rates"))
        if isinstance(value, dict) and not by_label:
            for name, each in value.items():
                yield from fields(each, f"{path}/{name}")
        for each in value if isinstance(value, list) else []:
            yield from fields(each, path)
        yield path

    arrays = np.load(io.BytesIO(data))
    return {*arrays, *fields(json.loads(arrays["header"].tobytes()), "header")}


def test_the_layout_changes_only_with_the_version(saved):
    """Raise `VERSION`, keep a reader for the old files, and run scripts/pin_format.py."""
    paths = list(DATA.parent.glob(f"format-{VERSION}/*.bayes"))
    for path in paths:
        assert layout(saved(bayes.load(path))) == layout(path.read_bytes()), path.name
    models = runpy.run_path(DATA.parents[2] / "scripts/pin_format.py")["models"]()
    assert models.keys() == {path.stem for path in paths}
    written = set().union(*(layout(saved(model)) for model in models.values()))
    assert written == set().union(*(layout(path.read_bytes()) for path in paths))


@pytest.mark.parametrize("classes", [2, 20])
def test_a_saved_model_is_the_same_model(classes, generate, tmp_path, saved):
    texts, labels = generate(600, classes)
    whole = bayes.Classifier(class_weight={1: 2.0}, min_confidence=0.4).fit(texts, labels)
    small = whole.compress("40KB")
    for model in whole, small, whole.compress("40KB").partial_fit(texts[:99], labels[:99]):
        model.save(tmp_path / "m")
        for copy in bayes.load(tmp_path / "m"), pickle.loads(pickle.dumps(model)):
            assert copy.classify_many(texts) == model.classify_many(texts)
            assert saved(copy) == saved(model)


@pytest.mark.parametrize("classes", [2, 6])
def test_compression_fits_the_size_and_keeps_the_answers(classes, generate, saved):
    whole, test = bayes.Classifier().fit(*generate(4000, classes)), generate(2000, classes, seed=1)
    small = whole.compress("60KB")
    assert 50_000 < len(saved(small)) <= 60_000 < len(saved(whole)) / 10
    assert small.score(*test) > whole.score(*test) - 0.01
    confidence = [model.predict_proba(test[0]).max(axis=1).mean() for model in (small, whole)]
    assert confidence[0] == pytest.approx(confidence[1], abs=0.04)
    for size in "1KB", "huge":
        with pytest.raises(bayes.BayesError, match="size"):
            whole.compress(size)


def test_weights_of_features_that_the_counts_dropped_are_not_compressed(phones, tmp_path):
    whole = bayes.load(DATA.parent / "format-2/pruned.bayes")
    assert not np.isin(whole.model_.svm.table.keys, whole.model_.counts.once.table.keys).all()
    whole.compress("1MB").save(tmp_path / "m")
    found = bayes.load(tmp_path / "m").predict_proba(phones[0])
    np.testing.assert_allclose(found, whole.predict_proba(phones[0]), atol=0.03)


def test_private_text_is_not_in_the_file_or_the_pickle(phones, saved, unpacked):
    model = bayes.Classifier().fit(
        [*phones[0], "Wang, 13800138000, 幸福路 elmstreet"], [*phones[1], "negative"]
    )
    for data in saved(model), pickle.dumps(model):
        for secret in (
            b"13800138000",
            b"elmstreet",
            "幸福路".encode(),
            json.dumps("幸福")[1:-1].encode(),
        ):
            assert secret not in unpacked(data)


def test_foreign_damaged_and_newer_files_are_named(model, saved, tmp_path):
    data = saved(model)
    np.savez(other := io.BytesIO(), weights=np.zeros(3))
    for content, message in [
        (b"", "not a bayes model"),
        (pickle.dumps([1]), "not a bayes model"),
        (other.getvalue(), "not a bayes model"),
        (data[:-100], "damaged"),
        (rewritten(data, labels=["one"]), "damaged"),
        (
            rewritten(data, sources={"counts": {}, "svm": {"intercept": [0, float("nan")]}}),
            "damaged",
        ),
        (rewritten(data, labels=[["a"], "b"]), "damaged"),
        (rewritten(data, rows=[2e9, 2e9]), "damaged"),
        (rewritten(data, class_weight=7), "damaged"),
        (rewritten(data, text={"stopwords": [], "dictionary": [], "posts": []}), "damaged"),
        (rewritten(data, phrases=[["\ud800", 0, 1.0]]), "damaged"),
        (rewritten(data, version=3), "newer bayes"),
    ]:
        (tmp_path / "m").write_bytes(content)
        with pytest.raises(bayes.BayesError, match=message):
            bayes.load(tmp_path / "m")
    with pytest.raises(bayes.BayesError, match="Cannot open"):
        bayes.load(tmp_path / "missing")


@pytest.mark.parametrize("packing", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_member_that_understates_its_size_is_not_inflated(packing, tmp_path):
    with zipfile.ZipFile(out := io.BytesIO(), "w", packing) as archive:
        archive.writestr("header.npy", bytes(30 << 20))
    data = bytearray(out.getvalue())
    struct.pack_into("<L", data, data.rindex(b"PK\1\2") + 16, zlib.crc32(bytes(100)))
    struct.pack_into("<L", data, data.rindex(b"PK\1\2") + 24, 100)
    (tmp_path / "m").write_bytes(data)
    tracemalloc.start()
    with pytest.raises(bayes.BayesError, match="damaged"):
        bayes.load(tmp_path / "m")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 << 20


def test_the_heaviest_rows_leave_a_file_that_opens(model, phones_test, tmp_path):
    texts, labels = phones_test
    model.partial_fit([" ".join(texts)], labels[:1], sample_weight=[2e9]).save(tmp_path / "m")
    assert bayes.load(tmp_path / "m").classify_many(texts) == model.classify_many(texts)


def test_weights_that_could_not_be_read_are_not_saved(model, tmp_path):
    state = model.model_
    svm = replace(state.svm, table=state.svm.table * 1e20)
    with pytest.raises(bayes.BayesError, match="too large to save"):
        from_model(replace(state, sources={**state.sources, "svm": svm})).save(tmp_path / "m")


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file(error, model, tmp_path, monkeypatch):
    def fail(_):
        raise error

    (tmp_path / "m").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((bayes.BayesError, KeyboardInterrupt)):
        model.save(tmp_path / "m")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"m": b"old"}


def test_a_model_keeps_its_recipe_for_later_updates(generate, tmp_path):
    data, more = generate(300), generate(50, seed=1)
    recipes = Recipe(smoothing=3.0, update_cost=1e-6), Recipe(smoothing=3.0)
    found = []
    for recipe in recipes:
        model = from_model(fit(Feed.of(*data), recipe, Walker())[0])
        model.save(tmp_path / "m")
        loaded = bayes.load(tmp_path / "m").partial_fit(*more)
        assert loaded.model_.recipe == recipe
        assert loaded.classify_many(more[0]) == model.partial_fit(*more).classify_many(more[0])
        found.append(np.abs(loaded.model_.svm.table.values).sum())
    assert found[0] < 0.95 * found[1]  # at no cost, the new rows gave the SVM no weights
