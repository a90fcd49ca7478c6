"""What the product says to its users, in each language.

A code such as "files.no_rows" names the entry `no_rows` of en/files.toml and zh/files.toml.
`phrasing.py` gives an entry's syntax.
"""

from bayes.messages.catalogue import Language, entries
from bayes.messages.message import (
    Message,
    Question,
    commas,
    listing,
    option,
    reason,
    say,
    sentences,
)

__all__ = [
    "Language",
    "Message",
    "Question",
    "commas",
    "entries",
    "listing",
    "option",
    "reason",
    "say",
    "sentences",
]
