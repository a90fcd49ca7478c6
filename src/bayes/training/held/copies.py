"""Texts so alike that a model which has seen one knows the answer to the others."""

import numpy as np

from bayes.kernels.neighbours import FAR, MOST_DEPTH, WORK, find_nearest
from bayes.kernels.walk import FINGERPRINT_SHIFT
from bayes.model.vocabulary import Encoded, Vocabulary

_LONE = 0.3  # the weight of a feature that no other row has: a running number gives nothing away
_NEIGHBOURS = 3  # two edits of a text may be far from each other, and joined only by a third
_CLOSE, _CLOSE_TO_TRAINING = 0.5, 0.75  # cosines
# Two shares of close neighbours, and at each the cosine from which a neighbour is a copy.
_TRAINING, _TESTING = ((0.25, 0.45), (0.75, 0.45)), ((0, 1), (1, FAR))
_COPIED = 0.4  # the share from which the rows surely come from copying
_SURELY_COPIED, _LONGEST_CHAIN = 0.55, 6
_LEEWAY, _MOST_SWAY = 0.1, 1.5  # in that cosine, and the factor by which it may change the groups


def _neighbours(
    rows: Encoded, vocabulary: Vocabulary, total: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's nearest earlier rows, their cosines, and the features that it is second to hold.

    The vocabulary counted `total` rows. Features weigh by their rarity, so a footer that all the
    texts share joins none of them.
    """
    count, frequency = len(rows.classes), vocabulary.frequency
    weights = np.log((total + 1) / frequency, dtype=np.float32).clip(1e-6, 31)
    weights[frequency == 1] *= _LONE
    lone = (rows.sizes - (rows.splits - rows.offsets[:-1])) * _LONE * np.log(total + 1)
    nearest, cosines = np.zeros((count, _NEIGHBOURS), np.int64), np.zeros((count, _NEIGHBOURS))
    repeats = np.zeros(count, np.int64)
    place = np.int32 if len(rows.cells) < 2**31 else np.int64
    latest, links = np.full(len(weights), -1, place), np.empty((len(rows.cells), 2), place)
    depth = min(max(30_000 // count, 4), MOST_DEPTH)  # among few rows, a deep search costs little
    find_nearest(
        rows.cells, rows.offsets, rows.splits, weights, lone, depth, latest, links,
        np.zeros(count, np.float32), np.zeros(WORK, place), nearest, cosines, repeats,
    )  # fmt: skip
    return nearest, cosines, repeats


def _joined(groups: np.ndarray, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Join the groups of each pair of rows. A group goes by its first row."""
    groups = groups.copy()
    while (groups[ones] != groups[others]).any():
        pairs = groups[ones], groups[others]
        np.minimum.at(groups, np.maximum(*pairs), np.minimum(*pairs))
        while not np.array_equal(earlier := groups[groups], groups):
            groups = earlier
    return groups


def near_copies(
    rows: Encoded, vocabulary: Vocabulary, total: float, judged_from: int = 0
) -> tuple[np.ndarray, bool]:
    """For each row, the first row of its group of near copies; and whether the groups are clear.

    A few alike texts are natural, and new texts will have their like too. Many come from copying.
    So the more rows have a close neighbour, the less close it must be to count. Rows from
    `judged_from` on are test rows, which are given the benefit of the doubt.
    """
    nearest, cosines, repeats = _neighbours(rows, vocabulary, total)
    closest = cosines[judged_from:].max(axis=1)
    if judged_from:
        share = (closest > _CLOSE_TO_TRAINING).sum() / max(len(closest), 1)
    else:  # texts that are alike by chance share common features, but a copy repeats rare ones too
        share = repeats[closest > _CLOSE].sum() / max(repeats.sum(), 1)
    least = float(np.interp(share, *(_TESTING if judged_from else _TRAINING)))
    # Texts that differ only in punctuation go together, however short they are.
    _, first, same = np.unique(
        rows.digests >> FINGERPRINT_SHIFT, return_index=True, return_inverse=True
    )

    def grouped(cosine: float) -> np.ndarray:
        return _joined(first[same], np.nonzero(cosines > cosine)[0], nearest[cosines > cosine])

    groups, clear, longest = grouped(least), True, max(_LONGEST_CHAIN, len(same) // 100)
    if share >= _COPIED:
        strict, loose = grouped(least + _LEEWAY), grouped(least - _LEEWAY)
        clear = len(np.unique(strict)) <= _MOST_SWAY * len(np.unique(loose))
    if judged_from or (clear and share >= _SURELY_COPIED):
        return groups, clear
    if share >= _SURELY_COPIED:  # in doubt, texts stay together: a copy left out would flatter
        groups, longest = loose, len(same) // 5
    # Loose likeness chains together all the ways to ask one thing, and those are no copies.
    chained = np.bincount(groups)[groups] > longest
    return np.where(chained, grouped(_TRAINING[1][0]), groups) if chained.any() else groups, clear
