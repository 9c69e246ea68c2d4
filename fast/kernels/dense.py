"""A working set of dense columns, whose Newton systems are solved by Cholesky."""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.face import Face, count_terms, new_face, reset_face
from dirtyowl.fast.kernels.jit import Indices, kernel, vectorised, with_kernels
from dirtyowl.fast.kernels.lapack import cholesky, cholesky_solve, gram
from dirtyowl.fast.kernels.vectors import add, empty, fill, rescale, row_combination, row_products
from dirtyowl.reference.solution import Array


@with_kernels
class Factorised(NamedTuple):
    """S^-1 (I + B^T B) S^-1 with S = diag(scale), through the smaller Gram matrix of B."""

    rows: Array
    factor: Array
    scale: Array
    refined: bool  # for a B so large that the first subtraction cancels

    def divide(self, b: Array) -> None:
        _multiply(b, self.scale)
        if self.factor.shape[0] == b.size:
            cholesky_solve(self.factor, b)
        else:
            size = self.factor.shape[0]
            inner, image, outer = empty(size), empty(size), empty(b.size)
            fill(image, 0.0)
            for _ in range(1 + self.refined):
                row_products(self.rows, b, inner)
                add(inner, -1.0, image)
                cholesky_solve(self.factor, inner)
                row_combination(self.rows, inner, outer)
                add(b, -1.0, outer)
                add(image, 1.0, inner)
        _multiply(b, self.scale)

    def floor(self) -> float:
        return 0.0


@with_kernels
class DenseBlock(NamedTuple):
    """Each row of `columns` is one column of A."""

    columns: Array

    def forward(self, x: Array, out: Array) -> None:
        row_combination(self.columns, x, out)

    def adjoint(self, u: Array, out: Array) -> None:
        row_products(self.columns, u, out)

    def system(self, face: Face, sigma: float, diagonal: Array) -> Factorised:
        return _factorise(_face_columns(self.columns, face), sigma, diagonal)

    def preconditioner(self, weight: float) -> Factorised:
        identity, diagonal = new_face(self.columns.shape[0], 1.0), empty(self.columns.shape[1])
        reset_face(identity, 1.0)
        fill(diagonal, weight)
        return self.system(identity, 1.0, diagonal)

    def solve_cost(self, rank: int) -> float:
        width, height = self.columns.shape
        size = min(rank, height)
        flops = size * rank * height + size**3  # the factorisation runs at a third of the rate
        return float(3.0 + flops / (10.0 * width * (height + 60)))


@kernel
def _face_columns(columns: Array, face: Face) -> Array:
    """B, with B^T B = A J A^T: for OWL, one signed sum of columns for each cluster."""
    terms, entries = count_terms(face)
    rows = np.empty((terms + entries, columns.shape[1]))
    for term in range(terms):
        fill(rows[term], 0.0)
    for j in range(columns.shape[0]):
        if face.label[j] >= 0:
            add(rows[face.label[j]], face.vector[j], columns[j])
        if face.diagonal[j] != 0.0:
            rescale(rows[terms], math.sqrt(face.diagonal[j]), columns[j])
            terms += 1
    return rows


@kernel
def _factorise(rows: Array, sigma: float, diagonal: Array) -> Factorised:
    scale, stretched = empty(diagonal.size), empty(diagonal.size)
    for i in range(scale.size):
        scale[i] = 1.0 / math.sqrt(diagonal[i])
    rescale(stretched, math.sqrt(sigma), scale)
    for j in range(rows.shape[0]):
        _multiply(rows[j], stretched)
    factor = gram(rows, rows.shape[0] < rows.shape[1])
    large = False
    for i in range(factor.shape[0]):
        factor[i, i] += 1.0
        large |= factor[i, i] > 1e5
    if not cholesky(factor):
        fill(scale, np.nan)
    return Factorised(rows, factor, scale, large)


@kernel
def _multiply(out: Array, factors: Array) -> None:
    for i in range(out.size):
        out[i] *= factors[i]


@kernel
def gather(flat: Array, row_step: int, column_step: int, chosen: Indices, out: Array) -> None:
    """Copy the chosen columns of a flattened matrix, in either order, into the rows of `out`."""
    height = out.shape[1]
    band = height if row_step == 1 else 16  # a band of rows stays in cache
    for first in range(0, height, band):
        for k in range(chosen.size):
            source, target = flat[chosen[k] * column_step + first * row_step :], out[k, first:]
            for i in range(min(band, height - first)):
                target[i] = source[np.uint64(i * row_step)]


@vectorised
def standardise(columns: Array, row_scale: Array, shares: Array, means: Array) -> float:
    """Subtract each column's mean under `shares`, if any, and scale the rows.

    Stores the means and returns the sum of squares that is left.
    """
    heaviest = 0
    for i in range(shares.size):
        if shares[i] > shares[heaviest]:
            heaviest = i
    squares = 0.0
    for j in range(means.size):
        # Measured from one of its entries, a constant column becomes exactly zero.
        means[j] = 0.0
        if shares.size:
            means[j] = columns[j, heaviest] + _shift(columns[j], columns[j, heaviest], shares)
        mean = means[j]
        for i in range(row_scale.size):
            columns[j, i] = (columns[j, i] - mean) * row_scale[i]
            squares += columns[j, i] ** 2
    return squares


@vectorised
def _shift(column: Array, origin: float, shares: Array) -> float:
    total = 0.0
    for i in range(shares.size):
        total += (column[i] - origin) * shares[i]
    return total
