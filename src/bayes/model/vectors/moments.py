"""Sums over text vectors, and the linear discriminant that they give (Fisher 1936)."""

from dataclasses import dataclass, replace

import numpy as np

_RIDGE = 2.0  # rows for each dimension, of a spread that is the same in all directions
_SHRINK = 1.0  # rows at the centre, in each class


@dataclass(frozen=True, eq=False)
class Moments:
    """They add and subtract, as counts do. The last of `rows` and `sums` is for all rows."""

    rows: np.ndarray  # [classes + 1]
    sums: np.ndarray  # [classes + 1, dimensions]
    scatter: np.ndarray  # [dimensions, dimensions]

    @staticmethod
    def of(vectors: np.ndarray, marks: np.ndarray, weights: np.ndarray) -> "Moments":
        """marks: [rows, classes], how far each row is of each class."""
        marks = np.column_stack([marks, np.ones(len(marks))]) * weights[:, None]
        scaled = vectors * np.sqrt(weights, dtype=float)[:, None]  # a symmetric product is quicker
        return Moments(marks.sum(axis=0), marks.T @ vectors, scaled.T @ scaled)

    def __sub__(self, other: "Moments") -> "Moments":
        return Moments(self.rows - other.rows, self.sums - other.sums, self.scatter - other.scatter)

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.rows + other.rows, self.sums + other.sums, self.scatter + other.scatter)

    def rounded(self) -> "Moments":
        """To the digits that a file keeps, so that a saved model learns on as this one would."""
        sums, scatter = (
            each.astype(np.float32).astype(float) for each in (self.sums, self.scatter)
        )
        return Moments(self.rows, sums, np.triu(scatter) + np.triu(scatter, 1).T)

    def relabel(self, places: np.ndarray, classes: int) -> "Moments":
        places = np.append(places, classes)
        rows, sums = np.zeros(classes + 1), np.zeros((classes + 1, len(self.scatter)))
        rows[places], sums[places] = self.rows, self.sums
        return replace(self, rows=rows, sums=sums)

    def discriminant(self, rivals: bool) -> tuple[np.ndarray, np.ndarray]:
        """Weights [dimensions, classes] and biases. A rare class is drawn toward the centre."""
        rows, total, size = (
            self.rows[:-1, None].clip(0),
            max(self.rows[-1], 1e-9),
            len(self.scatter),
        )
        centre = self.sums[-1] / total
        spread = self.scatter - total * np.outer(centre, centre)
        ridge = _RIDGE * (max(np.trace(spread), 0) / total + 1e-3) * np.eye(size)
        offsets = self.sums[:-1] - rows * centre
        means = offsets / (rows + _SHRINK)
        if rivals:  # the spread within the classes
            spread -= means.T @ ((rows + 2 * _SHRINK) * means)
        else:  # each label against the rest, with a mean score of 0
            means += offsets / ((total - rows).clip(0) + _SHRINK)
        weights = np.linalg.solve((spread + ridge) / (total + _RIDGE * size), means.T)
        return weights, -((centre + rivals * means / 2) * weights.T).sum(axis=1)
