"""When two labels are the same label."""

import re
import unicodedata

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_FULL_STOP = re.compile(r"(?<=\w)[.。]$")


def plain(text: str) -> str:
    """A text without its case, width or surplus spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def label_key(label: object) -> str | None:
    """The one spelling that labels are compared by, or None for a missing or blank label.

    Case, width, surplus spaces and a final full stop do not count, and 1 is "1" and "1.0".
    """
    if label is None or (isinstance(label, float) and label != label):
        return None
    key = _FULL_STOP.sub("", plain(str(label)))
    whole = _WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else key or None
