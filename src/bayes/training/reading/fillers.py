"""Texts that stand in for a missing one: shops' fillers, and words for an empty cell.

A model keeps the fingerprints of those that none of its rows has labelled, and gives them no
label. So the list may grow without changing the answers of a saved model.
"""

import functools
from pathlib import Path

import numpy as np

from bayes.kernels.walk import FINGERPRINT_SHIFT
from bayes.text.buffers import from_list
from bayes.text.walker import Walker
from bayes.training.reading.counting import count

# An export may add a shop's verdict to a filler, or the filler of the follow-up review.
_ENDINGS = "系统默认好评", "默认好评", "此用户没有填写评论"


def filler_texts() -> list[str]:
    lines = Path(__file__).with_name("fillers.txt").read_text("utf-8").splitlines()
    chinese = [line for line in lines if not line.isascii()]
    return lines + [f"{line} {ending}" for line in chinese for ending in (line, *_ENDINGS)]


@functools.lru_cache(8)
def filler_fingerprints(walker: Walker) -> tuple[int, ...]:
    """Sorted. There are none for tokens, which their owner may have cut anywhere."""
    if walker.tokenizer == "tokens":
        return ()
    texts = walker.prepare(from_list(["", *filler_texts()]))
    digests = count(walker, texts, np.zeros(len(texts), np.int32))[0].digests
    blank, *others = (digests >> FINGERPRINT_SHIFT).tolist()  # stop words may leave one blank
    return tuple(sorted(set(others) - {blank}))


def fillers_among(digests: np.ndarray, walker: Walker) -> set[int]:
    found, listed = digests >> FINGERPRINT_SHIFT, np.array(filler_fingerprints(walker), np.uint64)
    return set(found[np.isin(found, listed)].tolist())
