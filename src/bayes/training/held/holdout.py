"""Which training rows to hold out, so that no near copy of one stays behind to give it away."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from bayes.kernels.walk import FINGERPRINT_SHIFT
from bayes.model.heads.head import FEWEST_ROWS
from bayes.model.heads.held_out import TOO_ALIKE, TOO_FEW, UNCLEAR
from bayes.model.rows import Rows
from bayes.model.table import find
from bayes.model.vocabulary import Encoded, Vocabulary
from bayes.parallel import in_threads
from bayes.training.held.copies import near_copies
from bayes.training.reading.intake import Corpus
from bayes.training.svm import blocks

FOLDS, MOST_FOLDS = 5, 20
_AFFORDABLE = 15_000  # rows × folds. With few rows, a model that lacks a fifth is much the worse
ENOUGH = 2500  # held-out rows; 1,000 where the classes train in several blocks
_ENOUGH_WITH_LABELS = 1200  # where each row shows something of every label
_ENOUGH_OF_A_CLASS = 15
# The share of held-out rows with a near copy left in training: past the first, the whole sample is
# searched for them, and past the second there is no estimate.
_FEW_LEAKS, _MOST_LEAKS = 0.1, 0.3
_PIECE = 1 << 18


@dataclass(frozen=True)
class Fold:
    held: Encoded  # in order
    scored: Rows  # of those, one of each group of near copies, for each of its labels
    encoded: Encoded  # the same

    def trains_on(self, digests: np.ndarray) -> np.ndarray:
        return ~find(self.held.digests, digests)[1]


def split(groups: np.ndarray, classes: np.ndarray, folds: int) -> list[np.ndarray]:
    """The rows of each fold, for every cross-validation: whole groups, dealt out class by class."""
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    numbers = (np.argsort(np.argsort(classes[firsts], kind="stable")) % folds)[places]
    return [np.flatnonzero(numbers == number) for number in range(min(folds, len(firsts)))]


def _leaks(sample: Rows, groups: np.ndarray, total: int) -> float:
    """The share of rows with a near copy beyond the sample, judged by the copies within it.

    Only the longer half count: short texts are alike by chance, and new ones will be too. Texts
    that differ only in punctuation count as one, since they are sampled together.
    """
    texts = np.unique(sample.digests >> FINGERPRINT_SHIFT, return_index=True)[1]
    groups, sizes = groups[texts], sample.sizes[texts]
    copied = np.bincount(groups)[groups][sizes >= np.median(sizes)] > 1
    return float(1 - (1 - copied.mean()) ** max(total / sample.copies.sum() - 1, 0))


def _enough(classes: np.ndarray, count: int, enough: int) -> int:
    """How many of some rows, from the first on, it takes to measure a model of `count` classes."""
    if len(blocks(count)) > 1:  # each fold then costs much
        return min(1000, len(classes))
    lasts = [np.flatnonzero(classes == k)[:_ENOUGH_OF_A_CLASS].max(initial=0) for k in range(count)]
    fold = len(classes) // FOLDS + 1  # one that is run anyway may as well be full
    full = min(math.ceil(enough / fold) * (fold - 1), ENOUGH)
    return min(max(enough, full, max(lasts) + 1), len(classes))


def _first(sample: Rows, rows: int) -> Rows:
    fingerprints = sample.digests >> FINGERPRINT_SHIFT
    return sample.slice(
        0,
        int(np.searchsorted(fingerprints, fingerprints[min(rows, len(fingerprints)) - 1], "right")),
    )


def hold_out(
    corpus: Corpus,
    vocabulary: Vocabulary,
    total: float,
    every_row: bool,
    threads: int | None,
    most_folds: int = FOLDS,
) -> tuple[list[Fold], str | None]:
    """As many folds as it takes, and why they can give no estimate, if so.

    `total` rows were counted in the vocabulary. `every_row` asks for all the folds, however small.
    """
    classes, whole = len(corpus.counts.once.rows), corpus.sample
    if len(whole) < FEWEST_ROWS and not every_row:
        return [], TOO_FEW
    enough = _ENOUGH_WITH_LABELS if corpus.multi_label else ENOUGH
    wanted = len(whole) if every_row else _enough(whole.classes, classes, enough)
    for size in wanted, len(whole):
        sample = _first(whole, size)
        encode = partial(vocabulary.encode, corpus.walker)
        encoded = Encoded.join(list(in_threads(encode, sample.split(_PIECE), threads)))
        groups, clear = near_copies(encoded, vocabulary, total)
        leaks = _leaks(sample, groups, corpus.size)
        if leaks <= _FEW_LEAKS or len(sample) == len(whole):
            break
    lack = TOO_ALIKE if leaks > _MOST_LEAKS else None if clear else UNCLEAR
    if len(np.unique(groups)) < FEWEST_ROWS:
        lack = TOO_FEW
        if not (every_row and groups.any()):
            return [], lack

    # One row stands for its group, or one for each label if the group has several.
    scored = np.unique(groups * classes + sample.classes, return_index=True)[1]
    scored = scored[:wanted]
    held = np.flatnonzero(groups <= groups[scored[-1]])
    parts = np.clip(_AFFORDABLE // len(whole), FOLDS, most_folds)
    folds, count = [], math.ceil(parts * sample.copies[held].sum() / corpus.size)
    for part in split(groups[held], sample.classes[held], count):
        chosen = held[part]
        some = np.intersect1d(chosen, scored)
        own = encoded.take(chosen)
        folds.append(
            Fold(own, sample.take(some), encoded.take(some) if len(some) < len(chosen) else own)
        )
    return folds, lack
