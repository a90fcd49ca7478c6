"""How well it goes: the accuracy, what more answers bring, and the answers most in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayes.intervals import effective_rows, wilson
from bayes.teaching.lesson import Check, Lesson
from bayes.teaching.pupil import Guess, Pupil

FEWEST_CHECKS = 10
_FEWEST_ANSWERS, _ANSWERS_A_CATEGORY = 100, 10  # before which no end is in sight
_LEAST_GAIN = 0.01
_FOLDS = 5


@dataclass(frozen=True)
class Accuracy:
    """The share of texts that get exactly the user's categories, with its 95% interval."""

    share: float
    low: float
    high: float
    texts: int
    skipped: int


def accuracy(checks: Sequence[Check]) -> Accuracy | None:
    """A check weighs the fourth power of the answers that the model then had, so early ones fade.

    People skip the hard texts. So a skipped one counts as wrong for the lower end, as right for
    the upper, and by the model's confidence between them.
    """
    skipped = np.array([check.answer is None for check in checks], bool)
    if np.count_nonzero(~skipped) < FEWEST_CHECKS:
        return None
    right = ~skipped & [
        check.guess is not None and {*check.guess} == {*(check.answer or ())} for check in checks
    ]
    weights = (1 + np.array([check.learned for check in checks], float).clip(0)) ** 4
    confidences, texts = np.clip([c.confidence for c in checks], 0, 1), effective_rows(weights)
    least, share, most = (
        float(np.average(np.where(skipped, unknown, right), weights=weights))
        for unknown in (0, confidences, 1)
    )
    low, high = wilson(least * texts, texts)[0], wilson(most * texts, texts)[1]
    return Accuracy(share, low, high, len(checks), int(skipped.sum()))


def recent_gain(pupil: Pupil) -> float:
    """The accuracy that the last half of the answers added, as the present model judges it.

    A few dozen checks could never show a gain of a point. The whole sample can.
    """
    lesson = pupil.lesson
    earlier = Pupil(replace(lesson, answers=lesson.answers[: len(lesson.answers) // 2]))
    answered = {answer.text for answer in lesson.answers}
    texts = [text for text in lesson.sample if text not in answered]
    now, before = (
        pupil.chance_of(texts, [guess.labels or [] for guess in each.guesses(texts)])
        for each in (pupil, earlier)
    )
    return float((now - before).sum() / max(len(texts), 1))


def levelled_off(pupil: Pupil) -> bool:
    """Whether more answers have stopped helping."""
    lesson = pupil.lesson
    enough = max(_FEWEST_ANSWERS, _ANSWERS_A_CATEGORY * len(lesson.categories))
    return len(lesson.answers) >= enough and recent_gain(pupil) < _LEAST_GAIN


def doubted(lesson: Lesson) -> list[tuple[str, Guess]]:
    """Every answered text, the likeliest mistake first, judged by a model that did not see it."""
    found: list[tuple[float, str, Guess]] = []
    for fold in range(min(_FOLDS, len(lesson.answers))):
        held = lesson.answers[fold::_FOLDS]
        rest = [answer for at, answer in enumerate(lesson.answers) if at % _FOLDS != fold]
        pupil, texts = Pupil(replace(lesson, answers=rest)), [answer.text for answer in held]
        guesses = pupil.guesses(texts)
        own = pupil.chance_of(texts, [answer.labels for answer in held])
        found += zip(own.tolist(), texts, guesses, strict=True)
    return [(text, guess) for _, text, guess in sorted(found, key=lambda each: each[0])]
