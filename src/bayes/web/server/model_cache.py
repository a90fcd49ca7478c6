"""The served model, and those that visitors have trained."""

import asyncio
import secrets

from fastapi import HTTPException

from bayes.classifier import Classifier

MOST_MODELS, KEPT_SECONDS = 8, 3600


class ModelCache:
    """A visitor's model is held in memory for a while, under a key that only they are told."""

    def __init__(self, served: Classifier, name: str | None) -> None:
        self.served, self.name = served, name
        self._trained: dict[str, Classifier] = {}

    def __getitem__(self, key: str | None) -> Classifier:
        if key is None:
            return self.served
        if key not in self._trained:
            raise HTTPException(404, "There is no such model, or it has expired. Train it again.")
        return self._trained[key]

    def add(self, model: Classifier) -> str:
        if len(self._trained) == MOST_MODELS:
            del self._trained[next(iter(self._trained))]
        self._trained[key := secrets.token_urlsafe(16)] = model
        asyncio.get_running_loop().call_later(KEPT_SECONDS, self._trained.pop, key, None)
        return key
