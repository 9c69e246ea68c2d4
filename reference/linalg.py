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
        self.left: Array = left[:, : self.rank]
        self._inverse: Array = right[: self.rank].T / values[: self.rank] / units[:, None]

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


def symmetrise(matrices: Array) -> Array:
    """The exactly symmetric part of a matrix, or of each in a stack."""
    return (matrices + matrices.mT) / 2


def log_det(matrices: Array) -> float:
    """The log determinant, summed over a stack; minus infinity unless all are positive definite."""
    try:
        factors = np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        return -np.inf
    return 2 * float(np.log(np.diagonal(factors, axis1=-2, axis2=-1)).sum())


def is_semidefinite(matrix: Array, margin: float = -1.0) -> bool:
    """Whether the eigenvalues, at a unit diagonal, exceed `margin` times their rounding error."""
    diagonal = np.diag(matrix)
    if matrix[diagonal <= 0].any():
        return False
    shift = margin * 64 * ROUNDING * len(matrix) * np.where(diagonal > 0, diagonal, 1.0)
    return log_det(matrix - np.diag(shift)) > -np.inf
