"""An evaluation, or a comparison of two, for the terminal."""

from bayes.answers.curves import shortlist
from bayes.answers.measures import Evaluation
from bayes.cli.output import one_line, print_table
from bayes.evaluation.comparison import Comparison
from bayes.evaluation.paired import Difference

_WIDEST_MATRIX, _MOST_CHANGES, _LONGEST_TEXT = 12, 5, 120


def _figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def show(result: Evaluation) -> None:
    print(f"Accuracy: {result.headline}")
    print(f"Baseline: {result.baseline:.1%}, by always giving the commonest label")
    print(f"Macro F1: {result.macro_f1:.3f}")
    if result.curves.classes:
        print(f"ROC AUC: {result.roc_auc:.3f}")
        print(f"Average precision: {result.average_precision:.3f}")
    right = f", with accuracy {result.answered_accuracy:.1%}" if result.answered else ""
    answered = f"{result.answered:,.0f} of {result.rows:,.0f} rows ({result.coverage:.1%})"
    print(f"Answered: {answered}{right}\n")
    _show_classes(result)
    _show_confusion(result)
    if cutoffs := shortlist(result.curves.coverage):
        print("\nCoverage against accuracy")
        print_table(
            ["--min-confidence", "answered", "coverage", "accuracy"],
            (
                [
                    f"{c.min_confidence:g}",
                    f"{c.rows:,.0f}",
                    f"{c.coverage:.1%}",
                    f"{c.accuracy:.1%}",
                ]
                for c in cutoffs
            ),
        )


def _show_classes(result: Evaluation) -> None:
    print_table(
        ["class", "rows", "precision", "recall", "F1", "false-positive rate", "ROC AUC", "AP"],
        (
            [
                label,
                f"{c.rows:,.0f}",
                f"{c.precision:.1%}",
                f"{c.recall:.1%}",
                f"{c.f1:.3f}",
                f"{c.false_positive_rate:.2%}",
                _figure(c.roc_auc),
                _figure(c.average_precision),
            ]
            for label, c in result.classes.items()
        ),
    )


def _show_confusion(result: Evaluation) -> None:
    labels, matrix = result.labels, result.confusion
    if len(labels) <= _WIDEST_MATRIX:
        print("\nConfusion matrix")
        rows = (
            [label, *(f"{n:,.0f}" for n in row)] for label, row in zip(labels, matrix, strict=True)
        )
        print_table(["true \\ predicted", *labels], rows)
        return
    print("\nCommonest confusions (--json has the whole confusion matrix)")
    print_table(
        ["true", "rows", "predicted"],
        ([labels[i], f"{n:,.0f}", labels[j]] for i, j, n in result.commonest_confusions()),
        words=2,
    )


def _verdict(name: str, difference: Difference) -> str:
    low, high = (100 * limit for limit in difference.interval)
    p = "p < 0.001" if difference.p_value < 0.001 else f"p = {difference.p_value:.3f}"
    meaning = "B is better" if low > 0 else "A is better" if high < 0 else "This could be chance"
    return (
        f"Difference in {name}, B - A: {100 * difference.value:+.2f} points "
        f"(95% interval {low:+.2f} to {high:+.2f}, {p}). {meaning}."
    )


def show_comparison(both: Comparison, first: str, second: str) -> None:
    print(f"A: {one_line(first)}\nB: {one_line(second)}\n")
    figures = [
        ("accuracy", "accuracy", ".2%"),
        ("macro F1", "macro_f1", ".3f"),
        ("ROC AUC", "roc_auc", ".3f"),
        ("average precision", "average_precision", ".3f"),
        ("answered", "coverage", ".2%"),
    ]
    print_table(
        [f"on {both.a.rows:,.0f} rows", "A", "B"],
        (
            [title, *(_figure(getattr(each, name), form) for each in (both.a, both.b))]
            for title, name, form in figures
        ),
    )
    print(f"\n{_verdict('accuracy', both.difference)}")
    print(f"Rows that only A has right: {both.only_a:,.0f}; only B: {both.only_b:,.0f}")
    changes = list(both.classes.items())
    for title, found in [
        ("gained", [pair for pair in changes if pair[1].change > 0]),
        ("lost", [pair for pair in reversed(changes) if pair[1].change < 0]),
    ]:
        most = f", and these {_MOST_CHANGES} the most" * (len(found) > _MOST_CHANGES)
        print(f"\nClasses that {title} with B: {len(found) or 'none'}{most}")
        if found:
            print_table(
                ["class", "rows", "F1 of A", "F1 of B", "change"],
                (
                    [label, f"{c.rows:,.0f}", f"{c.a:.3f}", f"{c.b:.3f}", f"{c.change:+.3f}"]
                    for label, c in found[:_MOST_CHANGES]
                ),
            )
    for side, examples in zip("AB", both.examples.values(), strict=True):
        if examples:
            print(f"\nTexts that only {side} has right")
        for each in examples:
            text = one_line(each.text)
            print(f"  {text[:_LONGEST_TEXT]}{'…' * (len(text) > _LONGEST_TEXT)}")
            print(f"    {one_line(f'true: {each.truth}; A: {each.a}; B: {each.b}')}")
