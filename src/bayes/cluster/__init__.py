"""Train, predict and list opinions on a running Dask cluster. docs/cluster.md describes it."""

from importlib.util import find_spec

from bayes.errors import BayesError
from bayes.messages import Message

if not find_spec("distributed"):
    raise BayesError(Message("cluster.no_dask"))

from bayes.cluster.frames import fit, opinions, predict

__all__ = ["fit", "opinions", "predict"]
