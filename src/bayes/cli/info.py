"""bayes info"""

from bayes.cli.options import Json, ModelPath, open_model
from bayes.cli.output import inert, print_json, print_table
from bayes.cli.results import file_size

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
    counts = (
        "none (compressed)" if facts["compressed"] else "exact" if facts["exact"] else "not exact"
    )
    lines = {
        "Model": f"{model or 'the ready-made sentiment model'} ({file_size(model or PATH)})",
        "Method": facts["method"],
        "Labels a text": "several" if several else None,
        "Rows": f"{facts['rows']:,}",
        "Features": f"{facts['features']:,}",
        "Counts": counts,
        "Pretrained vectors": "yes" if facts["pretrained"] else None,
        "Tokenizer": facts["tokenizer"],
        "Stop words": f"{len(facts['stopwords']):,}",
        "Dictionary words": f"{len(facts['dictionary']):,}",
        "Label for texts that fit no class": facts["other"],
        "Class weight": facts["class_weight"],
        "Minimum confidence": facts["min_confidence"],
        **{f"Threshold for {c['label']}": c["threshold"] for c in facts["classes"] if not several},
        "Estimated accuracy": classifier.estimate_ or f"unknown, because {facts['no_estimate']}",
    }
    for name, value in lines.items():
        if value is not None:
            print(inert(f"{name}: {value}"))
    print(*map(inert, facts["notes"]), "", sep="\n")
    rows = (
        [
            c["label"],
            f"{c['rows']:,}",
            *([f"{c['threshold']:.3f}"] if several else []),
            ", ".join(c["phrases"][:_PHRASES]),
        ]
        for c in facts["classes"]
    )
    print_table(["class", "rows", *["threshold"] * several, "telling phrases"], rows, words=2)
