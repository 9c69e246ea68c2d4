"""A working set of sparse columns, centred without being filled in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dirtyowl.fast.kernels.conjugate_gradient import Iterative, Scalar, squared_norm_bound
from dirtyowl.fast.kernels.face import Face
from dirtyowl.fast.kernels.jit import Indices, kernel, with_kernels
from dirtyowl.fast.kernels.vectors import copy, dot, rescale
from dirtyowl.reference.solution import Array

Rows = NDArray[np.uint32]


@with_kernels
class SparseBlock(NamedTuple):
    """A = CSC(data, rows, starts) - outer(row_scale, means)."""

    data: Array
    rows: Rows
    starts: Indices
    row_scale: Array
    means: Array

    def forward(self, x: Array, out: Array) -> None:
        data, rows, starts = self.data, self.rows, self.starts
        rescale(out, -dot(self.means, x), self.row_scale)
        for j in range(x.size):
            coefficient = x[j]
            if coefficient != 0.0:
                for k in range(np.uint64(starts[j]), np.uint64(starts[j + 1])):
                    out[rows[k]] += coefficient * data[k]

    def adjoint(self, u: Array, out: Array) -> None:
        data, rows, starts = self.data, self.rows, self.starts
        rescale(out, -dot(self.row_scale, u), self.means)
        for j in range(out.size):
            total = 0.0
            for k in range(np.uint64(starts[j]), np.uint64(starts[j + 1])):
                total += data[k] * u[rows[k]]
            out[j] += total

    def system(self, face: Face, sigma: float, diagonal: Array) -> Iterative:
        scale = copy(diagonal)
        for j in range(face.label.size):
            share = sigma * (face.diagonal[j] + face.vector[j] ** 2)
            for k in range(self.starts[j], self.starts[j + 1]):
                scale[self.rows[k]] += share * self.data[k] ** 2
        return Iterative(self, face, sigma, diagonal, scale)

    def preconditioner(self, weight: float) -> Scalar:
        return Scalar(squared_norm_bound(self, self.row_scale.size, self.means.size), weight)

    def solve_cost(self, rank: int) -> float:
        return 100.0


@kernel
def scatter(data: Array, rows: Rows, starts: Indices, chosen: Indices, out: Array) -> None:
    """Write the chosen columns of a CSC matrix into the rows of `out`, which hold zeros."""
    for j in range(chosen.size):
        for k in range(starts[chosen[j]], starts[chosen[j] + 1]):
            out[j, rows[k]] = data[k]
