"""The best few texts of a stream."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from bayes.files import arrays


class Entry(NamedTuple):
    score: float
    text: str
    facts: list[Any]


class TopK:
    """Keeps the `size` distinct texts of each group that score highest."""

    def __init__(self, groups: int, size: int) -> None:
        self._size = size
        self._kept: dict[int, list[Entry]] = {}
        self._floors = np.full(groups, -np.inf)

    def __getitem__(self, group: int) -> list[Entry]:
        return self._kept.get(group, [])

    def offer(
        self,
        texts: pa.Array,
        rows: np.ndarray,
        groups: np.ndarray,
        scores: np.ndarray,
        *facts: np.ndarray,
    ) -> None:
        """`groups`, `scores` and each of `facts` have a value for each of `rows`."""
        hopeful = np.flatnonzero(scores > self._floors[groups])
        if not len(hopeful):
            return
        hopeful = hopeful[np.argsort(-scores[hopeful], kind="stable")]
        distinct, places = np.unique(rows[hopeful], return_inverse=True)
        coded = texts.take(arrays.from_numpy(distinct)).dictionary_encode("encode")
        pairs = (
            groups[hopeful].astype(np.int64) * len(coded) + np.from_dlpack(coded.indices)[places]
        )
        hopeful = hopeful[np.sort(np.unique(pairs, return_index=True)[1])]
        hopeful = hopeful[np.argsort(groups[hopeful], kind="stable")]
        ranks = np.arange(len(hopeful)) - np.searchsorted(groups[hopeful], groups[hopeful])
        for at in hopeful[ranks < self._size]:
            kept, text = self._kept.setdefault(int(groups[at]), []), texts[rows[at]].as_py()
            if all(text != entry.text or entry.score < scores[at] for entry in kept):
                kept[:] = [entry for entry in kept if entry.text != text]
                kept.append(Entry(scores[at], text, [each.item(at) for each in facts]))
                kept.sort(key=lambda entry: -entry.score)
                del kept[self._size :]
                if len(kept) == self._size:
                    self._floors[groups[at]] = kept[-1].score
