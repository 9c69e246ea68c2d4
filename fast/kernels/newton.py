"""Proximal-point steps on the saddle problem, each solved by semismooth Newton on its dual.

Around a centre (x0, z0, u0), with z standing for the residual, one step finds the root u of

    A prox_{sigma g}(x0 + sigma A^T u) + prox_{tau f}(z0 + tau u) + delta (u - u0) - y,

the gradient of a convex function. Its Jacobian involves only the current pattern, such as one
column for each cluster. As sigma and tau grow, a step becomes the exact solve on that pattern.
"""

import math
from typing import NamedTuple

from dirtyowl.fast.kernels.face import Face, apply_face, new_face
from dirtyowl.fast.kernels.jit import kernel
from dirtyowl.fast.kernels.model import Model, error_of, prox_coefficients
from dirtyowl.fast.kernels.vectors import (
    add,
    combine,
    copy,
    dot,
    empty,
    max_abs,
    rescale,
    squared_distance,
)
from dirtyowl.reference.solution import Array

_MOST_INNER_STEPS = 50


class _Prox(NamedTuple):
    """One of the two proxes: `value` and `face` at `point`, which Newton moves along `drift`."""

    step: float
    point: Array
    drift: Array
    value: Array
    face: Face


@kernel
def proximal_step(
    model: Model,
    x: Array,
    z: Array,
    u: Array,
    sigma: float,
    tau: float,
    delta: float,
    looseness: float,
    most: int,
) -> tuple[int, bool]:
    """Move (x, z, u) in place; return the number of Newton steps and whether they sufficed."""
    coef, residual = _new_prox(sigma, x.size, 1.0), _new_prox(tau, u.size, -1.0)
    model.block.adjoint(u, coef.drift)
    combine(coef.point, x, sigma, coef.drift)
    combine(residual.point, z, tau, u)
    _evaluate(model, coef, residual, 0.0)
    centre, linear, gradient = copy(u), empty(u.size), empty(u.size)
    steps, solved, damping = 0, False, 0.0
    while steps < min(most, _MOST_INNER_STEPS) and not solved:
        for i in range(u.size):
            linear[i] = delta * (u[i] - centre[i]) - model.y[i]
        model.block.forward(coef.value, gradient)
        add(gradient, 1.0, residual.value)
        add(gradient, 1.0, linear)
        progress = squared_distance(coef.value, x) / sigma + delta * squared_distance(u, centre)
        progress += squared_distance(residual.value, z) / tau
        if steps and dot(gradient, gradient) <= looseness * progress:
            solved = True
            break
        steps += 1
        if not _direction(model, coef, residual, delta + damping, gradient):
            break
        x_line, z_line = _linearise(coef), _linearise(residual)
        _evaluate(model, coef, residual, 1.0)
        length = 1.0
        if _agrees(coef, x_line) and _agrees(residual, z_line):
            # The pattern held, and the linear update is free of the cancellation in the prox.
            rescale(coef.value, 1.0, x_line)
            rescale(residual.value, 1.0, z_line)
            solved, damping = damping == 0.0, 0.0
        else:
            length = _line_search(model, coef, residual, delta, linear, gradient)
            # Patterns next to this one add curvature that its Jacobian cannot see.
            hidden = (1.0 - 1.0 / length) * dot(gradient, residual.drift)
            hidden /= dot(residual.drift, residual.drift)
            damping = damping + 0.2 * hidden if length < 1.0 else 0.2 * damping
        add(u, length, residual.drift)
        add(coef.point, length * sigma, coef.drift)
        add(residual.point, length * tau, residual.drift)
    rescale(x, 1.0, coef.value)
    rescale(z, 1.0, residual.value)
    return steps, solved


@kernel
def _new_prox(step: float, size: int, sign: float) -> _Prox:
    face = new_face(size, sign)
    return _Prox(step, empty(size), copy(face.vector), empty(size), face)


@kernel
def _evaluate(model: Model, coef: _Prox, residual: _Prox, length: float) -> None:
    """Set both values and faces, `length` along the drift."""
    v, w = empty(coef.point.size), empty(residual.point.size)
    combine(v, coef.point, length * coef.step, coef.drift)
    combine(w, residual.point, length * residual.step, residual.drift)
    prox_coefficients(model.penalty, model.free, v, coef.step, coef.value, coef.face)
    model.loss.prox(w, residual.step, residual.value, residual.face)


@kernel
def _direction(model: Model, coef: _Prox, residual: _Prox, delta: float, gradient: Array) -> bool:
    """Set the drifts to the Newton direction d and to A^T d."""
    face, tau, d = residual.face, residual.step, residual.drift
    diagonal = empty(d.size)
    for i in range(d.size):
        diagonal[i] = tau * face.diagonal[i] + delta
    system = model.block.system(coef.face, coef.step, diagonal)
    rescale(d, -1.0, gradient)
    system.divide(d)
    if max_abs(face.vector) > 0.0:  # Sherman-Morrison, for the rank-one term of the loss's face
        image = copy(face.vector)
        system.divide(image)
        room = max(1.0 - tau * dot(face.vector, image), 1e-15)
        add(d, tau * dot(face.vector, d) / room, image)
    model.block.adjoint(d, coef.drift)
    return math.isfinite(dot(d, d))


@kernel
def _linearise(prox: _Prox) -> Array:
    """The value after a full step, were the pattern to hold."""
    line = empty(prox.value.size)
    apply_face(prox.face, prox.drift, line)
    combine(line, prox.value, prox.step, line)
    return line


@kernel
def _agrees(prox: _Prox, line: Array) -> bool:
    return squared_distance(prox.value, line) <= 1e-29 * dot(prox.point, prox.point)


@kernel
def _line_search(
    model: Model, coef: _Prox, residual: _Prox, delta: float, linear: Array, gradient: Array
) -> float:
    """A length near the minimum along the drift, given the proxes at length 1; it moves them there.

    Regula falsi on the derivative, which unlike the function's value survives rounding.
    """
    d = residual.drift
    first, constant, bend = dot(gradient, d), dot(linear, d), delta * dot(d, d)
    low, low_slope, high, high_slope, length = 0.0, first, 1.0, 0.0, 1.0
    for attempt in range(30):
        slope = constant + length * bend + dot(coef.drift, coef.value) + dot(d, residual.value)
        if attempt == 29 or not first < 0.0 or abs(slope) <= -0.1 * first:
            break
        if slope > 0.0:
            high, high_slope, low_slope = length, slope, 0.5 * low_slope if attempt else low_slope
        elif attempt == 0:
            break
        else:
            low, low_slope, high_slope = length, slope, 0.5 * high_slope
        length = low + (high - low) * max(0.05, low_slope / (low_slope - high_slope))
        _evaluate(model, coef, residual, length)
    return length


@kernel
def current_error(model: Model, x: Array, u: Array) -> float:
    """`error_of` with its products computed afresh."""
    fitted, slopes = empty(u.size), empty(x.size)
    model.block.forward(x, fitted)
    model.block.adjoint(u, slopes)
    return error_of(model, x, fitted, u, slopes)
