"""Passes of the walk over a batch of texts: to count, to encode, to score and to explain.

All begin with the same arguments. data: uint8 and offsets: int64[texts + 1], as in Arrow;
table: the folding table; roles: the units with a role; mode; posts: True to read texts as posts,
or else None, which spares compiling that; scratch: see `scratch_size`.
"""

from typing import Any

from numpy import ndarray

from bayes.kernels.compiling.jit import interpretable, kernel, uint64
from bayes.kernels.index import look_up
from bayes.kernels.linear import (
    BLANK,
    EVIDENCE,
    EXTRA,
    FAMILIARITY,
    FINGERPRINT,
    KNOWN_WORDS,
    READABLE,
    REASON,
    WORDS,
    add_scores,
    decide,
    decide_labels,
    row_width,
)
from bayes.kernels.posts import read_post
from bayes.kernels.walk import FINGERPRINT_SHIFT, LOW, cut_units, list_features, walk


@interpretable(lambda _, offsets, *__: 20 * (offsets[-1] - offsets[0]))
def list_entries(
    data: ndarray,
    offsets: ndarray,
    table: ndarray,
    roles: ndarray,
    mode: int,
    posts: bool | None,
    scratch: ndarray,
    classes: ndarray,
    entries: ndarray,
    sizes: ndarray,
    digests: ndarray,
) -> int:
    """Write `key | class` for each distinct feature of each text, while `entries` has room.

    sizes and digests receive each text's number of features and digest. Returns the texts done.
    """
    total = 0
    for row in range(len(classes)):
        count, digest = walk(
            data, offsets[row], offsets[row + 1], table, roles, mode, posts, scratch, scratch[:0]
        )
        if total + count > len(entries):
            return row
        label, out = uint64(classes[row]), entries[total:]
        for at in range(count):
            out[at] = scratch[at] & ~LOW | label
        sizes[row], digests[row] = count, digest
        total += count
    return len(classes)


@kernel
def encode(
    data: ndarray,
    offsets: ndarray,
    table: ndarray,
    roles: ndarray,
    mode: int,
    posts: bool | None,
    scratch: ndarray,
    index: ndarray,
    cells: ndarray,
    ends: ndarray,
) -> None:
    """Write each text's known features. cells: [all features + 1]. ends: [texts + 1]."""
    ends[0] = 0
    for row in range(len(offsets) - 1):
        count, _ = walk(
            data, offsets[row], offsets[row + 1], table, roles, mode, posts, scratch, index
        )
        ends[row + 1] = (
            ends[row] + look_up(scratch, count, index, cells[ends[row] :], None, 0, 0)[0]
        )


def _steps_to_score(_: ndarray, offsets: ndarray, *rest: Any) -> int:
    return (30 + rest[-1].shape[1]) * (offsets[-1] - offsets[0] + len(offsets))


@interpretable(_steps_to_score)
def score(
    data: ndarray,
    offsets: ndarray,
    table: ndarray,
    roles: ndarray,
    mode: int,
    posts: bool | None,
    scratch: ndarray,
    index: ndarray,
    rows: ndarray,
    floor: float,
    classes: ndarray,
    values: ndarray,
    bias: ndarray,
    taught: int,
    prior: tuple[ndarray, float, ndarray] | None,
    answers: ndarray,
) -> None:
    """Add each text's scores to its row of `answers`, and record how much of it is known.

    The index holds the layer's own `taught` features, and then those of its prior, if it has one.
    """
    for row in range(len(answers)):
        count, digest = walk(
            data, offsets[row], offsets[row + 1], table, roles, mode, posts, scratch, index
        )
        known, familiar, words, known_words, readable, evidence = look_up(
            scratch, count, index, scratch, rows, row_width(prior), taught
        )
        cells, answer = scratch[:known], answers[row]
        add_scores(cells, rows, floor, classes, values, prior, answer[:-EXTRA])
        answer[READABLE] = max(answer[READABLE], readable)
        answer[WORDS], answer[FINGERPRINT] = words, digest >> FINGERPRINT_SHIFT
        answer[KNOWN_WORDS] = max(answer[KNOWN_WORDS], known_words)
        answer[FAMILIARITY] = max(answer[FAMILIARITY], familiar / max(count, 1))
        answer[EVIDENCE] += evidence
        if not count:
            answer[REASON] = BLANK
        for column in range(len(bias)):
            answer[column] += bias[column]


@interpretable(lambda answers, _: 2 * answers.size)
def decide_all(answers: ndarray, policy: ndarray) -> None:
    """Decide rows of answers that hold their scores."""
    for row in range(len(answers)):
        decide(answers[row], policy)


@interpretable(lambda answers, _: 2 * answers.size)
def decide_all_labels(answers: ndarray, policy: ndarray) -> None:
    """The same for a multi-label model."""
    for row in range(len(answers)):
        decide_labels(answers[row], policy)


@interpretable(lambda chars, *_: 30 * len(chars))
def trace(
    chars: ndarray,
    roles: ndarray,
    mode: int,
    posts: bool | None,
    units: ndarray,
    stems: ndarray,
    spans: ndarray,
    keys: ndarray,
    owners: ndarray,
    places: ndarray,
) -> tuple[int, int]:
    """Walk one folded text, keeping where each feature stands. Returns the units and the keys."""
    if posts is not None:
        read_post(chars)
    count = cut_units(chars, len(chars), units, stems, spans)
    return count, list_features(units, stems, count, roles, mode, keys, owners, places)[0]
