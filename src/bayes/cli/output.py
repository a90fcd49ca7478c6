"""Results on standard output; notes and progress on standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from bayes.cli.language import users_language
from bayes.messages import Language, say
from bayes.parallel import Progress, unwatched

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Speech:
    """The language of each stream, for the command that is running."""

    notes: Language = "en"
    results: Language = "en"

    def choose(self, language: Language | None) -> None:
        """Unless asked otherwise, a script that reads the results gets the same on any computer."""
        self.notes = language or users_language()
        self.results = self.notes if language or sys.stdout.isatty() else "en"


speech = Speech()


def inert(value: object) -> str:
    """Users' text without the characters that would command a terminal."""
    return _CONTROL.sub("\ufffd", str(value).replace("\r\n", "\n"))


def one_line(value: object) -> str:
    return inert(" ".join(str(value).split()))


def note(*notes: str) -> None:
    for text in notes:
        print(inert(say(text, speech.notes)), file=sys.stderr)


def translate_log() -> None:
    """A cluster logs what it waits for, which cannot wait to be a note."""
    import logging

    logging.getLogger("bayes").addFilter(_translated)


def _translated(record: Any) -> bool:
    record.msg = say(record.msg, speech.notes)
    return True


def tell(*lines: str) -> None:
    for line in lines:
        print(inert(say(line, speech.results)))


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2)
    try:
        text.encode(sys.stdout.encoding or "ascii")
    except UnicodeEncodeError:  # JSON's own escapes stay valid where Python's would not
        text = json.dumps(value, indent=2)
    print(text)


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]], words: int = 1) -> None:
    """Columns are numbers, set to the right, but for the first; with `words=2`, the last too."""
    from rich.cells import cell_len

    lines = [[one_line(say(cell, speech.results)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    left = {0, len(header) - 1} if words == 2 else {0}
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            c + g if at in left else g + c for at, (c, g) in enumerate(zip(line, gaps, strict=True))
        ]
        print("  ".join(cells).rstrip())


@contextmanager
def progress_bar(title: str, shown: bool = True) -> Iterator[Progress]:
    """A bar on a terminal, gone when the work ends."""
    if not (shown and sys.stderr.isatty()):
        yield unwatched
        return
    from rich import console, progress

    terminal = console.Console(stderr=True)
    with progress.Progress(console=terminal, transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(say(title, speech.notes), total=None)
        yield lambda done: bars.update(task, total=1.001, completed=done)
