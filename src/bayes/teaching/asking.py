"""Which texts to ask about next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayes.teaching.pupil import Guess, Pupil

_LIKELY = 9  # one for each digit key


@dataclass(frozen=True)
class Turn:
    text: str
    drawn: bool  # at random, so that it can measure the model
    guess: Guess
    likely: list[int]  # the likeliest categories, in order


def _doubts(chances: np.ndarray, multi_label: bool) -> np.ndarray:
    """[texts, categories]: how much each text's answer would settle about each category."""
    if multi_label:
        return 2 * np.minimum(chances, 1 - chances)
    second, first = np.sort(chances)[:, -2:].T
    return chances * (2 * second / (first + second))[:, None]


def _most_telling(pupil: Pupil, pool: Sequence[str], count: int) -> list[str]:
    """Close calls, and of those the ones that may be of categories with few answers."""
    chances, chosen = pupil.chances(pool), []
    doubts = _doubts(chances, pupil.multi_label)
    answered = 1.0 + pupil.marks([answer.labels for answer in pupil.lesson.answers]).sum(axis=0)
    for _ in range(min(count, len(pool))):
        best = int(np.argmax(doubts @ answered**-0.5))
        chosen.append(pool[best])
        doubts[best] = -1
        answered += chances[best]  # so that the next choice turns to other categories
    return chosen


def next_turns(pupil: Pupil, drawn: Sequence[str], pool: Sequence[str], count: int) -> list[Turn]:
    """The `drawn` texts in their order, and then the best `count` of the `pool`.

    The caller asks about one that was drawn at every `DRAWN`th turn.
    """
    texts = [*drawn, *_most_telling(pupil, pool, count)]
    likely = np.argsort(-pupil.chances(texts)[:, :-1], kind="stable")[:, :_LIKELY].tolist()
    rows = enumerate(zip(texts, pupil.guesses(texts), likely, strict=True))
    return [Turn(text, at < len(drawn), guess, ranked) for at, (text, guess, ranked) in rows]
