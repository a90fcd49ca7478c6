"""The user's file with a label on every row. Given again, it yields the lesson so far."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import pyarrow as pa
import pyarrow.compute as pc

from bayes.errors import BayesError
from bayes.files import ReadOptions, Source, arrays, with_columns
from bayes.labelling import Labeller, joining_mark
from bayes.labels import label_key
from bayes.messages import Language, Message, say
from bayes.teaching import margin
from bayes.teaching.answered import places_among
from bayes.teaching.dealing import as_asked
from bayes.teaching.lesson import Answer, Category, Check, Lesson
from bayes.teaching.pupil import Pupil

MOST_ANSWERS = 20_000  # that a file may bring
_COLUMNS = {
    "category": "page.worksheet.category",
    "labelled_by": "page.worksheet.labelled_by",
    "confidence": "page.worksheet.confidence",
    "note": "page.worksheet.note",
}
_BY_USER, _BY_MODEL = "page.worksheet.by_user", "page.worksheet.by_model"
_GUARD = re.compile(r"^'(?=\s*[=+\-@])")  # which keeps a CSV cell from running as a formula

Row = tuple[str, list[str] | None, margin.Cell]  # a text, the user's labels, and its margin


def _wordings(code: str) -> list[str]:
    """A file may be taken up in another language than it was written in."""
    return [say(Message(code), language) for language in get_args(Language)]


def _own_columns(columns: list[str]) -> dict[str, str]:
    """Those that were added to the user's, by their roles; none if this is no worksheet."""
    names = {role: _wordings(code) for role, code in _COLUMNS.items()} | {"margin": [margin.COLUMN]}
    found = {
        role: column
        for column in columns
        for role in names
        if re.sub(r"_\d+$", "", column) in names[role]
    }
    if not {"category", "labelled_by"} <= set(found):
        return {}
    ours = columns[columns.index(found["category"]) :]
    return {role: column for role, column in found.items() if column in ours}


def _cells(table: pa.Table, column: str | None) -> list[Any]:
    return arrays.as_text(table[column]).to_pylist() if column else [None] * len(table)


