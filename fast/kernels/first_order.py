"""Accelerated proximal gradient steps, with restarts and a step that follows local curvature."""

import math

from dirtyowl.fast.kernels.face import new_face
from dirtyowl.fast.kernels.interfaces import Descent
from dirtyowl.fast.kernels.jit import kernel, vectorised
from dirtyowl.fast.kernels.pace import Goal, newton_is_cheaper
from dirtyowl.fast.kernels.vectors import combine, copy, dot, empty, squared_distance
from dirtyowl.reference.solution import Array

_FIRST_CHECK, _CHECK_EVERY = 3, 12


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
    gap = first_gap = least_gap = gap_per_mapping = math.inf
    steps, due, streak = 0, _FIRST_CHECK, 0.0
    while steps < goal.most:
        steps += 1
        combine(fitted_trial, model.y, -1.0, fitted_ahead)
        model.loss.gradient(fitted_trial, u)
        block.adjoint(u, slopes)
        rounding = 1e-28 * dot(fitted, fitted)
        while True:
            step = model.step_size(stiffness)
            combine(shifted, ahead, step, slopes)
            model.advance(x, shifted, step, trial, face if steps == due else no_face)
            block.forward(trial, fitted_trial)
            move, agreement = _compare(x, ahead, trial)
            change = squared_distance(fitted_trial, fitted_ahead) - rounding
            if not change > stiffness * move or move == 0.0:
                break
            stiffness = max(1.5 * stiffness, change / move)
        if 0.0 < change < 0.7 * stiffness * move:
            stiffness *= 0.9
        # A step against the momentum restarts it (O'Donoghue and Candès).
        streak = 0.0 if agreement < 0.0 else streak + 1.0
        momentum = streak / (streak + 1.0)
        _advance(x, ahead, trial, momentum)
        _advance(fitted, fitted_ahead, fitted_trial, momentum)
        mapping, wanted = math.sqrt(move) / step, goal.tol if steps >= goal.free else goal.final
        # An error costs two steps, so between checks it is predicted from the length of the step.
        if steps == due or steps == goal.most or not gap_per_mapping * mapping > wanted:
            gap = model.error(x, fitted, u, slopes, mapping)
            least_gap, gap_per_mapping = min(gap, least_gap), gap / mapping
            if gap <= wanted or move == 0.0:
                break
        if steps == due:
            due += _CHECK_EVERY
            if steps == _FIRST_CHECK:
                first_gap = gap
            elif newton_is_cheaper(goal, block, face, steps, first_gap, least_gap):
                break
    return gap, steps, stiffness


@vectorised
def _compare(x: Array, ahead: Array, trial: Array) -> tuple[float, float]:
    """The squared length of the gradient step, and its product with the whole move."""
    move = agreement = 0.0
    for j in range(x.size):
        move += (trial[j] - ahead[j]) ** 2
        agreement += (trial[j] - ahead[j]) * (trial[j] - x[j])
    return move, agreement


@vectorised
def _advance(current: Array, ahead: Array, new: Array, momentum: float) -> None:
    for j in range(new.size):
        ahead[j] = new[j] + momentum * (new[j] - current[j])
        current[j] = new[j]
