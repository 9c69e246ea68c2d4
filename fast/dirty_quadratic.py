"""A dirty model with a quadratic loss that may be singular or indefinite."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from dirtyowl.fast.design import NOTHING, Columns
from dirtyowl.fast.dirty_regulariser import DirtyRegulariser
from dirtyowl.fast.kernels.dense import DenseBlock
from dirtyowl.fast.kernels.interfaces import Loss
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.fast.kernels.local import Hessian
from dirtyowl.fast.kernels.model import Model
from dirtyowl.fast.kernels.vectors import row_combination
from dirtyowl.fast.stationary import StationarySolver, TangentSteps
from dirtyowl.fast.working_set import Certificate
from dirtyowl.reference.dirty_quadratic import QuadraticDirtyProblem
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.problem import relative_gap
from dirtyowl.reference.solution import Array

_RIDGE = 1e-11  # the least curvature, at a unit diagonal, of the quadratic that Newton steps see
_ROUNDING = 1e-15


class QuadraticDesign:
    """y is b, and the residual b - Q x is its own slopes; entry j is row order[j] of Q."""

    free = NOTHING
    y_centre = 0.0

    def __init__(self, problem: QuadraticDirtyProblem, order: Indices | None) -> None:
        rows = np.arange(problem.b.size) if order is None else order
        self.Q, self.y = problem.Q[np.ix_(rows, rows)], problem.b[rows]
        self.n_features, self.size = self.y.size, self.Q.size

    def balance(self, u: Array) -> Array:
        return u

    def slopes(self, u: Array) -> Array:
        return u.copy()

    def intercept(self, columns: Columns, x: Array) -> float:
        return 0.0

    def gather(self, chosen: Indices) -> Columns:
        Q = self.Q if chosen.size == self.y.size else self.Q[np.ix_(chosen, chosen)]
        block: Any = Hessian(Q)  # serves first-order steps only
        return Columns(chosen, block, NOTHING, float(np.vdot(Q, Q)) / len(Q) or 1.0)

    def residual(self, x: Array) -> Array:
        """b - Q x."""
        image = np.empty(x.size)
        row_combination(self.Q, x, image)
        return self.y - image


@dataclass
class _QuadraticSteps(TangentSteps):
    """Newton steps see the least squares problem whose Hessian is the positive part of Q."""

    roots: tuple[Array, Array, Array] = (NOTHING, NOTHING, NOTHING)  # Q, A^T and its inverse

    def _second_order(
        self, model: Any, mean_square: float, x: Array, u: Array, *rest: Any
    ) -> float:
        Q = model.block.Q
        if Q is not self.roots[0]:
            scale, values, vectors = _spectrum(Q)
            roots = np.sqrt(np.maximum(values, _RIDGE))
            self.roots = (
                Q,
                np.ascontiguousarray(vectors * roots * scale),
                (vectors / roots / scale).T,
            )
        u[:] = self.roots[2] @ (model.y - Q @ x)
        return super()._second_order(model, math.sqrt(mean_square), x, u, *rest)

    def _convex(self, model: Any, x: Array) -> Model:
        Q, columns, inverse = self.roots
        y = x @ columns + inverse @ (model.y - Q @ x)
        return Model(DenseBlock(columns), y, model.loss, model.penalty.tangent(x), NOTHING)

    def _loss(self, model: Any, x: Array) -> float:
        return float(x @ (model.block.Q @ x / 2 - model.y))


class QuadraticSolver(StationarySolver[QuadraticDesign]):
    """Raises `UnboundedError` on finding a direction along which the objective falls for ever."""

    power = 0.5

    def __init__(
        self, design: QuadraticDesign, start: Array | None, problem: QuadraticDirtyProblem
    ) -> None:
        self.convex = problem.convex
        self.escapes = _flat_directions(design) if problem.radius is None else NOTHING
        if self.escapes.size and not self.convex:
            raise UnboundedError(
                f"b is not in the range of the singular Q and {problem.penalty} is bounded, "
                "so the problem is unbounded: give a radius"
            )
        super().__init__(design, start, _QuadraticSteps)

    def certified_dual(
        self, loss: Loss, regulariser: DirtyRegulariser, certificate: Certificate, max_iter: int
    ) -> tuple[Array, float]:
        """A dual point of a convex problem, and its gap.

        The coefficients are moved towards those of a weaker penalty, which are strictly feasible.
        """
        x, norm = self.coef, regulariser.penalty.tangent(self.coef)
        size = norm.dual_norm(self.residual)
        if size <= 1 or certificate.gap == 0 or math.isinf(certificate.gap):
            return x.copy(), certificate.gap
        priced = self._fall(regulariser.penalty, norm) / (abs(certificate.objective) or math.nan)
        if priced <= certificate.gap:
            return x.copy(), priced
        for weakening in (1e-3, 1e-6):
            anchor = self._anchor(loss, regulariser, weakening, max_iter)
            if (least := norm.dual_norm(self.design.residual(anchor))) < 1:
                z = x + (size - 1) / (size - least) * (anchor - x)
                bound = float(z @ (self.design.residual(z) - self.design.y)) / 2
                return z, relative_gap(certificate.objective, bound)
        return x.copy(), priced if priced < math.inf else math.inf

    def _anchor(
        self, loss: Loss, regulariser: DirtyRegulariser, weakening: float, max_iter: int
    ) -> Array:
        terms, other = regulariser.terms, self.twin()
        lam1, lam2 = (1 - weakening) * terms.lam1, (1 - weakening) * terms.lam2
        weaker = terms._replace(lam1=lam1, lam2=lam2, radius=None)
        other.convex = False  # stationarity is what matters
        try:
            weak = DirtyRegulariser(weaker, regulariser.codes, regulariser.starts)
            other.solve(loss, weak, 0.2 * weakening, min(max_iter, 5000))
        except UnboundedError:
            return self.coef
        return other.coef

    def _loss(self, loss: Loss) -> float:
        return -float(self.coef @ (self.residual + self.design.y)) / 2

    def _gap(self, loss: Loss, penalty: Any, objective: float, stationarity: float) -> float:
        """For a convex problem, the gap that `certified_dual` should reach."""
        norm = penalty.tangent(self.coef)
        if self.escapes.size:
            self._require_bounded(norm)
        if not (self.convex and objective):
            return stationarity
        value, excess = norm.value(self.coef), max(norm.dual_norm(self.slopes) - 1, 0.0)
        gap = abs(value - float(self.coef @ self.slopes)) + 2 * excess * value
        return min(gap, self._fall(penalty, norm)) / abs(objective)

    def _require_bounded(self, norm: Any) -> None:
        direction = self.escapes @ np.linalg.lstsq(self.escapes, self.coef)[0]
        if direction @ self.design.y > (1 + 1e-9) * norm.value(direction):
            raise UnboundedError(
                "the problem is unbounded: along a direction in which Q is zero, b outweighs the "
                "penalty. Raise the penalty or give a radius"
            )

    def _response(self) -> Array:
        assert self.columns is not None
        return self.design.y[self.columns.chosen]

    def _update_residual(self) -> None:
        assert self.columns is not None
        self.coef[self.columns.chosen] = self.x
        self.residual = self.design.residual(self.coef)

    def _set_dual(self, u: Array) -> None:
        self.u = self.slopes = u


def _spectrum(Q: Array) -> tuple[Array, Array, Array]:
    """A column of scales, and the eigenvalues and eigenvectors of Q over its outer square."""
    sizes = np.abs(np.diag(Q))
    scale = np.sqrt(np.where(sizes > 0, sizes, np.abs(Q).max() or 1.0))[:, None]
    values, vectors = np.linalg.eigh(Q / scale / scale.T)
    return scale, values, vectors


def _flat_directions(design: QuadraticDesign) -> Array:
    """A basis of the null space of a semidefinite Q, or nothing if b is orthogonal to it."""
    scale, values, vectors = _spectrum(design.Q)
    null = vectors[:, values <= _ROUNDING * len(values) * max(values[-1], 1.0)]
    b = design.y / scale[:, 0]
    return null / scale if np.linalg.norm(b @ null) > 1e-7 * np.linalg.norm(b) else NOTHING
