"""A dirty penalty within a ball of a second dirty norm: programs (14) and (17)."""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.dirty import DirtyNorm
from dirtyowl.fast.kernels.face import Face, apply_face, new_face
from dirtyowl.fast.kernels.folded import Folded
from dirtyowl.fast.kernels.group_norms import conjugate, group_norm
from dirtyowl.fast.kernels.jit import kernel, with_kernels
from dirtyowl.fast.kernels.vectors import (
    add,
    combine,
    copy,
    dot,
    empty,
    rescale,
    squared_distance,
    sum_abs,
)
from dirtyowl.reference.solution import Array

_MOST_SWEEPS = 100
OUTSIDE = 1.0 + 1e-10  # a point beyond this multiple of the radius is not feasible


@with_kernels
class Bounded(NamedTuple):
    """`penalty` subject to side(x) <= radius, with the methods of `Folded` other than `prox`.

    `normal` starts as zeros, one for each entry. It carries the ball's multiplier from one step
    to the next, which is what makes steps exact in the limit.
    """

    penalty: DirtyNorm | Folded
    side: DirtyNorm
    radius: float
    normal: Array

    def value(self, x: Array) -> float:
        return self.penalty.value(x)

    def split(self, x: Array, group: Array) -> float:
        return self.penalty.split(x, group)

    def advance(self, x: Array, v: Array, step: float, out: Array, face: Face) -> None:
        """The penalty's step if it ends in the ball; else its tangent's prox within the ball."""
        self.penalty.advance(x, v, step, out, face)
        if self.side.value(out) > self.radius:
            tangent = self.penalty.tangent(x)
            _prox_within(tangent, self.side, self.radius, self.normal, x, v, step, out)

    def tangent(self, x: Array) -> DirtyNorm:
        return self.penalty.tangent(x)

    def stationarity(self, x: Array, u: Array) -> float:
        """How far u is from a subgradient plus a normal of the ball; infinity outside it."""
        tangent, size = self.penalty.tangent(x), self.side.value(x)
        if size > OUTSIDE * self.radius:
            return np.inf
        inner = tangent.stationarity(x, u)
        if size < 0.999 * self.radius:
            return inner
        return min(inner, abs(linear_fall(tangent, self.side, self.radius, x, u)) / sum_abs(x))


@kernel
def linear_fall(norm: DirtyNorm, side: DirtyNorm, radius: float, x: Array, u: Array) -> float:
    """The most that norm(z) - u.z falls from x within the ball: a convex problem's gap."""
    return norm.value(x) - dot(u, x) + radius * reach(norm, side, u)


@kernel
def reach(norm: DirtyNorm, side: DirtyNorm, u: Array) -> float:
    """The least mu for which u is in norm's dual ball plus mu times side's; it errs upwards.

    radius times this is the conjugate of the norm within the ball.
    """
    mu, scratch = 0.0, empty(u.size)
    for j in range(u.size):
        mu = max(mu, (abs(u[j]) - norm.box[j]) / side.box[j] * (1.0 + 1e-15))
    ceiling = side.dual_norm(u)
    for g in range(norm.ball.size):
        if not _fits(norm, side, u, g, mu, scratch):
            low, mu = mu, ceiling
            while mu - low > 1e-15 * ceiling:
                middle = 0.5 * (low + mu)
                fits = _fits(norm, side, u, g, middle, scratch)
                low, mu = (low, middle) if fits else (middle, mu)
    return mu


@kernel
def _fits(norm: DirtyNorm, side: DirtyNorm, u: Array, g: int, mu: float, part: Array) -> bool:
    """Whether group g of u splits between the balls. The best split is a clipped multiple of u."""
    first, stop, q = norm.starts[g], norm.starts[g + 1], conjugate(norm.a)
    low, high, share = 0.0, 1.0, 1.0
    ball = norm.ball[g] + 1e-15 * group_norm(u, first, stop, q)
    for _ in range(54):
        for j in range(first, stop):
            least = abs(u[j]) - mu * side.box[j] if mu else 0.0
            part[j] = min(max(share * abs(u[j]), least), norm.box[j])
        own = group_norm(part, first, stop, q) <= ball
        for j in range(first, stop):
            part[j] = abs(u[j]) - part[j]
        rest = group_norm(part, first, stop, q)
        other = rest == 0.0 or rest <= mu * side.ball[g]
        if own == other:
            return bool(own)
        low, high = (share, high) if own else (low, share)
        share = 0.5 * (low + high)
    return False


@kernel
def project(norm: DirtyNorm, v: Array, radius: float, step: float, out: Array) -> float:
    """Project v on the norm's ball, as the prox with the step that is returned.

    Newton steps within a bracket find it, from the guess `step`.
    """
    if norm.value(v) <= radius:
        rescale(out, 1.0, v)
        return 0.0
    low, high = 0.0, norm.dual_norm(v)
    step = step if 0.0 < step < high else 0.5 * high
    face, normal, image, size = new_face(v.size, 1.0), empty(v.size), empty(v.size), 0.0
    for _ in range(100):
        norm.prox(v, step, out, face)
        size = norm.value(out)
        low, high = (step, high) if size > radius else (low, step)
        combine(normal, v, -1.0, out)
        apply_face(face, normal, image)
        move = (size - radius) * step * step / dot(normal, image)
        if abs(size - radius) <= 2e-15 * radius or min(abs(move), high - low) <= 1e-15 * step:
            break
        step = step + move if low < step + move < high else 0.5 * (low + high)
    if size > 0.0:
        rescale(out, radius / size, out)
    return step


@kernel
def _prox_within(
    norm: DirtyNorm,
    side: DirtyNorm,
    radius: float,
    normal: Array,
    x: Array,
    v: Array,
    step: float,
    out: Array,
) -> None:
    """Dykstra's iteration with momentum, until its error is small beside the move from x."""
    ahead, shifted, free = empty(v.size), empty(v.size), empty(v.size)
    rescale(ahead, step, normal)
    last, no_face = copy(ahead), new_face(0, 1.0)
    guess, streak, rounding = side.dual_norm(ahead), 0, 1e-30 * dot(v, v)
    for _ in range(_MOST_SWEEPS):
        combine(shifted, v, -1.0, ahead)
        norm.prox(shifted, step, free, no_face)
        combine(shifted, free, 1.0, ahead)
        guess = project(side, shifted, radius, guess, out)
        add(shifted, -1.0, out)
        agreement = 0.0
        for j in range(v.size):
            agreement += (free[j] - out[j]) * (shifted[j] - last[j])
        streak = streak + 1 if agreement > 0.0 else 1
        for j in range(v.size):
            ahead[j] = shifted[j] + (streak - 1.0) / (streak + 2.0) * (shifted[j] - last[j])
            last[j] = shifted[j]
        if squared_distance(free, out) <= 1e-4 * squared_distance(out, x) + rounding:
            break
    rescale(normal, 1.0 / step, last)
    for j in range(v.size):
        out[j] = math.copysign(out[j], v[j]) if free[j] != 0.0 else 0.0
