import math

import numpy as np
import pytest
from sklearn import naive_bayes
from sklearn.feature_extraction.text import CountVectorizer

from bayes import BayesError, ClassNaiveBayes, TextbookNB


@pytest.mark.parametrize(
    ("words", "p0", "p1", "label"),
    [
        (["love", "my", "dalmation"], -7.69484807238, -9.82671449373, 0),
        (["stupid", "garbage"], -7.2093402566, -4.70275051433, 1),
        (["unknown"], math.log(0.5), math.log(0.5), 0),
    ],
)
def test_the_books_figures(words, p0, p1, label, capsys):
    book = ClassNaiveBayes()
    book.train()
    assert book.testing_nb(words) == label
    printed = capsys.readouterr().out.split()
    assert printed[::2] == ["p0:", "p1:"]
    assert list(map(float, printed[1::2])) == pytest.approx([p0, p1], abs=1e-9)


def test_data_and_word_list_can_be_replaced():
    book = ClassNaiveBayes()
    book.train()
    book.train_doc_list, book.train_doc_sent_vec = [["好", "好"], ["差"], ["差"]], [0, 1, 1]
    book.train()
    assert (book.word_list, book.p_ab) == (["好", "差"], 2 / 3)
    assert book.p0_v.tolist() == pytest.approx([math.log(3 / 4), math.log(1 / 4)])
    book.word_list = ["差"]
    book.train()
    assert len(book.p1_v) == 1
    assert len(ClassNaiveBayes().train_doc_list) == 6
    assert ClassNaiveBayes.words_to_vec(["a", "b"], ["b", "c", "b"]) == [0, 2]


def test_mistakes_are_named():
    with pytest.raises(BayesError, match="train"):
        ClassNaiveBayes().testing_nb(["dog"])
    with pytest.raises(BayesError, match="both must occur"):
        ClassNaiveBayes.train_nb0([[1], [2]], [1, 1])


@pytest.mark.parametrize(("kind", "china"), [("multinomial", 0.68976), ("bernoulli", 0.19107)])
def test_example_13_1_of_manning_raghavan_and_schuetze(kind, china):
    docs = "Chinese Beijing Chinese,Chinese Chinese Shanghai,Chinese Macao,Tokyo Japan Chinese"
    model = TextbookNB(kind).fit(map(str.split, docs.split(",")), ["China"] * 3 + ["other"])
    doc = "Chinese Chinese Chinese Tokyo Japan".split()
    assert model.predict_proba([doc])[0, 0] == pytest.approx(china, abs=5e-6)
    assert model.predict([doc]).tolist() == ["China" if china > 0.5 else "other"]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("kind", ["multinomial", "bernoulli", "complement"])
def test_each_kind_is_scikit_learns(kind, seed):
    chance = np.random.default_rng(seed)
    alpha, classes = 10 ** chance.uniform(-4, 1), chance.integers(2, 7)
    docs = [list(map(str, chance.zipf(1.5, chance.integers(15)))) for _ in range(80)]
    docs[-2:] = [], docs[0] * 3000  # the last would underflow without logarithms
    labels = chance.integers(classes, size=50)
    ours = TextbookNB(kind, alpha).fit(docs[:50], labels)
    counts = CountVectorizer(analyzer=list).fit(docs[:50]).transform(docs)
    theirs = getattr(naive_bayes, f"{kind.title()}NB")(alpha=alpha).fit(counts[:50], labels)
    expected = theirs.predict_proba(counts)
    np.testing.assert_allclose(ours.predict_proba(docs), expected, rtol=0, atol=1e-9)
    clear = np.diff(np.sort(expected))[:, -1] > 1e-9
    np.testing.assert_array_equal(ours.predict(docs)[clear], theirs.predict(counts)[clear])
    assert ours.predict_proba([]).shape == (0, len(theirs.classes_))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TextbookNB("gaussian"), "'bernoulli'"),
        (lambda: TextbookNB(alpha=0), "above 0"),
        (lambda: TextbookNB().predict([["a"]]), "fit"),
        (lambda: TextbookNB().fit(["a b", "c"], [0, 1]), "list of words"),
        (lambda: TextbookNB().fit([["a"], ["b"]], [0, 1]).predict(["a"]), "list of words"),
        (lambda: TextbookNB().fit([["a"], ["b"]], [0, 1, 1]), "one label a document"),
        (lambda: TextbookNB().fit([["a"], ["b"]], [1, 1]), "two classes"),
    ],
)
def test_mistakes_with_the_three_kinds_are_named(call, message):
    with pytest.raises(BayesError, match=message):
        call()