class Worksheet:
    def __init__(self, paths: Sequence[Path], options: ReadOptions) -> None:
        self._paths, self._heading = paths, None
        self._own: dict[str, str] = {}
        with suppress(BayesError):  # any fault comes again below
            whole = Source(paths, replace(options, text=("1",), label=None), labelled=False)
            self._own = _own_columns(whole.columns)
            self._heading = next(self._headings(whole), None) if "margin" in self._own else None
        if self._heading and not options.text and {*self._heading.text} <= {*whole.columns}:
            options = replace(options, text=tuple(self._heading.text))
        self._options, self.source = options, Source(paths, options, labelled=False)

    def _headings(self, source: Source) -> Iterator[margin.Heading]:
        for batch in source.batches(read_ahead=False):
            cells = map(margin.read, filter(None, _cells(batch.table, self._own["margin"])))
            yield from filter(None, map(margin.heading_of, cells))

    def texts(self) -> list[str | None]:
        """Every row's, as it is put to the user."""
        return [text for texts, *_ in self.source.chunks() for text in as_asked(texts).to_pylist()]

    def _own_rows(self, known: list[str]) -> Iterator[Row]:
        by_user, keys = {*map(label_key, _wordings(_BY_USER))}, {*map(label_key, known)}
        mark = joining_mark(known)
        for batch in self.source.batches():
            roles = "category", "labelled_by", "margin"
            columns = (_cells(batch.table, self._own.get(role)) for role in roles)
            for text, cell, by, kept in zip(
                as_asked(batch.texts).to_pylist(), *columns, strict=True
            ):
                if label_key(by) in by_user:
                    cell = _GUARD.sub("", cell or "")
                    names = [cell] if label_key(cell) in keys else cell.split(mark)
                    yield text, names if cell else None, margin.read(kept)
                elif kept:
                    yield text, None, margin.read(kept)

    def _labelled_rows(self) -> Iterator[Row]:
        for texts, labels, _ in Source(self._paths, self._options, labelled=True).chunks():
            assert labels is not None
            for text, own in zip(as_asked(texts).to_pylist(), labels.to_pylist(), strict=True):
                if own is not None:
                    yield text, list(map(str, own if isinstance(own, list) else [own])), {}

    def lesson(self, none: str) -> Lesson | None:
        """What the file holds: a worksheet's answers, or those of the label column, if named."""
        categories, none, _ = self._heading or margin.Heading([], none, [])
        listed, nones = len(categories), [none, *_wordings("page.worksheet.none")]
        if self._options.label:
            given = self._labelled_rows()
        else:
            given = self._own_rows([none, *(c.name for c in categories)]) if self._own else iter(())
        rows: dict[str, Row] = {}
        for row in given:
            if row[0] and (row[0] not in rows or rows[row[0]][1] is None):
                rows[row[0]] = row
            if len(rows) > MOST_ANSWERS:
                raise BayesError(Message("page.many_answers", most=MOST_ANSWERS))
        places: dict[str | None, int | None] = dict.fromkeys([None, *map(label_key, nones)])
        places |= {label_key(each.name): at for at, each in enumerate(categories)}
        answers: list[Answer] = []
        checks: list[Check] = []
        for text, names, cell in sorted(rows.values(), key=lambda row: margin.turn_of(row[2])):
            for name in names or ():
                if places.setdefault(label_key(name), len(categories)) == len(categories):
                    categories = [*categories, Category(name.strip())]
            if names is not None:
                own = (places[label_key(name)] for name in names)
                answers.append(Answer(text, sorted({at for at in own if at is not None})))
            checks += filter(None, [margin.check_of(cell, text, listed)])
        return Lesson(categories, none, answers, checks) if categories else None

    def tables(self, pupil: Pupil, language: Language) -> Iterator[pa.Table]:
        """The user's columns, and then the category, whose it is, and the margin."""
        lesson, labeller = pupil.lesson, Labeller(pupil.model, language=language)
        codes = _COLUMNS | {"by_user": _BY_USER, "by_model": _BY_MODEL}
        words = {key: say(Message(code), language) for key, code in codes.items()}
        mark, none = joining_mark([lesson.none, *lesson.names]), arrays.scalar(lesson.none)
        answered = arrays.strings([answer.text for answer in lesson.answers])
        names = arrays.strings([mark.join(lesson.named(each.labels)) for each in lesson.answers])
        kept = margin.row_cells(lesson)
        noted = arrays.strings(list(kept))
        notes = arrays.strings([margin.write(cell) for cell in kept.values()])
        heading = margin.heading_cell(lesson, self.source.text_columns)
        # Without a margin, the columns may be the user's own under the same names.
        earlier = list(self._own.values()) if "margin" in self._own else []
        for batch in self.source.batches():
            said = labeller.columns(batch.texts)
            own = names.take(places_among(batch.texts, answered))
            mine = arrays.flags(own.is_valid())
            if pupil.multi_label:
                said["predicted"] = pc.replace_substring(
                    said["predicted"], joining_mark(lesson.names), mark
                )
            category = pc.coalesce(own, said["predicted"])
            by = pc.if_else(own.is_valid(), words["by_user"], words["by_model"])
            cells = notes.take(places_among(batch.texts, noted)).to_pylist()
            if heading and cells:
                cells[0], heading = margin.write(margin.read(cells[0]) | heading), {}
            columns = {
                words["category"]: pc.if_else(pc.equal(category, ""), none, category),
                words["labelled_by"]: arrays.nullify(by, arrays.flags(category.is_null())),
                words["confidence"]: arrays.nullify(said["confidence"], mine),
                words["note"]: arrays.nullify(said["note"], mine),
                margin.COLUMN: arrays.strings(cells),
            }
            yield with_columns(batch.table.drop_columns(earlier), columns)
