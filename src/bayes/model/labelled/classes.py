"""Labels as class numbers."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any, TypeAlias

import numpy as np

from bayes.columns import as_arrow, as_list, is_missing
from bayes.errors import BayesError
from bayes.labels import label_key
from bayes.messages import Message, listing
from bayes.model.table import MOST_CLASSES

Label: TypeAlias = str | int | float | bool


def plain_label(value: Any) -> Label | None:
    """A label as a built-in value, or None if it is missing or blank."""
    value = value.item() if isinstance(value, np.generic) else value
    value = value.as_py() if hasattr(value, "as_py") else value
    if isinstance(value, Enum) and isinstance(value, str | int | float):
        value = value.value
    if is_missing(value) or label_key(value) is None:
        return None
    if isinstance(value, list | tuple | set | np.ndarray):
        raise BayesError(Message("model.label_is_list", value=value))
    if not isinstance(value, str | int | float) or value in (np.inf, -np.inf):
        raise BayesError(Message("model.bad_label", value=value))
    return value.strip().encode(errors="replace").decode() if isinstance(value, str) else value


def _order(label: Label) -> tuple[bool, Any]:
    """NumPy's order, on which scikit-learn's scorers rely."""
    return isinstance(label, str), label


def _distinct(labels: Any) -> tuple[list[Any], np.ndarray]:
    """The distinct values of a column, and each row's place among them."""
    if (column := as_arrow(labels)) is not None and not column.type.num_fields:
        coded = column.combine_chunks().dictionary_encode("encode")
        return coded.dictionary.to_pylist(), np.from_dlpack(coded.indices)
    values = as_list(labels)
    try:
        distinct, places = _numbered(values)
    except TypeError:  # a list is not hashable; plain_label names it
        return values, np.arange(len(values))
    if all(isinstance(each, str | None) for each in distinct) or len(set(map(type, values))) == 1:
        return distinct, places
    typed, places = _numbered(list(zip(map(type, values), values, strict=True)))  # 1 is not 1.0
    return [value for _, value in typed], places


def _numbered(values: list[Any]) -> tuple[list[Any], np.ndarray]:
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return list(places), np.fromiter(map(places.__getitem__, values), np.int32, len(values))


class LabelBook:
    """Numbers the classes as they appear, and remembers how each is spelled.

    Labels are one class if they share a `label_key`, or are equal as numbers: no dict of
    probabilities could hold True beside 1.
    """

    def __init__(self, known: Iterable[Label] = ()) -> None:
        self._numbers: dict[Label | None, int] = {}
        self.spellings: list[Counter[tuple[type, Label]]] = []
        self.keeps_order = False  # the labels are a matrix's columns, which must not be sorted
        for label in known:
            self.note(label, 2**62)  # a model's own spelling stays

    def __len__(self) -> int:
        return len(self.spellings)

    @staticmethod
    def _names(label: Label | None) -> list[Label | None]:
        key = label_key(label)
        return [key] if isinstance(label, str) else [key, label]

    def _number(self, names: list[Label | None]) -> int | None:
        numbers = {self._numbers[name] for name in names if name in self._numbers}
        if len(numbers) > 1:
            alike = [self.labels[number] for number in sorted(numbers)]
            raise BayesError(
                Message("model.ambiguous_label", label=names[-1], alike=listing(alike))
            )
        return numbers.pop() if numbers else None

    def find(self, label: Any) -> int | None:
        return self._number(self._names(plain_label(label)))

    def note(self, label: Label, times: int) -> int:
        names = self._names(label)
        if (number := self._number(names)) is None:
            if (number := len(self)) == MOST_CLASSES:
                raise BayesError(Message("training.too_many_labels", most=MOST_CLASSES))
            self.spellings.append(Counter())
        self._numbers.update(dict.fromkeys(names, number))
        self.spellings[number][type(label), label] += times
        return number

    def encode(self, labels: Any) -> np.ndarray:
        """Each row's class number, or -1 where the label is missing."""
        values, places = _distinct(labels)
        times = np.bincount(places, minlength=len(values))
        numbers = np.full(len(values), -1, np.int32)
        present = [
            (at, label) for at, label in enumerate(map(plain_label, values)) if label is not None
        ]
        for at, label in sorted(present, key=lambda pair: _order(pair[1])):
            numbers[at] = self.note(label, int(times[at]))
        return numbers[places]

    def absorb(self, other: "LabelBook") -> np.ndarray:
        """Take in another book's labels. Returns their numbers here."""
        numbers = np.empty(len(other), np.int32)
        self.keeps_order |= other.keeps_order
        for at, spellings in enumerate(other.spellings):
            for (_, label), times in spellings.items():
                numbers[at] = self.note(label, times)
        return numbers

    @property
    def labels(self) -> list[Label]:
        """The commonest spelling of each class."""
        return [max(each, key=lambda s: (each[s], repr(s[1])))[1] for each in self.spellings]

    def arrange(self, used: np.ndarray) -> tuple[tuple[Label, ...], np.ndarray]:
        """The used labels in their final order, and each class number's place in it."""
        labels = self.labels
        order = list(range(len(labels)))
        if not self.keeps_order:
            order = sorted(np.flatnonzero(used).tolist(), key=lambda at: _order(labels[at]))
        places = np.zeros(len(labels), np.int32)
        places[order] = np.arange(len(order))
        return tuple(labels[number] for number in order), places


