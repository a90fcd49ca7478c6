"""A message is its English text, and remembers how to say itself in any language."""

import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

from bayes.messages.catalogue import Language


class Question(NamedTuple):
    """As a value of a message: the option that answers it, and samples of each of its choices."""

    option: str
    choices: dict[str, list[str]]


class Message(str):
    """Values may be other messages, and lists. `str`, + and f-strings give plain English."""

    code: str
    values: dict[str, Any]

    def __new__(cls, code: str, /, **values: Any) -> Self:
        values = _each(values, _plain)
        self = super().__new__(cls, _phrase(code, values, "en", False))
        self.code, self.values = code, values
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """With its text, so that a pickle opens even when the catalogue has changed."""
        return str.__new__, (Message, str(self)), vars(self)

    @property
    def questions(self) -> list[Question]:
        """Its own, and those of the messages inside it."""
        found: list[Question] = []

        def gather(value: object) -> None:
            if isinstance(value, Question):
                found.append(value)
            elif isinstance(value, Message):
                found.extend(value.questions)

        _each(self.values, gather)
        return found

    def replacing(self, old: str, new: str) -> "Message":
        """The same message with `new` for `old` throughout its values."""

        def swap(value: object) -> object:
            if isinstance(value, Message):
                return value.replacing(old, new)
            return value.replace(old, new) if isinstance(value, str) else value

        return Message(self.code, **_each(self.values, swap))


def say(said: object, language: Language = "en", page: bool = False) -> str:
    """A message, or an error that holds one, in words. Anything else stays as it is."""
    said = _plain(said)
    if isinstance(said, Message):
        return _phrase(said.code, said.values, language, page)
    return str(said)


def option(name: str, value: object = "") -> Message:
    """An option as a value, for a message that can be about one of several."""
    return Message(name, value=value)


def reason(why: str) -> Message:
    """For a phrase that programs compare or model files store, and so is kept in English."""
    return Message("common.because", why=why)


def listing(values: Iterable[object], most: int = 8) -> Message:
    """Quote the first few values."""
    items = list(values)
    if len(items) <= most:
        return Message("common.listing", items=items)
    return Message("common.listing_more", items=items[:most], more=len(items) - most)


def commas(parts: Iterable[str], most: int | None = None) -> Message:
    """Join all the parts, or the first few."""
    every = list(parts)
    some = Message("common.commas", parts=every[:most])
    more = len(every) - len(every[:most])
    return Message("common.and_more", some=some, more=more) if more else some


def sentences(*parts: str | None) -> Message:
    """One after another, but for the empty ones."""
    return Message("common.sentences", parts=[part for part in parts if part])


def _plain(value: object) -> object:
    """An error's message and a path's text, which can be pickled and searched."""
    if isinstance(value, BaseException):
        return value.args[0] if value.args and isinstance(value.args[0], Message) else str(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _each(values: dict[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    return {
        name: list(map(change, value)) if isinstance(value, list) else change(value)
        for name, value in values.items()
    }


def _phrase(code: str, values: dict[str, Any], language: Language, page: bool) -> str:
    from bayes.messages.phrasing import Phrasing

    said = _each(values, lambda x: say(x, language, page) if isinstance(x, Message) else x)
    return Phrasing(language, page)(code, said)
