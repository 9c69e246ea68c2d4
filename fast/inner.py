"""Solve on one working set: first-order steps, then Newton steps once those are the cheaper."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from dirtyowl.fast.kernels.first_order import descend
from dirtyowl.fast.kernels.interfaces import Descent
from dirtyowl.fast.kernels.model import Model
from dirtyowl.fast.kernels.newton import current_error, proximal_step
from dirtyowl.fast.kernels.pace import Goal
from dirtyowl.fast.kernels.splitting import split
from dirtyowl.fast.kernels.vectors import dot, max_abs, squared_distance
from dirtyowl.reference.solution import Array

_WORK_PER_CALL = 2e9  # entries read before a kernel hands control back, so that Ctrl-C works
_NEWTON_STEPS = 35  # what a switch to Newton steps typically costs
_MOST_POWER = 1e13


@dataclass
class InnerSolver:
    """Carries step sizes, and the count of steps, from one working set to the next."""

    # If not 0, first-order steps that reach this share of the tolerance need no exact solve.
    sharpen: ClassVar[float] = 0.0

    steps_left: int
    stiffness: float = 0.0  # see `descend`
    sigma: float = 0.0  # see `split`
    weight: float = 0.0
    z: Array | None = None  # stands for the residual, if the loss is not smooth
    spent: int = 0  # first-order steps so far
    reluctance: int = 1  # doubles whenever Newton steps fall short

    def improve(
        self,
        model: Descent,
        mean_square: float,
        x: Array,
        u: Array,
        tol: float,
        finish: bool,
        most: int,
    ) -> float:
        """Move x and u, in place, towards an error within `tol`; return their error.

        `finish` asks for the exact solution on the pattern as well. A run of `most` first-order
        steps is not followed by Newton steps.
        """
        affordable = max(50, int(_WORK_PER_CALL / (x.size * u.size)))
        most = min(most, self.steps_left, affordable, 1000 + self.spent)
        rival = (
            float(self.reluctance * _NEWTON_STEPS) if self._allows_newton(model, x) else math.inf
        )
        error, steps = self._run(model, mean_square, x, u, Goal(tol, most, rival, self.spent))
        if (not finish) if error <= tol else steps == most:
            return error
        if error <= tol and self.sharpen and self.steps_left:
            most = min(self.steps_left, 50 + self.spent)
            goal = Goal(self.sharpen * tol, most, rival / 8, 0)
            if (
                error <= goal.tol
                or (error := self._run(model, mean_square, x, u, goal)[0]) <= goal.tol
            ):
                return error
        if not self._allows_newton(model, x):
            return error
        error = self._second_order(model, mean_square, x, u, tol, finish, error)
        self.reluctance *= 1 if error <= tol else 2
        return error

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
            error, steps, self.stiffness = descend(model, x, u, self.stiffness or mean_square, goal)
            return error, steps
        if self.z is None:
            self.z, self.weight = residual_of(model, x), mean_square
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
        if self.z is None:
            power = max(10.0, 0.03 / max(error, 1e-10))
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
            idle = 0 if error < 0.9 * least_error else idle + (not solved or power > 1e9)
            if error < least_error or error <= 1e-3 * tol or self._improves(model, x, best[0]):
                least_error, best = error, (x.copy(), z.copy(), u.copy())
            if not solved:
                (x[:], z[:]), power = before, power / 5
                continue
            power = min(power * (30 if steps <= 2 else 5 if steps <= 6 else 2), _MOST_POWER)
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


def residual_of(model: Descent, x: Array) -> Array:
    """y - A x."""
    fitted = np.empty(model.y.size)
    model.block.forward(x, fitted)
    return model.y - fitted
