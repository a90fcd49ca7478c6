"""An evaluation, or a comparison of two, for the terminal."""

from bayes.answers.curves import shortlist
from bayes.answers.measures import Evaluation
from bayes.cli.output import one_line, print_table
from bayes.evaluation.comparison import Comparison
from bayes.evaluation.paired import Difference

_WIDEST_MATRIX, _MOST_CHANGES, _LONGEST_TEXT, _MOST_LABELS = 12, 5, 120, 100


def _figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def show(result: Evaluation) -> None:
    several = result.multi_label
    if several:
        print(f"Micro F1: {result.micro_f1:.3f}\nMacro F1: {result.macro_f1:.3f}")
    print(f"{'Exact matches' if several else 'Accuracy'}: {result.headline}")
    commonest = "set of labels" if several else "label"
    print(f"Baseline: {result.baseline:.1%}, by always giving the commonest {commonest}")
    if not several:
        print(f"Macro F1: {result.macro_f1:.3f}")
    if result.curves.classes:
        print(f"ROC AUC: {result.roc_auc:.3f}")
        print(f"Average precision: {result.average_precision:.3f}")
    name = "exact matches" if several else "accuracy"
    right = f", with {name} {result.answered_accuracy:.1%}" if result.answered else ""
    answered = f"{result.answered:,.0f} of {result.rows:,.0f} rows ({result.coverage:.1%})"
    print(f"Answered: {answered}{right}\n")
    _show_classes(result)
    if not several:
        _show_confusion(result)
    _show_cutoffs(result)


def _show_cutoffs(result: Evaluation) -> None:
    names = ["precision", "recall"] if result.multi_label else ["accuracy"]
    if cutoffs := shortlist(result.curves.coverage):
        print(f"\nCoverage against {' and '.join(names)}")
        print_table(
            ["--min-confidence", "answered", "coverage", *names],
            (
                [
                    f"{each.min_confidence:g}",
                    f"{each.rows:,.0f}",
                    *(f"{getattr(each, name):.1%}" for name in ["coverage", *names]),
                ]
                for each in cutoffs
            ),
        )


def _show_classes(result: Evaluation) -> None:
    classes = list(result.classes.items())
    if result.multi_label and len(classes) > _MOST_LABELS:
        print(f"The {_MOST_LABELS} commonest labels (--json has all {len(classes):,})")
        classes = sorted(classes, key=lambda pair: -pair[1].rows)[:_MOST_LABELS]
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
            for label, c in classes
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


def _names(labels: object) -> str:
    return ", ".join(map(one_line, labels if isinstance(labels, list) else [labels])) or "(none)"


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
    right = "exact matches" if both.f1_difference else "accuracy"
    figures = [
        (right, "accuracy", ".2%"),
        *[("micro F1", "micro_f1", ".3f")] * both.a.multi_label,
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
    print()
    if both.f1_difference:
        print(_verdict("micro F1", both.f1_difference))
    print(_verdict(right, both.difference))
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
            print("    true: {}; A: {}; B: {}".format(*map(_names, (each.truth, each.a, each.b))))
