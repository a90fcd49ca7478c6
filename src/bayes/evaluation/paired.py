"""Whether two models differ by more than chance, on the same rows."""

import math
from dataclasses import dataclass

import numpy as np

_Z = 1.959964


@dataclass(frozen=True)
class Difference:
    """B's figure minus A's, its 95% interval, and the p-value of there being none."""

    value: float
    interval: tuple[float, float]
    p_value: float


def _p_value(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def of_rates(gained: float, lost: float, rows: float) -> Difference:
    """McNemar's test on the rows that only B, or only A, has right; and Tango's (1998) interval.

    The interval holds each difference that the test would accept, so the two always agree.
    """

    def z(difference: float) -> float:
        slope = gained + lost - (2 * rows - gained + lost) * difference
        square = slope**2 + 8 * rows * lost * difference * (1 - difference)
        likeliest_lost = (slope + math.sqrt(max(square, 0))) / (4 * rows)
        variance = rows * (2 * likeliest_lost + difference * (1 - difference))
        return (gained - lost - rows * difference) / math.sqrt(max(variance, 1e-300))

    def limit(inside: float, outside: float) -> float:
        for _ in range(60):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if abs(z(middle)) <= _Z else (inside, middle)
        return inside

    value = (gained - lost) / rows
    return Difference(value, (limit(value, -1), limit(value, 1)), _p_value(z(0)))


class Ratios:
    """Two models' ratios of sums over the rows, such as micro F1, compared by the delta method."""

    def __init__(self) -> None:
        self._sums, self._products = np.zeros(4), np.zeros((4, 4))

    def add(self, terms: np.ndarray) -> None:
        """terms: [4, rows]. Each row's part of A's numerator and denominator, and then of B's."""
        self._sums += terms.sum(axis=1)
        self._products += np.einsum("in,jn->ij", terms, terms)

    def difference(self) -> Difference:
        tops, bottoms = self._sums[::2], np.where(self._sums[1::2], self._sums[1::2], 1)
        a, b = (tops / bottoms).tolist()
        slopes = np.array([-1, a, 1, -b]) / bottoms.repeat(2)
        error = math.sqrt(max(slopes @ self._products @ slopes, 1e-300))
        interval = max(b - a - _Z * error, -1), min(b - a + _Z * error, 1)
        return Difference(b - a, interval, _p_value((b - a) / error))
