"""bayes classify"""

from dataclasses import asdict

from bayes.cli.options import (
    Json,
    MinConfidence,
    ModelPath,
    NoNeutral,
    Top,
    open_model,
    refuse_files,
)
from bayes.cli.output import one_line, print_json, speech
from bayes.messages import reason, say


def classify(
    texts: list[str],
    /,
    *,
    model: ModelPath = None,
    no_neutral: NoNeutral = False,
    min_confidence: MinConfidence = None,
    top: Top = 1,
    json: Json = False,
) -> None:
    """Label texts typed on the command line.

    Parameters
    ----------
    texts
        One or more texts, each in quotes if it has spaces.
    """
    refuse_files(texts)
    answers = list(
        zip(
            texts,
            open_model(model, min_confidence, no_neutral=no_neutral).classify_many(texts),
            strict=True,
        )
    )
    if json:
        print_json([
            {"text": text, **asdict(answer), **({"top": answer.top(top)} if top != 1 else {})}
            for text, answer in answers
        ])  # fmt: skip
        return
    for text, answer in answers:
        # The labels given share a pair of cells. With --top, each runner-up has its own.
        ranked = [label for label, _ in answer.top(top)]
        groups = [answer.labels, *([k] for k in ranked if k not in answer.labels and top > 1)]
        cells = [
            "|".join(parts) or "-"
            for labels in groups
            for parts in (
                map(str, labels),
                (f"{min(max(answer.probabilities[k], 0.001), 0.999):.3f}" for k in labels),
            )
        ]
        if answer.reason:
            cells = ["?", say(reason(answer.reason), speech.results)]
        print(*map(one_line, [*cells, text]), sep="\t")
