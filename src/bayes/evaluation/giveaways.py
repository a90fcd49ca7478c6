"""Tokens that give the label away, as emoticons do in a set that was labelled by them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayes.model.labelled.classes import Label
from bayes.model.labelled.label_matrix import LabelMatrix
from bayes.text.buffers import Texts, pieces
from bayes.text.folding import as_string, fold_texts
from bayes.text.words import HAN, segmenter

_SAMPLE_BYTES = 1 << 20
_FEWEST_ROWS, _LEAST_SHARE = 10, 0.01  # of its class, that a token must add to the others
_PURITY = 0.95  # its rate in its class, over that plus its rate in the others
_COVERAGE = 0.5  # of a class, that its tokens must be in together
_TOKEN = re.compile(
    r"(\[[^\[\]\s]{1,12}\]"  # Weibo's emoticons
    r"|#[^#\s]{1,20}#"  # and its topics
    r"|[:;=]['-]?(?:[()\[\]]+|[dp](?![a-z]))"  # :-)
    rf"|{HAN.pattern}+|[#@]?(?:(?!{HAN.pattern})[\w'])+|\S)"
)


@dataclass(frozen=True, slots=True)
class Giveaway:
    token: str
    label: Label
    rows: int  # that hold the token
    precision: float  # the share of them that have the label


def _cut(line: str) -> list[str]:
    """The tokens of a folded text, with the spaces between them."""
    parts = _TOKEN.split(line)
    return [w for part in parts for w in (segmenter()(part) if HAN.match(part) else [part]) if w]


def _lines(texts: Texts) -> list[str]:
    folded = (as_string(fold_texts(piece)[0]) for piece in pieces(texts, _SAMPLE_BYTES))
    return [line for piece in folded for line in piece.split("\n")[:-1]]


def suspect_tokens(texts: Texts, labels: LabelMatrix) -> dict[str, int]:
    """Tokens, with their class, that occur in that class alone and between them in most of it."""
    sample = np.flatnonzero(labels.labelled)[:: len(texts.bytes) // _SAMPLE_BYTES + 1]
    truth, holders = labels[sample], defaultdict(list)
    for row, line in enumerate(_lines(texts.take(sample))):
        for token in set(_cut(line)):
            holders[token].append(row)
    sizes, found = np.bincount(truth.classes, minlength=1), defaultdict(list)
    for token, rows in holders.items():
        if len(rows) >= _FEWEST_ROWS and token.strip():
            counts = np.bincount(truth[np.array(rows)].classes, minlength=1)
            inside = counts[number := int(counts.argmax())] / max(sizes[number], 1)
            outside = (len(rows) - counts[number]) / max(len(truth) - sizes[number], 1)
            # Pure by its rows too, or a rare class's every word would do.
            purity = min(inside / (inside + outside), counts[number] / len(rows))
            if purity >= _PURITY:
                found[number].append((-len(rows), token))
    suspects: dict[str, int] = {}
    for number, ranked in found.items():
        tokens, commonest = [], np.zeros(len(truth))  # the rows of each row's commonest token
        members = np.isin(np.arange(len(truth)), truth.rows[truth.classes == number])
        for _, token in sorted(ranked):
            # One that only comes along with far commoner ones is an honest sign of the class.
            own = holders[token]
            alone = (commonest[own] < 1.25 * len(own)) & members[own]
            if alone.sum() >= _LEAST_SHARE * sizes[number]:
                tokens.append(token)
                commonest[own] = np.maximum(commonest[own], len(own))
        if np.mean(commonest[members] > 0) >= _COVERAGE:
            suspects |= dict.fromkeys(tokens, number)
    return suspects


def take_out(
    tokens: dict[str, int], texts: Texts, truth: LabelMatrix, labels: Sequence[Label]
) -> tuple[list[str], list[Giveaway]]:
    """The texts without the tokens, and each token's figures, the commonest first."""
    bare, held, right = [], Counter[str](), Counter[str]()
    for line, numbers, labelled in zip(_lines(texts), truth.lists(), truth.labelled, strict=True):
        words = _cut(line)
        bare.append("".join(word for word in words if word not in tokens))
        own = sorted(tokens.keys() & words) if labelled else []
        held.update(own)
        right.update(token for token in own if tokens[token] in numbers)
    return bare, [
        Giveaway(token, labels[tokens[token]], rows, right[token] / rows)
        for token, rows in held.most_common()
    ]
