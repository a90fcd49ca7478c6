"""How a text's evidence and its labels are coloured, alike in the report and on the page."""

from collections.abc import Sequence
from itertools import cycle, groupby
from typing import NamedTuple

from bayes.answers.explanation import Explanation
from bayes.labels import label_key

COLOURS = 8  # c0 to c7 in base.css; c8 and c9 are greys
# A label has no meaning, but a reader would be misled by praise in the colour of alarm.
_USUAL = {
    **dict.fromkeys("positive pos good ham 好评 好評 正面 正向 积极".split(), 0),
    **dict.fromkeys("negative neg bad spam 差评 差評 负面 負面 负向 消极".split(), 1),
}


class Mark(NamedTuple):
    text: str
    level: int  # 1 or 2 speaks for the label, -1 or -2 against it


def marks(why: Explanation) -> list[Mark]:
    """The whole text in pieces."""

    def level(part: tuple[str, float, float]) -> int:
        _, weight, strength = part
        return ((strength >= 0.2) + (strength >= 0.55)) * (1 if weight > 0 else -1)

    parts = list(why.parts())
    levels = list(map(level, parts))
    for at in range(1, len(parts) - 1):  # a phrase is one mark, with its spaces
        if parts[at][0] == " " and levels[at - 1] * levels[at + 1] > 0:
            levels[at] = min(levels[at - 1], levels[at + 1], key=abs)
    runs = groupby(zip(levels, parts, strict=True), lambda pair: pair[0])
    return [Mark("".join(part[0] for _, part in run), key) for key, run in runs]


def colours(labels: Sequence[object]) -> list[int]:
    """A colour for each label. The first get distinct ones, and then they repeat."""
    wishes = [_USUAL.get(label_key(label) or "") for label in labels]
    wishes = [wish if wishes.count(wish) == 1 else None for wish in wishes]
    free = cycle(colour for colour in range(COLOURS) if colour not in wishes)
    return [next(free) if wish is None else wish for wish in wishes]


def is_complaint(label: object) -> bool:
    return _USUAL.get(label_key(label) or "") == 1
