"""Topics as users give them: a dict of names and words, or a topics file."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from bayes.errors import BayesError, CallError
from bayes.files.detect import votes
from bayes.files.inputs import about
from bayes.files.readers.decoding import read_lines
from bayes.labels import label_key
from bayes.messages import Message
from bayes.text.folding import fold_words

GivenTopics: TypeAlias = Mapping[str, Iterable[str]] | Iterable[str] | str | os.PathLike[str]
TopicWords: TypeAlias = dict[str, list[str]]

MOST_TOPICS, LONGEST_WORD = 4096, 200
_SENTENCE, _FEWEST_TEXTS = 24, 10  # bytes past which a word is rather a text, and lines
_BULLET = re.compile(r"^(?:[-*•]\s+|\d+[.、)）]\s*(?=\D))")
_HEADER = re.compile(
    r"(?i)(topics?|name|category|label|话题|主题|名称|类别)\W+((key)?words|关键[词字])"
)
_EDGES = ' \t\u3000\xa0"“”'


def _split(words: str) -> list[str]:
    # Chinese has no phrases with spaces, so there a space parts words too.
    parts = re.split(r"[,，、;；|\t]|(?<=[\u3400-\u9fff])\s+(?=[\u3400-\u9fff])", words)
    return [word for part in parts if (word := part.strip(_EDGES))]


def _refusal(where: str, said: Message, advice: str = "files.topics_in_file") -> BayesError:
    return BayesError(about(where, Message(advice, said=said)))


def _gather(
    topics: Iterable[tuple[str, list[str]]], where: str, advice: str, most: int
) -> TopicWords:
    """Check each topic, and join those whose names are the same label."""
    names: dict[str | None, str] = {}
    joined: TopicWords = {}
    for name, words in topics:
        shown = f"{name}={','.join(words)}"
        if not label_key(name) or not words or not all(fold_words(words)):
            raise _refusal(where, Message("files.topic_bad", topic=shown), advice)
        if max(map(len, [name, *words])) > LONGEST_WORD:
            raise _refusal(where, Message("files.topic_long", topic=shown, n=LONGEST_WORD), advice)
        joined.setdefault(names.setdefault(label_key(name), name), []).extend(words)
        if len(joined) > most:
            raise BayesError(about(where, Message("files.topics_many", n=most)))
    if not joined:
        raise _refusal(where, Message("files.topics_none"), advice)
    return {name: list(dict.fromkeys(words)) for name, words in joined.items()}


def _from_line(line: str, where: str) -> tuple[str, list[str]]:
    *named, rest = re.split("[=＝]" if re.search("[=＝]", line) else "[:：]", line, maxsplit=1)
    if re.search("[=＝]", rest) or re.match(r'\{|\[\s*("|$)', line):  # or JSON
        raise _refusal(where, Message("files.topic_bad", topic=line))
    words = _split(rest)
    return (named or words or [""])[0].strip(_EDGES), words


def _from_item(name: object, words: object) -> tuple[str, list[str]]:
    words = _split(words) if isinstance(words, str) else words
    listed: list[Any] = list(words) if isinstance(words, Iterable) else [words]
    if not isinstance(name, str) or not all(isinstance(word, str) for word in listed):
        raise CallError(f"topics: {name!r} and its words must be strings, as in {{'a': ['b']}}.")
    return name, listed or [name]


def parse_topics(lines: Iterable[str], where: str, most: int = MOST_TOPICS) -> TopicWords:
    """Lines of `NAME=WORD,WORD`. Without a name, the first word is the name."""
    lines = (_BULLET.sub("", line.strip(_EDGES + ",;")) for line in lines)
    lines = [x for x in lines if x and not x.startswith("#") and not _HEADER.fullmatch(x)]
    topics = [_from_line(line, where) for line in lines]
    texts = votes.most(
        not re.search("[=＝]", line) and any(len(word.encode()) > _SENTENCE for word in words)
        for line, (_, words) in zip(lines, topics, strict=True)
    )
    if texts and len(topics) >= _FEWEST_TEXTS:
        raise _refusal(where, Message("files.topics_are_texts"))
    return _gather(topics, where, "files.topics_in_file", most)


def read_topics(topics: GivenTopics, most: int = MOST_TOPICS) -> TopicWords:
    """From a topics file, a dict, or a list of names. A name without words is its own word."""
    if isinstance(topics, str | os.PathLike):
        return parse_topics(read_lines(topics), os.fspath(topics), most)
    if not isinstance(topics, Iterable):
        raise CallError(f"topics must be a dict or a file's path, not {type(topics).__name__}.")
    items = topics.items() if hasattr(topics, "items") else ((name, ()) for name in topics)
    return _gather((_from_item(*item) for item in items), "topics", "files.topics_in_dict", most)


def topics_text(topics: Mapping[str, Iterable[str]]) -> str:
    """The text of a topics file."""
    return "".join(f"{name}={','.join(words)}\n" for name, words in topics.items())
