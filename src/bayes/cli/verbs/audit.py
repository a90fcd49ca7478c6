"""bayes audit"""

from dataclasses import replace
from typing import Annotated

from bayes.cli import options
from bayes.cli.options import FILE, ORDINARY, OUTPUT, USUAL, Data, Reading, Threads, Training
from bayes.cli.output import note, progress_bar, tell
from bayes.cli.results import aside
from bayes.errors import BayesError
from bayes.messages import Message, commas

_EXAMPLES, _MOST_NAMED = 5, 12


def audit(
    data: Data,
    /,
    *,
    output: Annotated[str | None, OUTPUT, FILE] = None,
    test: Annotated[str | None, FILE] = None,
    threads: Threads = None,
    training: Training = USUAL,
    reading: Reading = ORDINARY,
) -> None:
    """Rank rows by how likely their label is wrong, and report repeats, conflicts and leaks.

    Parameters
    ----------
    output
        A .csv, .tsv, .jsonl, .parquet or .xlsx file for the suspects. Default: standard output.
    test
        A test file, to check for texts that are also in the data.
    """
    import numpy as np
    import pyarrow as pa

    from bayes.evaluation.folds import Labelled
    from bayes.evaluation.label_audit import TINY_CLASS, inspect
    from bayes.files import TableWriter, with_columns
    from bayes.labelling import joining_mark

    if reading.weight:
        raise BayesError(Message("files.weight_unused"))
    source = options.open_data(data, reading)
    tested = options.open_beside([test], replace(reading, map=None), False) if test else None
    writer = TableWriter(
        output, [*source.paths, *(tested.paths if tested else []), *training.files]
    )
    batches = list(source.batches())
    test_texts = pa.chunked_array([batch.texts for batch in tested.batches()]) if tested else None
    with progress_bar(Message("cli.auditing")) as progress:
        labelled = Labelled.read(
            options.feed((batch.texts, batch.labels, None) for batch in batches), training.other
        )
        found = inspect(labelled, training.classifier(threads=threads), test_texts, progress)

    numbers = np.concatenate([batch.rows for batch in batches])
    files = np.repeat(
        np.array([batch.file for batch in batches], object), [len(b.rows) for b in batches]
    )
    several = len({batch.file for batch in batches}) > 1
    chosen = np.array([suspect.row for suspect in found.suspects], int)
    columns = {"file": pa.array(files[chosen], pa.string())} if several else {}
    mark = joining_mark(labelled.labels)
    suggested = [s.suggested if source.multi_label else [s.suggested] for s in found.suspects]
    doubted = [str(s.doubted) for s in found.suspects if source.multi_label]
    columns |= {
        "row": pa.array(numbers[chosen]),
        "suggested": pa.array([mark.join(map(str, each)) for each in suggested], pa.string()),
        **({"doubted": pa.array(doubted, pa.string())} if source.multi_label else {}),
        "confidence": pa.array(
            [min(round(s.confidence, 4), 0.9999) for s in found.suspects], pa.float64()
        ),
    }
    with writer:
        writer.write(with_columns(pa.concat_tables(b.table for b in batches).take(chosen), columns))

    def examples(groups: list[list[int]]) -> str:
        places = [
            " = ".join(
                f"{files[row]}:{numbers[row]}" if several else str(numbers[row])
                for row in group[:3]
            )
            for group in groups[:_EXAMPLES]
        ]
        return Message("cli.groups", n=len(groups), places=places) if groups else "0"

    none = Message("cli.none")
    tiny = [Message("cli.counted", name=k, n=rows) for k, rows in found.tiny_classes.items()]
    tokens = [
        Message("cli.giveaway", token=x.token, label=x.label, share=x.precision, rows=x.rows)
        for x in found.giveaways
    ]
    lines = [
        Message("cli.suspects", n=len(chosen), rows=found.rows),
        Message("cli.repeats", found=examples(found.repeats)),
        Message("cli.conflicts", found=examples(found.conflicts)),
        Message("cli.tiny_classes", rows=TINY_CLASS, found=commas(tiny, _MOST_NAMED) or none),
        Message("cli.giveaways", found=commas(tokens, _MOST_NAMED) or none),
    ]
    if tokens:
        code = "cli.giveaways_f1" if source.multi_label else "cli.giveaways_accuracy"
        lines.append(Message(code, given=found.accuracy, without=found.accuracy_without))
    if test_texts is not None:
        lines.append(Message("cli.test_in_data", n=len(found.overlap), rows=len(test_texts)))
    note(*source.notes, *(aside("--test", tested) if tested else []))
    if output and output != "-":
        tell(*lines)
    else:
        note(*lines)
