"""Accelerated first-order steps for a loss that is not smooth.

Douglas-Rachford splitting between the two proxes and the equation A x + z = y, in primal-dual
form, with Halpern anchoring and restarts. The dual step is preconditioned by A A^T + weight I
where the block can afford it, which makes the pace largely independent of correlation.
"""

import math
from typing import NamedTuple

from dirtyowl.fast.kernels.face import new_face
from dirtyowl.fast.kernels.jit import kernel
from dirtyowl.fast.kernels.model import Model, error_of, prox_coefficients
from dirtyowl.fast.kernels.pace import Goal, newton_is_cheaper
from dirtyowl.fast.kernels.vectors import add, combine, dot, empty, rescale, squared_distance
from dirtyowl.reference.solution import Array

_CHECK_EVERY = 10


class _Point(NamedTuple):
    """Views into one vector, `whole`, of a point and its images, which move linearly with it."""

    whole: Array
    x: Array
    z: Array
    u: Array
    fitted: Array  # A x
    slopes: Array  # A^T u


@kernel
def split(
    model: Model, x: Array, z: Array, u: Array, sigma: float, weight: float, goal: Goal
) -> tuple[float, int, float, float]:
    """Improve (x, z, u) in place, with step sigma in x and sigma weight in z.

    Returns the error, the number of steps, and the two step parameters as adapted.
    """
    block = model.block
    point, new, anchor = _new_point(x, z, u), _new_point(x, z, u), _new_point(x, z, u)
    block.forward(x, point.fitted)
    block.adjoint(u, point.slopes)
    rescale(anchor.whole, 1.0, point.whole)
    metric, defect = block.preconditioner(weight), empty(u.size)
    face, no_face, shifted = new_face(x.size, 1.0), new_face(0, 1.0), empty(x.size)
    error = first_error = least_error = first_size = last_size = math.inf
    steps, streak, wanted_weight = 0, 0, weight
    while steps < goal.most:
        steps += 1
        checking = steps % _CHECK_EVERY == 0 or steps == goal.most
        combine(shifted, point.x, sigma, point.slopes)
        written = face if checking else no_face
        prox_coefficients(model.penalty, model.free, shifted, sigma, new.x, written)
        combine(defect, point.z, sigma * weight, point.u)
        model.loss.prox(defect, sigma * weight, new.z, no_face)
        block.forward(new.x, new.fitted)
        _reflected_defect(model.y, point, new, defect)
        rescale(new.u, 1.0 / sigma, defect)
        metric.divide(new.u)
        add(new.u, 1.0, point.u)
        block.adjoint(new.u, new.slopes)
        if streak == 0:
            first_size = last_size = _step_size(point, new, defect, sigma, weight)
        if checking:
            error = error_of(model, new.x, new.fitted, new.u, new.slopes)
            least_error = min(error, least_error)
            first_error = error if steps == _CHECK_EVERY else first_error
            if error <= goal.tol or newton_is_cheaper(
                goal, block, face, steps, first_error, least_error
            ):
                break
            size = _step_size(point, new, defect, sigma, weight)
            stalling = last_size < size < 0.64 * first_size or streak > 0.3 * (steps + goal.spent)
            last_size = size
            if size < 0.04 * first_size or stalling:
                sigma, wanted_weight = _rebalance(
                    anchor, new, sigma, weight, wanted_weight, metric.floor()
                )
                if not 0.3 < wanted_weight / weight < 3.0:
                    weight = wanted_weight
                    metric = block.preconditioner(weight)
                rescale(point.whole, 1.0, new.whole)
                rescale(anchor.whole, 1.0, new.whole)
                streak = 0
                continue
        _halpern(point.whole, new.whole, anchor.whole, 1.0 / (streak + 2.0))
        streak += 1
    rescale(x, 1.0, new.x)
    rescale(z, 1.0, new.z)
    rescale(u, 1.0, new.u)
    return error, steps, sigma, weight


@kernel
def _new_point(x: Array, z: Array, u: Array) -> _Point:
    p, n = x.size, u.size
    whole = empty(2 * p + 3 * n)
    wide, tall = whole[: 2 * p], whole[2 * p :]
    point = _Point(whole, wide[:p], tall[:n], tall[n : 2 * n], tall[2 * n :], wide[p:])
    rescale(point.x, 1.0, x)
    rescale(point.z, 1.0, z)
    rescale(point.u, 1.0, u)
    return point


@kernel
def _reflected_defect(y: Array, point: _Point, new: _Point, out: Array) -> None:
    for i in range(y.size):
        out[i] = y[i] - 2.0 * (new.fitted[i] + new.z[i]) + (point.fitted[i] + point.z[i])


@kernel
def _halpern(point: Array, new: Array, anchor: Array, pull: float) -> None:
    for i in range(point.size):
        point[i] = (1.0 - pull) * (2.0 * new[i] - point[i]) + pull * anchor[i]


@kernel
def _step_size(point: _Point, new: _Point, defect: Array, sigma: float, weight: float) -> float:
    """The squared length of the step, in the norm in which steps never grow."""
    size = (squared_distance(new.x, point.x) + squared_distance(new.z, point.z) / weight) / sigma
    for i in range(defect.size):
        moved = new.fitted[i] - point.fitted[i] + new.z[i] - point.z[i]
        size += (new.u[i] - point.u[i]) * (defect[i] + 2.0 * moved)
    return size


@kernel
def _rebalance(
    anchor: _Point, new: _Point, sigma: float, weight: float, wanted: float, floor: float
) -> tuple[float, float]:
    """Move sigma and the weight towards the values at which x, z and u travel equally far."""
    x_move, z_move = squared_distance(new.x, anchor.x), squared_distance(new.z, anchor.z)
    slope_move, u_move = (
        squared_distance(new.slopes, anchor.slopes),
        squared_distance(new.u, anchor.u),
    )
    if x_move > 1e-24 * dot(new.x, new.x) and u_move > 1e-24 * dot(new.u, new.u):
        dual_move = max(slope_move, floor * u_move) + weight * u_move
        sigma *= _damped((x_move + z_move / weight) / (dual_move * sigma**2))
        if z_move > 0.0 and slope_move > 0.0 and floor == 0.0:
            wanted *= _damped((z_move / x_move) * (slope_move / u_move) / wanted**2)
    return sigma, wanted


@kernel
def _damped(squared_ratio: float) -> float:
    return min(max(math.sqrt(math.sqrt(squared_ratio)), 0.25), 4.0)
