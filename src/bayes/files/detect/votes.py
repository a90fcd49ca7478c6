"""The two majorities by which a file's habits are judged."""

from collections.abc import Iterable

NEARLY_ALL = 0.9


def _share(facts: Iterable[object]) -> float:
    held = list(map(bool, facts))
    return sum(held) / max(len(held), 1)


def most(facts: Iterable[object]) -> bool:
    return _share(facts) > 0.5


def nearly_all(facts: Iterable[object]) -> bool:
    return _share(facts) >= NEARLY_ALL
