"""Projected gradient steps on the graphical dual: maximise log det(S + u) over the dual ball.

The gradient is Theta = (S + u)^-1, and what the projection cuts off is the sparse precision
matrix. Steps are scaled by the Hessian's diagonal, and their lengths alternate between the two
of Barzilai and Borwein as in Frassoldati, Zanni and Zanghirati (2008).
"""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.blocks import Blocks, factorise_shifted, invert
from dirtyowl.fast.kernels.dirty import DirtyNorm
from dirtyowl.fast.kernels.face import new_face
from dirtyowl.fast.kernels.jit import kernel, vectorised
from dirtyowl.fast.kernels.vectors import combine, empty, fill, rescale
from dirtyowl.reference.solution import Array

_MEMORY = 10  # a step must beat the worst of this many before it


class Dual(NamedTuple):
    """A point u with S + u positive definite, and Theta: in full, on the edges and the diagonal."""

    u: Array
    inverse: Array
    theta: Array
    diagonal: Array


@kernel
def ascend(
    blocks: Blocks,
    norm: DirtyNorm,
    dual: Dual,
    x: Array,
    log_det: float,
    length: float,
    tol: float,
    most: int,
) -> tuple[float, int, float, float]:
    """Improve a dual point inside the ball, in place, and write the sparse x that goes with it.

    Returns the distance from x to Theta, the number of steps, the log determinant and the length.
    """
    u, inverse, theta, diagonal = dual
    metric, trial, before = empty(u.size), empty(u.size), empty(u.size)
    history, short, no_face = empty(_MEMORY), empty(3), new_face(0, 1.0)
    fill(history, log_det)
    fill(short, np.inf)
    steps, threshold, slack = 0, 0.5, 1e-13 * (abs(log_det) + diagonal.size)
    _set_metric(blocks, norm, diagonal, metric)
    refused = 0
    while True:
        for j in range(u.size):
            trial[j] = u[j] + length * metric[j] * theta[j]
        norm.prox(trial, 1.0, x, no_face)
        distance = _recover(blocks, theta, metric, length, trial, x)
        if not refused and (distance <= tol or steps >= most):
            return distance, steps, log_det, length
        value = factorise_shifted(blocks, trial, inverse)
        if value < _least(history) - slack:
            refused, length = refused + 1, 0.3 * length
            if refused < 30:
                continue
            factorise_shifted(blocks, u, inverse)  # rounding hides every ascent
            invert(blocks, inverse, theta, diagonal)
            return np.inf, steps + 1, log_det, 1.0
        rescale(before, 1.0, theta)
        invert(blocks, inverse, theta, diagonal)
        steps, refused, log_det, history[steps % _MEMORY] = steps + 1, 0, value, value
        if steps & (steps - 1) == 0:
            _set_metric(blocks, norm, diagonal, metric)
        combine(before, before, -1.0, theta)
        long, short[steps % 3] = _lengths(u, trial, before, metric, length)
        if short[steps % 3] < threshold * long:
            length, threshold = _least(short), threshold / 1.1
        else:
            length, threshold = long, threshold * 1.1
        rescale(u, 1.0, trial)


@kernel
def _set_metric(blocks: Blocks, norm: DirtyNorm, diagonal: Array, metric: Array) -> None:
    """The inverse of the Hessian's diagonal, averaged over any group that a ball couples."""
    rows, columns, starts = blocks.rows, blocks.columns, norm.starts
    for g in range(norm.ball.size):
        run, total = range(np.uint64(starts[g]), np.uint64(starts[g + 1])), 0.0
        for j in run:
            metric[j] = diagonal[np.uint64(rows[j])] * diagonal[np.uint64(columns[j])]
            total += metric[j]
        mean, coupled = total / (starts[g + 1] - starts[g]), norm.ball[g] < np.inf
        for j in run:
            metric[j] = 1.0 / (mean if coupled else metric[j])


@vectorised
def _recover(
    blocks: Blocks, theta: Array, metric: Array, length: float, trial: Array, x: Array
) -> float:
    """Turn a point and its prox into the projection and x; return x's unit-free distance."""
    rows, columns, variances, total = blocks.rows, blocks.columns, blocks.variances, 0.0
    for j in range(x.size):
        trial[j] -= x[j]
        x[j] /= length * metric[j]
    for j in range(x.size):
        units = variances[np.uint64(rows[j])] * variances[np.uint64(columns[j])]
        total += (x[j] - theta[j]) ** 2 * units
    return math.sqrt(total / variances.size)


@vectorised
def _lengths(
    u: Array, trial: Array, change: Array, metric: Array, length: float
) -> tuple[float, float]:
    """The long and the short secant length, from the entries that moved."""
    moves = products = changes = 0.0
    for j in range(u.size):
        move = trial[j] - u[j]
        moved = abs(move) > 1e-14 * abs(u[j])
        moves += move * move / metric[j]
        products += move * change[j]
        changes += change[j] * change[j] * metric[j] if moved else 0.0
    if products > 0.0 and changes > 0.0:
        return min(moves / products, 1e4), min(products / changes, 1e4)
    return length, length


@kernel
def _least(values: Array) -> float:
    least = np.inf
    for i in range(values.size):
        least = min(least, values[i])
    return least
