"""Proximal-point steps on the precision matrix, each solved by semismooth Newton on its dual.

Around a centre x0, one step finds the root u of prox_{sigma g}(x0 + sigma u) - (S + u)^-1 on the
edges. That is the gradient of a convex function of any u with S + u positive definite, inside
the dual ball or not. Newton's method minds neither the units nor the conditioning.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.blocks import Blocks, factorise_shifted, invert
from dirtyowl.fast.kernels.dirty import DirtyNorm
from dirtyowl.fast.kernels.dual_ascent import Dual
from dirtyowl.fast.kernels.face import Face, apply_face, new_face
from dirtyowl.fast.kernels.sandwich import mirror, sandwich, solve_newton
from dirtyowl.reference.solution import Array

_MOST_STEPS = 25


class Step(NamedTuple):
    """The precision matrix after a proximal step, by its edges and its diagonal."""

    x: Array
    diagonal: Array
    newton_steps: int
    solved: bool


def proximal_step(
    blocks: Blocks, norm: DirtyNorm, dual: Dual, centre: Array, sigma: Array, most: int
) -> Step:
    """Move `dual` in place. `sigma` is constant on every group whose ball is finite."""
    face, shift, steps, solved = new_face(centre.size, 1.0), centre / sigma, 0, False

    def prox(u: Array) -> Array:
        out = np.empty(u.size)
        norm.prox(shift + u, 1.0, out, face)
        return sigma * out

    x, diagonal = prox(dual.u), dual.diagonal
    while steps < min(most, _MOST_STEPS) and not solved:
        steps += 1
        gradient = x - dual.theta
        d, exact = _direction(blocks, dual, face, sigma, -gradient)
        image, linear = np.empty(dual.inverse.size), np.empty(d.size)
        sandwich(blocks, dual.inverse, d, image)
        apply_face(face, d, linear)
        linear = x + sigma * linear
        bend, decrement = float(d @ image[blocks.places]), -float(gradient @ d)
        x, theta = prox(dual.u + d), dual.theta.copy()
        rounding = 1e-13 * shared(np.maximum, norm, np.abs(shift) + np.abs(dual.u))
        held = bool((np.abs(x - linear) <= sigma * (rounding + 1e-9 * np.abs(d))).all())
        length = 1.0 if held else _model_minimum(prox, dual, d, bend, decrement)
        diagonal = dual.diagonal - image[blocks.pivots]
        length = _advance(blocks, dual, d, length, bend)
        progress = float(np.sum((x - centre) ** 2 / sigma))
        if length == 1.0 and held and exact and bend < 1e-14:
            # The linear update is free of the rounding in the prox and in the inverse.
            return Step(np.where(x == 0, 0.0, linear), diagonal, steps, True)
        x, diagonal = prox(dual.u), dual.diagonal.copy()
        solved = length == 1.0 and 1e-14 <= decrement <= 0.05 * min(progress, 1.0)
        if length == 0.0 or np.array_equal(theta, dual.theta):
            break
    return Step(x, diagonal, steps, solved)


def shared(choose: np.ufunc, norm: DirtyNorm, values: Array) -> Array:
    """The values, with one chosen for all entries of any group whose ball is finite."""
    counts = np.diff(norm.starts)
    chosen = choose.reduceat(values, norm.starts[:-1]).repeat(counts)
    return np.where((norm.ball < np.inf).repeat(counts), chosen, values)


def _direction(
    blocks: Blocks, dual: Dual, face: Face, sigma: Array, b: Array
) -> tuple[Array, bool]:
    """Solve (Hessian + sigma J) d = b; also say whether conjugate gradients converged.

    The preconditioner inverts sigma J plus the Hessian's diagonal, by Sherman and Morrison.
    """
    curvature = dual.diagonal[blocks.rows] * dual.diagonal[blocks.columns] + dual.theta**2
    diagonal, labels = curvature + sigma * face.diagonal, face.label + 1
    vector = np.sqrt(sigma) * face.vector / diagonal
    vector /= np.sqrt(1 + np.bincount(labels, vector**2 * diagonal)[labels])
    inverse, d = Face(1 / diagonal, face.label, vector, -1.0), b.copy()
    size = math.sqrt(b @ (b / curvature))
    tol = max(size * min(max(size, 1e-10), 0.03), 1e-15)
    mirror(blocks, dual.inverse)
    return d, solve_newton(blocks, dual.inverse, face, sigma, inverse, curvature, d, tol)


def _model_minimum(
    prox: Callable[[Array], Array], dual: Dual, d: Array, bend: float, decrement: float
) -> float:
    """The best length up to 1 with the log determinant taken as quadratic."""
    from scipy.optimize import brentq  # slow to load

    def slope(length: float) -> float:
        return float((prox(dual.u + length * d) - dual.theta) @ d) + length * bend

    if slope(1.0) <= 0.1 * decrement or slope(0.0) >= 0:
        return 1.0
    return float(brentq(slope, 0.0, 1.0, xtol=1e-15, rtol=1e-3, disp=False))


def _advance(blocks: Blocks, dual: Dual, d: Array, length: float, bend: float) -> float:
    """Move along d by at most the length at which self-concordance guarantees descent."""
    reach = length * math.sqrt(2 * max(bend, 0.0))
    length /= 1 + reach if reach > 0.3 else 1.0
    while factorise_shifted(blocks, dual.u + length * d, dual.inverse) == -math.inf:
        length = length / 2 if length > 1e-9 else 0.0
    dual.u[:] += length * d
    invert(blocks, dual.inverse, dual.theta, dual.diagonal)
    return length
