"""Interpreted kernels give what compiled ones give."""

import random
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from test_kernels import BITS

import bayes
from bayes.classifier import from_model
from bayes.kernels.compiling import jit
from bayes.model import vocabulary
from bayes.text.buffers import Texts, offsets_of

MORE = [
    *"@小明: |//@a |rt @b|回复@c:|http://t.cn/x|www.a.com|,不过|,就是|のです|㌖|¼|ﷺ|🇨|🇳".split("|"),
    *"\u200d|\u0301|\x1f|\0|&#99999999;|&nosuchentityname;|\U000e0041| 0x1 | 1x2 | 2x0 ".split("|"),
]


def random_texts(seed, known):
    chance = random.Random(seed)
    texts = ["".join(chance.choices(BITS + MORE, k=chance.randrange(14))) for _ in range(20)]
    return [*texts, *chance.sample(known, 3), "", "好" * 70, "龘"]


@pytest.fixture
def interpret(monkeypatch):
    """Call a function with no kernel compiled, and with any NumPy fault an error."""

    def interpret(function):
        with monkeypatch.context() as patch, warnings.catch_warnings():
            warnings.simplefilter("error")
            patch.setattr(jit, "_left", 10**12)
            patch.setattr(jit, "_spend", lambda steps: spent.append(steps) or True)
            spent = []
            result = function()
            assert spent
            return result

    return interpret


def _lists(labels):
    return [[label, 3][: (row + 1) % 3] for row, label in enumerate(labels)]


MODELS = {
    "ready": lambda *_: bayes.sentiment_model(),
    "ready, two ways": lambda *_: bayes.sentiment_model(neutral=False),
    "ready, taught": lambda *_: bayes.sentiment_model().partial_fit(["好 0x1"], ["negative"]),
    "nb": lambda x, y: bayes.Classifier(method="nb").fit(x, y),
    "two classes": lambda x, y: bayes.Classifier().fit(x, [label % 2 for label in y]),
    "weights": lambda x, y: bayes.Classifier().fit(x, y, np.linspace(0.1, 3, len(x))),
    "many classes": lambda x, y: bayes.Classifier().fit(x, [row % 12 for row in range(len(x))]),
    "other": lambda x, y: bayes.Classifier(other=9, min_confidence=0.5).fit(x, y),
    "words": lambda x, y: bayes.Classifier(tokenizer="words", stopwords="zh,en").fit(x, y),
    "labels": lambda x, y: bayes.Classifier(other=9).fit(x, _lists(y)),
    "compressed": lambda x, y: bayes.Classifier().fit(x, y).compress("40KB"),
    "topics": lambda *_: bayes.from_topics({"好": ["很好"], "差": ["质量"], "电": []}),
}


@pytest.mark.filterwarnings("ignore::bayes.BayesWarning")
@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("kind", MODELS)
def test_answers_are_the_same_both_ways(kind, large, generate, interpret, monkeypatch):
    known, labels = generate(200, 3)
    known = [a + b for a, b in zip(known, random_texts(0, known) * 8, strict=False)]
    if large:  # whose rare features have no weight
        monkeypatch.setattr(vocabulary, "_LARGE", 100)
    model = MODELS[kind](known, labels)
    texts = random_texts(f"{kind} {large}", known)

    def answers():
        fresh = from_model(model.model_, min_confidence=model.min_confidence)
        rows = fresh._scorer.gather(texts, lambda answers: answers, 1)
        return rows, list(map(fresh.classify, texts[-6:])), list(map(fresh.explain, texts[::3]))

    (rows, ones, whys), (true_rows, true_ones, true_whys) = interpret(answers), answers()
    np.testing.assert_allclose(rows, true_rows, rtol=0, atol=2e-5)
    for one, true in zip(ones, true_ones, strict=True):
        assert (one.labels, one.reason) == (true.labels, true.reason)
        assert one.probabilities == pytest.approx(true.probabilities, abs=1e-5)
    for why, true in zip(whys, true_whys, strict=True):
        assert [(s.start, s.end) for s in why] == [(s.start, s.end) for s in true]
        assert [s.weight for s in why] == pytest.approx([s.weight for s in true], abs=1e-4)


@pytest.mark.parametrize("tokens", [False, True])
def test_any_bytes_are_walked_alike(tokens, interpret):
    chance = random.Random(tokens)
    parts = [part.encode(errors="surrogatepass") for part in BITS + MORE]
    rows = [
        b"".join(chance.choice([*parts, *map(chance.randbytes, [2] * 9)]) for _ in range(12))
        for _ in range(150)
    ]
    lengths = np.array(list(map(len, rows)))
    texts = Texts(np.frombuffer(b"".join(rows), np.uint8), offsets_of(lengths), tokens)
    walker = (
        bayes.Classifier().fit([["a"], ["b", "c"]], [0, 1]) if tokens else bayes.sentiment_model()
    ).model_.walker
    np.testing.assert_array_equal(interpret(lambda: walker.keys(texts)), walker.keys(texts))


def test_threads_get_the_same_answers_across_the_change(model, phones_test, monkeypatch):
    texts = phones_test[0] * 3
    expected, fresh = model.predict_proba(texts), from_model(model.model_)
    monkeypatch.setattr(jit, "_left", jit._ALLOWANCE)

    def answer(text):
        with np.errstate(over="raise"):
            found = fresh.predict_proba([text])[0]
            assert np.geterr()["over"] == "raise"
        return found

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(list(pool.map(answer, texts)), expected, atol=1e-5)
    assert not jit.affords(0)
