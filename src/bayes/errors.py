"""The errors raised for bad input. A message gives the value, the cause and the fix."""

import sys
import warnings

_NO_ROOM = "start new thread", "launch worker thread", "map segment", "allocate memory"


class BayesError(ValueError):
    """Base of every error raised for bad input. It holds a `Message`."""


class CallError(BayesError):
    """A mistake in a Python call, which no command or request can make. It is in English alone."""


class NotFittedError(CallError, AttributeError):
    """A classifier was used before it was trained. AttributeError keeps `hasattr` working."""


class BayesWarning(UserWarning):
    """Something that training did and the user should know, also kept in `Classifier.notes_`."""


def lacks_memory(error: BaseException | None) -> bool:
    """Whether memory ran out, which shows too as a thread or a library that cannot start."""
    if error is None:
        return False
    refused = not isinstance(error, ValueError) and any(sign in str(error) for sign in _NO_ROOM)
    return refused or isinstance(error, MemoryError) or lacks_memory(error.__context__)


def warn(note: str) -> None:
    """Warn at the user's own line, however deep in this package the note arose."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "bayes":
        frame, level = frame.f_back, level + 1
    warnings.warn(note, BayesWarning, stacklevel=level)
