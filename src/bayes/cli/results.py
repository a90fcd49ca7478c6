"""How the commands that make a model end."""

from pathlib import Path
from typing import TYPE_CHECKING

from bayes.cli.options import labelled_batches
from bayes.cli.output import inert, note, progress_bar
from bayes.errors import listing

if TYPE_CHECKING:
    from bayes.classifier import Classifier
    from bayes.files import Source
    from bayes.model.metrics import Evaluation


def file_size(path: str | Path) -> str:
    size = Path(path).expanduser().stat().st_size
    return f"{size / 1e6:,.2f} MB" if size >= 1e6 else f"{size / 1e3:,.0f} KB"


def save(model: "Classifier", output: str) -> None:
    model.save(output)
    state = model.model_
    note(
        *model.notes_,
        f"Saved {output} ({file_size(output)}): {state.method}, {state.rows.sum():,} rows, "
        f"{len(state.labels):,} classes ({listing(state.labels)}).",
    )


def aside(option: str, source: "Source") -> list[str]:
    """The notes on a second file, told apart from those on the data."""
    return [f"{option}: {text}" for text in source.notes]


def measure(model: "Classifier", source: "Source") -> "Evaluation":
    with progress_bar("Evaluating") as progress:
        return model.evaluate_batches(labelled_batches(source, progress))


def print_accuracy(model: "Classifier", test: "Source | None") -> None:
    for number, need in model.model_.thresholds.items():
        print(inert(f"{model.model_.labels[number]} needs a probability of {need:.4f}."))
    if test:
        result = measure(model, test)
        note(*aside("--test", test), *result.notes)
        print(f"Test accuracy: {result}")
    elif model.estimate_:
        print(f"Estimated accuracy: {model.estimate_}")
    else:
        print("There are too few distinct rows to estimate the accuracy.")
