"""Topics files as people write them."""

import json

import pytest

from bayes.errors import BayesError, BayesWarning
from bayes.files.topic_lists import read_topics

TOPICS = {"价格": ["贵", "便宜"], "3.5mm": ["耳机"]}


@pytest.mark.parametrize("start", ["- ", "* ", "1. ", "2、", "话题,关键词\n", "Topic\tKeywords\n"])
def test_bullets_and_headers_are_no_part_of_a_topic(make, start):
    assert read_topics(make("a.txt", f"{start}价格：贵、便宜\n3.5mm=耳机\n")) == TOPICS


@pytest.mark.parametrize("value", [TOPICS, list(TOPICS)])
@pytest.mark.parametrize("indent", [None, 1])
def test_json_is_refused(make, value, indent):
    with pytest.raises(BayesError, match="one topic a line"):
        read_topics(make("a.json", json.dumps(value, indent=indent, ensure_ascii=False)))


def test_a_guessed_encoding_is_named(make):
    with pytest.warns(BayesWarning, match="gb18030.*价格"):
        assert read_topics(make("a.txt", "价格=贵,便宜\n3.5mm=耳机\n", "gbk")) == TOPICS
