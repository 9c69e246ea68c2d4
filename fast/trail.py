"""Predict each solution of a path from the two before it."""

import math
from typing import Any

import numpy as np

from dirtyowl.fast.kernels.interfaces import Loss
from dirtyowl.fast.working_set import Certificate, Regulariser, WorkingSetSolver
from dirtyowl.reference.solution import Array

NEAR = 1.5  # a penalty that falls by less than this factor leaves the working set predictable


class Trail:
    """Leads a solver along a convex path, which is close to linear while its pattern holds."""

    def __init__(
        self, solver: WorkingSetSolver[Any], loss: Loss, tol: float, max_iter: int
    ) -> None:
        self.solver, self.loss, self.limits = solver, loss, (tol, max_iter)
        self.level = self.earlier_level = math.nan
        self.earlier: Array = solver.coef

    def solve(self, level: float, regulariser: Regulariser) -> tuple[Certificate, int]:
        """Solve for a penalty that is `level` times one fixed for the whole path."""
        solver, last = self.solver, self.solver.coef.copy()
        near = 1 < self.level / level < NEAR and last.any() and math.isfinite(self.loss.curvature())
        if near and 0 < (fall := self.level - level) < 2 * (self.earlier_level - self.level):
            ahead = last + fall / (self.earlier_level - self.level) * (last - self.earlier)
            solver.shift(np.where(np.sign(ahead) == np.sign(last), ahead, 0.0))
        self.earlier, self.earlier_level, self.level = last, self.level, level
        return (solver.follow if near else solver.solve)(self.loss, regulariser, *self.limits)
