"""Cut texts into clauses and find the topics that each mentions, in one walk of a trie.

The trie holds the topics' words and the marks that part clauses. first: int32, the node of each
character. edges: int64[2 ** n, 2], a hash table from `node << CODE_BITS | code` to a node.
topics[ends[node]:ends[node + 1]]: those with a word that ends there. marks: the link of a mark
that ends there, or `NO_MARK`.
"""

from numpy import ndarray

from bayes.kernels.compiling.jit import helper, int64, kernel, uint64
from bayes.kernels.fold import (
    CHARACTERS,
    DIGIT,
    EMOJI,
    HAN,
    JOIN,
    KIND,
    LETTER,
    SEPARATOR,
    SPACE,
    fold,
)
from bayes.kernels.posts import (
    AT_SIGN,
    COLON_SIGN,
    DOT_SIGN,
    REPOST_SIGN,
    RETWEET_SIGN,
    markup,
    spells,
)

CODE_BITS = 18
# How a clause is linked to the one before it. Where several marks meet, the greatest counts.
NO_MARK, UNBROKEN, AND, COMMA, FULL_STOP, CONCESSION, CONTRAST, REPOST, NEW_TEXT = range(9)
# The columns of a clause, of a mention, and of a pair of a text and a topic.
LINK, WORDS_END = range(2)
CLAUSE, PAIR, AT = range(3)
ROW, TOPIC, START, STOP = range(4)

_APOSTROPHE, _ZERO, _S = map(ord, "'0s")
_WORDS = 1 << LETTER | 1 << HAN | 1 << DIGIT


@helper
def _restore_digits(data: ndarray, chars: ndarray, origin: ndarray, count: int) -> None:
    for at in range(count):
        entry = int64(chars[at])
        if entry & KIND == DIGIT and entry >> 8 == _ZERO:
            first = data[origin[at]]
            if first == 0xEF or first >> 4 == 3:  # full-width or ASCII
                chars[at] = entry + (int64(data[origin[at] + 2 * (first == 0xEF)] & 15) << 8)


@kernel
def restore_digits(data: ndarray, chars: ndarray, origin: ndarray) -> None:
    """Folding keeps only a long number's length, but the topic 12306 is not 10086."""
    _restore_digits(data, chars, origin, len(chars))


@helper
def _join_markup(chars: ndarray) -> int:
    """Make each @name and link one word. Returns where the quoted part of a repost begins."""
    joined = 0
    for at in range(len(chars)):
        code = int64(chars[uint64(at)]) >> 8
        if (code == AT_SIGN) | (code == COLON_SIGN) | (code == DOT_SIGN) and at >= joined:
            start, joined = markup(chars, at)
            if spells(chars, start, REPOST_SIGN) or spells(chars, start, RETWEET_SIGN):
                return start
            for place in range(start + 1, joined - (int64(chars[joined - 1]) >> 8 == COLON_SIGN)):
                chars[place] = int64(chars[place]) | JOIN
    return len(chars)


@helper
def _slot(edges: ndarray, key: int) -> int:
    """Where an edge is, or would be."""
    mask = uint64(len(edges) - 1)
    slot = uint64(key) * uint64(0x9E3779B97F4A7C15) >> uint64(32) & mask
    while min(uint64(edges[slot, 0]), uint64(edges[slot, 0] ^ key)):  # neither empty nor the key
        slot = slot + uint64(1) & mask
    return slot


@kernel
def fill_edges(keys: ndarray, edges: ndarray) -> None:
    """Edge i leads to node i + 1."""
    for at in range(len(keys)):
        slot = _slot(edges, keys[at])
        edges[slot, 0], edges[slot, 1] = keys[at], at + 1


@helper
def _in_number_or_address(data: ndarray, chars: ndarray, origin: ndarray, at: int) -> bool:
    """As the marks in 1,000.5 and example.com are."""
    if not at:
        return False
    before, after = int64(chars[at - 1]) & KIND, int64(chars[at + 1]) & KIND
    if data[origin[at]] >= 0x80 or (after != DIGIT and after != LETTER):
        return False
    if before == DIGIT and after == DIGIT:
        return True
    return int64(chars[at]) >> 8 == DOT_SIGN and before == LETTER and data[origin[at + 1]] >= 97


@helper
def _gap(data: ndarray, chars: ndarray, origin: ndarray, at: int, segmented: bool) -> int:
    """The link that white space stands for: a line's end is a stop, and in Chinese a comma."""
    byte = data[uint64(origin[at])]
    if byte == 10 or byte == 13 or byte == 60:  # the last begins <br>
        return FULL_STOP
    if segmented or not at or int64(chars[at - 1]) & KIND != HAN:
        return NO_MARK
    return COMMA if int64(chars[at + 1]) & KIND in (HAN, SPACE) else NO_MARK


