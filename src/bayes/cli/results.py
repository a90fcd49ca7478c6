"""How the commands that make a model end."""

from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import TYPE_CHECKING

from bayes.cli import options
from bayes.cli.output import inert, note, progress_bar
from bayes.errors import listing

if TYPE_CHECKING:
    from bayes.answers.measures import Evaluation
    from bayes.classifier import Classifier
    from bayes.files import Source


def file_size(path: str | Path) -> str:
    size = Path(path).expanduser().stat().st_size
    return f"{size / 1e6:,.2f} MB" if size >= 1e6 else f"{size / 1e3:,.0f} KB"


def save(model: "Classifier", output: str) -> None:
    model.save(output)
    state = model.model_
    kind = "labels, several a text" if state.multi_label else "classes"
    note(
        *model.notes_,
        f"Saved {output} ({file_size(output)}): {state.recipe.method}, "
        f"{state.labelled[1]:,} rows, {len(state.labels):,} {kind} ({listing(state.labels)}).",
    )


def aside(option: str, source: "Source") -> list[str]:
    """The notes on a second file, told apart from those on the data."""
    return [f"{option}: {text}" for text in source.notes]


def measure(model: "Classifier", source: "Source") -> "Evaluation":
    with progress_bar("Evaluating") as progress:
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
        with progress_bar("Evaluating") as progress:
            batches = overlap.unseen(self.source.chunks(progress))
            labelled = dropwhile(lambda batch: batch[1].null_count == len(batch[1]), batches)
            first = list(islice(labelled, 1))
            spent = not first and (overlap.same or overlap.near)
            result = None if spent else model.evaluate(options.feed(chain(first, labelled)))
        note(*aside("--test", self.source), *(result.notes if result else ()))
        if overlap.same or overlap.near:
            print(
                f"Overlap: {overlap.same + overlap.near:,} of the test rows are left out, because "
                f"{overlap.same:,} are also training rows and {overlap.near:,} are near copies."
            )
        print(f"Test accuracy: {result or 'unknown, because no test row is left'}")
        return bool(result)


def print_estimate(model: "Classifier") -> None:
    if estimate := model.estimate_:
        print(inert(f"Estimated accuracy: {estimate}"))
    else:
        print(
            f"The accuracy cannot be estimated: {model.model_.unmeasured}. "
            "Measure it on other labelled rows, with bayes evaluate."
        )


def print_accuracy(model: "Classifier", trial: Trial | None) -> None:
    state = model.model_
    for number, need in state.caps.needs.items() if state.caps else ():
        print(inert(f"{state.labels[number]} needs a probability of {need:.4f}."))
    if not (trial and trial.show(model)):
        print_estimate(model)
