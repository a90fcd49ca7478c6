import pytest

from bayes import BayesError
from bayes.files.topic_lists import parse_topics, read_topics, topics_text

BATTERY = {"电池": ["电池", "待机", "续航"]}


@pytest.mark.parametrize(
    "lines",
    [
        ["电池=电池,待机,续航"],
        ["# 注释", " 电池 ＝ 电池，待机、续航；"],
        ["电池：电池 待机 续航"],
        ["电池\t待机\t续航\t\t"],
        ['"电池=电池,待机,续航",,'],
        ["电池=电池,待机", "电池=续航,待机"],
    ],
)
def test_topic_files_as_people_type_them(lines):
    assert parse_topics(lines, "topics.txt") == BATTERY


@pytest.mark.parametrize(
    "lines", [[], ["电池="], ["=电池"], ["a=b c=d"], ["a=\u200b"], list(map(str, range(4097)))]
)
def test_bad_topic_files_are_refused(lines):
    with pytest.raises(BayesError, match=r"^topics\.txt: "):
        parse_topics(lines, "topics.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_written_topics_are_read_back(tmp_path, encoding):
    topics = {**BATTERY, "wait time": ["waiting time", "queue"]}
    (path := tmp_path / "topics.txt").write_text(topics_text(topics), encoding)
    assert read_topics(path) == read_topics(str(path)) == topics


def test_dicts_and_lists_of_names():
    assert read_topics(BATTERY) == read_topics({"电池": "电池,待机,续航"}) == BATTERY
    assert read_topics(["a", "b"]) == read_topics({"a": [], "b": ()}) == {"a": ["a"], "b": ["b"]}


@pytest.mark.parametrize("topics", [{}, 3, {"a": None}, {"a": [1]}, {1: ["a"]}, {" ": ["a"]}])
def test_bad_dicts_are_refused(topics):
    with pytest.raises(BayesError, match=r"^topics"):
        read_topics(topics)
