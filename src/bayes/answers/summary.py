"""What a model is and knows, as plain data and as notes."""

from dataclasses import asdict
from typing import Any

from bayes.answers.estimate import decision_of, estimate_of
from bayes.answers.label_decision import LabelDecision
from bayes.messages import Message, commas, listing, reason
from bayes.model.heads.held_out import Estimate
from bayes.model.heads.scope import FEWEST_ROWS
from bayes.model.labelled.classes import Label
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
    return [Message("model.cap_unproven", labels=listing(_capped(model)))]


def cautions(model: Model, class_weight: Any) -> list[str]:
    """What a user must know before trusting the model, each with its remedy."""
    notes, capped, estimate = unproven(model), _capped(model), estimate_of(model, class_weight)
    if model.scope and not model.scope.measured:
        notes.append(Message("model.scope_unmeasured", label=model.other, rows=FEWEST_ROWS))
    missed = estimate.missed if estimate else {}
    balanced = class_weight or model.multi_label
    add_rows = "model.add_rows" if balanced else "model.add_rows_or_balance"
    remedies: dict[str, list[str]] = {}
    for label, (right, rows) in missed.items():
        code = "model.found" if rows else "model.too_rare"
        remedy = "model.allow_more" if label in capped else add_rows
        remedies.setdefault(remedy, []).append(Message(code, label=label, right=right, rows=rows))
    for remedy, named in remedies.items():
        labels = commas(named, _MOST_NAMED)
        notes.append(Message("model.misses", labels=labels, remedy=Message(remedy)))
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
        "no_estimate": None if estimate else reason(model.unmeasured),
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
