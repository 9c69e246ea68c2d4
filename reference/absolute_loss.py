"""The absolute loss, and the l1 ball of program (5)."""

from typing import Any

import numpy as np

from dirtyowl.reference.errors import CertificationError
from dirtyowl.reference.linalg import ROUNDING, Span
from dirtyowl.reference.losses import Loss, Misfit
from dirtyowl.reference.solution import Array
from dirtyowl.reference.squared_loss import NO_RESIDUAL, SquaredMisfit


class AbsoluteLoss(Loss, name="absolute"):
    """sum_i s_i |r_i|."""

    smooth = False

    def value(self, r: Array, s: Array) -> float:
        return float(s @ np.abs(r))

    def centre(self, r: Array, s: Array) -> float:
        """The weighted median; where an interval minimises the loss, its midpoint."""
        order = np.argsort(r)
        below = np.cumsum(s[order])
        half = below[-1] / 2
        ends = [np.searchsorted(below, half, "left"), np.searchsorted(below, half, "right")]
        return float(r[order[ends]].mean())

    def slope(self, r: Array, s: Array) -> Array:
        return s * np.sign(r)

    def dual_value(self, u: Array, y: Array, s: Array, longest: float) -> float:
        gain = float(u @ y)
        return gain * min(longest, 1 / float(np.abs(u / s).max())) if gain > 0 else 0.0

    def mean_size(self, r: Array, s: Array) -> float:
        return self.value(r, s) / float(s.sum())

    def dual_size(self, u: Array, s: Array) -> float:
        return float(s.sum() * np.abs(u / s).max())

    def misfit(self, X: Array, y: Array, s: Array, intercept: bool, eps: float | None) -> Misfit:
        if eps == 0:  # both balls are then one point
            return SquaredMisfit(X, y, s, intercept, eps)
        return AbsoluteMisfit(X, y, s, intercept, eps)

    def least_residual(self, X: Array, y: Array, s: Array, intercept: bool) -> float:
        from scipy.optimize import linprog

        fit = AbsoluteMisfit(X, y, s, intercept, None)
        span = Span(np.hstack([fit.A, fit.free]))
        rest = span.reject(fit.b)
        size = float(np.abs(rest).max())
        if size < NO_RESIDUAL:
            return 0.0
        # The dual of least absolute deviations, whose vertices the simplex method finds exactly.
        result = linprog(
            -rest / size,
            A_eq=span.left.T,
            b_eq=np.zeros(span.rank),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
        )
        if not result.success:
            raise CertificationError(f"the least residual was not found: {result.message}")
        return float(rest @ result.x * fit.y_unit / s.sum())


class AbsoluteMisfit(Misfit):
    """Folds the sample weights into the rows."""

    def __init__(self, X: Array, y: Array, s: Array, intercept: bool, eps: float | None) -> None:
        A, b = s[:, None] * X, s * y
        self.s = s
        self.y_unit = self.loss_unit = float(np.abs(b).max()) or 1.0
        x_unit = float(np.abs(A).max()) or 1.0
        self.coef_unit = self.y_unit / x_unit
        self.A, self.b = A / x_unit, b / self.y_unit
        self.free = (s / s.max())[:, None][:, : int(intercept)]
        self.radius = None if eps is None else eps * float(s.sum()) / self.y_unit

    def formulate(self, r: Any) -> tuple[Any, list[Any]]:
        import cvxpy as cp

        return (cp.norm1(r), []) if self.radius is None else (0, [cp.norm1(r) <= self.radius])

    def refine(self, B: Array, c: Array, z: Array, u: Array, step: float) -> tuple[Array, Array]:
        multiplier = 1.0 if self.radius is None else float(np.abs(u).max()) or 1.0
        moved = self.b - B @ z + step * u / multiplier
        fitted = np.abs(moved) <= step * (1 - 1e-12) + 1e-15
        signs = np.where(fitted, 0.0, np.sign(moved))
        rows, targets, duals = B[fitted], self.b[fitted], u[fitted]
        if self.radius is None:
            # Under a tiny lam, a rounding error beyond c would shrink the whole dual point.
            c = c - np.minimum(c, 4 * ROUNDING * np.abs(B).sum(axis=0)) - signs @ B
        else:  # on this face the ball is one more equation
            rows = np.vstack([rows, signs @ B])
            targets = np.append(targets, signs @ self.b - self.radius)
            duals = np.append(duals, multiplier)
        span = Span(rows)
        duals = duals + span.solve_transposed(c - duals @ rows)
        u = signs * (1.0 if self.radius is None else duals[-1])
        u[fitted] = duals[: fitted.sum()]
        return z + span.solve(targets - rows @ z), u

    def lift(self, u: Array) -> Array:
        return self.s * u
