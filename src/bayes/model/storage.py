"""The model file: a NumPy .npz archive with a JSON header. docs/model-file.md describes it."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict
from typing import Any, BinaryIO

import numpy as np

from bayes.errors import BayesError
from bayes.kernels.walk import LOW, LOW_BITS
from bayes.labels import label_key
from bayes.model.calibration import Head
from bayes.model.classes import plain_label
from bayes.model.counts import MOST_ROWS, Counts
from bayes.model.phrases import Phrases
from bayes.model.refinement import Refinement
from bayes.model.scoring import check_policy
from bayes.model.sparse import MOST_CLASSES, Sparse
from bayes.model.state import METHODS, Base, Estimate, Model
from bayes.model.vocabulary import MOST_FEATURES
from bayes.model.weights import Weights
from bayes.text.phrases import Phrase
from bayes.text.walker import MODES, Walker

FORMAT, VERSION = "bayes-model", 1
_MOST_INFLATION = 50  # unpacked size over file size
_LARGEST = 1e9  # no weight comes near it, and sums of such weights cannot overflow

Arrays = dict[str, np.ndarray]
Policy = dict[str, Any]  # class_weight and min_confidence


def plain_policy(class_weight: Any, min_confidence: Any) -> Policy:
    """The two settings in the types that JSON has."""
    if class_weight not in (None, "balanced"):
        class_weight = {str(label): float(weight) for label, weight in class_weight.items()}
    least = None if min_confidence is None else float(min_confidence)
    return {"class_weight": class_weight, "min_confidence": least}


def _narrow(numbers: np.ndarray) -> np.ndarray:
    """The same values in the smallest type that holds them."""
    if numbers.dtype.kind != "f":
        return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))
    with np.errstate(over="ignore"):
        half = numbers.astype(np.float16)
    return half if np.array_equal(half, numbers) else numbers


def _table_arrays(name: str, table: Sparse, keys: np.ndarray) -> Arrays:
    starts = (
        table.starts
        if len(keys) == len(table.starts) - 1
        else np.append(np.searchsorted(table.entries, keys), len(table))
    )
    return {f"{name}.lengths": _narrow(np.diff(starts)), f"{name}.classes": _narrow(table.classes)}


def _layer_arrays(name: str, weights: Weights) -> Arrays:
    """Keys as gaps, a byte plane at a time, and values as a palette: both deflate well."""
    gaps = np.diff(weights.keys >> LOW_BITS, prepend=np.uint64(0)).astype("<u8")
    arrays = {f"{name}.gaps": np.ascontiguousarray(gaps.view(np.uint8).reshape(-1, 8).T[:7])}
    for part, values in ("scale", weights.scale), ("values", weights.table.values):
        palette, codes = np.unique(values, return_inverse=True)
        arrays |= {f"{name}.{part}.palette": palette, f"{name}.{part}": _narrow(codes)}
    return arrays | _table_arrays(name, weights.table, weights.keys)


def write(file: BinaryIO, model: Model, policy: Policy) -> None:
    counts, refinement, base = model.counts, model.refinement, model.base
    header = {
        "format": FORMAT,
        "version": VERSION,
        "text": asdict(model.walker),
        "labels": model.labels,
        "rows": counts.rows.tolist(),
        "exact": counts.exact,
        "max_features": model.budget,
        "row_weight": model.row_weight,
        "heads": {
            name: asdict(head) | {"bias": head.bias.tolist()} for name, head in model.heads.items()
        },
        "intercept": refinement and refinement.intercept.tolist(),
        "base": base and {
            "method": base.method,
            "rows": base.rows.tolist(),
            "layers": [
                {"bias": layer.bias.tolist(), "floor": layer.floor, "coverage": layer.coverage}
                for layer in base.layers
            ],
        },
        "estimate": model.estimate and asdict(model.estimate),
        "thresholds": sorted(model.thresholds.items()),
        **policy,
        "phrases": model.phrases.listed(model.walker.dictionary),
    }  # fmt: skip
    arrays = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    arrays["fillers"] = np.array(model.fillers, np.uint64)
    tables = {"counts": counts.table} | ({"refinement": refinement.table} if refinement else {})
    for name, table in tables.items():
        keys = table.keys
        arrays |= {f"{name}.keys": keys, f"{name}.values": _narrow(table.values)}
        arrays |= _table_arrays(name, table, keys)
    for number, layer in enumerate(base.layers if base else ()):
        arrays |= _layer_arrays(f"layer{number}", layer)
    (np.savez_compressed if base else np.savez)(file, allow_pickle=False, **arrays)


def _require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


class _Reader:
    """Checks everything that it returns, because the kernels check nothing."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive, self.classes = archive, 0

    def array(self, name: str, kind: str, dimensions: int = 1) -> np.ndarray:
        # Reading the member whole is what makes zipfile check its CRC.
        array = np.load(io.BytesIO(self.archive.read(f"{name}.npy")), allow_pickle=False)
        _require(array.dtype.kind == kind and array.ndim == dimensions, name)
        return array

    def numbers(self, values: Any, name: str, dtype: type = float, low: float = -_LARGEST) -> Any:
        array = np.asarray(values)
        high = _LARGEST if np.dtype(dtype).kind == "f" else MOST_ROWS
        _require(not array.size or (low <= float(array.min()) and float(array.max()) <= high), name)
        return array.astype(dtype, copy=False)

    def per_class(self, values: Any, name: str, dtype: type = float, low: float = -_LARGEST) -> Any:
        _require(np.shape(values) == (self.classes,), name)
        return self.numbers(values, name, dtype, low)

    def table(self, name: str, keys: np.ndarray, values: np.ndarray) -> Sparse:
        lengths, classes = self.array(f"{name}.lengths", "u"), self.array(f"{name}.classes", "u")
        _require(len(keys) == len(lengths) <= MOST_FEATURES and not (keys & LOW).any(), name)
        _require((keys[1:] > keys[:-1]).all() and lengths.max(initial=0) <= self.classes, name)
        _require(lengths.sum() == len(classes) == len(values) < 2**29, name)
        _require(classes.max(initial=0) < self.classes, name)
        entries = np.repeat(keys, lengths.astype(np.intp))
        entries |= classes
        _require((entries[1:] > entries[:-1]).all(), name)
        return Sparse(entries, values)

    def listed_table(self, name: str, kind: str, dtype: type, low: float) -> Sparse:
        values = self.numbers(self.array(f"{name}.values", kind), name, dtype, low)
        return self.table(
            name, self.array(f"{name}.keys", "u").astype(np.uint64, copy=False), values
        )

    def layer(self, name: str, header: dict[str, Any]) -> Weights:
        planes = self.array(f"{name}.gaps", "u", 2)
        gaps = np.zeros((planes.shape[1], 8), np.uint8)
        gaps[:, :7] = planes.T
        keys = np.cumsum(gaps.view("<u8"), dtype=np.uint64) << LOW_BITS
        scale, values = (
            self.numbers(self.array(f"{part}.palette", "f"), part, np.float32)[
                self.array(part, "u")
            ]
            for part in (f"{name}.scale", f"{name}.values")
        )
        floor, coverage = self.numbers([header["floor"], header["coverage"]], name, low=0).tolist()
        _require(len(scale) == len(keys) and floor > 0, name)
        bias = self.per_class(header["bias"], "bias")
        return Weights(keys, scale, self.table(name, keys, values), bias, floor, coverage)

    def base(self, header: dict[str, Any]) -> Base:
        layers = tuple(self.layer(f"layer{at}", each) for at, each in enumerate(header["layers"]))
        _require(layers and header["method"] in METHODS, "base")
        return Base(layers, header["method"], self.per_class(header["rows"], "rows", np.int64, 0))

    def head(self, header: dict[str, Any], like: Head) -> Head:
        _require(header["slopes"].keys() == like.slopes.keys(), "head")
        *slopes, prior = self.numbers(
            [*header["slopes"].values(), header["prior"]], "head", low=0
        ).tolist()
        bias = self.per_class(header["bias"], "head")
        return Head(dict(zip(header["slopes"], slopes, strict=True)), bias, prior)

    def model(self, header: dict[str, Any]) -> Model:
        labels, text = tuple(header["labels"]), header["text"]
        self.classes = classes = len(labels)
        _require(labels == tuple(map(plain_label, labels)), "labels")
        _require(0 < len(set(map(label_key, labels)) - {None}) == classes <= MOST_CLASSES, "labels")
        walker = Walker(text["tokenizer"], tuple(text["stopwords"]), tuple(text["dictionary"]))
        _require(walker.tokenizer in MODES, "tokenizer")
        _require(all(word.encode() for word in walker.stopwords + walker.dictionary), "word list")

        table = self.listed_table("counts", "u", np.int32, 1)
        totals = table.by_class(classes)
        rows = self.per_class(header["rows"], "rows", np.int64, 0)
        _require((table.values <= rows[table.classes]).all(), "counts")
        refinement = None
        if header["intercept"] is not None:
            weights = self.listed_table("refinement", "f", np.float32, -_LARGEST)
            refinement = Refinement(weights, self.per_class(header["intercept"], "intercept"))
        base = None if header["base"] is None else self.base(header["base"])
        methods = ["nb", "nbsvm"] if refinement else ["nb"] if rows.any() or not base else []
        _require(bool(methods) == rows.any() == totals.any(), "counts")
        heads = {
            m: self.head(header["heads"][m], Head.default(m, classes, bool(base))) for m in methods
        }

        estimate = None
        if (stated := header["estimate"]) is not None:
            estimate = Estimate(int(stated["correct"]), int(stated["rows"]), bool(stated["stale"]))
            _require(
                0 <= estimate.correct <= estimate.rows <= MOST_ROWS and estimate.rows, "estimate"
            )
        phrases = tuple(Phrase(str(text), int(k), float(z)) for text, k, z in header["phrases"])
        thresholds = {int(number): float(need) for number, need in header["thresholds"]}
        numbers = [*thresholds, *(phrase.number for phrase in phrases)]
        _require(all(0 <= number < classes for number in numbers), "class number")
        _require(all(0 <= need <= 2 for need in thresholds.values()), "threshold")
        _require(0 < (budget := int(header["max_features"])) <= MOST_FEATURES, "max_features")
        _require(0 < (row_weight := int(header["row_weight"])) <= 1000, "row_weight")
        fillers = tuple(sorted(self.array("fillers", "u").tolist()))
        counts = Counts(table, rows, totals, bool(header["exact"]))
        return Model(
            walker, labels, counts, heads, refinement, base, estimate, Phrases(phrases),
            thresholds, fillers, budget, row_weight,
        )  # fmt: skip


