"""What a user can say about a file when the reader cannot tell."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """How to read the input files. Ordinary files need none of these."""

    text: tuple[str, ...] = ()
    """The text column, by name or by number from 1. Several are joined."""
    label: str | None = None
    """The label column, by name or by number from 1."""
    sheet: str | None = None
    """The sheet of an Excel workbook, by name or by number from 1."""
    encoding: str | None = None
    """The encoding of text files, such as gb18030. Detected by default."""
    map: str | None = None
    """Rename labels and leave rows out, as in 1-2=negative,4-5=positive,3=."""
