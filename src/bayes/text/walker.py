"""A model's text settings, and what the kernels need to walk texts by them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayes.errors import BayesError
from bayes.kernels import fold, passes, walk
from bayes.messages import Message
from bayes.text.buffers import Texts
from bayes.text.folding import as_string, fold_texts, folding_table
from bayes.text.words import HAN, UNSPACED, segmenter

MODES = {"auto": fold.CHARACTERS, "words": fold.WORDS, "tokens": fold.TOKENS}

_CONTRACTIONS = "ai are ca could did does do had has have is should was were wo would".split()
NEGATIONS = [
    *"not no never nothing nobody none neither nor without hardly cannot 不 没 无 未".split(),
    *"没有 不是 不会 不能 不太 不怎么 从未 毫无".split(),
    *(verb + ending for verb in _CONTRACTIONS for ending in ("n't", "nt")),
]
# These are part of the model format, as the folding table is.
_ROLES = {
    walk.NEGATION: NEGATIONS,
    walk.NOT_NEGATION: "only 错 过 仅 少 线 论 管 愧 来".split(),  # 不错, 不过, 无线, 未来
    walk.CONTRAST: "but however yet 但 却 但是 可是 不过".split(),
    walk.FULL_STOP: ". ! ? 。".split(),
}


def unit_hash(word: str) -> int:
    """What the walk makes of a folded word."""
    value = int(walk.SEED)
    for char in word:
        value = (value ^ ord(char)) * int(walk.MULTIPLIER) % 2**64
    value = (value ^ value >> 32) * int(walk.MIXER) % 2**64
    return (value ^ value >> 32) & ~int(walk.ROLE)


@dataclass(frozen=True)
class Walker:
    """`stopwords` and `dictionary` are folded and sorted. `tokenizer` is a key of `MODES`."""

    tokenizer: str = "auto"
    stopwords: tuple[str, ...] = ()
    dictionary: tuple[str, ...] = ()
    posts: bool = False  # see `kernels.posts`. The ready-made model reads so

    def __reduce__(self) -> tuple[Any, ...]:
        return Walker, (self.tokenizer, self.stopwords, self.dictionary, self.posts)

    @cached_property
    def _chinese_stopwords(self) -> frozenset[str]:
        """Those that the segmenter must remove, because a unit is only part of a word."""
        return frozenset(filter(HAN.search, self.stopwords if self.tokenizer == "auto" else ()))

    @cached_property
    def segments(self) -> bool:
        return self.tokenizer == "words" or bool(self._chinese_stopwords)

    @cached_property
    def rules(self) -> tuple[np.ndarray, np.ndarray, int, bool | None]:
        """The folding table, the table of roles, the mode, and `posts` as the kernels take it."""
        roles = {word: role for role, words in _ROLES.items() for word in words}
        posts = self.posts and self.tokenizer == "auto"
        if posts:
            roles["n't"] = walk.NEGATION  # as in "is n't"
        stopwords = set(self.stopwords) - self._chinese_stopwords
        roles |= {
            word.replace(" ", ""): walk.STOP
            for word in sorted(stopwords)
            if self.tokenizer == "tokens" or " " not in word
        }
        table = np.zeros(1 << (32 * len(roles)).bit_length(), np.uint64)
        for word, role in roles.items():
            value = unit_hash(word)
            slot = (value >> 32) % len(table)
            while table[slot]:
                slot = (slot + 1) % len(table)
            table[slot] = value | role
        return folding_table(), table, MODES[self.tokenizer], posts or None

    def mark_words(self, folded: str) -> str:
        """Put separators between words, or spaces in place of Chinese stop words."""
        # `folded` is a whole batch, so skip only what the segmenter would leave as it is.
        if not (UNSPACED if self.tokenizer == "words" else HAN).search(folded):
            return folded
        words = segmenter(self.dictionary)(folded)
        if self.tokenizer == "words":
            return chr(fold.SEPARATOR).join(words)
        unwanted = self._chinese_stopwords
        return "".join([" " * len(word) if word in unwanted else word for word in words])

    def check_kind(self, tokens: bool | None) -> None:
        if tokens is not None and tokens != (self.tokenizer == "tokens"):
            raise BayesError(Message("model.reads_strings" if tokens else "model.reads_tokens"))

    def prepare(self, texts: Texts) -> Texts:
        """Do the part of the walk that the kernels cannot."""
        self.check_kind(texts.tokens)
        if texts.tokens is None and self.tokenizer == "tokens":
            return replace(texts, tokens=True)
        if not self.segments or not texts.longest:
            return texts
        marked = self.mark_words(as_string(fold_texts(texts)[0]))
        data = np.frombuffer(marked.encode(), np.uint8)
        return Texts(data, np.append(0, np.flatnonzero(data == ord("\n")) + 1))

    def arguments(self, prepared: Texts) -> tuple[Any, ...]:
        """The arguments that every pass in `kernels.passes` begins with."""
        scratch = np.empty(walk.scratch_size(prepared.longest), np.uint64)
        return prepared.data, prepared.offsets, *self.rules, scratch

    def keys(self, prepared: Texts) -> np.ndarray:
        """The sorted, distinct keys of a few texts."""
        rows = len(prepared)
        entries = np.empty(walk.scratch_size(len(prepared.bytes) + rows), np.uint64)
        sizes, digests = np.zeros(rows, np.int64), np.zeros(rows, np.uint64)
        passes.list_entries(
            *self.arguments(prepared), np.zeros(rows, np.int32), entries, sizes, digests
        )
        return np.array(sorted(set(entries[: sizes.sum()].tolist())), np.uint64)
