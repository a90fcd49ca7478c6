"""The served model, and those that visitors have trained or opened."""

import asyncio
import secrets

from fastapi import HTTPException

from bayes.classifier import Classifier
from bayes.messages import Message

MOST_MODELS, KEPT_SECONDS = 8, 3600


class ModelCache:
    """A visitor's model is held in memory for a while, under a key that only they are told."""

    def __init__(self, served: Classifier, name: str | None) -> None:
        self._served = served, name
        self._trained: dict[str, tuple[Classifier, str]] = {}

    def __getitem__(self, key: str | None) -> Classifier:
        return self.named(key)[0]

    def named(self, key: str | None) -> tuple[Classifier, str | None]:
        if key is None:
            return self._served
        if key not in self._trained:
            raise HTTPException(404, Message("page.no_such_model"))
        return self._trained[key]

    def add(self, model: Classifier, name: str) -> str:
        if len(self._trained) == MOST_MODELS:
            del self._trained[next(iter(self._trained))]
        self._trained[key := secrets.token_urlsafe(16)] = model, name
        asyncio.get_running_loop().call_later(KEPT_SECONDS, self._trained.pop, key, None)
        return key
