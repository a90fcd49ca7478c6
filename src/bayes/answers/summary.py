"""What a model is and knows, as plain data and as notes."""

from dataclasses import asdict
from typing import Any

from bayes.answers.estimate import decision_of, estimate_of
from bayes.answers.label_decision import LabelDecision
from bayes.errors import listing
from bayes.model.held_out import Estimate
from bayes.model.labelled.classes import Label
from bayes.model.scope import FEWEST_ROWS
from bayes.model.trained import Model

_MOST_NAMED = 5


def _figures(estimate: Estimate) -> dict[str, Any]:
    missed = [{"label": label, **found._asdict()} for label, found in estimate.missed.items()]
    return vars(estimate) | {"interval": estimate.interval, "missed": missed}


def _capped(model: Model) -> list[Label]:
    return [model.labels[number] for number in model.caps.needs] if model.caps else []


def unproven(model: Model) -> list[str]:
    if not model.caps or model.caps.proven:
        return []
    return [
        f"The cap on false positives for {listing(_capped(model))} is unproven: its threshold was "
        "kept, but not measured on the model as it is now. Train again to prove it."
    ]


def cautions(model: Model, class_weight: Any) -> list[str]:
    """What a user must know before trusting the model, each with its remedy."""
    notes, capped, estimate = unproven(model), _capped(model), estimate_of(model, class_weight)
    if model.scope and not model.scope.measured:
        notes.append(
            f"Only texts of unknown words get the label {model.other!r}: it takes {FEWEST_ROWS} "
            "distinct rows to learn what else is out of scope. Add rows, and train again."
        )
    missed = estimate.missed if estimate else {}
    balance = (
        ""
        if class_weight or model.multi_label
        else ", or use --balanced (in Python, class_weight='balanced')"
    )
    remedies: dict[str, list[str]] = {}
    for label, (right, rows) in missed.items():
        remedy = "Allow a higher false-positive rate" if label in capped else "Add rows of each"
        found = f"{right:,} of {rows:,} held-out rows found" if rows else "too rare to hold out"
        remedy += "" if label in capped else balance
        remedies.setdefault(remedy, []).append(f"{listing([label])} ({found})")
    for remedy, named in remedies.items():
        more = f" and {len(named) - _MOST_NAMED:,} more" * (len(named) > _MOST_NAMED)
        notes.append(f"The model mostly misses {', '.join(named[:_MOST_NAMED])}{more}. {remedy}.")
    return notes


def summary(model: Model, policy: dict[str, Any]) -> dict[str, Any]:
    walker, caps = model.walker, model.caps
    phrases, estimate = (
        model.phrases.listed(walker.dictionary),
        estimate_of(model, policy["class_weight"]),
    )
    older = model.compressed.weights if model.compressed else ()
    compressed = sum(len(layer.keys) for layer in older)
    decision, (rows, total) = decision_of(model, policy["class_weight"]), model.labelled
    thresholds = caps.needs if caps else {}
    if isinstance(decision, LabelDecision):
        thresholds = dict(enumerate(decision.thresholds.tolist()))
    return {
        "method": model.recipe.method,
        "multi_label": model.multi_label,
        "other": model.other,
        "pretrained": bool(model.prior) or any(each.prior for each in older),
        "rows": total,
        "features": len(model.counts.once.table.starts) - 1 + compressed,
        "exact": model.exact,
        "compressed": bool(model.compressed),
        **asdict(walker),
        "max_features": model.recipe.max_features,
        **policy,
        "estimate": estimate and _figures(estimate),
        "no_estimate": None if estimate else model.unmeasured,
        "caps_proven": caps and caps.proven,
        "notes": cautions(model, policy["class_weight"]),
        "classes": [
            {
                "label": label,
                "rows": int(rows[number]),
                "threshold": thresholds.get(number),
                "phrases": [phrase.text for phrase in phrases if phrase.number == number],
            }
            for number, label in enumerate(model.labels)
        ],
    }
