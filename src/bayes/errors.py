"""The errors raised for bad input. A message gives the value, the cause and the fix."""

import sys
import warnings
from collections.abc import Iterable

OUT_OF_MEMORY = (
    "There is not enough memory for this job. Close other programs, or give it fewer rows or "
    "--threads. To train in less, use --method nb or a lower --max-features."
)
_NO_ROOM = "start new thread", "launch worker thread", "map segment", "allocate memory"


class BayesError(ValueError):
    """Base of every error raised for bad input."""


class NotFittedError(BayesError, AttributeError):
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


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote the first few values for a message."""
    shown = [repr(value) for value in values]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(text if len(text) <= 40 else text[:39] + "…" for text in shown[:most]) + more
