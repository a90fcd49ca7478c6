"""From the scores of clauses to one answer for each text and topic. See `kernels.mentions`."""

import math

from numpy import ndarray

from bayes.kernels.jit import helper, kernel
from bayes.kernels.linear import EVIDENCE, EXTRA, KNOWN_WORDS, WORDS
from bayes.kernels.mentions import (
    AND,
    AT,
    CLAUSE,
    FULL_STOP,
    LINK,
    PAIR,
    REPOST,
    WORDS_END,
)

REACH = 4  # the clauses on each side that lend to a mention
HALF_SURE = 2.0  # with this lead in log-odds, a clause borrows half as much
QUOTE_REACH = 300  # bytes on each side of a mention


@helper
def _lead(scores: ndarray, rivals: ndarray) -> float:
    top = second = -math.inf
    for column in rivals:
        top, second = max(top, scores[column]), max(second, min(top, scores[column]))
    return top - second if len(rivals) > 1 else 0.0


@kernel
def borrow(
    scores: ndarray,
    bias: ndarray,
    rivals: ndarray,
    clauses: ndarray,
    shares: ndarray,
    mentions: ndarray,
    out: ndarray,
) -> None:
    """Give each mention its clause's scores, and as far as they are unsure, its neighbours' too.

    scores, out: rows of answers. shares: [links, 2], what passes each link forward and backward.
    rivals: the classes among which a clause may be sure.
    """
    width = scores.shape[1]
    for mention in range(len(mentions)):
        own = mentions[mention, CLAUSE]
        for column in range(width):
            out[mention, column] = scores[own, column]
        doubt = 1 / (1 + (_lead(scores[own], rivals) / HALF_SURE) ** 2)
        for side in range(2):
            share, other, same_sentence = doubt, own, True
            for _ in range(REACH):
                other += 2 * side - 1
                if other < 0 or other == len(clauses):
                    break
                link = clauses[other + 1 - side, LINK]
                if link >= REPOST:
                    break
                share *= shares[link, side]
                for column in range(width - EXTRA):
                    out[mention, column] += share * (scores[other, column] - bias[column])
                # A clause is too short to judge whether the model can read it.
                same_sentence &= link != FULL_STOP
                if same_sentence:
                    for column in width + WORDS, width + KNOWN_WORDS, width + EVIDENCE:
                        out[mention, column] += scores[other, column]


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
    """Write the bytes of each mention's clause, with those that "and" joins to it, as a range."""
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
