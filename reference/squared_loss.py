"""The squared loss, and the Euclidean ball of program (4)."""

from typing import Any

import numpy as np

from dirtyowl.reference.linalg import Span, length
from dirtyowl.reference.losses import Loss, Misfit
from dirtyowl.reference.solution import Array

NO_RESIDUAL = 1e-13  # relative to y
# With eps at a least residual r > 0 no dual point is optimal. Leaving the fit this much room,
# times sqrt(r * size of the terms in X x), enlarges eps by a few rounding errors and gives it one.
LEAST_ROOM = 1e-7


class SquaredLoss(Loss, name="squared"):
    """sum_i s_i r_i^2 / 2."""

    smooth = True

    def value(self, r: Array, s: Array) -> float:
        return float(s @ r**2) / 2

    def centre(self, r: Array, s: Array) -> float:
        return float(s @ r / s.sum())

    def slope(self, r: Array, s: Array) -> Array:
        return s * r

    def dual_value(self, u: Array, y: Array, s: Array, longest: float) -> float:
        gain, curvature = float(u @ y), float(u @ (u / s))
        t = min(gain / curvature, longest) if gain > 0 and curvature > 0 else 0.0
        return t * (gain - t * curvature / 2)

    def mean_size(self, r: Array, s: Array) -> float:
        return float(np.sqrt(s @ r**2 / s.sum()))

    def dual_size(self, u: Array, s: Array) -> float:
        return float(np.sqrt(s.sum() * (u @ (u / s))))

    def misfit(self, X: Array, y: Array, s: Array, intercept: bool, eps: float | None) -> Misfit:
        return SquaredMisfit(X, y, s, intercept, eps)

    def least_residual(self, X: Array, y: Array, s: Array, intercept: bool) -> float:
        fit = SquaredMisfit(X, y, s, intercept, None)
        return float(length(fit.rest) * fit.y_unit / np.sqrt(s.sum()))


class SquaredMisfit(Misfit):
    """Works in the range of X, which leaves independent rows and a constant `rest`."""

    def __init__(self, X: Array, y: Array, s: Array, intercept: bool, eps: float | None) -> None:
        self.root = np.sqrt(s)
        if intercept:
            X, y = X - s @ X / s.sum(), y - s @ y / s.sum()
        A, b = self.root[:, None] * X, self.root * y
        self.y_unit = length(b) or 1.0
        x_unit = float(np.linalg.norm(A, axis=0).max()) or 1.0
        self.coef_unit, self.loss_unit = self.y_unit / x_unit, self.y_unit**2
        span = Span(A)
        self.basis = span.left if span.rank else np.zeros((y.size, 1))
        # Orthogonal rows let a plain row scaling undo ill conditioning.
        self.basis = self.basis @ np.linalg.svd(self.basis.T @ A, full_matrices=False)[0]
        self.A, self.b = self.basis.T @ A / x_unit, self.basis.T @ b / self.y_unit
        self.free = np.empty((self.b.size, 0))
        self.rest = span.reject(b / self.y_unit)
        if length(self.rest) < NO_RESIDUAL:
            self.rest[:] = 0.0
        self.radius = None if eps is None else self._room(eps * np.sqrt(s.sum()) / self.y_unit)

    def _room(self, radius: float) -> float:
        least = length(self.rest)
        terms = max(1.0, length(np.abs(self.A) @ np.abs(Span(self.A).solve(self.b))))
        squared = max((radius - least) * (radius + least), LEAST_ROOM**2 * least * terms)
        return float(np.sqrt(squared))

    def formulate(self, r: Any) -> tuple[Any, list[Any]]:
        import cvxpy as cp

        if self.radius is None:
            return cp.sum_squares(r) / 2, []
        return 0, [cp.norm(r) <= self.radius if self.radius else r == 0]

    def refine(self, B: Array, c: Array, z: Array, u: Array, step: float) -> tuple[Array, Array]:
        span = Span(B)
        pull, unfit = span.solve_transposed(c), span.reject(self.b)
        # The residual is unfit + share * pull, and the dual point is that over share.
        share = 1.0
        if self.radius is not None:
            room = max(self.radius**2 - length(unfit) ** 2, 0.0)
            share = np.sqrt(room) / length(pull) if pull.any() else 0.0
        z = z + span.solve(self.b - B @ z - share * pull)
        return z, pull + (unfit / share if share else span.reject(u))

    def lift(self, u: Array) -> Array:
        multiplier = 1.0 if self.radius is None else length(u) / (self.radius or np.inf)
        return self.root * (self.basis @ u + multiplier * self.rest)
