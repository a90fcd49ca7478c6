"""A sentence encoder's vectors, kept on disk so that an interrupted build carries on."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from passages import digest

_PIECE, _BATCH_TOKENS, _MOST_TOKENS = 8192, 768, 96


class Teacher:
    def __init__(self, name: str, cache: Path) -> None:
        self.name, self._folder = name, cache / name.rpartition("/")[2]
        self._folder.mkdir(parents=True, exist_ok=True)
        self._known: dict[int, np.ndarray] = {}
        for path in sorted(self._folder.glob("*.npz")):
            with np.load(path) as piece:
                self._known.update(zip(piece["digests"].tolist(), piece["vectors"], strict=True))

    @cached_property
    def _encoder(self) -> tuple[Any, Any]:
        import torch
        from transformers import AutoModel, AutoTokenizer

        model = AutoModel.from_pretrained(self.name).eval().to(torch.bfloat16)
        return AutoTokenizer.from_pretrained(self.name), model.requires_grad_(False)

    @property
    def tokens(self) -> list[str]:
        return list(self._encoder[0].vocab)

    def _run(self, texts: list[str]) -> np.ndarray:
        """The mean of each text's token vectors. A batch has one length, and so no padding."""
        import torch

        tokenizer, model = self._encoder
        tokens = tokenizer(texts, truncation=True, max_length=_MOST_TOKENS)["input_ids"]
        lengths = np.array([len(each) for each in tokens])
        vectors = np.empty((len(texts), model.config.hidden_size), np.float16)
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, len(rows) * length // _BATCH_TOKENS + 1):
                states = model(torch.tensor([tokens[row] for row in batch])).last_hidden_state
                vectors[batch] = states.float().mean(dim=1).numpy()
        return vectors

    def encode(self, texts: list[str]) -> np.ndarray:
        """float32[texts, dimensions], of unit length."""
        new = [text for text in dict.fromkeys(texts) if digest(text) not in self._known]
        for start in range(0, len(new), _PIECE):
            piece = new[start : start + _PIECE]
            digests, vectors = [digest(text) for text in piece], self._run(piece)
            unfinished = self._folder / f"{digests[0]:016x}.part"
            with unfinished.open("wb") as file:
                np.savez(file, digests=np.array(digests, np.uint64), vectors=vectors)
            unfinished.replace(unfinished.with_suffix(".npz"))
            self._known.update(zip(digests, vectors, strict=True))
            print(f"{self.name}: {start + len(piece):,} of {len(new):,}", flush=True)
        vectors = np.array([self._known[digest(text)] for text in texts], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
