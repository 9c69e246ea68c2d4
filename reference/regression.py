"""One regression data set, arranged so that certificates keep their digits."""

import copy
from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl.reference import validation
from dirtyowl.reference.losses import LOSSES, Loss
from dirtyowl.reference.solution import Array
from dirtyowl.reference.validation import Matrix


class Regression:
    """The rows of positive weight `s`, with large means removed if an intercept absorbs them."""

    def __init__(
        self, X: Matrix, y: Array, sample_weight: Array | None, fit_intercept: bool, loss: Loss
    ) -> None:
        weight = np.ones(y.size) if sample_weight is None else sample_weight
        self.kept = weight > 0
        self.X = X if self.kept.all() else X[self.kept]
        self.s: Array = weight[self.kept]
        self.n = float(self.s.sum())
        self.fit_intercept, self.loss = fit_intercept, loss
        self.column_shift = np.zeros(X.shape[1])
        if fit_intercept:
            self.column_shift, self.X = _shift_columns(self.X, self.s)
        self.y_shift, self.y = self._shift_response(y[self.kept])

    def with_response(self, y: Array) -> "Regression":
        """Another task on the same design, which is not copied."""
        other = copy.copy(self)
        other.y_shift, other.y = self._shift_response(y[self.kept])
        return other

    def _shift_response(self, y: Array) -> tuple[float, Array]:
        if not self.fit_intercept:
            return 0.0, y
        shift = self.loss.centre(y, self.s) if np.ptp(y) else float(y[0])
        return shift, y - shift

    def residual(self, coef: Array) -> Array:
        """y - X coef - intercept, at the best intercept."""
        r: Array = self.y - self.X @ coef
        return r - self.loss.centre(r, self.s) if self.fit_intercept else r

    def intercept(self, coef: Array) -> float:
        """The best intercept, for the data as the caller gave it."""
        if not self.fit_intercept:
            return 0.0
        rest = self.loss.centre(self.y - self.X @ coef, self.s)
        return self.y_shift - float(self.column_shift @ coef) + rest

    def dense(self, columns: Any = slice(None)) -> Array:
        """Columns of X as a dense array, for oracles."""
        chosen = self.X[:, columns]
        return np.asarray(chosen.toarray() if sparse.issparse(chosen) else chosen)

    def least_squares(self, X: Array) -> tuple[Array, Array]:
        """A and b such that ||A x - b||^2 is the mean squared residual of dense columns X."""
        root = np.sqrt(self.s / self.n)
        centred = X - self.s @ X / self.n if self.fit_intercept else X
        return root[:, None] * centred, root * self.y

    def restrict(self, dual: Any) -> Array:
        """A caller's dual point on the kept rows."""
        return validation.as_vector(dual, "dual", self.kept.size, "row of X")[self.kept]

    def expand(self, u: Array) -> Array:
        """A dual point with zeros for the rows of zero weight."""
        dual = np.zeros(self.kept.size)
        dual[self.kept] = u
        return dual

    def balance(self, u: Array) -> Array:
        """u moved to sum to zero, as an intercept demands."""
        if not self.fit_intercept:
            return u
        # Anchoring first turns a multiple of s into exact zeros, not into rounding noise.
        ratio: Array = u / self.s
        ratio -= ratio[np.argmax(self.s)]
        return self.s * (ratio - LOSSES["squared"].centre(ratio, self.s))


def _shift_columns(X: Matrix, s: Array) -> tuple[Array, Matrix]:
    """Centre columns, in two steps so that constant ones become exactly zero."""
    if not sparse.issparse(X):
        anchor = X[np.argmax(s)]
        shifted = X - anchor
        means = s @ shifted / s.sum()
        shifted -= means
        return anchor + means, shifted
    # A column with a zero in it cannot have a mean far beyond its spread.
    counts = np.diff(X.indptr)
    full = counts == s.size
    shift, shifted = np.zeros(X.shape[1]), X.copy()
    shifted.sort_indices()
    stored = np.repeat(full, counts)
    shift[full], block = _shift_columns(shifted.data[stored].reshape(-1, s.size).T, s)
    shifted.data[stored] = block.T.ravel()
    return shift, shifted
