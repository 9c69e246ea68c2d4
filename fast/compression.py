"""A tall working set, replaced by a square one with the same squared loss."""

from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.dense import DenseBlock
from dirtyowl.fast.kernels.lapack import cholesky, gram, substitute
from dirtyowl.fast.kernels.squared import SquaredLoss
from dirtyowl.reference.solution import Array

_RIDGE = 1e-12  # relative to the diagonal of A^T A, which it makes definite


class Square(NamedTuple):
    """`block` is R, where R^T R is A^T A of the `tall` block, plus the ridge."""

    tall: DenseBlock
    block: DenseBlock

    def restate(self, x: Array, residual: Array) -> tuple[Array, Array, SquaredLoss]:
        """A response, its residual and a loss that have the true value and gradient at x.

        The ridge and the rounding in R then only slow the next move, and bias no answer.
        """
        short = np.empty((1, x.size))
        self.tall.adjoint(residual, short[0])
        substitute(self.block.columns, short)
        unreached = max(float(residual @ residual - short[0] @ short[0]), 0.0)
        return x @ self.block.columns + short[0], short[0], SquaredLoss(unreached / 2)


def compress(tall: DenseBlock, steps_taken: int) -> Square | None:
    """None if the block is not tall, or if this costs more than the steps taken so far."""
    width, height = tall.columns.shape
    if height < 3 * width or height * width < 10_000 or width > 4 * (steps_taken + 10):
        return None
    factor = np.tril(gram(tall.columns, True))
    squares = factor.diagonal()
    np.fill_diagonal(factor, np.where(squares > 0, squares * (1 + _RIDGE), squares.max() or 1.0))
    return Square(tall, DenseBlock(factor)) if cholesky(factor) else None
