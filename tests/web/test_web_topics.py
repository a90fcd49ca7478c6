import pytest

from bayes import BayesError
from bayes.text.buffers import from_list
from bayes.text.phrases import words_of
from bayes.web.report.keywords import frequent_topics
from bayes.web.report.topics import parse_topics


def test_a_report_refuses_too_many_topics():
    with pytest.raises(BayesError, match="over 500 topics"):
        parse_topics(map(str, range(501)), "topics.txt")


def test_frequent_topics_are_nouns():
    texts = [
        "电池非常不错，这个东西很满意",
        "The battery is really great.",
        "the batteries died",
    ] * 3
    found = frequent_topics(words_of(from_list(texts)))
    assert found == {"battery": ["battery", "batteries"], "电池": ["电池"]}
