"""The working-set loop for dirty problems that are not convex or have a radius.

First-order steps use the penalty's global prox. Newton steps are those of the convex loop, taken
on the weighted norm that touches the penalty at the current point.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from dirtyowl.fast.design import NOTHING
from dirtyowl.fast.dirty_regulariser import on_boundary
from dirtyowl.fast.inner import InnerSolver, residual_of
from dirtyowl.fast.kernels.dirty import DirtyNorm
from dirtyowl.fast.kernels.interfaces import Block, Loss
from dirtyowl.fast.kernels.local import LocalModel
from dirtyowl.fast.kernels.model import Model, measure
from dirtyowl.fast.kernels.radius import Bounded, linear_fall
from dirtyowl.fast.kernels.vectors import max_abs
from dirtyowl.fast.working_set import Certificate, D, WorkingSetSolver
from dirtyowl.reference.solution import Array


@dataclass
class TangentSteps(InnerSolver):
    """The inner solver of a `LocalModel`, whose error is of first order in that of x."""

    newton_finishes = 0

    def _allows_newton(self, model: Any, x: Array) -> bool:
        return not on_boundary(model.penalty, x)

    def _convex(self, model: Any, x: Array) -> Model:
        return Model(model.block, model.y, model.loss, model.penalty.tangent(x), NOTHING)

    def _error(self, model: Any, x: Array, u: Array) -> float:
        slopes = np.empty(x.size)
        model.block.adjoint(residual_of(model, x), slopes)
        return float(model.penalty.stationarity(x, slopes) / model.unit)

    def _improves(self, model: Any, x: Array, best: Array) -> bool:
        """Stationarity worsens on the way down from a saddle, so the objective has a say."""
        if on_boundary(model.penalty, x):
            return False
        new, old = (self._loss(model, z) + model.penalty.value(z) for z in (x, best))
        return bool(new < old - 1e-12 * abs(old))

    def _loss(self, model: Any, x: Array) -> float:
        return float(model.loss.value(residual_of(model, x)))


class StationarySolver(WorkingSetSolver[D]):
    """Its certificate is the stationarity residual, or the duality gap if there is one."""

    power = 1.0  # see `LocalModel`
    keeps_dual = False

    def __init__(self, design: D, start: Array | None, steps: type[InnerSolver]) -> None:
        super().__init__(design, start, steps)
        self._set_dual(self.residual)
        self.at_zero = design.slopes(design.balance(design.y)) if self.columns else self.slopes
        self.steepest = max_abs(self.at_zero)
        self.strictness = 1.0

    def certify(self, loss: Loss, regulariser: Any) -> Certificate:
        penalty, u = regulariser.penalty, self.slopes
        objective = self._loss(loss) + penalty.value(self.coef)
        if not self.coef.any() and penalty.tangent(self.coef).dual_norm(u) < 1 + 1e-13:
            return Certificate(objective, 0.0, 0.0, 1.0)
        error = penalty.stationarity(self.coef, u) / self._unit(regulariser)
        if math.isinf(error) or regulariser.terms.gamma is not None:
            return Certificate(objective, error, 0.0, 1.0)
        return Certificate(objective, self._gap(loss, penalty, objective, error), 0.0, 1.0)

    def _proves_zero(self, certificate: Certificate) -> bool:
        return certificate.gap == 0

    def _loss(self, loss: Loss) -> float:
        return loss.value(self.residual)

    def _gap(self, loss: Loss, penalty: Any, objective: float, stationarity: float) -> float:
        """The error under the l1 penalty: the better gap of those with and without the radius."""
        norm, y = penalty.tangent(self.coef), self.design.y
        gap = measure(loss, norm, y, self.residual, self.u, self.coef, self.slopes)[1]
        return min(gap, self._fall(penalty, norm) / objective) if gap > 1e-14 else gap

    def _fall(self, penalty: Any, norm: DirtyNorm) -> float:
        if not isinstance(penalty, Bounded):
            return math.inf
        return abs(linear_fall(norm, penalty.side, penalty.radius, self.coef, self.slopes))

    def _unit(self, regulariser: Any) -> float:
        level = min(regulariser.terms.lam1, regulariser.terms.lam2)
        return float(min(max(level, 1e-4 * self.steepest), self.steepest or level))

    def _model(self, block: Block, y: Array, loss: Loss, regulariser: Any) -> LocalModel:
        assert self.columns is not None
        penalty, unit = regulariser.restrict(self.columns.chosen), self._unit(regulariser)
        return LocalModel(block, y, loss, penalty, unit * self.strictness, self.power)

    def _calibrate(self, ratio: float) -> None:
        self.strictness = max(self.strictness * 0.3 * (ratio or 1.0), 1e-3)