def read(file: BinaryIO, name: object) -> tuple[Model, Policy]:
    """`name` is what messages call the file."""
    foreign = BayesError(f"{name} is not a bayes model. `bayes train` makes one.")
    if file.read(2) != b"PK":
        raise foreign
    try:
        with zipfile.ZipFile(file) as archive:
            if "header.npy" not in archive.namelist():
                raise foreign
            unpacked = sum(member.file_size for member in archive.infolist())
            _require(unpacked <= _MOST_INFLATION * file.seek(0, 2), "size")
            reader = _Reader(archive)
            header = json.loads(reader.array("header", "u").tobytes())
            if header["format"] != FORMAT:
                raise foreign
            if header["version"] > VERSION:
                raise BayesError(
                    f"{name} was saved by a newer bayes (format {header['version']}; this one "
                    f"reads up to {VERSION}). Upgrade bayes-text."
                )
            _require(header["version"] == VERSION, "version")
            policy = {key: header[key] for key in ("class_weight", "min_confidence")}
            check_policy(**policy)
            return reader.model(header), policy
    except BayesError:
        raise
    except (
        ArithmeticError, AttributeError, EOFError, LookupError, MemoryError, OSError, RuntimeError,
        SyntaxError, TypeError, ValueError, zipfile.BadZipFile, zlib.error,
    ) as error:  # fmt: skip
        raise BayesError(
            f"{name} is damaged ({error}). Copy it again, or train the model again."
        ) from error
