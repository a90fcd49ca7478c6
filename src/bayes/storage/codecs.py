"""How each source of scores is written, and read back."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bayes.model.sources import Compressed, NaiveBayes, Prior, Source, Svm
from bayes.model.vectors.moments import Moments
from bayes.model.vectors.seeds import Seeds
from bayes.storage.archive import (
    Arrays,
    Header,
    Reader,
    counts_parts,
    layer_arrays,
    numbers,
    prior_arrays,
    require,
    table_arrays,
    whole,
)


class Codec(NamedTuple):
    write: Callable[[Any], tuple[Header, Arrays]]
    read: Callable[[Header, Reader], Source]


def _write_svm(svm: Svm) -> tuple[Header, Arrays]:
    return {"intercept": svm.intercept}, table_arrays("svm", svm.table)


def _read_svm(header: Header, reader: Reader) -> Svm:
    intercept = reader.per_class(header["intercept"], "intercept")
    return Svm(reader.table("svm", False), intercept, reader.multi_label)


def _moments_arrays(name: str, moments: Moments) -> Arrays:
    sums = np.vstack([moments.sums, np.triu(moments.scatter)]).astype(np.float32)
    return {f"{name}.rows": moments.rows, f"{name}.moments": sums}


def _read_moments(name: str, reader: Reader) -> Moments:
    rows = numbers(reader.array(f"{name}.rows", "f"), name, low=0)
    stacked = numbers(reader.array(f"{name}.moments", "f", 2), name)
    sums, scatter = np.split(stacked, [reader.classes + 1])
    require(len(rows) == reader.classes + 1 and scatter.shape == (sums.shape[1],) * 2, name)
    return Moments(rows, sums, scatter + np.triu(scatter, 1).T)


def _write_prior(prior: Prior) -> tuple[Header, Arrays]:
    header: Header = {"checksum": prior.checksum, "seeds": None}
    arrays = prior_arrays("prior", prior.weights) | _moments_arrays("prior", prior.moments)
    if seeds := prior.seeds:
        header["seeds"] = {"texts": seeds.texts}
        arrays |= _moments_arrays("seeds", seeds.moments)
    return header, arrays


def _read_prior(header: Header, reader: Reader) -> Prior:
    moments, seeds = _read_moments("prior", reader), None
    if (own := header["seeds"]) is not None:
        seeds = Seeds(_read_moments("seeds", reader), whole(own["texts"], "seeds"))
        require(seeds.moments.scatter.shape == moments.scatter.shape, "seeds")
        require(not reader.multi_label, "seeds")
    return Prior(
        reader.prior("prior"), moments, whole(header["checksum"], "prior", 0, 2**64), seeds
    )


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
    "prior": Codec(_write_prior, _read_prior),
    "compressed": Codec(_write_compressed, _read_compressed),
}
