"""Read users' files as they have them, and write results that are ready to open.

`inputs` turns paths into files, `readers` turns each file into a `Part`, `detect` finds its
header, texts and labels, and `source` gives them in batches. `writers` writes the results.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bayes.files.read_options import ReadOptions

if TYPE_CHECKING:
    from bayes.files.data import Data, read
    from bayes.files.inputs import refuse_overwrite
    from bayes.files.readers.decoding import read_lines
    from bayes.files.source import Block, Source
    from bayes.files.writers.writer import TableWriter, with_columns

__all__ = [
    "Block",
    "Data",
    "ReadOptions",
    "Source",
    "TableWriter",
    "read",
    "read_lines",
    "refuse_overwrite",
    "with_columns",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `bayes --help` gets ReadOptions without PyArrow.
    modules = "inputs", "readers.decoding", "source", "data", "writers.writer"
    for module in modules if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
