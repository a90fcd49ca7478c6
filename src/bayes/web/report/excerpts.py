"""Texts cut down to the part worth reading."""

from bayes.classifier import Classifier
from bayes.model.labelled.classes import Label
from bayes.text.words import HAN
from bayes.web.marks import Mark, marks

_LONGEST_EXPLAINED = 100_000


def _window(parts: list[Mark], focus: int, room: int) -> list[Mark]:
    """About `room` Latin letters' width of the parts, with the part `focus` in it."""
    text = "".join(part.text for part in parts)
    room //= 2 if HAN.search(text) else 1
    centre = sum(len(part.text) for part in parts[:focus])
    start = 0 if centre < room * 0.8 else max(min(centre - room // 3, len(text) - room), 0)
    stop = start + room
    if start:  # spaced words stay whole
        start = text.find(" ", start, min(start + 15, centre)) + 1 or start
    stop = max(f"{text} ".find(" ", stop, stop + 15), stop)
    shown, at = [Mark("…", 0)] if start else [], 0
    for piece, level in parts:
        if inside := piece[max(start - at, 0) : max(stop - at, 0)]:
            shown.append(Mark(inside, level))
        at += len(piece)
    return shown + [Mark("…", 0)] * (stop < len(text))


def quote(text: str, start: int, stop: int) -> list[Mark]:
    """A text around the mention between these bytes."""
    data = text.encode()
    parts = [(data[:start], 0), (data[start:stop], 1), (data[stop:], 0)]
    return _window([Mark(piece.decode(), level) for piece, level in parts], 1, 140)


def evidence(model: Classifier, text: str, label: Label) -> list[Mark]:
    """A text around its first strong evidence for a label."""
    parts = marks(model.explain(text, label)) if len(text) < _LONGEST_EXPLAINED else [Mark(text, 0)]
    return _window(parts, max(range(len(parts)), key=lambda at: parts[at].level), 280)
