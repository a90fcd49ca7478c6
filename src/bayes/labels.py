"""When two labels are the same label."""

import re
import unicodedata

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


def label_key(label: object) -> str | None:
    """The one spelling that labels are compared by, or None for a missing or blank label.

    Case, width and surplus spaces do not count, and 1, "1" and "1.0" are the same.
    """
    if label is None or (isinstance(label, float) and label != label):
        return None
    key = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
    whole = _WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else key or None
