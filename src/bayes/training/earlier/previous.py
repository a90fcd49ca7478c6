"""What an existing model brings to the learning of more rows."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from bayes.answers.estimate import decision_of
from bayes.kernels.linear import EXTRA, FAMILIARITY, KNOWN_WORDS, WORDS
from bayes.model.counts import Counts
from bayes.model.heads.head import Head
from bayes.model.heads.held_out import HeldOut
from bayes.model.rows import Rows
from bayes.model.table import Sparse, kinds_of
from bayes.model.trained import Model
from bayes.model.weights import add_up
from bayes.training.earlier.drift import expected
from bayes.training.earlier.selection import MOST_LOPSIDED, Selection, lopsidedness, missing_classes
from bayes.training.held.calibration import Targets
from bayes.training.reading.intake import Corpus
from bayes.training.svm import Earlier

_LOPSIDED_MISSING = 3.0  # rows taken to be left out for each one of a wholly lopsided batch
_JUDGED = 2000  # rows of a batch, by which to judge how it was chosen
_MOST_COMPRESSED_ROWS = 3000
_FURTHEST_GUESS = 3  # a batch can speak for this many times its rows
_IMPLIED_HOLD = 20.0  # of a row that a batch left out, against a counted one


class Previous:
    """A model, and the batch that it is about to learn, whose features are among `keys`."""

    def __init__(self, model: Model, batch: Corpus, keys: np.ndarray) -> None:
        self.model, self.batch, self.keys = model, batch, keys
        layers = model.layers_for(keys)  # which would bring the whole of a prior
        self._layers = [layer.select(keys) for layer in layers] if model.prior else layers

    def _selection(self, rows: Rows) -> Selection:
        answers = add_up(self._layers, self.model.walker.arguments(rows.texts))
        traits = (
            answers[:, FAMILIARITY].astype(np.float16),
            answers[:, WORDS],
            answers[:, KNOWN_WORDS],
        )
        truth = rows.truth(len(self.model.labels))
        scored = HeldOut(truth, answers[:, :-EXTRA], *traits, rows.relative_weights)
        return Selection(scored, replace(decision_of(self.model), caps=None, scope=None))

    def _known(self, rows: Rows) -> np.ndarray:
        """Marks the rows that are not of a new class, which would be no mistake."""
        return self.model.rows[rows.classes] > 0

    @cached_property
    def missing(self) -> float:
        """For each row of the batch, how many that the model gets right were left out of it."""
        sample = self.batch.sample
        judged = sample.take(np.flatnonzero(self._known(sample))[:_JUDGED])
        return self._selection(judged).missing if len(judged) else 0.0

    def typicality(self, rows: Rows) -> np.ndarray:
        """How far each row may stand for its class: a batch of mistakes lies at the edge."""
        return np.where(self._known(rows), 1 / (1 + self.missing) ** 2, 1)

    def _lost_counts(self, compressed: Counts, added: Counts) -> Sparse:
        """Its counts of the batch's features: those that it kept, and a guess at the others.

        They are taken to be as frequent as in the batch, but rarer than any that was kept.
        """
        keys, rows = self.keys, compressed.rows
        kept, counts = compressed.table.select(keys), added.table.select(keys).by_key(keys)
        times = min(rows.sum() / added.rows.sum(), _FURTHEST_GUESS)
        guess = times * expected(counts, counts, kinds_of(keys))
        guess = guess.clip(max=compressed.table.by_feature().min(initial=int(rows.sum())))
        # Each goes to one class, drawn by its key, which keeps the table sparse.
        draws = (keys >> np.uint64(48)) / 2**16 * rows.sum()
        classes = np.searchsorted(rows.cumsum(), draws, "right").astype(np.uint64)
        return kept + Sparse(keys | classes, guess)[kept.by_key(keys) == 0]

    def earlier(self) -> Earlier:
        """What stands in for the old rows: their counts, and the rows that the batch left out."""
        model, keys, added = self.model, self.keys, self.batch.counts
        old, rows = model.counts.table.select(keys), model.counts.rows
        missing = (model.rows > 0) * self.missing
        if model.compressed and len(model.compressed.common):
            old += self._lost_counts(model.compressed.counts, added)
            rows = rows + model.compressed.rows
        elif model.compressed:
            missing += missing_classes(model.rows, added.rows)
        # A row's own features will seldom come again, so they stay free to learn it.
        table, times = added.table.select(keys), _IMPLIED_HOLD * missing
        amounts = Sparse(table.entries, table.values * times[table.classes]).by_key(keys)
        implied = expected(table.by_key(keys), amounts, kinds_of(keys))
        return Earlier(model.svm, old, rows, implied, float(times @ added.rows))

    def compressed_scores(self, rows: Rows) -> np.ndarray:
        assert self.model.compressed
        walked = self.model.walker.arguments(rows.texts)
        return add_up(self.model.compressed.weights, walked)[:, :-EXTRA]

    def compressed_margins(self, rows: Rows, head: Head) -> np.ndarray | None:
        """A compressed model's lead for each class over the best other, on the descent's scale.

        The descent starts from these, and so learns only what that model lacks.
        """
        if not self.model.compressed:
            return None
        scores = self.compressed_scores(rows)
        second, best = np.hsplit(np.partition(scores, -2, axis=1)[:, -2:], 2)
        leads = scores - np.where(scores == best, second, best)
        return leads * head.slopes["compressed"] / head.slopes["margins"] / 2

    @property
    def trust(self) -> float:
        """The say of a head fitted on this batch, against the model's own."""
        model, new = self.model, self.batch.counts.once.rows.sum()
        # A compressed model may be of another domain, so a large batch can always outvote it.
        older = model.compressed.counts.once.rows.sum() if model.compressed else 0
        older = min(older, _MOST_COMPRESSED_ROWS)
        return float(min(3 * new / (new + model.counts.once.rows.sum() + older), 1))

    @property
    def lopsided(self) -> bool:
        added = self.batch.counts.rows / self.model.row_weight
        return lopsidedness(self.model.rows, added) > MOST_LOPSIDED

    def targets(self, held: Rows, weights: np.ndarray) -> tuple[Targets, np.ndarray]:
        """What held-out rows can teach the head, and which of them can measure the new model."""
        model, selection = self.model, self._selection(held)
        found = np.bincount(held.classes, held.relative_weights, len(model.labels))
        mix = model.rows + self.batch.counts.rows / model.row_weight
        skew = np.log((found + 0.01) / (mix / mix.sum() * found.sum() + 0.01))
        if (known := self._known(held)).any():
            weights[known] *= replace(selection, batch=selection.batch[known]).weights
        return Targets(held.classes, weights, skew), self._fair(selection)

    def _fair(self, selection: Selection) -> np.ndarray:
        usual = self.model.held_out
        return bool(usual and selection.resembles(usual)) & (selection.batch.familiarity < 1)


