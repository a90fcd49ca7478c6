"""Whether two models differ by more than chance, on the same rows."""

import math
from dataclasses import dataclass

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