def nearly_unique(labels: int, rows: int) -> bool:
    return rows >= 20 and labels > 0.8 * rows


def check_classes(labels: Sequence[Label], rows: int) -> None:
    """Refuse labels that nothing can be learned from."""
    if not labels:
        raise BayesError(Message("training.no_rows"))
    if len(labels) == 1:
        raise BayesError(Message("training.one_class", label=labels[0]))
    if nearly_unique(len(labels), rows):
        raise BayesError(Message("training.unique_labels", rows=rows, labels=len(labels)))


def check_labels(rows: np.ndarray) -> None:
    """The same where a row may have several labels, of which each has `rows`."""
    if not rows.any():
        raise BayesError(Message("training.no_labels"))
    if nearly_unique(used := int(np.count_nonzero(rows)), int(rows.sum())):
        raise BayesError(Message("training.lone_labels", labels=used))


def class_number(book: LabelBook, label: Any) -> int:
    """Find a label that the user named."""
    if (number := book.find(label)) is None:
        raise BayesError(Message("model.unknown_label", label=label, labels=listing(book.labels)))
    return number


def map_example(found: Sequence[Label], known: Sequence[Label]) -> str | None:
    """A rule for --map, where the labels are stars. 0, 1 and 2 alone could mean anything."""
    keys = set(map(label_key, found))
    stars = keys <= set("12345") and not keys <= set("12")
    sentiment = set(known) - {"neutral"} == {"negative", "positive"}
    return "1-2=negative,4-5=positive,3=" if stars and sentiment else None


def nothing_in_common(
    found: Sequence[Label], known: Sequence[Label], otherwise: str = ""
) -> Message:
    rule = map_example(found, known) or ",".join(f"{label!s:.40}=NEW" for label in found[:2])
    return Message(
        "model.nothing_in_common",
        found=listing(found),
        known=listing(known),
        rule=shlex.quote(rule),
        otherwise=otherwise,
    )


def align(
    *models: tuple[Label, ...], keep_order: bool = False
) -> tuple[tuple[Label, ...], list[np.ndarray]]:
    """The union of several sets of labels, and where each set's classes go in it."""
    book = LabelBook(models[0])
    book.keeps_order = keep_order
    numbers = [np.array([book.note(label, 0) for label in labels], int) for labels in models]
    labels, places = book.arrange(np.ones(len(book)))
    return labels, [places[each] for each in numbers]
