"""Workers count their partitions, the counts merge in a tree, and the client fits the head."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any, Literal

from dask import delayed
from dask.sizeof import sizeof

from bayes.classifier import Classifier
from bayes.cluster.connection import Cluster, name_of
from bayes.errors import BayesError, warn
from bayes.evaluation.overlap import Overlap
from bayes.files import Source
from bayes.messages import Message
from bayes.model.labelled.batch import Chunk, Feed
from bayes.parallel import Progress, unwatched
from bayes.training.reading.intake import Intake

# Each task sends one table of counts however much it read, so tasks are few and large.
TASKS_PER_THREAD = 2
TASK_BYTES = 4 << 30
FAN_IN = 4

Caps = Mapping[Any, float] | None
Counted = tuple[Intake, list[Any]]  # and the findings of the sources that were read


def check_method(method: str | None) -> Literal["nb"]:
    if method not in (None, "nb"):
        raise BayesError(Message("cluster.only_nb", method=method))
    return "nb"


@sizeof.register(Intake)
def _weight(intake: Intake) -> int:
    """Dask places merges and spills by this."""
    table = intake.counts.total().table
    return table.entries.nbytes + table.values.nbytes + sum(p.nbytes for p in intake.sample.parts)


def _settled(intake: Intake) -> Intake:
    """As small as it gets, to travel."""
    intake.counts.total()
    if intake.sample.parts:
        intake.sample.rows()
    return intake


def count(empty: Intake, chunks: Iterable[Chunk]) -> Intake:
    return _settled(deepcopy(empty).read(Feed(chunks), threads=1))


def _merge(empty: Intake, *counted: Counted) -> Counted:
    total = deepcopy(empty)  # tasks change no input, so one that runs again doubles nothing
    for intake, _ in counted:
        total.absorb(intake)
    return _settled(total), [each for _, findings in counted for each in findings]


def fit_tree(
    cluster: Cluster,
    model: Classifier,
    leaves: Callable[[Intake], Sequence[Any]],
    names: Sequence[str],
    caps: Caps,
    hear: Callable[[Any], None] = lambda findings: None,
    progress: Progress = unwatched,
) -> Classifier:
    """`leaves` gives a delayed `Counted` for each name, and `hear` gets their findings."""

    def fill(empty: Intake) -> Intake:
        level = tasks = leaves(empty)
        merge = delayed(partial(_merge, empty), name="merge")
        while len(level) > FAN_IN:
            level = [merge(*level[at : at + FAN_IN]) for at in range(0, len(level), FAN_IN)]
        root, *read = futures = cluster.client.compute([merge(*level), *tasks])
        try:
            for done, future in enumerate(cluster.finished(dict(zip(read, names, strict=True))), 1):
                future.release()  # so that its counts go once they are merged
                progress(done / len(names))
            intake, findings = cluster.result(root, Message("cluster.the_merge"))
        finally:
            for future in futures:
                future.release()
        for each in findings:
            hear(each)
        return intake

    model.fit(Feed(remote=fill), max_false_positive=caps)
    model.notes_.append(note := Message("cluster.used_nb"))
    warn(note)
    return model


def _count_share(empty: Intake, overlap: Overlap | None, share: Source) -> Counted:
    batches = share.chunks(read_ahead=False)
    if overlap := deepcopy(overlap):
        overlap.threads = 1
        batches = overlap.watch(batches)
    return count(empty, batches), [(share.findings, overlap)]


def fit_files(
    cluster: Cluster,
    model: Classifier,
    source: Source,
    caps: Caps,
    progress: Progress,
    overlap: Overlap | None = None,
) -> None:
    """`overlap` is shown the training rows."""
    shares, unused = cluster.split(source, TASKS_PER_THREAD, TASK_BYTES), deepcopy(overlap)

    def leaves(empty: Intake) -> list[Any]:
        return list(map(delayed(partial(_count_share, empty, unused), name="count"), shares))

    def hear(findings: tuple[Any, Overlap]) -> None:
        source.absorb(findings[0])
        if overlap:
            overlap.absorb(findings[1])

    fit_tree(cluster, model, leaves, list(map(name_of, shares)), caps, hear, progress)
    if len(shares) < cluster.threads:
        model.notes_.append(Message("cluster.idle", busy=len(shares), threads=cluster.threads))
