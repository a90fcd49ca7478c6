"""bayes train"""

from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter

import bayes
from bayes.cli import options
from bayes.cli.options import (
    FILE,
    ORDINARY,
    USUAL,
    Cluster,
    Data,
    MinConfidence,
    ModelOutput,
    Reading,
    Test,
    Threads,
    Training,
)
from bayes.cli.output import note, progress_bar, translate_log
from bayes.cli.results import Trial, aside, print_accuracy, save
from bayes.errors import BayesError
from bayes.messages import Message


def _caps(given: list[str]) -> dict[str, float]:
    from bayes.answers.minimums import share

    caps = {}
    for cap in given:
        label, _, rate = cap.rpartition("=")
        try:
            caps[label] = share(rate)
        except ValueError:
            label = ""
        if not label or not 0 < caps[label] < 1:
            raise BayesError(Message("cli.bad_cap", given=cap))
    return caps


def train(
    data: Data = [],  # noqa: B006
    /,
    *,
    output: ModelOutput,
    topics: Annotated[str | None, FILE] = None,
    test: Test = None,
    unlabelled: Annotated[list[str] | None, FILE] = None,
    max_false_positive: Annotated[list[str] | None, Parameter(metavar="LABEL=RATE")] = None,
    min_confidence: MinConfidence = None,
    threads: Threads = None,
    cluster: Cluster = None,
    training: Training = USUAL,
    reading: Reading = ORDINARY,
) -> None:
    """Train a model on labelled texts, save it, and estimate its accuracy.

    Parameters
    ----------
    topics
        In place of labelled texts, a file with one class a line, as in delivery=parcel,courier.
    unlabelled
        A file of texts without labels to learn from too. It helps most when labels are few.
    max_false_positive
        Cap how often other texts get a label, as in spam=0.5%.
    cluster
        The address of a Dask scheduler whose workers can read the files. The method is then nb.
    """
    from bayes.answers.minimums import min_confidence_of, parse_minimums

    caps = _caps(max_false_positive or [])
    parse_minimums(min_confidence or [])  # a fault shows before the work
    if (topics is None) == (not data) or (topics and (caps or cluster)):
        raise BayesError(Message("cli.data_or_topics"))
    if cluster is not None:
        from bayes.cluster.connection import connect, refuse_pipes
        from bayes.cluster.map_reduce import check_method, fit_files

        if unlabelled:
            raise BayesError(Message("cli.cluster_unlabelled"))
        refuse_pipes(data)
        translate_log()
        training = replace(training, method=check_method(training.method))
    source = options.open_data(data, reading) if data else None
    like = options.labels_like(source) if source else {}
    tested = options.open_beside([test], reading, **like) if test else None
    more = unlabelled and options.open_beside(
        unlabelled, replace(reading, label=None, weight=None, map=None), False
    )
    inputs = [path for each in (source, tested, more) if each for path in each.paths]
    options.check_model_output(output, [*inputs, *training.files, *filter(None, [topics])])
    model = training.classifier(threads=threads)
    trial = Trial(tested, threads) if tested else None
    texts = (text for batch in more.batches() for text in batch.texts.to_pylist()) if more else None
    with progress_bar(Message("cli.training")) as progress:
        if source is None:
            model = bayes.from_topics(str(topics), texts, **model.get_params())
        elif cluster is None:
            batches = source.chunks(lambda done: progress(done / 2))
            batches = trial.overlap.watch(batches) if trial else batches
            model.fit(
                options.feed(batches, lambda done: progress((1 + done) / 2)),
                unlabelled=texts,
                max_false_positive=caps,
            )
        else:
            with connect(cluster) as workers:
                fit_files(workers, model, source, caps, progress, trial.overlap if trial else None)
    if min_confidence:
        model.min_confidence = min_confidence_of(min_confidence, model.model_.labels)
    note(*(source.notes if source else []), *(aside("--unlabelled", more) if more else []))
    save(model, output)
    print_accuracy(model, trial)
