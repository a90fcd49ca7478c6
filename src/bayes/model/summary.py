"""What a model is and knows, as plain data."""

from dataclasses import asdict
from typing import Any

from bayes.model.state import Model


def summary(model: Model, policy: dict[str, Any]) -> dict[str, Any]:
    phrases = model.phrases.listed(model.walker.dictionary)
    estimate = model.estimate
    compressed = sum(len(layer.keys) for layer in model.base.layers) if model.base else 0
    return {
        "method": model.method,
        "rows": int(model.rows.sum()),
        "features": len(model.counts.table.starts) - 1 + compressed,
        "exact": model.exact,
        "compressed": bool(model.base),
        **asdict(model.walker),
        "max_features": model.budget,
        **policy,
        "estimate": estimate
        and {"accuracy": estimate.accuracy, "interval": estimate.interval, **asdict(estimate)},
        "classes": [
            {
                "label": label,
                "rows": int(model.rows[number]),
                "threshold": model.thresholds.get(number),
                "phrases": [phrase.text for phrase in phrases if phrase.number == number],
            }
            for number, label in enumerate(model.labels)
        ],
    }
