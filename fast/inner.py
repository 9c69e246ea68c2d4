"""Solve on one working set: first-order steps, then Newton steps once those are the cheaper."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dirtyowl.fast.kernels.dense import DenseBlock
from dirtyowl.fast.kernels.first_order import descend
from dirtyowl.fast.kernels.interfaces import Descent
from dirtyowl.fast.kernels.mixed import MixedBlock, mixed
from dirtyowl.fast.kernels.model import Model
from dirtyowl.fast.kernels.newton import current_error, proximal_step
from dirtyowl.fast.kernels.pace import Goal
from dirtyowl.fast.kernels.sparse import SparseBlock
from dirtyowl.fast.kernels.splitting import split
from dirtyowl.fast.kernels.tasks import SparseTasks
from dirtyowl.fast.kernels.vectors import dot, max_abs, squared_distance
from dirtyowl.reference.solution import Array

_WORK_PER_CALL = 2e9  # entries read before a kernel hands control back, so that Ctrl-C works
_NEWTON_STEPS = 35  # what a switch to Newton steps typically costs
_MOST_POWER = 1e13
_SHARPEN = 1e-4  # first-order steps that reach this share of the tolerance need no exact solve
_CACHED = 40_000  # a block with no more entries gains nothing from single precision


class Request(NamedTuple):
    """How far to solve on one working set."""

    tol: float
    final: float  # the tolerance of the whole solve, at most `tol`
    finish: bool  # whether to follow `final` with the exact solution on the pattern
    most: int  # a run of this many first-order steps is not followed by Newton steps
    free: int  # see `Goal`


@dataclass
class InnerSolver:
    """Carries step sizes, and the count of steps, from one working set to the next."""

    # On a working set larger than this, first-order steps first try to finish by themselves.
    newton_finishes: ClassVar[int] = 100

    steps_left: int
    stiffness: float = 0.0  # see `descend`
    sigma: float = 0.0  # see `split`
    weight: float = 0.0
    z: Array | None = None  # stands for the residual, if the loss is not smooth
    spent: int = 0  # first-order steps so far
    reluctance: int = 1  # doubles whenever Newton steps fall short
    mixed: MixedBlock | None = None

    def improve(
        self, model: Descent, mean_square: float, x: Array, u: Array, request: Request
    ) -> tuple[float, bool]:
        """Move x and u, in place; return their error, and whether they are finished."""
        tol, final, finish = request.tol, request.final, request.finish
        affordable = max(50, int(_WORK_PER_CALL / (x.size * u.size)))
        most = min(request.most, self.steps_left, affordable, 1000 + self.spent)
        rival = (
            float(self.reluctance * _NEWTON_STEPS) if self._allows_newton(model, x) else math.inf
        )
        goal = Goal(tol, most, rival, self.spent, request.free, final)
        error, steps = self._run(model, mean_square, x, u, goal)
        tol = final if error <= final else tol
        finish &= tol == final
        if (not finish) if error <= tol else steps == most:
            return error, tol == final
        sharpens = self.z is None and (x.size > self.newton_finishes or _is_sparse(model))
        if error <= tol and sharpens and self.steps_left:
            most = min(self.steps_left, 50 + self.spent)
            goal = Goal(_SHARPEN * tol, most, rival / 8, 0)
            if (
                error <= goal.tol
                or (error := self._run(model, mean_square, x, u, goal)[0]) <= goal.tol
            ):
                return error, True
        if self._allows_newton(model, x):
            error = self._second_order(model, mean_square, x, u, tol, finish, error)
            self.reluctance *= 1 if error <= tol else 2
        return error, tol == final

    def _allows_newton(self, model: Any, x: Array) -> bool:
        return True

    def _convex(self, model: Any, x: Array) -> Model:
        """The problem that a Newton step from x works on."""
        assert isinstance(model, Model)
        return model

    def _error(self, model: Any, x: Array, u: Array) -> float:
        return current_error(model, x, u)

    def _improves(self, model: Any, x: Array, best: Array) -> bool:
        """Whether x is better than the best point so far, whatever its error."""
        return False

    def _run(
        self, model: Descent, mean_square: float, x: Array, u: Array, goal: Goal
    ) -> tuple[float, int]:
        error, steps = self._first_order(model, mean_square, x, u, goal)
        self.steps_left -= steps
        self.spent += steps
        return error, steps

    def _first_order(
        self, model: Any, mean_square: float, x: Array, u: Array, goal: Goal
    ) -> tuple[float, int]:
        if math.isfinite(model.loss.curvature()):
            if isinstance(model.block, DenseBlock) and model.block.columns.size > _CACHED:
                if self.mixed is None or self.mixed.exact is not model.block:
                    self.mixed = mixed(model.block, mean_square)
                model = model._replace(block=self.mixed)
            error, steps, self.stiffness = descend(model, x, u, self.stiffness or mean_square, goal)
            return error, steps
        if self.z is None:
            # A residual that is held at zero never moves, so its weight would never adapt.
            held = getattr(model.loss, "radius", None) == 0
            self.z, self.weight = residual_of(model, x), mean_square * (1e-3 if held else 1.0)
            self.sigma = 0.5 * math.sqrt(dot(model.y, model.y) / (dot(u, u) or 1.0)) / mean_square
        error, steps, self.sigma, self.weight = split(
            model, x, self.z, u, self.sigma, self.weight, goal
        )
        return error, steps

    def _second_order(
        self,
        model: Descent,
        mean_square: float,
        x: Array,
        u: Array,
        tol: float,
        finish: bool,
        error: float,
    ) -> float:
        """Proximal steps of growing length, `power`; leaves the best point that they reach."""
        z = residual_of(model, x) if self.z is None else self.z
        # Long steps magnify the error that conjugate gradients leave.
        most_power = 1e6 if self.z is None and _is_sparse(model) else _MOST_POWER
        if self.z is None:
            power = min(max(10.0, 0.03 / max(error, 1e-10)), most_power)
        else:
            power = 0.1 * max(self.spent, 0.1 / math.sqrt(max(error, 1e-12)))
        least_error, best = error, (x.copy(), z.copy(), u.copy())
        stop = max(0, self.steps_left - 4 * _NEWTON_STEPS * self.reluctance)
        idle = satisfied = 0
        while self.steps_left > stop and idle < 6:
            before = x.copy(), z.copy()
            lengths = self._step_lengths(power, mean_square)
            steps, solved = proximal_step(
                self._convex(model, x), x, z, u, *lengths, self.steps_left
            )
            self.steps_left -= steps
            error = self._error(model, x, u)
            idle = (
                0
                if error < 0.9 * least_error
                else idle + (not solved or power >= min(1e9, most_power))
            )
            if error < least_error or error <= 1e-3 * tol or self._improves(model, x, best[0]):
                least_error, best = error, (x.copy(), z.copy(), u.copy())
            if not solved:
                (x[:], z[:]), power = before, power / 5
                continue
            power = min(power * (30 if steps <= 2 else 5 if steps <= 6 else 2), most_power)
            if error <= tol:
                satisfied += power > 1e5
                settled = squared_distance(x, before[0]) <= (1e-9 * max_abs(x)) ** 2
                if not finish or satisfied > 3 or (settled and satisfied):
                    break
        x[:], z[:], u[:] = best
        return least_error

    def _step_lengths(self, power: float, mean_square: float) -> tuple[float, float, float, float]:
        """sigma, tau, delta and the looseness of a proximal step `power` times a plain one."""
        if self.z is None:  # a smooth loss makes the dual strongly convex without help
            return power / mean_square, 1e30, 0.0, 0.25
        delta = self.sigma * self.weight / min(10 * power, 1e5)
        return self.sigma * power, self.sigma * power * self.weight, delta, 3 * delta


def _is_sparse(model: Descent) -> bool:
    return isinstance(model.block, SparseBlock | SparseTasks)


def residual_of(model: Descent, x: Array) -> Array:
    """y - A x."""
    fitted = np.empty(model.y.size)
    model.block.forward(x, fitted)
    return model.y - fitted
