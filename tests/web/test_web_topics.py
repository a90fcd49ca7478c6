import pytest

from bayes import BayesError
from bayes.web.report.topics import parse_topics


def test_a_report_refuses_too_many_topics():
    with pytest.raises(BayesError, match="over 500 topics"):
        parse_topics(map(str, range(501)), "topics.txt")
