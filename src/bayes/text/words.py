"""Chinese words, from rjieba."""

import functools
import re
from collections.abc import Callable

HAN = re.compile("[\u3007\u3400-\u9fff\U00020000-\U00033fff]")
# Holds every script that is written without spaces; the first of them is Thai. Said by what it
# lacks, it compiles several times as fast.
UNSPACED = re.compile("[^\0-\u0dff\u1d00-\u2e7f\U0001f000-\U0001ffff\U00034000-\U0010ffff]")


@functools.lru_cache(maxsize=4)
def segmenter(dictionary: tuple[str, ...] = ()) -> Callable[[str], list[str]]:
    """A function that cuts folded text into words and loses no character."""
    import rjieba  # loading its dictionary takes a while

    if not dictionary:
        return rjieba.cut
    cutter = rjieba.Jieba()
    for word in sorted(dictionary, key=len):
        cutter.add_word(word, None, None)
    return cutter.cut
