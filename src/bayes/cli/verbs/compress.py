"""bayes compress"""

from typing import Annotated

from cyclopts import Parameter

from bayes.cli import options
from bayes.cli.options import ORDINARY, ModelOutput, ModelPath, NoNeutral, Reading, Test, Threads
from bayes.cli.output import note, tell
from bayes.cli.results import measure, save
from bayes.messages import Message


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
        code = "cli.lost_f1" if after.multi_label else "cli.lost_accuracy"
        tell(Message(code, before=before.micro_f1, after=after.micro_f1, lost=lost))
