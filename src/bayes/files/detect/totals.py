"""The row of totals at the foot of a table, which is no text and no class."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from bayes.files.arrays import blank_rows
from bayes.files.part import Part, Tables
from bayes.messages import Message

_WORD = "[合总總小共][计計]|[汇匯彙][总總]|[总總][数數]|(?:grand|sub)?totals?"
_TOTAL = re.compile(f"(?:{_WORD})(?:{_WORD}|[共条條行个個元]|rows|reviews)*", re.I)
_FOOT_ROWS = 10


def foot_start(rows: Sequence[Sequence[str | None]]) -> int:
    """Where the foot starts: a total, with only totals or remarks of one cell below it."""
    start = len(rows)
    for at in reversed(range(len(rows))):
        cells = [cell for cell in rows[at] if cell and cell.strip()]
        wording = "".join(re.sub(r"[\W\d]+", "", cell[:200]) for cell in cells)
        if len(rows[at]) > 1 and _TOTAL.fullmatch(wording):
            start = at
        elif len(cells) > 1:
            break
    return start


def without_foot(part: Part) -> Part:
    def tables() -> Tables:
        held = None  # until later rows show that it was no foot
        for table, rows in part.tables():
            if held:
                table, rows = pa.concat_tables([held[0], table]), np.append(held[1], rows)
            last = np.flatnonzero(~blank_rows(table))[-_FOOT_ROWS:].tolist()
            start = foot_start([[column[at].as_py() for column in table.columns] for at in last])
            end = [*last, len(table)][start]
            held = (table[end:], rows[end:]) if end < len(table) else None
            yield table[:end], rows[:end]
        if held:
            part.file.note(Message("files.total", row=int(held[1][0])))

    return replace(part, tables=tables)
