"""What parts two clauses, and how much each then says about the other."""

import numpy as np

from bayes.kernels.mentions import (
    AND,
    COMMA,
    CONCESSION,
    CONTRAST,
    FULL_STOP,
    NEW_TEXT,
    UNBROKEN,
)
from bayes.kernels.posts import AFTER_BUT, AFTER_NOT

# A clause begins after a punctuation mark, or with a word. The longest match counts.
_MARKS = {
    AND: "and|because|when|which|who|so|if|unless|since|after|before|until",
    COMMA: ",|;|~|- |--|—",
    FULL_STOP: ".|。|!|?|…",
    CONCESSION: "although|though|while|despite|虽然|虽说|尽管",
    CONTRAST: "but|however|yet|except|whereas|"
    "但|但是|可是|不过|然而|只是|只不过|可惜|就是|唯一|美中不足",
    UNBROKEN: "not yet|nothing but|anything but|a while|不但|非但|不只是|"
    "不过如此|说不过|也就是|这就是|那就是|"
    "简直就是|根本就是|完全就是|本来就是",
}
MARKS = {mark: link for link, marks in _MARKS.items() for mark in marks.split("|")}
MARKS |= {f"不过{char}": UNBROKEN for char in AFTER_NOT}
MARKS |= {f"不过{AFTER_BUT[at : at + 2]}": CONTRAST for at in range(0, len(AFTER_BUT), 2)}

# The share of a neighbour's scores that a clause borrows across a link: from the one before, and
# from the one after. Across a contrast it is negative: before "but it is slow" stands praise.
SHARES = np.zeros((NEW_TEXT + 1, 2))
SHARES[AND] = 0.6, 0.8
SHARES[COMMA] = 0.45, 0.6
SHARES[FULL_STOP] = 0.25, 0.15
SHARES[CONCESSION] = 0.3, 0.15
SHARES[CONTRAST] = -0.55, -0.3
