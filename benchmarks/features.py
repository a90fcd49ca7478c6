"""The newer features through Python, the command line and HTTP, beside the peers' plain jobs."""

import html
import json
import sys
import tempfile
import zipfile
from pathlib import Path

import peers
import pyarrow as pa
from common import BAYES, duration, header, load, main, process, row, timed
from interfaces import PEER_SCRIPT, some
from web import BARE, post, server

import bayes
from bayes.files import TableWriter

LEAST = 21  # rows, for training
TOPICS = {"positive": ["好", "满意", "good"], "negative": ["差", "失望", "bad"]}
PEER_TRAINING = (
    f"import sys; sys.path[0] = {str(Path(__file__).parent)!r}; import pandas, peers; "
    "rows = pandas.read_csv(sys.argv[1]); peers.VowpalWabbit().fit(rows.text, rows.label)"
)


class Rows:
    """Some distinct rows, in memory and in each form of file."""

    def __init__(self, train, size, stem):
        self.texts = [f"{text} {n}" for n, text in enumerate(some(train[0], size))]
        self.labels, self.weights = some(train[1], size), some([1, 2, 0.5], size)
        self.tags = [
            [label, "even"][: 2 - len(t) % 2]
            for t, label in zip(self.texts, self.labels, strict=True)
        ]
        self.stem, self.csv = stem, stem.with_suffix(".csv")
        columns = {"text": self.texts, "label": self.labels, "w": list(map(str, self.weights))}
        with TableWriter(self.csv) as writer:
            writer.write(pa.table(columns | {"tags": list(map("|".join, self.tags))}))

    def form(self, suffix):
        path = self.stem.with_suffix(suffix)
        if suffix == ".zip":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(self.csv, "rows.csv")
        elif suffix == ".json":
            rows = [{"id": n, "data": {"text": text}} for n, text in enumerate(self.texts)]
            path.write_text(json.dumps({"reply": {"rows": rows}}, ensure_ascii=False), "utf-8")
        else:
            cells = (f"<tr><td>{n}<td>{html.escape(t)}" for n, t in enumerate(self.texts))
            path.write_text(f"<html><table><tr><th>id<th>text{''.join(cells)}</table>", "utf-8")
        return path


def _python(work, rows):
    return timed(lambda: work(rows), 5 if len(rows.texts) <= 1000 else 1)[1]


def _command(words, rows):
    return min(process(*words(rows))[0] for _ in range(2 if len(rows.texts) <= 1000 else 1))


def _request(route, rows):
    port, path, *suffix = route
    body = (rows.form(*suffix) if suffix else rows.csv).read_bytes()
    return min(post(port, path, [body] * (2 if len(rows.texts) <= 1000 else 1)))


def _table(folder, corpus, sizes, scratch, ours, bare):
    train = [column[:10_000] for column in load(folder, corpus, "train")]
    new = [Rows(train, size, scratch / f"new{size}") for size in sizes]
    taught = [Rows(train, LEAST, scratch / "least"), *new[1:]]
    out, fasttext, thousand = scratch / "out.csv", peers.FastText(**peers.PAPER).fit(*train), new[1]
    fasttext.model.save_model(str(scratch / "peer"))
    (topics := scratch / "topics.txt").write_text(
        "".join(f"{name}={','.join(words)}\n" for name, words in TOPICS.items()), "utf-8"
    )

    def job(name, rows, python=None, command=None, route=None):
        ways = (_python, python), (_command, command), (_request, route)
        row(
            name,
            *(duration(time(how, each)) if how else "–" for time, how in ways for each in rows),
        )

    def predicting(name, model):
        model.save(path := scratch / "model")
        with server([*BAYES, "serve", "--port", "0", "-m", path]) as port:
            words = lambda rows: [*BAYES, "predict", rows.csv, "-m", path, "-o", out]
            job(name, new, lambda rows: model.predict(rows.texts), words, (port, "/predict"))

    def training(name, python, *options, query=None):
        words = lambda rows: [*BAYES, "train", rows.csv, *options, "-o", scratch / "model"]
        job(name, taught, python, words, query and (ours, f"/train?{query}"))

    header("Job", *(f"{way} {size:,}" for way in ("Python", "Command", "HTTP") for size in sizes))
    script = lambda rows: [sys.executable, "-c", PEER_SCRIPT, rows.csv, out, scratch / "peer"]
    job("*fastText predicts*", new, lambda rows: fasttext.predict(rows.texts), script)
    job("*Only the upload*", new, route=(bare, "/read"))
    fit = bayes.Classifier().fit
    predicting("With the prior", bayes.Classifier().fit(thousand.texts, thousand.labels))
    predicting("Several labels", bayes.Classifier().fit(thousand.texts, thousand.tags))
    predicting("`other`", bayes.Classifier(other="other").fit(thousand.texts, thousand.labels))
    predicting("From topics", bayes.from_topics(TOPICS))
    for name, suffix in ("A zip", ".zip"), ("Nested JSON", ".json"), ("An HTML table", ".html"):
        words = lambda rows, suffix=suffix: [*BAYES, "predict", rows.form(suffix), "-o", out]
        job(name, new, command=words, route=(ours, f"/predict?name=rows{suffix}", suffix))
    words = lambda rows: [*BAYES, "opinions", rows.csv, "-o", out]
    job("Opinions", new, lambda rows: bayes.opinions(rows.texts), words, (ours, "/opinions"))
    words = lambda rows: [*BAYES, "report", rows.csv, "-o", scratch / "report.html"]
    job("The report", new, command=words, route=(ours, "/report"))

    wabbit, script = (
        peers.VowpalWabbit().fit,
        lambda rows: [sys.executable, "-c", PEER_TRAINING, rows.csv],
    )
    job("*Vowpal Wabbit trains*", taught, lambda rows: wabbit(rows.texts, rows.labels), script)
    training("Default", lambda rows: fit(rows.texts, rows.labels), query="label=label")
    weighted = lambda rows: fit(rows.texts, rows.labels, rows.weights)
    training("Weights", weighted, "--weight", "w", query="weight=w")
    several = "--label", "tags", "--split", "|"
    training(
        "Several labels",
        lambda rows: fit(rows.texts, rows.tags),
        *several,
        query="label=tags&split=%7C",
    )
    other = bayes.Classifier(other="other").fit
    training(
        "`other`",
        lambda rows: other(rows.texts, rows.labels),
        "--other",
        "other",
        query="other=other",
    )
    words = lambda rows: [
        *BAYES,
        "train",
        "--topics",
        topics,
        "--unlabelled",
        rows.csv,
        "-o",
        scratch / "model",
    ]
    job("From topics and texts", taught, lambda rows: bayes.from_topics(TOPICS, rows.texts), words)


def _run(folder, corpus, sizes):
    with (
        tempfile.TemporaryDirectory() as scratch,
        server([*BAYES, "serve", "--port", "0"]) as ours,
        server([sys.executable, "-c", BARE]) as bare,
    ):
        _table(folder, corpus, sizes, Path(scratch), ours, bare)


def short(folder):
    _run(folder, "takeaway", (1, 1000, 1_000_000))


def long(folder):
    _run(folder, "imdb", (1, 1000, 50_000))


if __name__ == "__main__":
    main(short, long)
