"""How a text's evidence and its labels are coloured, alike in the report and on the page."""

from collections.abc import Sequence
from itertools import cycle, groupby
from typing import NamedTuple

from bayes.answers.explanation import Explanation
from bayes.errors import BayesError
from bayes.labels import label_key
from bayes.messages import Message, Question, listing

COLOURS = 8  # c0 to c7 in base.css; c8 and c9 are greys
# A label has no meaning, but a reader would be misled by praise in the colour of alarm.
_COMPLAINTS = "negative neg bad 差评 差評 负面 負面 负向 消极".split()
_USUAL = {
    **dict.fromkeys("positive pos good ham 好评 好評 正面 正向 积极".split(), 0),
    **dict.fromkeys([*_COMPLAINTS, "spam"], 1),
    **dict.fromkeys("neutral neu 中评 中評 中性 中立".split(), COLOURS),
}
_WARM, _PLAIN_FIRST = (1, 5, 4), (2, 3, 6, 7, 4, 5, 0, 1)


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


def colours(labels: Sequence[object], complaints: Sequence[object] = ()) -> list[int]:
    """A colour for each label. Those of praise and alarm are the last to go to other labels."""
    warm = dict(zip(complaints, cycle(_WARM)))
    wishes = [_USUAL.get(label_key(label) or "") for label in labels]
    wishes = [None if wishes.count(w) > 1 or w in warm.values() else w for w in wishes]
    wishes = [warm.get(label, wish) for label, wish in zip(labels, wishes, strict=True)]
    free = cycle(colour for colour in _PLAIN_FIRST if colour not in wishes)
    return [next(free) if wish is None else wish for wish in wishes]


def complaint_places(labels: Sequence[object], typed: Sequence[str]) -> list[int]:
    """The labels that the user named, or else those whose own names say so."""
    keys = [label_key(label) for label in labels]
    for name in typed:
        if label_key(name) not in keys:
            raise BayesError(
                Message(
                    "report.bad_complaint",
                    name=name,
                    labels=listing(list(labels)),
                    ask=Question("--complaint", {str(label): [] for label in labels}),
                )
            )
    wanted = list(map(label_key, typed)) or _COMPLAINTS
    return [place for place, key in enumerate(keys) if key in wanted]
