import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

import bayes


def test_settings_are_stored_untouched_and_cloned(clean):
    words = ["的"]
    model = bayes.Classifier(method="nb", stopwords=words).fit(*clean)
    assert is_classifier(model)
    assert model.get_params()["stopwords"] is words
    assert repr(model) == "Classifier(method='nb', stopwords=['的'])"
    check_is_fitted(model)
    copy = clone(model)
    assert copy.get_params() == model.get_params()
    assert not hasattr(copy, "classes_")
    with pytest.raises(NotFittedError):
        check_is_fitted(copy)
    with pytest.raises(ValueError, match="alpha"):
        copy.set_params(alpha=1)


@pytest.mark.parametrize("scoring", [None, "roc_auc", "f1_macro"])
def test_pipelines_and_cross_validation(scoring, generate):
    texts, labels = generate(600, signal=0.6)
    pipeline = make_pipeline(FunctionTransformer(lambda table: table["review"]), bayes.Classifier())
    for target in labels, [["no", "Yes"][label] for label in labels]:
        scores = cross_val_score(
            pipeline, pd.DataFrame({"review": texts}), target, cv=3, scoring=scoring
        )
        assert scores.min() > 0.9


def test_grid_search_in_worker_processes(generate):
    texts, labels = generate(300, 3, signal=0.6)
    search = GridSearchCV(bayes.Classifier(), {"method": ["nb", "nbsvm"]}, n_jobs=2, cv=2)
    assert search.fit(texts, labels).best_score_ > 0.8
    probabilities = cross_val_predict(search.best_estimator_, texts, labels, method="predict_proba")
    assert np.mean(probabilities.argmax(axis=1) == labels) > 0.8


def test_many_threads_share_one_model(model, phones, tmp_path):
    model.save(tmp_path / "m")
    shared, expected = bayes.load(tmp_path / "m"), list(model.classify_many(phones[0]))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(shared.classify, phones[0] * 5)) == expected * 5
        assert all(
            found == expected * 30 for found in pool.map(shared.classify_many, [phones[0] * 30] * 8)
        )


def test_both_sets_of_argument_names_work(clean, saved):
    texts, labels = clean
    model = bayes.Classifier().fit(X=texts, y=labels)
    assert saved(bayes.Classifier().fit(texts=texts, labels=labels)) == saved(model)
    assert saved(bayes.Classifier().partial_fit(texts, labels=labels)) == saved(model)
    assert model.score(X=texts, y=labels) == model.score(texts=texts, labels=labels) == 1
    with pytest.raises(bayes.BayesError, match="same argument"):
        model.fit(texts, labels, texts=texts)


def test_an_unfitted_model_raises_scikit_learns_error_and_ours():
    with pytest.raises(NotFittedError) as caught:
        bayes.Classifier().predict(["好"])
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert isinstance(error, bayes.BayesError) and isinstance(error, NotFittedError)


def test_metadata_routing_passes_weights_where_they_are_asked_for(generate):
    texts, labels = generate(300)
    weights = np.array([[1.0, 9.0][label] for label in labels])
    expected = bayes.Classifier().fit(texts[:200], labels[:200], weights[:200])
    with config_context(enable_metadata_routing=True):
        plain = make_pipeline(FunctionTransformer(), bayes.Classifier())
        assert cross_val_score(plain, texts, labels, cv=3).min() > 0.7
        asking = bayes.Classifier().set_fit_request(sample_weight=True)
        pipeline = make_pipeline(
            FunctionTransformer(), asking.set_score_request(sample_weight=True)
        )
        parts, params = [(np.arange(200), np.arange(200, 300))], {"sample_weight": weights}
        found = cross_val_score(pipeline, texts, labels, cv=parts, params=params)
    assert found.tolist() == [expected.score(texts[200:], labels[200:], weights[200:])]


@pytest.mark.filterwarnings("ignore::bayes.BayesWarning")
@pytest.mark.parametrize("wrap", [AdaBoostClassifier, CalibratedClassifierCV, OneVsRestClassifier])
def test_meta_estimators(wrap, generate):
    (texts, labels), (probe, truth) = generate(600, 3), generate(600, 3, seed=1)
    alone = bayes.Classifier().fit(texts, labels).score(probe, truth)
    texts, probe = (np.array(column, object)[:, None] for column in (texts, probe))
    wrapped = wrap(bayes.Classifier()).fit(texts, labels)
    assert wrapped.score(probe, truth) > alone - 0.03
    np.testing.assert_allclose(wrapped.predict_proba(probe).sum(axis=1), 1)
