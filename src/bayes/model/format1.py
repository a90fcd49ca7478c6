"""Read format 1 by rewriting its header as today's. Its arrays need no change."""

from typing import Any

import numpy as np

from bayes.model.calibration import FEWEST_ROWS
from bayes.model.decision import STRAIGHT
from bayes.model.estimate import NOT_MEASURED
from bayes.model.policy import class_shifts


def _head(head: dict[str, Any], factor: float) -> dict[str, Any]:
    slopes = {name: s * (1 if name == "base" else factor) for name, s in head["slopes"].items()}
    bias = [each * factor for each in head["bias"]]
    return {"slopes": slopes, "bias": bias, "prior": head["prior"] * factor, "curve": STRAIGHT}


def upgrade(header: dict[str, Any]) -> dict[str, Any]:
    base, own = header["base"], np.array(header["rows"])
    rows = -(-own // max(header["row_weight"], 1)) + np.array(base["rows"] if base else 0)
    # On a compressed model, rows of one class counted for less the more they were.
    taught = np.flatnonzero(own)
    one_class = base and len(taught) == 1 and base["rows"][taught[0]]
    factor = min(1, (10 / float(own.sum())) ** 0.75) if one_class else 1
    # The estimate took no account of later changes, caps, class weights or how rows were chosen.
    estimate, needs, weights = header["estimate"], header["thresholds"], header["class_weight"]
    holds = estimate and not (estimate["stale"] or needs or weights or base)
    holds = holds and estimate["rows"] >= FEWEST_ROWS
    shifts = class_shifts(header["labels"], rows, weights).tolist()
    return header | {
        "heads": {name: _head(head, factor) for name, head in header["heads"].items()},
        "base": base and base | {"curve": STRAIGHT},
        "estimate": estimate | {"baseline": rows.max() / max(rows.sum(), 1)} if holds else None,
        "unmeasured": NOT_MEASURED,
        "caps": {"needs": needs, "rates": [], "shifts": shifts, "proven": False} if needs else None,
    }
