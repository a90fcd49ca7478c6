"""Train and predict on a running Dask cluster. docs/cluster.md describes it."""

from importlib.util import find_spec

from bayes.errors import BayesError

if not find_spec("distributed"):
    raise BayesError('A cluster needs Dask. In the checkout, run: pip install ".[cluster]"')

from bayes.cluster.frames import fit, predict

__all__ = ["fit", "predict"]