@kernel
def scan(
    data: ndarray,
    offsets: ndarray,
    table: ndarray,
    tokens: bool,
    first: ndarray,
    edges: ndarray,
    ends: ndarray,
    topics: ndarray,
    marks: ndarray,
    chars: ndarray,
    origin: ndarray,
    latest: ndarray,
    starts: ndarray,
    clauses: ndarray,
    mentions: ndarray,
    pairs: ndarray,
) -> tuple[int, int, int]:
    """Returns the numbers of clauses, mentions and pairs; -1 mentions if they do not fit.

    chars, origin: room for the longest text, and two more. latest: int64[topics, 3], all -1.
    starts: receives each clause's first byte.
    """
    clause, found, paired = -1, 0, 0
    for row in range(len(offsets) - 1):
        count = fold(data, offsets[row], offsets[row + 1], table, CHARACTERS, chars, origin)
        origin[count] = offsets[row + 1]
        count = _join_markup(chars[:count])
        chars[count] = chars[count + 1] = 32 << 8 | SPACE
        spaces = digits = 0
        for at in range(count):
            spaces += int64(chars[at]) & KIND == SPACE
            digits += int64(chars[at]) & KIND == DIGIT
        if digits:
            _restore_digits(data, chars, origin, count)
        segmented = tokens or 7 * spaces > 2 * count  # its spaces part words, and not clauses

        clause += 1
        starts[clause], clauses[clause, LINK] = offsets[row], NEW_TEXT
        link, begun = NO_MARK, False  # a clause has begun once it holds more than marks
        # Places among the characters: where the next clause would begin, where this one's words
        # end, and the ends of the latest mark and of the latest word that may not be cut.
        cut = last = marked = whole = 0
        for at in range(count):
            entry = int64(chars[uint64(at)])
            if entry & JOIN and not link:
                last = at + 1
                continue
            kind = entry & KIND
            node = 0 if entry & JOIN else int64(first[uint64(entry >> 8)])
            mark, free, before = NO_MARK, at >= whole, found
            stop = at + 1
            while node:
                after = int64(chars[uint64(stop)])
                if after & JOIN and after >> 8 != _APOSTROPHE:
                    node, stop = edges[_slot(edges, node << CODE_BITS | after >> 8), 1], stop + 1
                    continue
                if not after & JOIN or (
                    after >> 8 == _APOSTROPHE and int64(chars[stop + 1]) >> 8 == _S
                ):  # a whole word, or one before 's
                    if marks[node]:
                        mark, marked = int64(marks[node]), stop
                    for place in range(ends[node], ends[node + 1]):
                        if found < len(mentions):
                            mentions[found, PAIR], mentions[found, AT] = topics[place], stop
                        found, whole = found + 1, max(whole, stop)
                if stop > count:
                    break
                if after & KIND != SPACE:
                    node = edges[_slot(edges, node << CODE_BITS | after >> 8), 1]
                elif int64(chars[uint64(stop - 1)]) & KIND != SPACE:
                    node = edges[_slot(edges, node << CODE_BITS | 32), 1]
                stop += 1

            if kind == SPACE:
                mark = _gap(data, chars, origin, at, segmented)
            is_word = _WORDS >> kind & 1 != 0
            if not (mark or link or found > before):  # nearly every character
                last, begun = last if kind == SPACE else at + 1, begun or (is_word and at >= marked)
                continue

            if mark and is_word:
                whole, marked = max(whole, marked), marked * (mark != UNBROKEN)
            elif mark and kind != SPACE and _in_number_or_address(data, chars, origin, at):
                mark, marked = NO_MARK, at
            if free and mark > UNBROKEN:
                cut, link = cut if link else at, max(link, mark)
            if link and (is_word or found > before):
                in_token = tokens and cut > 0 and data[origin[cut] - 1] != SEPARATOR
                if begun and not in_token:
                    clauses[clause, WORDS_END] = origin[last]
                    clause, begun = clause + 1, False
                    starts[clause], clauses[clause, LINK] = origin[cut], link
                link = NO_MARK
            elif link and (kind in (SPACE, EMOJI) or at < marked):
                cut = at + 1
            if kind != SPACE and not (link and at < marked):
                last, begun = at + 1, begun or (is_word and at >= marked) or found > before

            if found > len(mentions):
                return 0, -1, 0
            listed, found = found, before
            for each in range(before, listed):  # now that their clause is known
                topic, stop = mentions[each, PAIR], mentions[each, AT]
                if latest[topic, 0] != row:
                    latest[topic, 0], latest[topic, 1] = row, paired
                    pairs[paired, ROW], pairs[paired, TOPIC] = row, topic
                    pairs[paired, START], pairs[paired, STOP] = origin[at], origin[stop]
                    paired += 1
                if latest[topic, 2] != clause:
                    latest[topic, 2] = clause
                    mentions[found, CLAUSE], mentions[found, PAIR] = clause, latest[topic, 1]
                    mentions[found, AT] = origin[at]
                    found += 1
        clauses[clause, WORDS_END] = origin[last]
        if origin[count] < offsets[row + 1]:  # the rest is somebody else's
            clause += 1
            starts[clause], clauses[clause, LINK] = origin[count], REPOST
            clauses[clause, WORDS_END] = origin[count]
    starts[clause + 1] = offsets[len(offsets) - 1]
    return clause + 1, found, paired
