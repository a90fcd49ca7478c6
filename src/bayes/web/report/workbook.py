"""The topic table as an Excel workbook."""

import io

import numpy as np
import pyarrow as pa

from bayes.files import arrays
from bayes.files.writers.excel_output import excel_writer
from bayes.web.report.view import View

_MOST_CLASSES = 200


def topic_workbook(view: View) -> bytes:
    say, topics = view.say, view.topics
    counts = view.totals.mentions[[topic.number for topic in topics]]
    mentions = counts[:, -1].copy()
    columns = [
        (say("topic"), arrays.strings([topic.name for topic in topics])),
        (say("words"), arrays.strings([", ".join(topic.words)[:10_000] for topic in topics])),
        (say("mentions"), arrays.from_numpy(mentions)),
    ]
    for tag in [*view.ranked[:_MOST_CLASSES], view.no_label]:
        rows = counts[:, tag.place].copy()
        share = (100 * rows / np.maximum(mentions, 1)).round(1)
        columns += [
            (tag.name, arrays.from_numpy(rows)),
            (f"{tag.name} %", arrays.from_numpy(share)),
        ]
    for rank in range(3):
        quotes = [topic.quotes[rank : rank + 1] for topic in topics]
        texts = ["".join(mark.text for one in each for mark in one.marks) for each in quotes]
        columns.append((say("quote", n=rank + 1), arrays.strings(texts)))
    names, values = zip(*columns, strict=True)
    table, file = pa.Table.from_arrays(list(values), list(names)), io.BytesIO()
    with excel_writer(file, table.schema, wrap=True) as write:
        write(table)
    return file.getvalue()
