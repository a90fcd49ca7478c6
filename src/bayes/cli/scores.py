"""An evaluation, or a comparison of two, for the terminal."""

from bayes.answers.measuring.curves import shortlist
from bayes.answers.measuring.measures import Evaluation
from bayes.cli.output import one_line, print_table, tell
from bayes.evaluation.comparison import Comparison
from bayes.evaluation.paired import Difference
from bayes.messages import Message

_WIDEST_MATRIX, _MOST_CHANGES, _LONGEST_TEXT, _MOST_LABELS = 12, 5, 120, 100


def _figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def show(result: Evaluation) -> None:
    several = result.multi_label
    figures = {"accuracy": result.headline, "baseline": result.baseline, "macro": result.macro_f1}
    tell(
        Message("cli.scores_several" if several else "cli.scores", **figures, micro=result.micro_f1)
    )
    if result.curves.classes:
        tell(Message("cli.ranking", auc=result.roc_auc, ap=result.average_precision))
    right = ""
    if result.answered:
        right = Message("cli.with_figure", name=_right(several), value=result.answered_accuracy)
    share = result.coverage
    tell(
        Message("cli.answered_rows", n=result.answered, rows=result.rows, share=share, right=right),
        "",
    )
    _show_classes(result)
    if not several:
        _show_confusion(result)
    _show_cutoffs(result)


def _right(several: bool) -> Message:
    return Message("cli.exact_matches" if several else "cli.accuracy")


def _said(*codes: str) -> list[Message]:
    return list(map(Message, codes))


def _show_cutoffs(result: Evaluation) -> None:
    several = result.multi_label
    names = ["precision", "recall"] if several else ["accuracy"]
    titles = ["cli.precision", "cli.recall"] if several else ["cli.accuracy"]
    if cutoffs := shortlist(result.curves.coverage):
        tell("", Message("cli.cutoffs_several" if several else "cli.cutoffs"))
        print_table(
            ["--min-confidence", *_said("cli.answered", "cli.coverage", *titles)],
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
        tell(Message("cli.commonest_labels", most=_MOST_LABELS, n=len(classes)))
        classes = sorted(classes, key=lambda pair: -pair[1].rows)[:_MOST_LABELS]
    print_table(
        [
            *_said("cli.class", "cli.rows", "cli.precision", "cli.recall"),
            "F1",
            Message("cli.false_positive_rate"),
            "ROC AUC",
            "AP",
        ],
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
        tell("", Message("cli.confusion"))
        rows = (
            [label, *(f"{n:,.0f}" for n in row)] for label, row in zip(labels, matrix, strict=True)
        )
        print_table([Message("cli.axes"), *labels], rows)
        return
    tell("", Message("cli.confusions"))
    print_table(
        _said("cli.true", "cli.rows", "cli.predicted"),
        ([labels[i], f"{n:,.0f}", labels[j]] for i, j, n in result.commonest_confusions()),
        words=2,
    )


def _names(labels: object) -> str:
    return ", ".join(map(one_line, labels if isinstance(labels, list) else [labels])) or Message(
        "cli.no_labels"
    )


def _verdict(name: str, difference: Difference) -> str:
    low, high = (100 * limit for limit in difference.interval)
    p = "p < 0.001" if difference.p_value < 0.001 else f"p = {difference.p_value:.3f}"
    meaning = Message("cli.b_better" if low > 0 else "cli.a_better" if high < 0 else "cli.chance")
    return Message(
        "cli.difference",
        name=name,
        points=100 * difference.value,
        low=low,
        high=high,
        p=p,
        meaning=meaning,
    )


def show_comparison(both: Comparison, first: str, second: str) -> None:
    tell(f"A: {one_line(first)}\nB: {one_line(second)}\n")
    right = _right(bool(both.f1_difference))
    figures = [
        (right, "accuracy", ".2%"),
        *[(Message("cli.micro_f1"), "micro_f1", ".3f")] * both.a.multi_label,
        (Message("cli.macro_f1"), "macro_f1", ".3f"),
        ("ROC AUC", "roc_auc", ".3f"),
        (Message("cli.average_precision"), "average_precision", ".3f"),
        (Message("cli.answered"), "coverage", ".2%"),
    ]
    print_table(
        [Message("cli.on_rows", rows=both.a.rows), "A", "B"],
        (
            [title, *(_figure(getattr(each, name), form) for each in (both.a, both.b))]
            for title, name, form in figures
        ),
    )
    tell("")
    if both.f1_difference:
        tell(_verdict(Message("cli.micro_f1"), both.f1_difference))
    tell(_verdict(right, both.difference))
    tell(Message("cli.only_right", a=both.only_a, b=both.only_b))
    changes = list(both.classes.items())
    for code, found in [
        ("cli.gained", [pair for pair in changes if pair[1].change > 0]),
        ("cli.lost", [pair for pair in reversed(changes) if pair[1].change < 0]),
    ]:
        most = Message("cli.the_most", n=_MOST_CHANGES) if len(found) > _MOST_CHANGES else ""
        tell("", Message(code, count=len(found) or Message("cli.none"), most=most))
        if found:
            print_table(
                _said("cli.class", "cli.rows", "cli.f1_of_a", "cli.f1_of_b", "cli.change"),
                (
                    [label, f"{c.rows:,.0f}", f"{c.a:.3f}", f"{c.b:.3f}", f"{c.change:+.3f}"]
                    for label, c in found[:_MOST_CHANGES]
                ),
            )
    for side, examples in zip("AB", both.examples.values(), strict=True):
        if examples:
            tell("", Message("cli.texts_right", side=side))
        for each in examples:
            text = one_line(each.text)
            tell(f"  {text[:_LONGEST_TEXT]}{'…' * (len(text) > _LONGEST_TEXT)}")
            true, a, b = map(_names, (each.truth, each.a, each.b))
            tell(Message("cli.verdicts", true=true, a=a, b=b))
