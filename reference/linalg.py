"""Least squares that tolerates dependent columns and columns in different units."""

import numpy as np

from dirtyowl.reference.solution import Array

ROUNDING = float(np.finfo(np.float64).eps)


def length(vector: Array) -> float:
    """The Euclidean norm."""
    return float(np.linalg.norm(vector))


class Span:
    """The range of a matrix B, from the SVD of its normalised columns."""

    def __init__(self, B: Array) -> None:
        norms = np.linalg.norm(B, axis=0)
        units = np.where(norms > 0, norms, 1.0)
        left, values, right = np.linalg.svd(B / units, full_matrices=False)
        self.rank = int(np.sum(values > 4 * ROUNDING * max(B.shape) * values.max(initial=0.0)))
        self.left = left[:, : self.rank]
        self._inverse = right[: self.rank].T / values[: self.rank] / units[:, None]

    def solve(self, b: Array) -> Array:
        """The shortest z, in the normalised columns, that minimises ||B z - b||."""
        return self._inverse @ (b @ self.left)

    def solve_transposed(self, c: Array) -> Array:
        """The shortest u with B^T u = c, or as near to c as can be."""
        return self.left @ (c @ self._inverse)

    def reject(self, b: Array) -> Array:
        """The part of b outside the range."""
        if self.rank == b.size:
            return np.zeros(b.size)
        for _ in range(2):  # the second pass makes even a tiny remainder orthogonal
            b = b - self.left @ (b @ self.left)
        return b
