"""bayes compress"""

from typing import Annotated

from cyclopts import Parameter

from bayes.cli import options
from bayes.cli.options import ORDINARY, ModelOutput, ModelPath, Reading, Test, Threads
from bayes.cli.output import note
from bayes.cli.results import measure, save


def compress(
    model: ModelPath = None,
    *,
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
    tested = options.open_data([test], reading) if test else None
    options.check_model_output(output, [*filter(None, [model]), *(tested.paths if tested else [])])
    whole = options.open_model(model, threads=threads)
    small = whole.compress(size)
    save(small, output)
    if tested:
        before, after = measure(whole, tested), measure(small, tested)
        note(*tested.notes, *after.notes)
        lost = 100 * (before.accuracy - after.accuracy)
        print(
            f"Test accuracy: {before.accuracy:.2%} before, {after.accuracy:.2%} after, "
            f"{lost:.2f} points lost"
        )
