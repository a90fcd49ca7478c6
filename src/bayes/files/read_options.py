"""What a user can say about a file when the reader cannot tell."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """How to read the input files. Ordinary files need none of these."""

    text: tuple[str, ...] = ()  # columns and sheets go by name, or by number from 1
    label: str | tuple[str, ...] | None = None  # several are a yes-or-no column for each label
    weight: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    map: str | None = None  # the rules of `LabelMap`
    per: str | None = None  # "line" or "file": what one text is, in text files
    split: str | None = None  # the mark between a cell's labels, or "none"
