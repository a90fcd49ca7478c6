"""bayes compress"""

from typing import Annotated

from cyclopts import Parameter

from bayes.cli import options
from bayes.cli.options import ORDINARY, ModelOutput, ModelPath, NoNeutral, Reading, Test, Threads
from bayes.cli.output import note
from bayes.cli.results import measure, save


def compress(
    model: ModelPath = None,
    *,
    no_neutral: NoNeutral = False,
    output: ModelOutput,
    size: Annotated[str, Parameter(metavar="SIZE")] = "5MB",
    test: Test = None,
    threads: Threads = None,
    reading: Reading = ORDINARY,
) -> None:
    """Prune and quantise a model. The result can learn, but not forget or merge.

    Parameters
    ----------
    size
        The largest size of the file, such as 500KB or 5MB.
    """
    whole = options.open_model(model, threads=threads, no_neutral=no_neutral)
    tested = options.open_data([test], reading, **options.labels_of(whole)) if test else None
    options.check_model_output(output, [*filter(None, [model]), *(tested.paths if tested else [])])
    small = whole.compress(size)
    save(small, output)
    if tested:
        before, after = measure(whole, tested), measure(small, tested)
        note(*tested.notes, *after.notes)
        lost = 100 * (before.micro_f1 - after.micro_f1)
        name, form = ("micro F1", ".4f") if after.multi_label else ("accuracy", ".2%")
        print(
            f"Test {name}: {before.micro_f1:{form}} before, {after.micro_f1:{form}} after, "
            f"{lost:.2f} points lost"
        )
