"""The one reader behind every command: any input as batches of texts and labels."""

import os
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes.errors import BayesError
from bayes.files import arrays, limits
from bayes.files.detect.label_forms.indicators import as_lists
from bayes.files.detect.label_forms.label_cells import Labeller
from bayes.files.detect.label_forms.mapping import LabelMap
from bayes.files.detect.nested import is_nested
from bayes.files.detect.plan import Plan, make_plans
from bayes.files.inputs import Input, PathLike, find_inputs
from bayes.files.part import Part, Tables
from bayes.files.read_options import ReadOptions
from bayes.files.readers.formats import open_parts
from bayes.files.readers.zips import unpacked
from bayes.messages import Message, listing
from bayes.parallel import Progress, ahead, unwatched

Findings = tuple[dict[str, dict[str, Message]], Labeller]  # each file's notes, and --map's tallies
_WEIGHT = r"^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


@dataclass(frozen=True)
class Block:
    """Some rows of one file."""

    table: pa.Table  # every column, as typed
    texts: pa.Array  # strings; blank or null where missing
    labels: pa.Array | None  # null where missing; lists if the source is `multi_label`
    rows: np.ndarray  # the numbers that a spreadsheet shows beside these rows
    file: str
    weights: np.ndarray | None


class Source:
    """Files, globs, folders, `-` or `LABEL=FILE`, read as one table as often as needed.

    With `labelled` True, labels are required; with False they are ignored; with None they are
    taken if the files clearly have them.

    If `multi_label`, each row's labels are a list, which is empty if no label applies. A caller
    with a model gives its `classes`, and whether it is `multi_label`: a cell that is one class
    is then never split, and a multi-label model always gets lists.
    """

    def __init__(
        self,
        paths: Sequence[PathLike],
        options: ReadOptions = ReadOptions(),  # noqa: B008
        *,
        labelled: bool | None,
        classes: Sequence[object] | None = None,
        multi_label: bool = True,
    ) -> None:
        if options.weight and not labelled:
            raise BayesError(Message("files.weight_unused"))
        rules = None if options.map is None else LabelMap(options.map)
        self._notes: list[str] = []
        known = [] if classes is None else list(classes)
        several = bool(known) and multi_label
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        found = find_inputs(paths, self._notes)
        self._files = list(unpacked(found, self._notes))
        for file in self._files:
            file.encoding = options.encoding
        parts = open_parts(self._files, options, labelled)
        self._plans = make_plans(parts, options, labelled, known if several else [])
        self.schema = arrays.shared_schema([plan.schema for plan in self._plans])
        self.paths = [file.path for file in found if not file.spooled]
        self.columns: list[str] = self.schema.names
        self.text_columns = self._plans[0].text
        shown = (",".join(x.indicators.names) if x.indicators else x.label for x in self._plans)
        self.label_column = next(filter(None, shown), None)
        self.has_labels = self.label_column is not None
        self.fraction_read = 0.0
        firsts = {_describe(plan, {}): plan for plan in reversed(self._plans)}  # of each kind
        self._notes += [_describe(plan, plan.examples) for plan in reversed(firsts.values())]
        # Only in a list of texts is a blank line a row, whose answer keeps the others in line.
        self._keep_blank = labelled is False and len(self.columns) == 1
        kinds = {plan.schema.field(plan.label).type for plan in self._plans if plan.label}
        self._label_type = arrays.shared_type({_label_type(kind) for kind in kinds})
        several |= any(plan.indicators for plan in self._plans)
        self._labeller = Labeller(rules, options.split, known, several and self.has_labels)
        if self.has_labels:
            self._labeller.settle(self._first_labels(), typed=any(map(is_nested, kinds)))
        self.multi_label = self._labeller.multi_label

    def _first_labels(self) -> Iterator[str | None]:
        """The distinct label cells of the first batches, where they could hold several labels."""
        size = 0
        for plan in self._plans if self._label_type == pa.string() else ():
            if plan.label and not plan.fixed_label and not plan.part.summary:
                for table, _ in plan.part.tables():
                    column = table[plan.schema.names.index(plan.label)]
                    yield from arrays.as_text(column).unique().to_pylist()
                    if (size := size + table.nbytes) > limits.SAMPLE_BYTES:
                        return

    @property
    def notes(self) -> list[str]:
        """What the user should know about the reading. Complete after a full pass."""
        kinds: dict[str, list[str]] = {}
        for file in self._files:
            for kind, note in file.notes.items():
                kinds.setdefault(kind, []).append(note)
        of_files = [note for notes in kinds.values() for note in _few(notes)]
        return self._notes + of_files + self._labeller.notes()

    @property
    def files(self) -> list[Input]:
        return self._files

    @property
    def size(self) -> int:
        """About how many bytes there are to read."""
        return sum(size for plan in self._plans for size, _ in _pieces(plan.part))

    def split(self, size: float) -> list["Source"]:
        """The same rows as sources of about `size` bytes, where files and row groups allow."""
        for file in [*self._files, self._plans[0].part.file]:
            file.path = file.path.absolute()  # another process has another current folder
        self._labeller = self._labeller.fresh()  # the sources' findings will make up a whole pass
        runs: dict[float, list[Plan]] = {}
        done = 0
        for plan in self._plans:
            for piece in _pieces(plan.part):
                part = replace(plan.part, tables=piece[1], pieces=[piece])
                runs.setdefault((done + piece[0] / 2) // size, []).append(replace(plan, part=part))
                done += piece[0]
        shares = [copy(self) for _ in runs]
        for share, plans in zip(shares, runs.values(), strict=True):
            share._plans, share.paths = plans, []
            if len(self._plans) > 1:
                share._files = list(dict.fromkeys(plan.part.file for plan in plans))
        return shares

    @property
    def findings(self) -> Findings:
        """What a pass over one of `split`'s sources showed, for `absorb` on the whole."""
        return {file.name: file.notes for file in self._files if file.notes}, self._labeller

    def absorb(self, findings: Findings) -> None:
        for file in self._files:
            file.notes |= findings[0].get(file.name, {})
        self._labeller.absorb(findings[1])
        self._check(self._labeller)

    def batches(self, read_ahead: bool = True) -> Iterator[Block]:
        """Yield all rows in order. An input with no rows gives one empty batch.

        Reading ahead takes a second thread, which a cluster's task has not been given.
        """
        return ahead(self._read()) if read_ahead else self._read()

    def chunks(
        self, progress: Progress = unwatched, read_ahead: bool = True
    ) -> Iterator[tuple[pa.Array, pa.Array | None, np.ndarray | None]]:
        """The texts, labels and weights of each batch."""
        for batch in self.batches(read_ahead):
            yield batch.texts, batch.labels, batch.weights
            progress(self.fraction_read)
        pa.default_memory_pool().release_unused()  # training needs most once reading is over

    def _read(self) -> Iterator[Block]:
        labeller = self._labeller = self._labeller.fresh()
        self._check(labeller)
        sizes = np.array([plan.part.file.size + 1 for plan in self._plans])
        shares, done, count = sizes / sizes.sum(), 0.0, 0
        for plan, share in zip(self._plans, shares.tolist(), strict=True):
            for table, rows in plan.part.tables():
                self.fraction_read = min(done + share * plan.part.file.fraction_read, 1.0)
                batch = self._batch(plan, table, rows, labeller)
                if len(batch.rows):
                    count += 1
                    yield batch
            done += share
        self.fraction_read = 1.0
        self._check(labeller)
        if not count:
            plan = self._plans[0]
            nothing = arrays.empty_table(plan.part.schema)
            yield self._batch(plan, nothing, np.empty(0, np.int64), labeller)

    def _check(self, labeller: Labeller) -> None:
        if self.has_labels:
            labeller.check(
                self._files[0].name if len(self._files) == 1 else Message("files.the_files")
            )

    def _batch(self, plan: Plan, table: pa.Table, rows: np.ndarray, labeller: Labeller) -> Block:
        if not self._keep_blank and (blank := arrays.blank_rows(table)).any():
            table, rows = table.filter(arrays.from_numpy(~blank)), rows[~blank]
        columns = table.columns
        if plan.fixed_label:
            columns.append(pa.repeat(arrays.scalar(plan.fixed_label), len(table)))
        table = pa.Table.from_arrays(columns, schema=plan.schema)
        labels = None
        if self.has_labels:
            if plan.indicators:
                column = as_lists(table, plan.indicators, rows, plan.part.file)
            else:
                column = arrays.whole(table[plan.label]) if plan.label else pa.nulls(len(table))
                column = arrays.convert(column, self._label_type)
            labels, keep = labeller(column, rows, plan.part.file)
            if keep is not None:
                mask = arrays.from_numpy(keep)
                table, labels, rows = table.filter(mask), labels.filter(mask), rows[keep]
        texts = _join([arrays.as_text(table[name]) for name in plan.text])
        file = plan.part.file
        weights = _weights(table[plan.weight], labels, rows, file) if plan.weight else None
        return Block(arrays.conform(table, self.schema), texts, labels, rows, file.name, weights)


def _few(notes: list[str]) -> list[str]:
    """A folder may hold thousands of files that all have the same kind of note."""
    return [*notes[:3], Message("files.likewise", n=len(notes) - 3)] if notes[4:] else notes


def _pieces(part: Part) -> Sequence[tuple[int, Callable[[], Tables]]]:
    return part.pieces or [(part.file.size, part.tables)]


def _join(columns: list[pa.Array]) -> pa.Array:
    if len(columns) == 1:
        return columns[0]
    joined = pc.binary_join_element_wise(*columns, arrays.scalar(" "), null_handling="replace")
    return pc.ascii_trim(joined, " ")


def _weights(
    column: pa.ChunkedArray, labels: pa.Array, rows: np.ndarray, file: Input
) -> np.ndarray:
    """A row with no label needs no weight."""
    cells = pc.utf8_trim_whitespace(pc.utf8_normalize(arrays.as_text(column), "NFKC"))
    cells = pc.if_else(labels.is_valid(), cells.fill_null(""), "1")
    if len(bad := np.flatnonzero(~arrays.flags(pc.match_substring_regex(cells, _WEIGHT)))):
        value = cells[int(bad[0])].as_py()
        raise file.error(Message("files.bad_weight", row=int(rows[bad[0]]), value=value))
    return np.asarray(cells.cast(pa.float64()))


def _label_type(kind: pa.DataType) -> pa.DataType:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind if arrays.is_number(kind) or kind == pa.bool_() else pa.string()


def _describe(plan: Plan, examples: dict[str, str]) -> str:
    """Which columns were taken, each with a value."""
    if plan.part.summary:
        return plan.part.summary

    def like(source: Message, name: str) -> Message:
        value = examples.get(name)
        return Message("files.such_as", source=source, value=value) if value else source

    def show(names: list[str]) -> Message:
        numbers = [plan.schema.names.index(name) + 1 for name in names]
        code = "files.named_columns" if plan.part.named else "files.numbered_columns"
        shown = listing(names if plan.part.named else numbers)
        return like(Message(code, names=shown, n=len(names)), names[0])

    lines = len(plan.part.schema) == 1 and not plan.part.named
    text = like(Message("files.each_line"), plan.text[0]) if lines else show(plan.text)
    if plan.fixed_label:
        label = "" if plan.part.file.label else Message("files.took_file_label")
    elif plan.indicators:
        label = Message("files.took_label_columns", names=listing(plan.indicators.names))
    else:
        label = Message("files.took_label", column=show([plan.label])) if plan.label else ""
    weight = Message("files.took_weight", column=show([plan.weight])) if plan.weight else ""
    return Message("files.took", text=text, label=label, weight=weight)
