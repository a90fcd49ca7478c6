"""Find topics' words in folded text, by walking a trie."""

from numpy import ndarray

from bayes.kernels.fold import DIGIT, JOIN, KIND, SPACE
from bayes.kernels.jit import helper, int64, kernel

CODE_BITS = 18
_LINE_FEED, _APOSTROPHE, _ZERO = 10, ord("'"), ord("0")


@kernel
def restore_digits(data: ndarray, chars: ndarray, origin: ndarray) -> None:
    """Folding keeps only a long number's length, but the topic 12306 is not 10086."""
    for at in range(len(chars)):
        entry = int64(chars[at])
        if entry & KIND == DIGIT and entry >> 8 == _ZERO:
            first = data[origin[at]]
            if first == 0xEF or first >> 4 == 3:  # full-width or ASCII
                chars[at] = entry + (int64(data[origin[at] + 2 * (first == 0xEF)] & 15) << 8)


@helper
def _step(edges: ndarray, node: int, code: int) -> int:
    """The node that a character leads to, or 0. Edge i leads to node i + 1."""
    key, low, high = node << CODE_BITS | code, 0, len(edges)
    while low < high:
        middle = (low + high) >> 1
        if edges[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low + 1 if low < len(edges) and edges[low] == key else 0


@kernel
def find_topics(
    chars: ndarray,
    first: ndarray,
    edges: ndarray,
    ends: ndarray,
    topics: ndarray,
    last_row: ndarray,
    found: ndarray,
) -> int:
    """List each text's first mention of each topic. Returns their number, even if they do not fit.

    chars: from `fold_lines`. first: each code's node. edges: sorted `node << CODE_BITS | code`.
    topics[ends[node]:ends[node + 1]]: those with a word that ends there. last_row: -1 for each
    topic. found: [room, 4], receives row, topic, first character and the one after the last.
    """
    row = count = 0
    for start in range(len(chars)):
        entry = int64(chars[start])
        row += entry >> 8 == _LINE_FEED
        node = 0 if entry & JOIN else int64(first[entry >> 8])
        at = start + 1
        while node:
            entry = int64(chars[at])
            if not entry & JOIN or (entry >> 8 == _APOSTROPHE and int64(chars[at + 1]) >> 8 == 115):
                for place in range(ends[node], ends[node + 1]):  # a whole word, or one before 's
                    topic = topics[place]
                    if last_row[topic] != row:
                        last_row[topic] = row
                        if count < len(found):
                            found[count, 0], found[count, 1] = row, topic
                            found[count, 2], found[count, 3] = start, at
                        count += 1
            if entry >> 8 == _LINE_FEED:
                break
            if entry & KIND != SPACE:
                node = _step(edges, node, entry >> 8)
            elif int64(chars[at - 1]) & KIND != SPACE:
                node = _step(edges, node, 32)
            at += 1
    return count
