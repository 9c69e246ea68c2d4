"""A regression's data as the kernels see it: rows scaled, columns centred, X itself untouched."""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.dense import DenseBlock, gather, standardise
from dirtyowl.fast.kernels.interfaces import Block
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.fast.kernels.sparse import SparseBlock, scatter
from dirtyowl.reference.solution import Array
from dirtyowl.reference.validation import Matrix

NOTHING = np.empty(0)
# Columns of a sparse X are copied to a dense block only while that is this small, or no larger.
_SMALL_BLOCK = 250_000


class Columns(NamedTuple):
    """A working set: its block, and the means that were taken out of the columns."""

    chosen: Indices
    block: Block
    means: Array
    mean_square: float  # the average squared length of a column, or 1 if all are zero


class Design:
    """y and X with row i scaled by `row_scale[i]`, and centred if there is an intercept.

    Centring eliminates the intercept of a squared loss. Other losses need `free_intercept`, which
    gives each block a last column, along the unit vector `free`, for what centring leaves;
    y is then centred on its median.
    """

    def __init__(
        self, X: Matrix, y: Array, row_scale: Array | None, centred: bool, free_intercept: bool
    ) -> None:
        self.X = X
        self.n_features: int = X.shape[1]
        self.size: int = X.size  # stored entries
        self.row_scale = np.ones(y.size) if row_scale is None else row_scale
        self.shares = self.constant = self.free = NOTHING
        if centred:
            self.constant = self.row_scale / math.sqrt(self.row_scale @ self.row_scale)
            self.shares = self.constant**2
            self.free = self.constant if free_intercept else NOTHING
        rows, mean = np.array(y, ndmin=2), np.empty(1)
        standardise(rows, self.row_scale, self.shares, mean)
        if self.free.size:
            mean[0] = np.quantile(y, 0.5, weights=self.row_scale, method="inverted_cdf")
            rows[0] = self.row_scale * (y - mean[0])
        self.y: Array = rows[0]
        self.y_centre = float(mean[0])

    def balance(self, u: Array) -> Array:
        """u without its component along the intercept, as a dual point must be."""
        return u - (u @ self.constant) * self.constant if self.constant.size else u

    def slopes(self, u: Array) -> Array:
        """A^T u for all columns and a balanced u: one pass over X."""
        slopes: Array = (self.row_scale * u) @ self.X
        return slopes

    def intercept(self, columns: Columns, x: Array) -> float:
        """The intercept, in the caller's units, that goes with the block's coefficients x."""
        return self.y_centre - float(columns.means @ x)

    def gather(self, chosen: Indices) -> Columns:
        """The working set of the chosen columns."""
        X, shape = self.X, (chosen.size + (self.free.size > 0), self.y.size)
        if isinstance(X, np.ndarray):
            rows = np.empty(shape)
            row_step, column_step = (X.shape[1], 1) if X.flags.c_contiguous else (1, X.shape[0])
            gather(X.ravel(order="K"), row_step, column_step, chosen, rows)
            return self._dense_columns(chosen, rows)
        stored = int((X.indptr[chosen + 1] - X.indptr[chosen]).sum())
        if math.prod(shape) > max(_SMALL_BLOCK, 2 * stored):
            return self._sparse_columns(chosen)
        rows = np.zeros(shape)
        scatter(X.data, X.indices, X.indptr, chosen, rows)
        return self._dense_columns(chosen, rows)

    def _dense_columns(self, chosen: Indices, rows: Array) -> Columns:
        means = np.empty(len(rows))
        squares = standardise(rows, self.row_scale, self.shares, means[: chosen.size])
        mean_square = squares / chosen.size or 1.0
        if self.free.size:
            means[-1] = self._free_mean(mean_square)
            rows[-1] = -means[-1] * self.row_scale
        return Columns(chosen, DenseBlock(rows), means, mean_square)

    def _sparse_columns(self, chosen: Indices) -> Columns:
        part = self.X[:, chosen]
        data, starts = part.data.copy(), part.indptr.astype(np.int64)
        means, shifts = np.zeros((2, chosen.size))
        if self.shares.size:
            means = self.shares @ part
            # Only a column without zeros can have a mean that dwarfs its spread.
            for j in np.flatnonzero(np.diff(starts) == self.y.size):
                column = data[None, starts[j] : starts[j + 1]]
                standardise(column, np.ones(self.y.size), self.shares, shifts[j : j + 1])
                means[j] = 0.0
        data *= self.row_scale[part.indices]
        squares = data @ data - (means @ means) * (self.row_scale @ self.row_scale)
        mean_square = float(squares) / chosen.size if squares > 0 else 1.0
        if self.free.size:
            means, shifts = np.append(means, self._free_mean(mean_square)), np.append(shifts, 0.0)
            starts = np.append(starts, starts[-1])
        block = SparseBlock(data, part.indices.astype(np.uint32), starts, self.row_scale, means)
        return Columns(chosen, block, means + shifts, mean_square)

    def _free_mean(self, mean_square: float) -> float:
        """The intercept's column is a zero column minus this mean: as long as the others."""
        return -math.sqrt(mean_square / (self.row_scale @ self.row_scale))
