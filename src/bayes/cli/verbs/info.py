"""bayes info"""

from bayes.cli.options import Json, ModelPath, open_model
from bayes.cli.output import print_json, print_table, tell
from bayes.cli.results import file_size
from bayes.messages import Message

_PHRASES = 12


def info(model: ModelPath = None, *, json: Json = False) -> None:
    """Show a model's classes, sizes, settings, estimated accuracy and most telling phrases."""
    from bayes.ready import PATH

    classifier = open_model(model)
    facts = classifier.info()
    if json:
        print_json(facts)
        return
    several = facts["multi_label"]
    counts = "cli.exact" if facts["exact"] else "cli.inexact"
    ready = Message("common.ready_made")
    lines = {
        "cli.info_model": Message("cli.sized", name=model or ready, size=file_size(model or PATH)),
        "cli.info_method": facts["method"],
        "cli.info_several": several or None,
        "cli.info_rows": facts["rows"],
        "cli.info_features": facts["features"],
        "cli.info_counts": Message("cli.no_counts" if facts["compressed"] else counts),
        "cli.info_pretrained": facts["pretrained"] or None,
        "cli.info_tokenizer": facts["tokenizer"],
        "cli.info_stopwords": len(facts["stopwords"]),
        "cli.info_dictionary": len(facts["dictionary"]),
        "cli.info_other": facts["other"],
        "cli.info_class_weight": facts["class_weight"],
        "cli.info_minimum": facts["min_confidence"],
    }
    tell(*(Message(code, value=value) for code, value in lines.items() if value is not None))
    for c in facts["classes"]:
        if not several and c["threshold"] is not None:
            tell(Message("cli.info_threshold", label=c["label"], value=c["threshold"]))
    why = facts["no_estimate"]
    estimate = Message("cli.unknown", why=why) if why else str(classifier.estimate_)
    tell(Message("cli.estimate", estimate=estimate), *facts["notes"], "")
    rows = (
        [
            c["label"],
            f"{c['rows']:,}",
            *([f"{c['threshold']:.3f}"] if several else []),
            ", ".join(c["phrases"][:_PHRASES]),
        ]
        for c in facts["classes"]
    )
    header = ["cli.class", "cli.rows", *["cli.threshold"] * several, "cli.phrases"]
    print_table(list(map(Message, header)), rows, words=2)
