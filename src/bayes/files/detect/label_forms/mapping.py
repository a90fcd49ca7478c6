"""The rules of --map, such as 1-2=negative,4-5=positive,3=."""

import re

from bayes.errors import BayesError
from bayes.labels import label_key
from bayes.messages import Message

NO_LABEL = "[]"  # as a new name: the row is labelled, and no label applies

_NUMBER = r"([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?)%?"
_RANGE = re.compile(rf"{_NUMBER} ?(?:-|–|~|\.\.) ?{_NUMBER}")
_RATING = re.compile(rf"{_NUMBER} ?(?:(?:/|out of) ?\d+ ?)?(?:星|分|stars?)?")
_DECIMAL_COMMA = re.compile(r"(?<=^\d),|(?<=^-\d),")
_STARS = re.compile("([★⭐]\ufe0f?)+☆*")


class LabelMap:
    """New names by label or by range of numbers. An empty name leaves the rows out."""

    def __init__(self, rules: str) -> None:
        self.rules = rules
        self._names: dict[str, str] = {}
        self._ranges: list[tuple[float, float, str]] = []
        waiting = []  # 1,2=negative names two labels
        for rule in filter(str.strip, re.split("[,，;；]", rules)):
            old, *new = re.split("[=＝]", rule)
            key = label_key(old) or ""  # a blank cell's
            if not (key or [*map(str.strip, new)] == [NO_LABEL]) or len(new) > 1:
                raise self._error(Message("files.map_form", rule=rule))
            waiting.append(key)
            while new and waiting:
                self._add(waiting.pop(), new[0].strip())
        if waiting:
            raise self._error(Message("files.map_form", rule=waiting[0]))
        if not self._names:
            raise self._error(Message("files.map_empty"))
        self.renames = any(name != NO_LABEL for name in self._names.values())

    def get(self, label: object) -> str | None:
        """The new name, "" to leave the row out, or None if no rule names this label."""
        key = label_key(label) or ""
        if key in self._names:
            return self._names[key]
        if _STARS.fullmatch(key):
            key = str(key.count("★") + key.count("⭐"))
        if number := _RATING.fullmatch(_DECIMAL_COMMA.sub(".", key)):
            value = float(number[1])
            covering = [rule for rule in self._ranges if rule[0] <= value <= rule[1]]
            return max(covering)[2] if covering else None
        return None

    def _add(self, key: str, new: str) -> None:
        clashes = [self._names.get(key, new)]
        if span := _RANGE.fullmatch(key) or re.fullmatch(_NUMBER, key):
            low, high = float(span[1]), float(span.groups()[-1])
            if low > high:
                raise self._error(Message("files.map_backwards", rule=key))
            for start, end, name in self._ranges:
                first, last = max(start, low), min(end, high)
                # Ranges of scores meet at a fraction, which goes to the higher one.
                meet = first == last and first % 1 and start < end and low < high
                clashes += [name] if first <= last and not meet else []
            self._ranges.append((low, high, new))
        if any(name != new for name in clashes):
            raise self._error(Message("files.map_clash", rule=key))
        self._names[key] = new

    def _error(self, cause: Message) -> BayesError:
        return BayesError(Message("files.bad_map", rules=self.rules, cause=cause))
