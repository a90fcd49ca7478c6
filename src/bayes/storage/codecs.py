"""How each source of scores is written, and read back."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bayes.model.sources import Compressed, NaiveBayes, Source, Svm
from bayes.model.table import Sparse
from bayes.storage.archive import Arrays, Header, Reader, layer_arrays, require, table_arrays


class Codec(NamedTuple):
    write: Callable[[Any], tuple[Header, Arrays]]
    read: Callable[[Header, Reader], Source]


def _write_svm(svm: Svm) -> tuple[Header, Arrays]:
    return {"intercept": svm.intercept}, table_arrays("svm", svm.table)


def _read_svm(header: Header, reader: Reader) -> Svm:
    return Svm(reader.table("svm", False), reader.per_class(header["intercept"], "intercept"))


def _write_compressed(source: Compressed) -> tuple[Header, Arrays]:
    arrays = table_arrays("common", source.common) if len(source.common) else {}
    for number, layer in enumerate(source.weights):
        arrays |= layer_arrays(f"layer{number}", layer)
    layers = [{"bias": w.bias, "floor": w.floor, "coverage": w.coverage} for w in source.weights]
    return {"rows": source.rows, "layers": layers}, arrays


def _read_compressed(header: Header, reader: Reader) -> Compressed:
    layers = tuple(reader.layer(f"layer{at}", each) for at, each in enumerate(header["layers"]))
    require(layers, "layers")
    counted = "common.keys" in reader.members
    common = reader.table("common", True) if counted else Sparse.empty(np.int32)
    return Compressed(layers, reader.per_class(header["rows"], "rows", np.int64, 0), common)


CODECS = {
    "counts": Codec(lambda _: ({}, {}), lambda *_: NaiveBayes()),  # every model saves its counts
    "svm": Codec(_write_svm, _read_svm),
    "compressed": Codec(_write_compressed, _read_compressed),
}
