"""What each encoded row shares with the others."""

import math

from numpy import ndarray

from bayes.kernels.compiling.intrinsics import prefetch, select
from bayes.kernels.compiling.jit import float32, kernel, uint64
from bayes.kernels.linear import position
from bayes.kernels.walk import WORD

_CLUES = 24  # a row's rarest features, by which its neighbour is looked for
MOST_DEPTH = 16
FAR = 0.3  # the cosine under which a row is no copy, so that the search for more can end
_LEVELS = 32
WORK = _LEVELS + 2 * _CLUES * (MOST_DEPTH + 1) + 1


@kernel
def find_nearest(
    cells: ndarray,
    offsets: ndarray,
    splits: ndarray,
    weights: ndarray,
    masses: ndarray,
    depth: int,
    latest: ndarray,
    links: ndarray,
    votes: ndarray,
    work: ndarray,
    nearest: ndarray,
    cosines: ndarray,
    repeats: ndarray,
) -> None:
    """Write each row's nearest earlier rows and their cosines, where it shares a rare feature.

    weights: float32[features], under 32 and higher for rarer features. masses: each row's weight
    outside `cells[offset:split]`; it is left with the whole. depth: how many of each clue's
    latest holders get its vote. nearest, cosines: [rows, neighbours]. repeats: int[rows] of zeros,
    for the features that each row is the second to hold.

    Scratch: latest, int[features] of -1, for each feature's last cell; links, int[cells, 2], for
    each cell's row and the same feature's cell before it; votes, float32[rows] of zeros; work,
    int[WORK] of zeros.
    """
    sizes, clues, voted = work[:_LEVELS], work[_LEVELS:], work[_LEVELS + 2 * _CLUES + 1 :]
    for row in range(len(nearest)):
        start, stop = uint64(offsets[row]), uint64(splits[row])
        mass = float32(0)
        for at in range(start, stop):
            ahead = position(cells[min(at + uint64(16), uint64(len(cells) - 1))])
            prefetch(latest, ahead)
            prefetch(weights, ahead)
            feature = position(cells[at])
            before = latest[feature]
            links[at, 0], links[at, 1], latest[feature] = row, before, at
            repeats[row] += (before >= 0) & (links[uint64(max(before, 0)), 1] < 0)
            mass += weights[feature]
            sizes[uint64(weights[feature])] += before >= 0
        masses[row] += mass
        least = found = 0
        for level in range(_LEVELS - 1, -1, -1):
            least = select(found < _CLUES, level, least)
            found, sizes[level] = found + sizes[level], 0
        count = 0
        for at in range(start, stop):
            clues[count] = at
            rare = (weights[position(cells[at])] >= least) & (links[at, 1] >= 0)
            count += rare & (count < 2 * _CLUES)
        voters = 0
        for clue in clues[:count]:
            weight, other = weights[position(cells[clue])], links[clue, 1]
            for _ in range(depth):
                holder, other = links[uint64(other), 0], links[uint64(other), 1]
                voted[voters] = holder
                voters += votes[uint64(holder)] == 0
                votes[uint64(holder)] += weight
                if other < 0:
                    break
        for rank in range(min(nearest.shape[1], voters)):
            best, most = 0, float32(0)
            for holder in voted[:voters]:
                if votes[uint64(holder)] > most:
                    best, most = holder, votes[uint64(holder)]
            votes[uint64(best)], shared = 0, float32(0)
            for at in range(uint64(offsets[best]), uint64(splits[best])):
                feature = position(cells[at])
                shared += weights[feature] * (latest[feature] >= offsets[row])
            nearest[row, rank] = best
            cosines[row, rank] = shared / math.sqrt(masses[row] * masses[best])
            if cosines[row, rank] < FAR:
                break
        for holder in voted[:voters]:
            votes[uint64(holder)] = 0


@kernel
def describe_rows(
    cells: ndarray,
    offsets: ndarray,
    weights: ndarray,
    frequency: ndarray,
    kinds: ndarray,
    least: ndarray,
    known: ndarray,
    words: ndarray,
    known_words: ndarray,
) -> None:
    """Count each row's words, and its features and words that others hold `least[kind]` times."""
    for row in range(len(known)):
        for at in range(uint64(offsets[row]), uint64(offsets[row + 1])):
            feature = position(cells[at])
            is_known = frequency[feature] - weights[row] >= least[kinds[feature]]
            known[row] += is_known
            known_words[row] += is_known & (kinds[feature] == WORD)
            words[row] += kinds[feature] == WORD
