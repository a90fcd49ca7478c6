"""bayes evaluate"""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from bayes.cli import options
from bayes.cli.options import (
    ORDINARY,
    USUAL,
    Data,
    Json,
    MinConfidence,
    ModelPath,
    Reading,
    Threads,
    Training,
)
from bayes.cli.output import note, print_json, print_table, progress_bar
from bayes.cli.results import measure
from bayes.errors import BayesError

if TYPE_CHECKING:
    from bayes.answers.metrics import Evaluation

_WIDEST_MATRIX = 12


def evaluate(
    data: Data,
    /,
    *,
    model: ModelPath = None,
    folds: Annotated[int | None, Parameter(metavar="K")] = None,
    min_confidence: MinConfidence = None,
    json: Json = False,
    threads: Threads = None,
    training: Training = USUAL,
    reading: Reading = ORDINARY,
) -> None:
    """Measure a model on labelled texts, or cross-validate on them.

    Parameters
    ----------
    folds
        Train and test on this many parts in turn, instead of using a saved model.
    """
    if folds is not None and model:
        raise BayesError("--folds trains its own models, so it cannot go with --model.")
    if folds is None and training != USUAL:
        raise BayesError("Training options such as --method apply only with --folds.")
    source = options.open_data(data, reading)
    if folds is None:
        result = measure(options.open_model(model, min_confidence, threads), source)
    else:
        from bayes.evaluation.folds import Labelled

        template = training.classifier(min_confidence=min_confidence, threads=threads)
        with progress_bar("Cross-validating") as progress:
            labelled = Labelled.read(options.feed(source.chunks()))
            result = labelled.evaluate(template, folds, progress)
    note(*source.notes, *result.notes)
    if json:
        print_json(result.to_dict())
    else:
        _show(result)


def _show(result: "Evaluation") -> None:
    print(f"Accuracy: {result.headline}")
    print(f"Baseline: {result.baseline:.1%}, by always giving the commonest label")
    print(f"Macro F1: {result.macro_f1:.3f}")
    right = f", with accuracy {result.answered_accuracy:.1%}" if result.answered else ""
    answered = f"{result.answered:,.0f} of {result.rows:,.0f} rows ({result.coverage:.1%})"
    print(f"Answered: {answered}{right}\n")
    print_table(
        ["class", "rows", "precision", "recall", "F1", "false-positive rate"],
        (
            [
                label,
                f"{c.rows:,.0f}",
                f"{c.precision:.1%}",
                f"{c.recall:.1%}",
                f"{c.f1:.3f}",
                f"{c.false_positive_rate:.2%}",
            ]
            for label, c in result.classes.items()
        ),
    )
    labels, matrix = result.labels, result.confusion
    if len(labels) <= _WIDEST_MATRIX:
        print("\nConfusion matrix")
        rows = (
            [label, *(f"{n:,.0f}" for n in row)] for label, row in zip(labels, matrix, strict=True)
        )
        print_table(["true \\ predicted", *labels], rows)
        return
    print("\nCommonest confusions (--json has the whole confusion matrix)")
    wrong = sorted((-matrix[i, j], i, j) for i, j in zip(*matrix.nonzero(), strict=True) if i != j)
    print_table(
        ["true", "rows", "predicted"],
        ([labels[i], f"{-n:,.0f}", labels[j]] for n, i, j in wrong[:15]),
        words=2,
    )
