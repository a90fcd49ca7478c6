"""bayes explain"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from bayes.cli.options import Json, MinConfidence, ModelPath, NoNeutral, open_model, refuse_files
from bayes.cli.output import inert, print_json, print_table, tell
from bayes.messages import Message

if TYPE_CHECKING:
    from bayes.answers.explanation import Explanation

_MOST_SPANS = 20


def explain(
    text: str,
    /,
    *,
    model: ModelPath = None,
    no_neutral: NoNeutral = False,
    label: Annotated[str | None, Parameter(metavar="LABEL")] = None,
    min_confidence: MinConfidence = None,
    json: Json = False,
) -> None:
    """Show which parts of a text speak for its label, and which against.

    Parameters
    ----------
    text
        The text, in quotes if it has spaces.
    label
        The label to explain. Default: the one that the text gets, or each if it gets several.
    """
    refuse_files([text])
    classifier = open_model(model, min_confidence, no_neutral=no_neutral)
    why = classifier.explain(text, label)
    if json:
        print_json(asdict(why) | {"log_odds": why.log_odds})
        return
    _show(why)
    for other in why.prediction.labels if label is None else ():
        if other != why.label:
            print()
            _show(classifier.explain(text, other))


def _show(why: "Explanation") -> None:
    from rich.console import Console
    from rich.text import Text

    coloured = Text()
    for piece, weight, strength in why.parts():
        colour = "blue" if weight > 0 else "dark_orange underline"
        coloured.append(
            inert(piece),
            "" if strength < 0.1 else colour if strength < 0.5 else f"bold reverse {colour}",
        )
    tell(why.summary)
    Console(soft_wrap=True).print(coloured)
    ranked = sorted(why.spans, key=lambda span: -abs(span.weight))
    rows = [(span.text, span.weight) for span in ranked[:_MOST_SPANS]]
    if rest := ranked[_MOST_SPANS:]:
        rows.append((Message("cli.more_spans", n=len(rest)), sum(span.weight for span in rest)))
    rows += [(Message("cli.bias"), why.bias), (Message("cli.log_odds"), why.log_odds)]
    print()
    print_table(
        [Message("cli.span"), Message("cli.weight_for", label=why.label)],
        ([name, f"{weight:+.2f}"] for name, weight in rows),
    )
