"""Accelerated proximal gradient steps, with restarts and a step that follows local curvature."""

import math

from dirtyowl.fast.kernels.face import new_face
from dirtyowl.fast.kernels.interfaces import Descent
from dirtyowl.fast.kernels.jit import kernel
from dirtyowl.fast.kernels.pace import Goal, newton_is_cheaper
from dirtyowl.fast.kernels.vectors import combine, copy, dot, empty, rescale, squared_distance
from dirtyowl.reference.solution import Array

_CHECK_EVERY = 5


@kernel
def descend(
    model: Descent, x: Array, u: Array, stiffness: float, goal: Goal
) -> tuple[float, int, float]:
    """Improve x and the dual point u in place, for a smooth loss.

    `stiffness` estimates ||A d||^2 / ||d||^2 along the steps d. Returns the error, the number of
    steps and the stiffness as adapted.
    """
    block = model.block
    fitted, slopes, shifted = empty(u.size), empty(x.size), empty(x.size)
    block.forward(x, fitted)
    ahead, fitted_ahead = copy(x), copy(fitted)
    trial, fitted_trial = empty(x.size), empty(u.size)
    face, no_face = new_face(x.size, 1.0), new_face(0, 1.0)
    gap = first_gap = least_gap = math.inf
    steps = streak = 0
    while steps < goal.most:
        steps += 1
        checking = steps % _CHECK_EVERY == 0 or steps == goal.most
        combine(fitted_trial, model.y, -1.0, fitted_ahead)
        model.loss.gradient(fitted_trial, u)
        block.adjoint(u, slopes)
        rounding = 1e-28 * dot(fitted, fitted)
        while True:
            step = model.step_size(stiffness)
            combine(shifted, ahead, step, slopes)
            model.advance(x, shifted, step, trial, face if checking else no_face)
            block.forward(trial, fitted_trial)
            move = squared_distance(trial, ahead)
            change = squared_distance(fitted_trial, fitted_ahead) - rounding
            if not change > stiffness * move or move == 0.0:
                break
            stiffness = max(1.5 * stiffness, change / move)
        if 0.0 < change < 0.7 * stiffness * move:
            stiffness *= 0.9
        streak = 1 if _overshot(x, ahead, trial) else streak + 1
        momentum = (streak - 1.0) / (streak + 2.0)
        _advance(x, ahead, trial, momentum)
        _advance(fitted, fitted_ahead, fitted_trial, momentum)
        if checking or move == 0.0:
            gap = model.error(x, fitted, u, slopes, math.sqrt(move) / step)
            least_gap = min(gap, least_gap)
            first_gap = gap if steps == _CHECK_EVERY else first_gap
            if gap <= goal.tol or move == 0.0:
                break
            if steps > _CHECK_EVERY and newton_is_cheaper(
                goal, block, face, steps, first_gap, least_gap
            ):
                break
    return gap, steps, stiffness


@kernel
def _overshot(x: Array, ahead: Array, trial: Array) -> bool:
    """Whether the gradient step went against the momentum (O'Donoghue and Candès)."""
    agreement = 0.0
    for j in range(x.size):
        agreement += (trial[j] - ahead[j]) * (trial[j] - x[j])
    return agreement < 0.0


@kernel
def _advance(current: Array, ahead: Array, new: Array, momentum: float) -> None:
    for j in range(new.size):
        ahead[j] = new[j] + momentum * (new[j] - current[j])
    rescale(current, 1.0, new)
