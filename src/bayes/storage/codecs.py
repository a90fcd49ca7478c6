"""How each source of scores is written, and read back."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bayes.model.sources import Compressed, NaiveBayes, Source, Svm
from bayes.storage.archive import (
    Arrays,
    Header,
    Reader,
    counts_parts,
    layer_arrays,
    require,
    table_arrays,
)


class Codec(NamedTuple):
    write: Callable[[Any], tuple[Header, Arrays]]
    read: Callable[[Header, Reader], Source]


def _write_svm(svm: Svm) -> tuple[Header, Arrays]:
    return {"intercept": svm.intercept}, table_arrays("svm", svm.table)


def _read_svm(header: Header, reader: Reader) -> Svm:
    intercept = reader.per_class(header["intercept"], "intercept")
    return Svm(reader.table("svm", False), intercept, reader.multi_label)


def _write_compressed(source: Compressed) -> tuple[Header, Arrays]:
    header, arrays = counts_parts("common", source.counts)
    arrays = arrays if len(source.counts.once.table) else {}
    for number, layer in enumerate(source.weights):
        arrays |= layer_arrays(f"layer{number}", layer)
    layers = [{"bias": w.bias, "floor": w.floor, "coverage": w.coverage} for w in source.weights]
    return header | {"layers": layers}, arrays


def _read_compressed(header: Header, reader: Reader) -> Compressed:
    layers = tuple(reader.layer(f"layer{at}", each) for at, each in enumerate(header["layers"]))
    require(layers, "layers")
    return Compressed(layers, reader.counts("common", header, exact=False))


CODECS = {
    "counts": Codec(lambda _: ({}, {}), lambda *_: NaiveBayes()),  # every model saves its counts
    "svm": Codec(_write_svm, _read_svm),
    "compressed": Codec(_write_compressed, _read_compressed),
}
