"""The label of what each text says about each topic."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from bayes.aspects.clauses import SHARES
from bayes.aspects.matcher import Scan, Topics
from bayes.classifier import Classifier
from bayes.kernels.context import borrow, find_quotes, list_fingerprints, mark_lenders, settle
from bayes.kernels.linear import ANSWERED, EXTRA, FILLER, FINGERPRINT, UNCERTAIN
from bayes.kernels.mentions import PAIR, ROW, TOPIC
from bayes.labels import label_key
from bayes.parallel import in_threads
from bayes.text.buffers import Texts, from_list, pieces

_PIECE = 1 << 18  # bytes
_MOST_BYTES_BY_CLASSES = 1 << 24
_LONGEST_FILLER = 160  # bytes
_NEUTRAL = "neutral", "中性", "中立", "中评"


@dataclass(frozen=True)
class Opinions:
    """An entry for each text and topic that it mentions, by row and then by first mention."""

    rows: np.ndarray
    topics: np.ndarray  # places in `Topics.names`
    best: np.ndarray  # the place of the likeliest class, whether or not it is withheld
    given: np.ndarray  # bool[entries, classes]: all False where the label is withheld
    confidences: np.ndarray
    reasons: np.ndarray  # as in `Predictions.reasons`
    quotes: Texts

    def __len__(self) -> int:
        return len(self.rows)

    @staticmethod
    def join(parts: list["Opinions"]) -> "Opinions":
        columns = ([getattr(part, each.name) for part in parts] for each in fields(Opinions)[:-1])
        arrays: Any = map(np.concatenate, columns)
        return Opinions(*arrays, quotes=Texts.join([part.quotes for part in parts]))  # type: ignore[misc]


class Judge:
    """Scores the clauses that mention a topic, in their context, by any model."""

    def __init__(self, topics: Topics, classifier: Classifier) -> None:
        self.topics, self.classifier = topics, classifier
        scorer = self._scorer = classifier._scorer
        self._bias = np.sum([layer.bias for layer in scorer.model.layers], axis=0, dtype=float)
        # These classes say nothing about a topic, so any other outweighs them.
        silent = {*_NEUTRAL, label_key(scorer.model.other)}
        self._speaks = np.array([label_key(label) not in silent for label in scorer.labels])
        self._least = np.broadcast_to(scorer.decision.least_confidence, len(scorer.labels))

    def stream(self, texts: Any) -> Iterator[Opinions]:
        """The opinions in any column of texts, a piece at a time. Rows count from its start."""

        def numbered() -> Iterator[tuple[int, Texts]]:
            start = 0
            for piece in pieces(texts, min(_PIECE, _MOST_BYTES_BY_CLASSES // len(self._bias))):
                yield start, piece
                start += len(piece)

        return in_threads(lambda job: self._judge(*job), numbered(), self.classifier.threads)

    def read(self, texts: Any) -> Opinions:
        """All of `stream` at once."""
        return Opinions.join(list(self.stream(texts)) or [self._judge(0, from_list([]))])

    def _fingerprints(self, texts: Texts, rows: np.ndarray) -> np.ndarray:
        """Those of some rows, since a filler is known as a whole text. A long one is no filler."""
        walker, prints = self._scorer.walker, np.full(len(texts), -1)
        mentioning = np.bincount(rows, minlength=len(texts)) > 0
        short = np.flatnonzero(mentioning & (np.diff(texts.offsets) <= _LONGEST_FILLER))
        found = np.empty(len(short), np.int64)
        list_fingerprints(*walker.arguments(walker.prepare(texts.take(short))), found)
        prints[short] = found
        return prints[rows]

    def _in_context(self, texts: Texts, found: Scan) -> np.ndarray:
        """Each mention's row of answers, holding scores."""
        clauses, mentions, needed = found.clauses, found.mentions, np.zeros(len(found.texts), bool)
        mark_lenders(clauses, SHARES, mentions, needed)
        scores = self._scorer._scores(found.texts.take(np.flatnonzero(needed)))
        answers = np.empty((len(mentions), len(self._bias) + EXTRA))
        places, speaks = np.cumsum(needed) - 1, self._speaks
        rivals = np.flatnonzero(speaks)
        borrow(scores, places, self._bias, speaks, rivals, clauses, SHARES, mentions, answers)
        if self._scorer.model.fillers:
            answers[:, FINGERPRINT] = self._fingerprints(texts, found.pairs[mentions[:, PAIR], ROW])
        return answers

    def _judge(self, start: int, texts: Texts) -> Opinions:
        scorer, found = self._scorer, self.topics.scan(texts)
        said = scorer.wrap(scorer.decision.apply(self._in_context(texts, found)))
        best, reasons, count = said.best, said.reasons, len(found.pairs)
        speaks = self._speaks[best] & (not scorer.model.multi_label or said.chosen.any(axis=1))
        ranks = ((reasons == ANSWERED) | (reasons == UNCERTAIN)) * (1 + speaks)
        sums, votes = np.zeros((count, len(self._bias))), np.zeros(count, np.int64)
        speakers = np.full(count, -1)
        settle(found.mentions, said.probabilities, best, ranks, sums, votes, speakers)

        best, reasons, entries = best[speakers], reasons[speakers], np.arange(count)
        given = np.zeros(sums.shape, bool)
        if scorer.model.multi_label:  # labels do not compete, so a topic has those of all mentions
            confidences = said.confidences[speakers]
            pairs = found.mentions[:, PAIR]
            mentions, labels = np.nonzero(said.given & (ranks == ranks[speakers[pairs]])[:, None])
            given[pairs[mentions], labels] = True
            reasons[given.any(axis=1)] = ANSWERED
        else:
            confidences = sums[entries, best] / votes
            reasons[(reasons == ANSWERED) & (confidences < self._least[best])] = UNCERTAIN
            given[entries, best] = reasons == ANSWERED

        kept = np.flatnonzero(reasons != FILLER)
        rows, topics = found.pairs[kept, ROW] + start, found.pairs[kept, TOPIC]
        quotes = _quotes(found, found.mentions[speakers[kept]])
        return Opinions(
            rows, topics, best[kept], given[kept], confidences[kept], reasons[kept], quotes
        )


def _quotes(found: Scan, mentions: np.ndarray) -> Texts:
    spans = np.empty((len(mentions), 2), np.int64)
    find_quotes(found.texts.data, found.texts.offsets, found.clauses, mentions, spans)
    return replace(found.texts, offsets=spans.ravel()).take(np.arange(0, spans.size, 2))
