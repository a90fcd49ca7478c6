"""Texts so alike that a model which has seen one knows the answer to the others."""

import numpy as np

from bayes.kernels.neighbours import MOST_DEPTH, WORK, find_nearest
from bayes.kernels.walk import FINGERPRINT_SHIFT
from bayes.model.vocabulary import Encoded, Vocabulary

_LONE = 0.3  # the weight of a feature that no other row has: a running number gives nothing away
# Cosines: from which a neighbour is close, and from which it is a copy if no row has a close one.
_TRAINING, _TESTING = (0.5, 0.75), (0.75, 1.0)
_LOOSE = 0.3  # from which it is a copy if every row has one


def _neighbours(
    rows: Encoded, vocabulary: Vocabulary, total: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest earlier row, and their cosine. The vocabulary counted `total` rows.

    Features weigh by their rarity, so a footer that all the texts share joins none of them.
    """
    count, frequency = len(rows.classes), vocabulary.frequency
    weights = np.log((total + 1) / frequency, dtype=np.float32).clip(1e-6, 31)
    weights[frequency == 1] *= _LONE
    lone = (rows.sizes - (rows.splits - rows.offsets[:-1])) * _LONE * np.log(total + 1)
    nearest, cosines = np.arange(count), np.zeros(count)
    place = np.int32 if len(rows.cells) < 2**31 else np.int64
    latest, links = np.full(len(weights), -1, place), np.empty((len(rows.cells), 2), place)
    depth = min(max(30_000 // count, 4), MOST_DEPTH)  # among few rows, a deep search costs little
    find_nearest(
        rows.cells, rows.offsets, rows.splits, weights, lone, depth, latest, links,
        np.zeros(count, np.float32), np.zeros(WORK, place), nearest, cosines,
    )  # fmt: skip
    return nearest, cosines


def near_copies(
    rows: Encoded, vocabulary: Vocabulary, total: float, judged_from: int = 0
) -> np.ndarray:
    """For each row, the first row of its group of near copies.

    A few alike texts are natural, and new texts will have their like too. Many come from copying.
    So the more rows have a close neighbour, the less close it must be to count. Rows from
    `judged_from` on are test rows, which are given the benefit of the doubt.
    """
    nearest, cosines = _neighbours(rows, vocabulary, total)
    close, strict = _TESTING if judged_from else _TRAINING
    share = (cosines[judged_from:] > close).sum() / max(len(cosines) - judged_from, 1)
    groups = np.where(
        cosines > strict + (_LOOSE - strict) * share, nearest, np.arange(len(nearest))
    )
    # Texts that differ only in punctuation go together, however short they are.
    _, first, same = np.unique(
        rows.digests >> FINGERPRINT_SHIFT, return_index=True, return_inverse=True
    )
    groups = groups[first[same]]
    while not np.array_equal(earlier := groups[groups], groups):
        groups = earlier
    return groups
