"""Each feature through each interface, on 1, 1,000 and 1,000,000 texts, beside its nearest peer."""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import pandas as pd
import peers
import polars as pl
import pyarrow as pa
from common import BAYES, duration, header, load, main, process, row, timed

import bayes
from bayes.files import TableWriter

SIZES = 1, 1000, 1_000_000


def some(texts, size):
    return list(islice(cycle(texts), size))


def cost(work, texts, size, column=list, most=200e6):
    """Seconds for `size` texts, and whether they were scaled up from fewer."""
    fewer = min(size, int(most * len(texts) / sum(len(text.encode()) for text in texts)))
    if size == 1:  # the mean over different texts
        columns = [column([text]) for text in texts[:300]]
        return timed(lambda: [work(each) for each in columns], 3)[1] / len(columns), False
    values = column(some(texts, fewer))
    return timed(lambda: work(values), 5 if size <= 1000 else 1)[1] * size / fewer, fewer < size


def compare(name, peer_name, ours, theirs):
    def show(seconds, scaled):
        return "≈" * scaled + duration(seconds)

    row(name, peer_name, *(f"{show(*a)} / {show(*b)}" for a, b in zip(ours, theirs, strict=True)))


def start():
    header("Job", "Peer", *(f"{size:,}: ours / peer" for size in SIZES))


def _predict(name, model, peer, texts, column=list, peer_name="fastText", most=200e6):
    def ours(values):
        return (
            model.classify(values[0])
            if column is list and len(values) == 1
            else model.predict(values)
        )

    def theirs(values):
        values = (
            values
            if column is list
            else values.to_pylist()
            if column is pa.array
            else values.to_list()
        )
        return (
            peer.classify(values[0])
            if column is list and len(values) == 1
            else peer.predict(values)
        )

    compare(
        name,
        peer_name,
        [cost(ours, texts, size, column, most) for size in SIZES],
        [cost(theirs, texts, size, column, most / 20) for size in SIZES],
    )


def python(folder):
    import jieba

    start()
    for corpus, kind in [
        ("takeaway", "short Chinese"), ("hotel", "long Chinese"), ("mr", "short English"),
        ("imdb", "long English"), ("apps", "119 classes"),
    ]:  # fmt: skip
        train = [column[:10_000] for column in load(folder, corpus, "train")]
        texts = load(folder, corpus, "test")[0]
        model, peer = bayes.Classifier().fit(*train), peers.FastText().fit(*train)
        _predict(f"Predict a list, {kind}", model, peer, texts)
        if corpus == "mr":
            _predict(
                "Predict with English stop words",
                bayes.Classifier(stopwords="en").fit(*train),
                peer,
                texts,
            )
        if corpus == "takeaway":
            for library, column in (
                ("Arrow", pa.array),
                ("pandas", pd.Series),
                ("Polars", pl.Series),
            ):
                _predict(f"Predict a column, {library}", model, peer, texts, column)
            jieba.setLogLevel("ERROR")
            peer = peers.FastText(cut=jieba.lcut).fit(*train)
            for name, setting in (
                ("Chinese stop words", {"stopwords": "zh"}),
                ('`tokenizer="words"`', {"tokenizer": "words"}),
            ):
                model = bayes.Classifier(**setting).fit(*train)
                _predict(f"Predict with {name}", model, peer, texts, list, "jieba + fastText", 20e6)


def features(folder):
    from snownlp import SnowNLP

    start()
    texts, labels = load(folder, "takeaway", "train")
    label_of, ready = dict(zip(texts, labels, strict=True)), bayes.sentiment_model()
    model, svc = bayes.Classifier().fit(texts, labels), peers.linear_svc(True).fit(texts, labels)
    counter = peers.multinomial_nb(True).fit(texts, labels)

    def labelled(work):
        def run(values):
            values = values + texts[:20] * (len(values) == 1)  # training needs two classes
            return work(values, [label_of[text] for text in values])

        return run

    def peer_update(values, labels):
        counter[-1].partial_fit(counter[0].transform(values), labels)

    def peer_explain(values):
        return svc[0].transform(values).multiply(svc[-1].coef_)

    for name, peer_name, ours, theirs, most in [
        (
            "Sentiment",
            "SnowNLP",
            ready.classify_many,
            lambda v: [SnowNLP(t).sentiments for t in v],
            (1e8, 1e5),
        ),
        (
            "Evaluate",
            "LinearSVC `score`",
            labelled(model.evaluate),
            labelled(svc.score),
            (1e8, 2e6),
        ),
        (
            "Train (at least 21 rows)",
            "LinearSVC",
            labelled(bayes.Classifier().fit),
            labelled(peers.linear_svc(True).fit),
            (1e8, 2e6),
        ),
        (
            "Learn (at least 21 rows)",
            "jieba + MultinomialNB",
            labelled(model.partial_fit),
            labelled(peer_update),
            (1e8, 1e6),
        ),
        (
            "Explain, one by one",
            "LinearSVC's weights",
            lambda v: list(map(ready.explain, v)),
            lambda v: [peer_explain([t]) for t in v],
            (2e5, 1e5),
        ),
    ]:
        compare(
            name,
            peer_name,
            *(
                [cost(work, texts[:3000], size, most=cap) for size in SIZES]
                for work, cap in zip((ours, theirs), most, strict=True)
            ),
        )


# What a user of pandas and fastText would write for the same job.
PEER_SCRIPT = """
import re, sys, fasttext, pandas as pd
source, target, model = sys.argv[1:]
kind, options = {
    "csv": ("csv", {}), "tsv": ("csv", {"sep": "\\t"}), "parquet": ("parquet", {}),
    "jsonl": ("json", {"lines": True, "orient": "records"}), "xlsx": ("excel", {}),
}[source.rpartition(".")[2]]
table = getattr(pd, "read_" + kind)(source, **options)
lines = [" ".join(re.findall(r"[a-z0-9']+|\\S", str(text).lower())) for text in table["text"]]
labels, chances = fasttext.load_model(model).predict(lines)
table["predicted"], table["confidence"] = [l[0] for l in labels], [c[0] for c in chances]
getattr(table, "to_" + kind)(target, index=False, **options)
"""


def command_line(folder):
    start()
    train, texts = load(folder, "takeaway", "train"), load(folder, "takeaway", "test")[0]
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        bayes.Classifier().fit(*train).save(ours)
        peers.FastText().fit(*train).model.save_model(str(theirs))
        for kind in "csv", "tsv", "jsonl", "parquet", "xlsx":
            source, target, times = Path(scratch, f"in.{kind}"), Path(scratch, f"out.{kind}"), []
            for size in SIZES:
                rows = min(size, 200_000) if kind == "xlsx" else size
                with TableWriter(source) as writer:
                    writer.write(
                        pa.table({"id": list(map(str, range(rows))), "text": some(texts, rows)})
                    )
                commands = (
                    [*BAYES, "predict", source, "-m", ours, "-o", target],
                    [sys.executable, "-c", PEER_SCRIPT, source, target, theirs],
                )
                times.append(
                    [(process(*command)[0] * size / rows, rows < size) for command in commands]
                )
            compare(f"`bayes predict`, {kind}", "pandas + fastText", *zip(*times, strict=True))


if __name__ == "__main__":
    main(python, features, command_line)
