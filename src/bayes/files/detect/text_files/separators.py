"""Separators that are not the usual ones: several characters, or the gap after a label."""

import re
from collections import Counter

from bayes.files import limits
from bayes.files.detect.header import name_score
from bayes.files.detect.shapes import Shape
from bayes.files.detect.text_files.dialect import Dialect
from bayes.files.detect.votes import most, nearly_all
from bayes.text.stopwords import BUILT_IN

_SYMBOLS = re.compile(r"(?i)[<\[]sep[>\]]|<[-=|]*>|[|$^&*#@~_!:;=+%\-\x01-\x08]{2,12}")
# Empty cells, punctuation, blanks to fill in, C++, bold type and HTML's entities.
_IN_TEXTS = re.compile(r"[;!\x01]+|--|_+|\+\+|\*\*|;?&#")
_GAPS = (" - ", "：", ":", "，", "\u3000", " ")
_LABEL = re.compile(r"[-\[【]?\w[\w/.+-]*[\]】]?")
_STOP_WORDS = frozenset(word for words in BUILT_IN.values() for word in words)


def spread_lines(text: str) -> list[str]:
    """Some lines from all over the text, since a file may be sorted by its labels."""
    lines = list(filter(str.strip, re.split("[\r\n]", text)))
    return lines[:: len(lines) // limits.SAMPLE_ROWS + 1]


def long_separator(text: str) -> str | None:
    """The run of symbols, such as ||| or $^&, that stands between words on nearly every line."""
    lines = [line.strip() for line in spread_lines(text)]
    runs = Counter(run for line in lines for run in set(_SYMBOLS.findall(line)))
    for run, count in runs.most_common(3):
        inside = nearly_all(run in line.strip(run) for line in lines)
        if count > 1 and inside and not _IN_TEXTS.fullmatch(run):
            return run
    return None


def label_and_text(text: str, asked: str | None, any_words: bool) -> Dialect | None:
    """The dialect of lines that are a label, a space or colon, and a text, in either order.

    The labels must be usual ones, or be `asked` for by number. With `any_words`, a few first
    words that all come again will do, unless they are those that sentences start with.
    """
    lines = spread_lines(text)
    for gap in _GAPS:
        for place in 0, 1:
            pairs = [line.rsplit(gap, 1)[::-1] if place else line.split(gap, 1) for line in lines]
            pairs = pairs[name_score(pairs[0], []) > 1 :]
            words = [pair[0] if pair[1:] and _LABEL.fullmatch(pair[0]) else "" for pair in pairs]
            if not nearly_all(words):
                continue
            labels = Shape(words)
            varied = len(labels.counts) > 1 or len(text) > limits.BATCH_BYTES // 4
            few = labels.repeats and most(count > 1 for count in labels.counts.values())
            telling = labels.numeric if place else _STOP_WORDS.isdisjoint(map(str.lower, words))
            usual = labels.usual_labels and (labels.graded or labels.repeats)
            if asked == str(place + 1) or (varied and (usual or (any_words and few and telling))):
                return Dialect(gap, quotes=False, spill=1 - place)
    return None
