"""Read the model file, checking all of it before a kernel sees any."""

import io
import json
import zipfile
import zlib
from typing import Any, BinaryIO

import numpy as np

from bayes.errors import BayesError
from bayes.kernels.walk import LOW, LOW_BITS
from bayes.labels import label_key
from bayes.model import format1
from bayes.model.calibration import Head
from bayes.model.classes import plain_label
from bayes.model.counts import MOST_ROWS, Counts
from bayes.model.decision import Caps, Curve
from bayes.model.estimate import Estimate, HeldOut, Traits
from bayes.model.phrases import Phrases
from bayes.model.policy import Policy, plain_policy
from bayes.model.refinement import Refinement
from bayes.model.sparse import MOST_CLASSES, Sparse
from bayes.model.state import METHODS, Base, Model
from bayes.model.storage import FORMAT, MOST_INFLATION, VERSION, unpacked_size
from bayes.model.vocabulary import MOST_FEATURES
from bayes.model.weights import Weights
from bayes.text.phrases import Phrase
from bayes.text.walker import MODES, Walker

_LARGEST = 1e9  # no weight comes near it, and sums of such weights cannot overflow


def _require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


class _Reader:
    """Checks everything that it returns, because the kernels check nothing."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive, self.classes = archive, 0

    def has(self, name: str) -> bool:
        return f"{name}.npy" in self.archive.namelist()

    def array(self, name: str, kind: str, dimensions: int = 1) -> np.ndarray:
        # Reading the member whole is what makes zipfile check its CRC.
        member = io.BytesIO(data := self.archive.read(f"{name}.npy"))
        np.lib.format.read_magic(member)
        shape, transposed, dtype = np.lib.format.read_array_header_1_0(member)
        _require(dtype.kind == kind and len(shape) == dimensions and not transposed, name)
        # Unlike np.load, this cannot be talked into asking for more memory than the data fills.
        return np.frombuffer(data, dtype, offset=member.tell()).reshape(shape).copy()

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
        rows = self.per_class(header["rows"], "rows", np.int64, 0)
        common = Sparse.empty(np.int32)
        if self.has("common.keys"):
            common = self.listed_table("common", "u", np.int32, 1)
        return Base(layers, header["method"], rows, self.curve(header["curve"]), common)

    def curve(self, values: Any) -> Curve:
        return Curve(*self.numbers(values, "curve", low=0).tolist())

    def held_out(self) -> HeldOut:
        classes, words = (
            self.numbers(self.array(f"held_out.{name}", "u"), name, np.int32)
            for name in ("classes", "words")
        )
        scores = self.numbers(self.array("held_out.scores", "f", 2), "scores", np.float16)
        known = self.numbers(self.array("held_out.familiarity", "f"), "familiarity", np.float16)
        _require(scores.shape == (len(classes), self.classes) and self.classes > 1, "held-out rows")
        _require(0 < len(classes) == len(words) == len(known), "held-out rows")
        _require(classes.max() < self.classes and np.isfinite(scores).all(), "held-out rows")
        return HeldOut(classes, scores, Traits(known, words))

    def caps(self, header: dict[str, Any]) -> Caps:
        needs, rates = ({int(k): float(v) for k, v in header[name]} for name in ("needs", "rates"))
        _require(all(0 <= k < self.classes and 0 <= v <= 2 for k, v in needs.items()), "threshold")
        _require(all(k in needs and 0 < rate < 1 for k, rate in rates.items()), "cap")
        return Caps(needs, rates, self.per_class(header["shifts"], "cap"), bool(header["proven"]))

    def head(self, header: dict[str, Any], like: Head) -> Head:
        _require(header["slopes"].keys() == like.slopes.keys(), "head")
        *slopes, prior = self.numbers(
            [*header["slopes"].values(), header["prior"]], "head", low=0
        ).tolist()
        bias = self.per_class(header["bias"], "head")
        return Head(
            dict(zip(header["slopes"], slopes, strict=True)),
            bias,
            prior,
            self.curve(header["curve"]),
        )

    def model(self, header: dict[str, Any]) -> Model:
        labels, text = tuple(header["labels"]), header["text"]
        self.classes = classes = len(labels)
        _require(labels == tuple(map(plain_label, labels)), "labels")
        _require(None not in labels and 0 < classes <= MOST_CLASSES, "labels")
        _require(len(set(map(label_key, labels))) == len(set(labels)) == classes, "labels")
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
            m: self.head(header["heads"][m], Head.default(m, classes, base.curve if base else None))
            for m in methods
        }

        estimate = None
        if (stated := header["estimate"]) is not None:
            estimate = Estimate(
                int(stated["correct"]), int(stated["rows"]), float(stated["baseline"])
            )
            _require(
                0 <= estimate.correct <= estimate.rows <= MOST_ROWS and estimate.rows, "estimate"
            )
        phrases = tuple(Phrase(str(text), int(k), float(z)) for text, k, z in header["phrases"])
        _require(all(0 <= phrase.number < classes for phrase in phrases), "class number")
        caps = None if header["caps"] is None else self.caps(header["caps"])
        held_out = self.held_out() if self.has("held_out.scores") else None
        _require(0 < (budget := int(header["max_features"])) <= MOST_FEATURES, "max_features")
        _require(0 < (row_weight := int(header["row_weight"])) <= 1000, "row_weight")
        fillers = tuple(sorted(self.array("fillers", "u").tolist()))
        counts = Counts(table, rows, totals, bool(header["exact"]))
        return Model(
            walker, labels, counts, heads, refinement, base, held_out, estimate,
            str(header["unmeasured"]), Phrases(phrases), caps, fillers, budget, row_weight,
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
            _require(unpacked_size(archive) <= MOST_INFLATION * file.seek(0, 2), "size")
            reader = _Reader(archive)
            header = json.loads(reader.array("header", "u").tobytes())
            if header["format"] != FORMAT:
                raise foreign
            if header["version"] > VERSION:
                raise BayesError(
                    f"{name} was saved by a newer bayes (format {header['version']}; this one "
                    f"reads up to {VERSION}). Upgrade bayes-text."
                )
            _require(header["version"] in (1, VERSION), "version")
            policy = plain_policy(header["class_weight"], header["min_confidence"])
            return reader.model(
                format1.upgrade(header) if header["version"] == 1 else header
            ), policy
    except BayesError:
        raise
    except (
        ArithmeticError, AttributeError, EOFError, LookupError, OSError, RuntimeError, SyntaxError,
        TypeError, ValueError, zipfile.BadZipFile, zlib.error,
    ) as error:  # fmt: skip
        raise BayesError(
            f"{name} is damaged ({error}). Copy it again, or train the model again."
        ) from error
