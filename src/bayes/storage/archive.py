"""The arrays of a model file. The reader checks all that it returns: the kernels check nothing."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bayes.columns import LEAST_WEIGHT
from bayes.kernels.walk import LOW, LOW_BITS
from bayes.model.counts import MOST_ROWS, Counts
from bayes.model.table import Sparse
from bayes.model.vectors.prior import PriorWeights
from bayes.model.vocabulary import MOST_FEATURES
from bayes.model.weights import Weights

Arrays = dict[str, np.ndarray]
Header = dict[str, Any]
_MOST_PACKED = 1 << 18  # entries, up to which a table's keys are written as gaps
_LARGEST = 1e12  # no weight or sum over rows comes near it, and their squares cannot overflow


def narrow(numbers: np.ndarray) -> np.ndarray:
    """The same values in the smallest type that holds them."""
    if numbers.dtype.kind != "f":
        return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))
    with np.errstate(over="ignore"):
        half = numbers.astype(np.float16)
    return half if np.array_equal(half, numbers) else numbers


def _places(name: str, table: Sparse, keys: np.ndarray) -> Arrays:
    full = len(keys) == len(table.starts) - 1
    starts = table.starts if full else np.append(np.searchsorted(table.entries, keys), len(table))
    return {f"{name}.lengths": narrow(np.diff(starts)), f"{name}.classes": narrow(table.classes)}


def table_arrays(name: str, table: Sparse) -> Arrays:
    keys = table.keys
    listed = _gaps(name, keys) if 0 < len(table) <= _MOST_PACKED else {f"{name}.keys": keys}
    return listed | {f"{name}.values": narrow(table.values)} | _places(name, table, keys)


def counts_parts(name: str, counts: Counts) -> tuple[Header, Arrays]:
    header, arrays = {"rows": counts.rows}, table_arrays(name, counts.table)
    if counts.overall:
        header["overall_rows"] = counts.overall.rows
        arrays |= table_arrays(f"{name}.overall", counts.overall.table)
    return header, arrays


def _gaps(name: str, keys: np.ndarray) -> Arrays:
    """Keys as gaps, a byte plane at a time, which deflates well."""
    gaps = np.diff(keys >> LOW_BITS, prepend=np.uint64(0)).astype("<u8")
    return {f"{name}.gaps": np.ascontiguousarray(gaps.view(np.uint8).reshape(-1, 8).T[:7])}


def _palette(name: str, values: np.ndarray) -> Arrays:
    palette, codes = np.unique(values, return_inverse=True)
    return {f"{name}.palette": palette, name: narrow(codes)}


def prior_arrays(name: str, prior: PriorWeights) -> Arrays:
    arrays = {f"{name}.codes": prior.codes, f"{name}.line": np.append(prior.step, prior.bias)}
    return arrays | _gaps(name, prior.keys) | _palette(f"{name}.lengths", prior.lengths)


def layer_arrays(name: str, weights: Weights) -> Arrays:
    arrays = _gaps(name, weights.keys) | _palette(f"{name}.scale", weights.scale)
    arrays |= _palette(f"{name}.values", weights.table.values)
    arrays |= prior_arrays(f"{name}.prior", weights.prior) if weights.prior else {}
    return arrays | _places(name, weights.table, weights.keys)


def require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


def numbers(
    values: Any, name: str, dtype: type = float, low: float = -_LARGEST, high: float | None = None
) -> Any:
    """What cannot be negative is at most a number of rows."""
    array, high = np.asarray(values), high or (_LARGEST if low < 0 else MOST_ROWS)
    require(array.dtype.kind in "iuf", name)
    require(not array.size or (low <= float(array.min()) and float(array.max()) <= high), name)
    return array.astype(dtype, copy=False)


def number(value: Any, name: str, low: float = -_LARGEST, high: float = _LARGEST) -> Any:
    require(type(value) in (int, float) and low <= value <= high, name)
    return value


def whole(value: Any, name: str, low: int = 0, high: int = MOST_ROWS) -> int:
    require(type(value) is int, name)
    return number(value, name, low, high)


def flag(value: Any, name: str) -> bool:
    require(type(value) is bool, name)
    return value


def string(value: Any, name: str) -> str:
    """JSON can spell half of a surrogate pair, which cannot be printed."""
    require(type(value) is str, name)
    return value.encode().decode()


class Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self.classes, self.multi_label = archive, 0, False
        self.members: Mapping[str, str] = {n.removesuffix(".npy"): n for n in archive.namelist()}

    def array(self, name: str, kinds: str, dimensions: int = 1) -> np.ndarray:
        entry = self._archive.getinfo(self.members[name])
        # Reading to the end makes zipfile check the CRC. Given no size, it inflates past the end.
        with self._archive.open(entry) as file:
            member = io.BytesIO(data := file.read(entry.file_size + 1))
        np.lib.format.read_magic(member)
        shape, transposed, dtype = np.lib.format.read_array_header_1_0(member)
        require(dtype.kind in kinds and len(shape) == dimensions and not transposed, name)
        # Unlike np.load, this cannot be talked into asking for more memory than the data fills.
        return np.frombuffer(data, dtype, offset=member.tell()).reshape(shape).copy()

    def per_class(self, values: Any, name: str, dtype: type = float, low: float = -_LARGEST) -> Any:
        require(np.shape(values) == (self.classes,), name)
        return numbers(values, name, dtype, low)

    def _placed(self, name: str, keys: np.ndarray, values: np.ndarray) -> Sparse:
        lengths, classes = self.array(f"{name}.lengths", "u"), self.array(f"{name}.classes", "u")
        classes_at_most = 2 if name.endswith(".overall") else self.classes
        require(len(keys) == len(lengths) <= MOST_FEATURES and not (keys & LOW).any(), name)
        require((keys[1:] > keys[:-1]).all() and lengths.max(initial=0) <= classes_at_most, name)
        require(lengths.sum() == len(classes) == len(values) < 2**29, name)
        require(classes.max(initial=0) < classes_at_most, name)
        entries = np.repeat(keys, lengths.astype(np.intp))
        entries |= classes
        require((entries[1:] > entries[:-1]).all(), name)
        return Sparse(entries, values)

    def table(self, name: str, of_counts: bool) -> Sparse:
        """Counts, which are whole unless their rows' weights were not, or else weights."""
        values = self.array(f"{name}.values", "uf")
        kind = np.float32 if not of_counts else np.int32 if values.dtype.kind == "u" else np.float64
        values = numbers(values, name, kind, LEAST_WEIGHT if of_counts else -_LARGEST)
        return self._placed(name, self._keys(name), values)

    def counts(self, name: str, header: Header, exact: bool) -> Counts:
        """A compressed model may have rows without a table."""

        def read(name: str, rows: np.ndarray) -> Counts:
            listed = f"{name}.values" in self.members
            table = self.table(name, True) if listed else Sparse.empty(np.int32)
            return Counts(table, rows, table.by_class(len(rows)), exact)

        counts = read(name, self.per_class(header["rows"], "rows", low=0))
        if not self.multi_label:
            return counts
        require(np.shape(header["overall_rows"]) == (2,), "rows")
        overall = read(f"{name}.overall", numbers(header["overall_rows"], "rows", low=0))
        require(np.isin(counts.table.keys, overall.table.keys).all(), name)
        return replace(counts, overall=overall)

    def _keys(self, name: str) -> np.ndarray:
        if f"{name}.keys" in self.members:
            return self.array(f"{name}.keys", "u").astype(np.uint64, copy=False)
        if f"{name}.counted" in self.members:
            keys = self._keys("counts")
            return keys[np.unpackbits(self.array(f"{name}.counted", "u"))[: len(keys)] > 0]
        planes = self.array(f"{name}.gaps", "u", 2)
        require(len(planes) == 7 and planes.dtype == np.uint8, name)
        gaps = np.zeros((planes.shape[1], 8), np.uint8)
        gaps[:, :7] = planes.T
        return np.cumsum(gaps.view("<u8"), dtype=np.uint64) << LOW_BITS

    def _from_palette(self, name: str, low: float = -_LARGEST) -> np.ndarray:
        palette = numbers(self.array(f"{name}.palette", "f"), name, np.float32, low, _LARGEST)
        return palette[self.array(name, "u")]

    def prior(self, name: str) -> PriorWeights:
        keys, lengths = self._keys(name), self._from_palette(f"{name}.lengths", 1e-9)
        codes, line = (
            self.array(f"{name}.codes", "i", 2),
            numbers(self.array(f"{name}.line", "f"), name),
        )
        width = 1 if self.classes == 2 and not self.multi_label else self.classes
        require(codes.shape == (len(keys), width) and codes.dtype == np.int8, name)
        require(0 < len(keys) == len(lengths) < 1 << 22 and (keys[1:] > keys[:-1]).all(), name)
        return PriorWeights(keys, lengths, codes, float(line[0]), self.per_class(line[1:], name))

    def layer(self, name: str, header: Header) -> Weights:
        keys = self._keys(name)
        scale, values = self._from_palette(f"{name}.scale", 0), self._from_palette(f"{name}.values")
        prior = self.prior(f"{name}.prior") if f"{name}.prior.codes" in self.members else None
        floor = number(header["floor"], name, 1e-6, _LARGEST**3)  # it grows with a scale's square
        coverage = number(header["coverage"], name, 0, 2)
        require(len(scale) == len(keys), name)
        bias = self.per_class(header["bias"], "bias")
        table = self._placed(name, keys, values)
        fields = keys, scale, table, bias, float(floor), float(coverage)
        return Weights(*fields, None, self.multi_label, prior)
