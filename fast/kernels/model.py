"""The problem that the inner solvers see, and its duality gap."""

from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.face import Face
from dirtyowl.fast.kernels.interfaces import Block, Loss, Penalty
from dirtyowl.fast.kernels.jit import kernel, with_kernels
from dirtyowl.fast.kernels.vectors import add, combine, copy, dot, empty, rescale
from dirtyowl.reference.solution import Array


@with_kernels
class Model(NamedTuple):
    """Minimise loss(y - A x) + penalty(x).

    `free` is empty, or the unit vector along A's last column: that column is then orthogonal to
    the others, and its coefficient (the intercept) is not penalised.
    """

    block: Block
    y: Array
    loss: Loss
    penalty: Penalty
    free: Array

    def step_size(self, stiffness: float) -> float:
        return 1.0 / (stiffness * self.loss.curvature())

    def advance(self, x: Array, v: Array, step: float, out: Array, face: Face) -> None:
        prox_coefficients(self.penalty, self.free, v, step, out, face)

    def error(self, x: Array, fitted: Array, u: Array, slopes: Array, mapping: float) -> float:
        return error_of(self, x, fitted, u, slopes)


@kernel
def prox_coefficients(
    penalty: Penalty, free: Array, v: Array, step: float, out: Array, face: Face
) -> None:
    """The penalty's prox, which leaves an intercept as it is."""
    size = v.size - (free.size > 0)
    penalty.prox(v[:size], step, out[:size], face)
    if free.size:
        out[size] = v[size]
        if face.label.size:
            face.diagonal[size] = 1.0


@kernel
def measure(
    loss: Loss, penalty: Penalty, y: Array, r: Array, u: Array, x: Array, slopes: Array
) -> tuple[float, float, float]:
    """The objective, the relative gap, and the factor that makes u dual feasible.

    r is the residual at x and `slopes` is A^T u. The gap ignores a constraint's violation.
    """
    primal = loss.value(r) + penalty.value(x)
    shrink = 1.0 / max(1.0, penalty.dual_norm(slopes), loss.dual_gauge(u))
    feasible = empty(u.size)
    rescale(feasible, shrink, u)
    dual = dot(feasible, y) - loss.conjugate(feasible)
    if primal == 0.0:  # no objective is negative, as u = 0 shows
        return primal, 0.0, 0.0
    gap = (primal - dual) / primal
    return primal, np.inf if np.isnan(gap) else gap, shrink


@kernel
def error_of(model: Model, x: Array, fitted: Array, u: Array, slopes: Array) -> float:
    """The larger of the gap and a constraint's violation."""
    size = x.size - (model.free.size > 0)
    r, centred = empty(u.size), copy(u)
    combine(r, model.y, -1.0, fitted)
    if model.free.size:
        add(centred, -dot(model.free, u), model.free)
    gap = measure(model.loss, model.penalty, model.y, r, centred, x[:size], slopes[:size])[1]
    return max(abs(gap), model.loss.violation(r))
