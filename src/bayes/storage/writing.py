"""Write the model file: a NumPy .npz archive with a JSON header."""

import io
import json
import zipfile
from dataclasses import asdict
from typing import Any, BinaryIO

import numpy as np

from bayes.errors import BayesError
from bayes.messages import Message
from bayes.model.labelled.policy import Policy
from bayes.model.table import find
from bayes.model.trained import Model
from bayes.storage.archive import counts_parts, narrow, numbers
from bayes.storage.codecs import CODECS

FORMAT, VERSION = "bayes-model", 2
_MOST_DEFLATED = 3 << 20  # bytes: a larger model would take long to save
MOST_INFLATION = 50  # unpacked size over file size, past which a file is refused


def _readable(array: np.ndarray) -> np.ndarray:
    """Weights at the reader's limit can grow past it, and must not replace a file that opens."""
    try:
        return numbers(array, "weights", array.dtype.type) if array.dtype.kind == "f" else array
    except ValueError:
        raise BayesError(Message("model.overgrown")) from None


def write(file: BinaryIO, model: Model, policy: Policy, deflate: bool = True) -> None:
    """Without `deflate` it is larger and much quicker, for a file that is read at once."""
    sources = {name: CODECS[name].write(source) for name, source in model.sources.items()}
    rows, counts = counts_parts("counts", model.counts)
    header = {
        "format": FORMAT,
        "version": VERSION,
        "recipe": asdict(model.recipe),
        "text": asdict(model.walker),
        "labels": model.labels,
        **rows,
        "exact": model.counts.exact,
        "row_weight": model.row_weight,
        "sources": {name: own for name, (own, _) in sources.items()},
        "heads": {name: asdict(head) for name, head in model.heads.items()},
        "estimate": model.stated and asdict(model.stated),
        "unmeasured": model.unmeasured,
        "caps": model.caps and asdict(model.caps),
        **({"scope": asdict(model.scope)} if model.scope else {}),
        **({} if model.topic_words is None else {"topic_words": model.topic_words}),
        **({"even_fillers": True} if model.even_fillers else {}),
        **policy,
        "phrases": model.phrases.listed(model.walker.dictionary),
    }
    text = json.dumps(header, default=lambda array: _readable(array).tolist())
    arrays: dict[str, Any] = {
        "header": np.frombuffer(text.encode(), np.uint8),
        "fillers": np.array(model.fillers, np.uint64),
        **counts,
        **{name: _readable(array) for _, own in sources.values() for name, array in own.items()},
    }
    if model.svm and "svm.gaps" in arrays:  # its keys are usually among those of the counts
        places, counted = find(model.counts.table.keys, model.svm.table.keys)
        if counted.all():
            del arrays["svm.gaps"]
            marks = np.bincount(places, minlength=len(model.counts.table.starts) - 1)
            arrays["svm.counted"] = np.packbits(marks > 0)
    if model.held_out:
        arrays |= {f"held_out.{name}": narrow(each) for name, each in vars(model.held_out).items()}
    small = sum(array.nbytes for array in arrays.values()) <= _MOST_DEFLATED
    if deflate and (model.compressed or small):
        np.savez_compressed(draft := io.BytesIO(), **arrays)
        if unpacked_size(zipfile.ZipFile(draft)) <= MOST_INFLATION * len(draft.getbuffer()):
            file.write(draft.getbuffer())
            return
    np.savez(file, **arrays)


def as_bytes(model: Model, policy: Policy) -> bytes:
    write(file := io.BytesIO(), model, policy)
    return file.getvalue()


def unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())
