"""Topics for a report, which has room for only so many."""

from collections.abc import Iterable

from bayes.aspects.matcher import Topics
from bayes.files import topic_lists

__all__ = ["MOST_TOPICS", "Topics", "parse_topics"]
MOST_TOPICS = 500


def parse_topics(lines: Iterable[str], where: str) -> Topics:
    return Topics(topic_lists.parse_topics(lines, where, MOST_TOPICS))
