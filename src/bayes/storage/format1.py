"""Read format 1, by restating its header as format 2's. Its arrays differ only in one name."""

import numpy as np

from bayes.model.heads.head import FEWEST_ROWS, STRAIGHT
from bayes.model.heads.held_out import NOT_MEASURED
from bayes.model.labelled.policy import class_shifts
from bayes.model.trained import Model
from bayes.storage import format2
from bayes.storage.archive import Header, Reader

# What the first release trained with. Today's defaults may move on; these may not.
_RECIPE = {
    "smoothing": 0.5, "idf_power": 1.2, "floor": 1.0,
    "factors": [1.0, 0.9, 0.55, 1.0, 0.9, 0.5, 1.0, 0.8],
    "very_large": 2**53,
    "cost": 1.5, "update_cost": 1.5, "epochs": 4, "bias_pace": 0.03, "firmness": 2.0,
    "common_share": 0.04, "pretrained": True,
}  # fmt: skip


def _head(head: Header, factor: float) -> Header:
    slopes = {name: slope * factor for name, slope in head["slopes"].items() if name != "base"}
    if "base" in head["slopes"]:
        slopes["compressed"] = head["slopes"]["base"]
    if "margins" in slopes and len(head["bias"]) == 2:  # only the second class had a margin
        slopes["margins"] /= 2
    bias = [each * factor for each in head["bias"]]
    return {"slopes": slopes, "bias": bias, "prior": head["prior"] * factor, "curve": STRAIGHT}


def read_model(header: Header, reader: Reader) -> Model:
    base, heads, own = header["base"], header["heads"], np.array(header["rows"])
    rows = -(-own // max(header["row_weight"], 1)) + np.array(base["rows"] if base else 0)
    sources: Header = {"counts": {}} if heads else {}
    if header["intercept"] is not None:
        sources["svm"] = {"intercept": header["intercept"]}
    method = "nbsvm" if "svm" in sources else "nb" if heads else base["method"]
    if base:
        sources["compressed"] = base
        heads = heads or {method: {"slopes": {"base": 1}, "bias": 0 * own, "prior": 0}}
    # On a compressed model, rows of one class counted for less the more they were.
    taught = np.flatnonzero(own)
    one_class = base and len(taught) == 1 and base["rows"][taught[0]]
    factor = min(1, (10 / float(own.sum())) ** 0.75) if one_class else 1
    # The estimate took no account of later changes, caps, class weights or how rows were chosen.
    stated, needs, weights = header["estimate"], dict(header["thresholds"]), header["class_weight"]
    estimate = None
    if (
        stated
        and stated["rows"] >= FEWEST_ROWS
        and not (stated["stale"] or needs or weights or base)
    ):
        accuracy, baseline = (
            stated["correct"] / stated["rows"],
            float(rows.max() / max(rows.sum(), 1)),
        )
        estimate = {"accuracy": accuracy, "rows": stated["rows"], "baseline": baseline}
    shifts = class_shifts(header["labels"], rows, weights)
    reader.members = {n.replace("refinement", "svm"): m for n, m in reader.members.items()}
    restated = {
        "recipe": _RECIPE | {"method": method, "max_features": header["max_features"]},
        "sources": sources,
        "heads": {name: _head(head, factor) for name, head in heads.items()},
        "estimate": estimate,
        "unmeasured": NOT_MEASURED,
        "even_fillers": bool(base),  # only the ready-made model had any
        "caps": {"needs": needs, "rates": {}, "shifts": shifts, "proven": False} if needs else None,
    }
    return format2.read_model(header | restated, reader)
