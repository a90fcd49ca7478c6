"""How the commands that make a model end."""

from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import TYPE_CHECKING

from bayes.cli import options
from bayes.cli.output import note, progress_bar, tell
from bayes.messages import Message, listing

if TYPE_CHECKING:
    from bayes.answers.measuring.measures import Evaluation
    from bayes.classifier import Classifier
    from bayes.files import Source


def file_size(path: str | Path) -> str:
    size = Path(path).expanduser().stat().st_size
    return f"{size / 1e6:,.2f} MB" if size >= 1e6 else f"{size / 1e3:,.0f} KB"


def save(model: "Classifier", output: str) -> None:
    model.save(output)
    state = model.model_
    saved = Message(
        "cli.saved_several" if state.multi_label else "cli.saved",
        path=output,
        size=file_size(output),
        method=state.recipe.method,
        rows=state.labelled[1],
        n=len(state.labels),
        labels=listing(state.labels),
    )
    note(*model.notes_, saved)


def destination(output: str | None) -> str:
    return Message("cli.into", path=output) if output else ""


def aside(option: str, source: "Source") -> list[str]:
    """The notes on a second file, told apart from those on the data."""
    return [Message("common.about", what=option, note=text) for text in source.notes]


def measure(model: "Classifier", source: "Source") -> "Evaluation":
    with progress_bar(Message("cli.evaluating")) as progress:
        return model.evaluate(options.feed(source.chunks(progress)))


class Trial:
    """A test file, to be measured without the rows that training also has."""

    def __init__(self, source: "Source", threads: int | None) -> None:
        from bayes.evaluation.overlap import Overlap

        self.source = source
        self.overlap = Overlap((batch.texts for batch in source.batches()), threads)

    def show(self, model: "Classifier") -> bool:
        """Print the accuracy, if any row is left to measure it on."""
        overlap = self.overlap
        with progress_bar(Message("cli.evaluating")) as progress:
            batches = overlap.unseen(self.source.chunks(progress))
            labelled = dropwhile(lambda batch: batch[1].null_count == len(batch[1]), batches)
            first = list(islice(labelled, 1))
            spent = not first and (overlap.same or overlap.near)
            result = None if spent else model.evaluate(options.feed(chain(first, labelled)))
        note(*aside("--test", self.source), *(result.notes if result else ()))
        if overlap.same or overlap.near:
            tell(
                Message(
                    "cli.overlap",
                    n=overlap.same + overlap.near,
                    same=overlap.same,
                    near=overlap.near,
                )
            )
        accuracy = str(result) if result else Message("cli.no_test_rows")
        tell(Message("cli.test_accuracy", result=accuracy))
        return bool(result)


def print_estimate(model: "Classifier") -> None:
    if estimate := model.estimate_:
        tell(Message("cli.estimate", estimate=str(estimate)))
    else:
        tell(Message("cli.no_estimate", why=model.model_.unmeasured))


def print_accuracy(model: "Classifier", trial: Trial | None) -> None:
    state = model.model_
    for number, need in state.caps.needs.items() if state.caps else ():
        tell(Message("cli.needs_probability", label=state.labels[number], p=need))
    if not (trial and trial.show(model)):
        print_estimate(model)
