"""Read users' files as they have them, and write results that are ready to open.

Reading goes through these modules in turn:

    inputs, grouping    paths to files; what their names and folders mean
    formats             each file to a `Part`, by excel, parquet, json_rows, plain or delimited
                        (which parses with tidy or records, as layout and header found)
    columns, plan       where the texts and labels are, judged by names and shapes
    source              batches, with labels from labelling and mapping

Writing is writer, over text_output and excel_output.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bayes.files.options import ReadOptions

if TYPE_CHECKING:
    from bayes.files.data import Data, read
    from bayes.files.decoding import read_lines
    from bayes.files.inputs import refuse_overwrite
    from bayes.files.source import Batch, Source
    from bayes.files.writer import TableWriter, with_columns

__all__ = [
    "Batch",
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
    for module in ("inputs", "decoding", "source", "writer", "data") if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
