"""What an existing model brings to the learning of more rows."""

from dataclasses import replace

import numpy as np

from bayes.answers.decision import Decision
from bayes.kernels.linear import EXTRA, FAMILIARITY, WORDS
from bayes.model.head import Head
from bayes.model.held_out import HeldOut
from bayes.model.rows import Rows
from bayes.model.table import Sparse
from bayes.model.trained import Model
from bayes.model.weights import add_up
from bayes.training.calibration import Targets
from bayes.training.intake import Corpus
from bayes.training.selection import MOST_LOPSIDED, Selection, lopsidedness, missing_classes
from bayes.training.svm import Earlier

_JUDGED = 2000  # rows of a batch, by which to judge how it was chosen
_MOST_COMPRESSED_ROWS = 3000
_IMPLIED_HOLD = 15.0  # of a row that a batch left out, against a counted one


class Previous:
    """A model, and the batch that it is about to learn, whose features are among `keys`."""

    def __init__(self, model: Model, batch: Corpus, keys: np.ndarray) -> None:
        self.model, self.batch, self.keys = model, batch, keys
        self._layers = model.layers_for(keys)

    def _selection(self, rows: Rows) -> Selection:
        answers = add_up(self._layers, self.model.walker.arguments(rows.texts))
        traits = answers[:, FAMILIARITY].astype(np.float16), answers[:, WORDS]
        scored = HeldOut(rows.classes, answers[:, :-EXTRA], *traits, rows.relative_weights)
        return Selection(scored, Decision(self.model.head.curve, np.zeros(len(self.model.labels))))

    def earlier(self) -> Earlier:
        """What stands in for the old rows: their counts, and the rows that the batch left out."""
        model, keys, sample, added = self.model, self.keys, self.batch.sample, self.batch.counts
        old, rows = model.counts.table.select(keys), model.counts.rows
        known = model.rows > 0  # a row of a new class is no mistake
        judged = sample.take(np.flatnonzero(known[sample.classes])[:_JUDGED])
        missing = known * (self._selection(judged).missing if len(judged) else 0.0)
        if model.compressed and len(model.compressed.common):
            old, rows = old + model.compressed.common.select(keys), rows + model.compressed.rows
        elif model.compressed:
            missing += missing_classes(model.rows, added.rows)
        # A feature in n rows of the batch is taken to be in n - 0.9 of as many others, so that
        # one row's own features stay free to learn it.
        table, times = added.table.select(keys), _IMPLIED_HOLD * missing
        repeats = 1 - 0.9 * model.row_weight / np.maximum(table.by_key(keys), model.row_weight)
        implied = Sparse(table.entries, table.values * times[table.classes]).by_key(keys) * repeats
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
        model, new = self.model, self.batch.counts.rows.sum()
        # A compressed model may be of another domain, so a large batch can always outvote it.
        older = min(model.compressed.rows.sum(), _MOST_COMPRESSED_ROWS) if model.compressed else 0
        return float(min(3 * new / (new + model.counts.rows.sum() + older), 1))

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
        fair = bool(model.held_out and selection.resembles(model.held_out))
        unseen = selection.batch.familiarity < 1
        if (known := model.rows[held.classes] > 0).any():
            weights[known] *= replace(selection, batch=selection.batch[known]).weights
        return Targets(held.classes, weights, skew), fair & unseen
