"""How a model is trained. It is saved with the model, so that later updates go the same way."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

Method = Literal["nbsvm", "nb"]
METHODS = get_args(Method)
MAX_FEATURES = 8_000_000


@dataclass(frozen=True)
class Recipe:
    """docs/algorithm.md explains each constant."""

    method: Method = "nbsvm"
    max_features: int = MAX_FEATURES
    pretrained: bool = True  # whether `nbsvm` may use the prior
    very_large: int = 4_000_000  # counts, past which a feature needs still more rows for a weight
    smoothing: float = 0.5
    idf_power: float = 1.2
    floor: float = 1.0  # added to a text's squared length
    # By kind of feature: symbol, pair, triple, word, stem, opening, negated, contrasted.
    factors: tuple[float, ...] = (1.0, 0.9, 0.55, 1.0, 0.9, 0.5, 1.0, 0.8)
    cost: float = 1.5  # the SVM's C
    update_cost: float = 1.5  # its C for rows learned later
    epochs: int = 4
    bias_pace: float = 0.03  # the square of the SVM's constant feature
    firmness: float = 2.0  # of old rows' hold on a weight, when more are learned
    common_share: float = 0.04  # of a compressed file, for the counts of the commonest features

    def for_several_labels(self) -> "Recipe":
        """Each label's own ratios pick out its features, which leaves the idf less to do."""
        return replace(self, idf_power=0.4)
