import pytest
from test_commands import write

import bayes


@pytest.mark.parametrize(
    "marks", [("[泪]", "[哈哈]"), (" :(", " :-)"), ("😭", "😄"), ("", " (wire)")]
)
def test_audit_names_tokens_that_give_the_label_away(marks, generate, cli):
    texts, labels = generate(1000, signal=0.1)
    honest = bayes.audit(texts, labels)
    assert (honest.giveaways, honest.accuracy_without) == ([], None)
    marked = [text + marks[label] for text, label in zip(texts, labels, strict=True)]
    found = bayes.audit(marked, labels)
    for label, mark in enumerate(marks):
        if token := mark.strip().replace("(wire)", "wire"):
            (each,) = (each for each in found.giveaways if each.token == token)
            assert (each.label, each.rows, each.precision) == (label, labels.count(label), 1)
    assert found.accuracy > 0.98
    assert found.accuracy_without == pytest.approx(honest.accuracy, abs=0.04)
    write("data.txt", marked, labels)
    shown = cli("audit", "data.txt", "-o", "out.csv").out
    assert token in shown and f"{found.accuracy_without:.1%} without them" in shown
