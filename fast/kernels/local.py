"""Problems whose first-order steps are judged by stationarity, for want of a cheap duality gap."""

import math
from typing import NamedTuple

from dirtyowl.fast.kernels.face import Face
from dirtyowl.fast.kernels.interfaces import Block, LocalPenalty, Loss
from dirtyowl.fast.kernels.jit import with_kernels
from dirtyowl.fast.kernels.vectors import rescale, row_combination
from dirtyowl.reference.solution import Array


@with_kernels
class LocalModel(NamedTuple):
    """A `Model` without an intercept, whose error is a step's gradient mapping over `unit`.

    Steps are stiffness ** -power long: `power` is 1 for a regression and 1/2 for a `Hessian`.
    """

    block: Block
    y: Array
    loss: Loss
    penalty: LocalPenalty
    unit: float
    power: float

    def step_size(self, stiffness: float) -> float:
        return math.pow(stiffness, -self.power)

    def advance(self, x: Array, v: Array, step: float, out: Array, face: Face) -> None:
        self.penalty.advance(x, v, step, out, face)

    def error(self, x: Array, fitted: Array, u: Array, slopes: Array, mapping: float) -> float:
        return mapping / self.unit


@with_kernels
class Hessian(NamedTuple):
    """Stands in for a block with y = b, so that the slopes are b - Q x."""

    Q: Array

    def forward(self, x: Array, out: Array) -> None:
        row_combination(self.Q, x, out)

    def adjoint(self, u: Array, out: Array) -> None:
        rescale(out, 1.0, u)

    def solve_cost(self, rank: int) -> float:
        return 20.0 + 0.3 * len(self.Q)
