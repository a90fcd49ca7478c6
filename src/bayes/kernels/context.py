"""From the scores of clauses to one answer for each text and topic. See `kernels.mentions`."""

import math

from numpy import ndarray

from bayes.kernels.compiling.jit import helper, kernel
from bayes.kernels.fold import fold
from bayes.kernels.linear import EVIDENCE, EXTRA, WORDS
from bayes.kernels.mentions import (
    AND,
    AT,
    CLAUSE,
    FULL_STOP,
    LINK,
    PAIR,
    WORDS_END,
)
from bayes.kernels.walk import FINGERPRINT_SHIFT, cut_units, list_features

FAINTEST = 0.1  # a neighbour whose share would be less is not scored
HALF_SURE = 2.0  # with this lead in log-odds, a clause borrows half as much
QUOTE_REACH = 300  # bytes on each side of a mention


@helper
def _lead(scores: ndarray, rivals: ndarray) -> float:
    top = second = -math.inf
    for column in rivals:
        top, second = max(top, scores[column]), max(second, min(top, scores[column]))
    return top - second if len(rivals) > 1 else 0.0


@helper
def _onward(clauses: ndarray, shares: ndarray, clause: int, side: int, share: float) -> float:
    """The share of the clause before (side 0) or after (1) one that has `share`, or else 0."""
    if clause + side == len(clauses):
        return 0.0
    share *= shares[clauses[clause + side, LINK], side]
    return share if abs(share) >= FAINTEST else 0.0


@kernel
def mark_lenders(clauses: ndarray, shares: ndarray, mentions: ndarray, needed: ndarray) -> None:
    """Mark the clauses that `borrow` reads."""
    for mention in range(len(mentions)):
        for side in range(2):
            share, other = 1.0, mentions[mention, CLAUSE]
            while share:
                needed[other] = True
                share = _onward(clauses, shares, other, side, share)
                other += 2 * side - 1


@kernel
def borrow(
    scores: ndarray,
    places: ndarray,
    bias: ndarray,
    speaks: ndarray,
    rivals: ndarray,
    clauses: ndarray,
    shares: ndarray,
    mentions: ndarray,
    out: ndarray,
) -> None:
    """Give each mention its clause's scores, and as far as they are unsure, its neighbours' too.

    scores, out: rows of answers. places: each clause's row of `scores`. shares: [links, 2], what
    is borrowed across each link. speaks: the classes that are opinions; rivals: their places.
    Only they are weighed, so a neutral neighbour makes a clause no more neutral.
    """
    width = scores.shape[1]
    for mention in range(len(mentions)):
        own = places[mentions[mention, CLAUSE]]
        for column in range(width):
            out[mention, column] = scores[own, column]
        doubt = 1 / (1 + (_lead(scores[own], rivals) / HALF_SURE) ** 2)
        for side in range(2):
            other, same_sentence = mentions[mention, CLAUSE], True
            share = _onward(clauses, shares, other, side, 1.0)
            while share:
                same_sentence &= clauses[other + side, LINK] != FULL_STOP
                other += 2 * side - 1
                lent = scores[places[other]]
                mean = 0.0
                for column in rivals:
                    mean += (lent[column] - bias[column]) / len(rivals)
                for column in range(width - EXTRA):
                    loan = lent[column] - bias[column] if speaks[column] else mean
                    out[mention, column] += doubt * share * loan
                if same_sentence:  # a clause is too short to tell whether the model can read it
                    for column in range(width + WORDS, width + EVIDENCE + 1):  # the counts
                        out[mention, column] += lent[column]
                share = _onward(clauses, shares, other, side, share)


@kernel
def list_fingerprints(
    data: ndarray,
    offsets: ndarray,
    table: ndarray,
    roles: ndarray,
    mode: int,
    posts: bool | None,
    scratch: ndarray,
    out: ndarray,
) -> None:
    """A pass like those of `kernels.passes`, which stops before the costly look-ups."""
    room = len(scratch) // 8
    units, stems, chars = scratch[5 * room :], scratch[6 * room :], scratch[7 * room :]
    for row in range(len(out)):
        count = fold(data, offsets[row], offsets[row + 1], table, mode, chars, scratch[:0])
        count = cut_units(chars, count, units, stems, None)
        _, digest = list_features(units, stems, count, roles, mode, scratch, None, None)
        out[row] = digest >> FINGERPRINT_SHIFT


@kernel
def settle(
    mentions: ndarray,
    probabilities: ndarray,
    best: ndarray,
    ranks: ndarray,
    sums: ndarray,
    votes: ndarray,
    speakers: ndarray,
) -> None:
    """Choose the mention that speaks for each pair, among those of the pair's highest rank.

    Its class has the greatest mean probability, and of those with that class it is the surest.
    sums: [pairs, classes] and votes: [pairs], both 0, receive what makes the means. speakers: -1.
    """
    for mention in range(len(mentions)):
        pair = mentions[mention, PAIR]
        if speakers[pair] < 0 or ranks[mention] > ranks[speakers[pair]]:
            speakers[pair] = mention
    for mention in range(len(mentions)):
        pair = mentions[mention, PAIR]
        if ranks[mention] == ranks[speakers[pair]]:
            votes[pair] += 1
            for column in range(sums.shape[1]):
                sums[pair, column] += probabilities[mention, column]
    for mention in range(len(mentions)):
        pair = mentions[mention, PAIR]
        rival = speakers[pair]
        mine, theirs = best[mention], best[rival]
        if ranks[mention] == ranks[rival] and (
            probabilities[mention, mine] > probabilities[rival, mine]
            if mine == theirs
            else sums[pair, mine] > sums[pair, theirs]
        ):
            speakers[pair] = mention


@kernel
def find_quotes(
    data: ndarray, starts: ndarray, clauses: ndarray, mentions: ndarray, spans: ndarray
) -> None:
    """Write the bytes of each mention's clause, with those that `AND` joins to it, as a range."""
    for mention in range(len(mentions)):
        first = last = mentions[mention, CLAUSE]
        low, high = mentions[mention, AT] - QUOTE_REACH, mentions[mention, AT] + QUOTE_REACH
        while clauses[first, LINK] == AND and starts[first] > low:
            first -= 1
        while last + 1 < len(clauses) and clauses[last + 1, LINK] == AND and starts[last] < high:
            last += 1
        start, end = max(starts[first], low), clauses[last, WORDS_END]
        stop = min(end, high)
        while start < stop and (data[start] >> 6 == 2 or data[start] <= 32):
            start += 1
        while start < stop < end and data[stop] >> 6 == 2:  # inside a character
            stop -= 1
        spans[mention, 0], spans[mention, 1] = start, max(start, stop)