class PreviousLabels(Previous):
    """The same for a multi-label model, where no label's gain is another's loss."""

    def earlier(self) -> Earlier:
        model, keys, added = self.model, self.keys, self.batch.counts
        old = model.counts.of(keys)
        missing = np.full(len(keys), self.missing)
        if model.compressed:
            kept = model.compressed.counts
            once = replace(kept.once, table=self._lost_counts(kept.once, added.once))
            old += replace(kept.of(keys), overall=once)
            # It has too few counts to hold a lopsided batch back from the features that it knows.
            known = np.any([layer.find(keys)[1] for layer in model.compressed.weights], axis=0)
            missing += known * _LOPSIDED_MISSING * lopsidedness(model.rows, added.rows)
        counts, times = added.once.table.select(keys).by_key(keys), _IMPLIED_HOLD * missing
        implied = times * expected(counts, counts, kinds_of(keys))
        rows = times.max() * added.once.rows.sum()
        return Earlier(model.svm, old.table, old.rows, implied, rows, old.once)

    def _known(self, rows: Rows) -> np.ndarray:
        assert rows.labels is not None
        new = rows.labels.rows[self.model.rows[rows.labels.classes] == 0]
        return np.bincount(new, minlength=len(rows)) == 0

    def compressed_margins(self, rows: Rows, head: Head) -> np.ndarray | None:
        if not self.model.compressed:
            return None
        return self.compressed_scores(rows) * head.slopes["compressed"] / head.slopes["margins"]

    @property
    def trust(self) -> float:
        """A batch with another mix of labels speaks only as far as it makes up the whole."""
        new = self.batch.counts.once.rows.sum()
        share = float(new / (new + self.model.rows_once.sum()))
        return super().trust * (share**2 if self.lopsided else 1)

    def targets(self, held: Rows, weights: np.ndarray) -> tuple[Targets, np.ndarray]:
        selection = self._selection(held)
        if (known := self._known(held)).any():
            weights[known] *= replace(selection, batch=selection.batch[known]).weights
        return Targets(selection.batch.classes, weights, 0.0 * self.model.rows), self._fair(
            selection
        )
