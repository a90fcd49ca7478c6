"""Headers further down a table, as in printed sheets and in files that were joined end to end."""

from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.files.arrays import flags, strings, whole
from bayes.files.detect.header import Header, filled
from bayes.files.detect.shapes import is_word
from bayes.files.detect.totals import without_foot
from bayes.files.names import LABEL_NAMES, TEXT_NAMES, name_key, role
from bayes.files.part import Part, Tables
from bayes.messages import Message, listing


def under_header(part: Part, header: Header, movable: bool = True) -> Part:
    """The part without later headers or a total, and with all rows in the first header's order.

    Columns are not `movable` if the parser relied on which of them is the text.
    """
    file, unmoved = part.file, list(range(len(part.schema)))
    if header.titles:
        file.note(Message("files.titles", n=header.titles))
    if len(header.rows) > 1:
        file.note(Message("files.stacked_header", n=len(header.rows)))
    own = filled([*chain(*header.rows)])
    least = min(len(filled(header.names)), 2) or 2
    names = own if least == 1 else [*own, *chain(*TEXT_NAMES, *LABEL_NAMES)]
    cases = {case(name) for name in names for case in (str, str.lower, str.title, str.upper)}
    spellings = [*cases, *chain(*header.rows)]
    spellings = [name for name in spellings if name.strip()]

    def tables() -> Tables:
        order, known = unmoved, strings(spellings)
        for table, rows in part.tables():
            orders = {-1: order}
            for at in _suspects(table, known, least):
                cells = [column[at].as_py() or "" for column in table.columns]
                if found := _order(cells, header):
                    if found != unmoved and not movable:
                        raise _other_header(part, rows[at], cells)
                    orders[at] = order = found
                    file.note(Message("files.repeated_header", row=int(rows[at])))
                elif _is_header(cells, own):
                    raise _other_header(part, rows[at], cells)
            if orders == {-1: unmoved}:
                yield table, rows
                continue
            runs = [
                pa.Table.from_arrays(
                    table[at + 1 : end].select(orders[at]).columns, schema=table.schema
                )
                for at, end in pairwise([*orders, len(table)])
            ]
            yield pa.concat_tables(runs).combine_chunks(), np.delete(rows, list(orders)[1:])

    return without_foot(replace(part, tables=tables))


def _suspects(table: pa.Table, names: pa.Array, least: int) -> list[int]:
    """The rows in which so many cells are names. The largest column is rarely looked at."""
    hits = np.zeros(len(table), np.int32)
    columns = sorted(table.columns, key=lambda column: column.nbytes)
    for left, column in zip(range(len(columns), 0, -1), columns, strict=True):
        if hits.max(initial=0) + left >= least:
            hits += flags(pc.is_in(whole(column), names))
    return np.flatnonzero(hits >= least).tolist()


def _order(cells: list[str], header: Header) -> list[int] | None:
    """Where each of the header's columns is in this row, if the row names the same ones."""
    for spell in name_key, role:
        found = list(map(spell, cells))
        for row in header.names, *header.rows:
            wanted = [*map(spell, row), *[""] * (len(cells) - len(row))]
            if sorted(found) == sorted(wanted):
                # Stable sorts pair off the columns that share a name, in their order.
                places = np.argsort(found, kind="stable")
                return places[np.argsort(np.argsort(wanted, kind="stable"))].tolist()
    return None


def _is_header(cells: list[str], own: list[str]) -> bool:
    keys = set(map(name_key, filled(cells)))
    usual = keys & set(LABEL_NAMES[0]) and keys & set(TEXT_NAMES[0])
    named = bool(usual) or len(keys & set(map(name_key, own))) > 1
    return named and all(map(is_word, cells))


def _other_header(part: Part, row: int, cells: list[str]) -> Exception:
    return part.file.error(
        Message("files.other_header", row=int(row), cells=listing(filled(cells)))
    )
