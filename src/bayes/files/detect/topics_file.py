"""Tell a topics file from data, which it would pass for: a few rows with a class each."""

import re

from bayes.files.detect.shapes import is_name, is_number
from bayes.files.names import LABEL_WORDS, USUAL_NAMES

_LINE = re.compile(r'(?:([\w /&.+-]{1,40})([=＝:：]))?([^=＝:：。！？!?\t"]+)')
_BETWEEN_WORDS = re.compile(r"[,，、;；|]|(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")


def is_topics(text: str, need_labels: bool) -> bool:
    """Whether most lines give a new name a few brief words, as in battery=battery,charge.

    Without the `=`, such lines may be a chat or terse reviews, but they are no labelled rows.
    """
    lines = [line.strip() for line in text[:100_000].splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    names, unnamed = set(), []
    for match in filter(None, map(_LINE.fullmatch, lines)):
        name, mark = match[1], match[2] or ""
        words = [word.strip() for word in _BETWEEN_WORDS.split(match[3])]
        if not all(is_name(word) and len(word.split()) < 4 for word in words):
            return False
        if mark in ("=", "＝") or (need_labels and len(words) > (1 if mark else 2)):
            names.add(name or words[0])
            unnamed += [] if mark else words
    # A table of short cells has a header, numbers, usual labels or values that come again.
    tabular = len(set(unnamed)) < len(unnamed) or any(
        is_number(word) or word.lower() in (*LABEL_WORDS, *USUAL_NAMES) for word in unnamed[:99]
    )
    return 2 * len(names) > len(lines) > 1 and not tabular
