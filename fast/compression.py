"""A tall working set, replaced by a square one with the same squared loss."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.dense import DenseBlock
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.fast.kernels.lapack import cholesky, substitute
from dirtyowl.fast.kernels.squared import SquaredLoss
from dirtyowl.reference.solution import Array

_RIDGE = 1e-12  # relative to the diagonal of A^T A, which it makes definite
_COLUMNS_PER_STEP = 4  # their products with all others cost as much as a first-order step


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


@dataclass
class Compressor:
    """Makes the squares of successive working sets, and keeps the products that they share."""

    square: Square | None = None
    known: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    products: Array = field(default_factory=lambda: np.empty((0, 0)))  # of the known columns
    steps: int = 0  # all so far
    tall_steps: int = 0  # those since the last square

    def count(self, steps: int) -> None:
        """Note the steps of a round."""
        self.steps += steps
        self.tall_steps = 0 if self.square else self.tall_steps + steps

    def compress(self, chosen: Indices, tall: DenseBlock) -> Square | None:
        """None if the block is not tall, or if the steps to be expected cost less than a square."""
        width, height = tall.columns.shape
        if self.square or height < 3 * width or height * width < 10_000:
            return self.square
        places = np.searchsorted(self.known, chosen)
        old = np.append(self.known, -1)[places] == chosen
        work = min(width, 2 * np.count_nonzero(~old))
        if work > _COLUMNS_PER_STEP * (self.tall_steps + min(self.steps + 10, 60)):
            return None
        if work == width:
            products = tall.columns @ tall.columns.T
        else:
            products = self.products[np.ix_(places * old, places * old)]
            products[~old] = tall.columns[~old] @ tall.columns.T
            products[:, ~old] = products[~old].T
        self.known, self.products = chosen, products
        factor, squares = np.tril(products), products.diagonal()
        np.fill_diagonal(factor, np.where(squares, squares * (1 + _RIDGE), squares.max() or 1.0))
        self.square = Square(tall, DenseBlock(factor)) if cholesky(factor) else None
        return self.square
