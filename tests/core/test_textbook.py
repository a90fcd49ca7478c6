import math

import pytest

from bayes import BayesError, ClassNaiveBayes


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
