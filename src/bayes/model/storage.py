"""Write the model file: a NumPy .npz archive with a JSON header. See docs/model-file.md."""

import io
import json
import zipfile
from dataclasses import asdict
from typing import Any, BinaryIO

import numpy as np

from bayes.kernels.walk import LOW_BITS
from bayes.model.policy import Policy
from bayes.model.sparse import Sparse
from bayes.model.state import Model
from bayes.model.weights import Weights

FORMAT, VERSION = "bayes-model", 2
MOST_INFLATION = 50  # unpacked size over file size, past which a file is refused

Arrays = dict[str, np.ndarray]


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
    counts, refinement, base, caps = model.counts, model.refinement, model.base, model.caps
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
            "curve": base.curve,
            "layers": [
                {"bias": layer.bias.tolist(), "floor": layer.floor, "coverage": layer.coverage}
                for layer in base.layers
            ],
        },
        "estimate": model.stated and asdict(model.stated),
        "unmeasured": model.unmeasured,
        "caps": caps and {
            "needs": sorted(caps.needs.items()),
            "rates": sorted(caps.rates.items()),
            "shifts": caps.shifts.tolist(),
            "proven": caps.proven,
        },
        **policy,
        "phrases": model.phrases.listed(model.walker.dictionary),
    }  # fmt: skip
    arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    arrays["fillers"] = np.array(model.fillers, np.uint64)
    if held := model.held_out:
        columns = {"classes": held.classes, "scores": held.scores, **held.traits._asdict()}
        arrays |= {f"held_out.{name}": _narrow(column) for name, column in columns.items()}
    tables = {"counts": counts.table} | ({"refinement": refinement.table} if refinement else {})
    tables |= {"common": base.common} if base and len(base.common) else {}
    for name, table in tables.items():
        keys = table.keys
        arrays |= {f"{name}.keys": keys, f"{name}.values": _narrow(table.values)}
        arrays |= _table_arrays(name, table, keys)
    for number, layer in enumerate(base.layers if base else ()):
        arrays |= _layer_arrays(f"layer{number}", layer)
    if base:
        np.savez_compressed(packed := io.BytesIO(), **arrays)
        if unpacked_size(zipfile.ZipFile(packed)) <= MOST_INFLATION * len(packed.getbuffer()):
            file.write(packed.getbuffer())
            return
    np.savez(file, **arrays)


def as_bytes(model: Model, policy: Policy) -> bytes:
    write(file := io.BytesIO(), model, policy)
    return file.getvalue()


def unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())
