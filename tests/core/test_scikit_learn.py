from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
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
