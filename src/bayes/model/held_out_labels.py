"""What held-out rows show of a multi-label model."""

from dataclasses import dataclass, replace

import numpy as np

from bayes.errors import listing
from bayes.model.held_out import Estimate, HeldOut


@dataclass(frozen=True)
class LabelEstimate(Estimate):
    """`accuracy` is the share of texts whose labels are all right, and none is lacking."""

    micro_f1: float = 0.0
    macro_f1: float = 0.0

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"micro F1 {self.micro_f1:.1%}, macro F1 {self.macro_f1:.1%}, exact matches "
            f"{self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}, on {self.rows:,} held-out "
            f"rows), against a baseline of {self.baseline:.1%} for the commonest set of labels"
            + (f"; it mostly misses {listing(self.missed, 3)}" if self.missed else "")
        )


@dataclass(frozen=True, eq=False)
class HeldOutLabels(HeldOut):
    """`classes` is bool[rows, labels], and `scores` come before the link."""

    def __getitem__(self, chosen: np.ndarray | slice) -> "HeldOutLabels":
        return HeldOutLabels(*(column[chosen] for column in vars(self).values()))

    def to_keep(self) -> "HeldOutLabels":
        some = self[:: -(-len(self) // min(15_000, 2_000_000 // self.scores.shape[1]))]
        return replace(
            some, scores=some.scores.clip(-6e4, 6e4).astype(np.float16),
            familiarity=some.familiarity.astype(np.float16), words=some.words.astype(np.int32),
            weights=some.weights.astype(np.float32),
        )  # fmt: skip
