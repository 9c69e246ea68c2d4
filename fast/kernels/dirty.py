"""The convex dirty norm on contiguous groups: value, split, dual norm and prox.

Its dual ball is a box cut by one l_q ball for each group. Every formula here shares a group's
ball among the entries, caps those that leave the box, and repeats; capped entries stay capped.
"""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.dirty_prox import dirty_prox
from dirtyowl.fast.kernels.face import Face
from dirtyowl.fast.kernels.group_norms import conjugate, group_norm, leftover
from dirtyowl.fast.kernels.jit import Indices, kernel, with_kernels
from dirtyowl.fast.kernels.vectors import dot, empty, sum_abs
from dirtyowl.reference.solution import Array

TIE = 1e-12  # an entry that sticks out of its group's level by this share has no sparse part


@with_kernels
class DirtyNorm(NamedTuple):
    """min sum_j box[j] |alpha_j| + sum_g ball[g] ||beta_g||_a over alpha + beta = x.

    Group g is x[starts[g]:starts[g + 1]], and `a` is a float. Weights may be zero, and those of
    one part infinite. `uniform_norm` builds the usual one.
    """

    starts: Indices
    box: Array
    ball: Array
    a: float

    def value(self, x: Array) -> float:
        return _split(self, x, empty(x.size))

    def split(self, x: Array, group: Array) -> float:
        """Write the group part of the minimising split, and return the norm."""
        return _split(self, x, group)

    def dual_norm(self, v: Array) -> float:
        starts, box, ball, a = self
        norm, q = 0.0, conjugate(a)
        for j in range(v.size):
            if abs(v[j]) > norm * box[j]:
                norm = abs(v[j]) / box[j]
        for g in range(ball.size):
            size = group_norm(v, starts[g], starts[g + 1], q)
            if size > norm * ball[g]:
                norm = size / ball[g]
        return norm

    def prox(self, v: Array, step: float, out: Array, face: Face) -> None:
        dirty_prox(self.starts, self.box, self.ball, self.a, v, step, out, face)

    def advance(self, x: Array, v: Array, step: float, out: Array, face: Face) -> None:
        """A proximal step from the current point x to v."""
        dirty_prox(self.starts, self.box, self.ball, self.a, v, step, out, face)

    def tangent(self, x: Array) -> "DirtyNorm":
        return self

    def stationarity(self, x: Array, u: Array) -> float:
        """How far u is from a subgradient at x, in the units of u."""
        return _shortfall(self, x, u)


def uniform_norm(starts: Indices, lam1: float, lam2: float, a: float) -> DirtyNorm:
    """The norm with one weight for all entries and one for all groups."""
    box, ball = np.full(starts[-1], float(lam1)), np.full(starts.size - 1, float(lam2))
    return DirtyNorm(starts, box, ball, float(a))


@kernel
def _shortfall(norm: DirtyNorm, x: Array, u: Array) -> float:
    """A subgradient u lies in the dual ball and has u.x = norm(x): the larger failure."""
    starts, box, ball, a = norm
    worst, slack = 0.0, _split(norm, x, empty(x.size)) - dot(u, x)
    for j in range(x.size):
        worst = max(worst, abs(u[j]) - box[j])
    for g in range(ball.size):
        worst = max(worst, group_norm(u, starts[g], starts[g + 1], conjugate(a)) - ball[g])
    return max(worst, slack / sum_abs(x)) if slack > 0.0 else worst


@kernel
def _split(norm: DirtyNorm, x: Array, group: Array) -> float:
    starts, box, ball, a = norm
    total, q = 0.0, conjugate(a)
    for g in range(ball.size):
        first, stop = starts[g], starts[g + 1]
        plain = 0.0
        for j in range(first, stop):
            group[j] = box[j] if x[j] != 0.0 else 0.0
            plain += group[j] * abs(x[j])
        if plain == 0.0 or group_norm(group, first, stop, q) <= ball[g]:
            total += plain
            for j in range(first, stop):
                group[j] = 0.0
        elif a == np.inf:
            total += _clip(x, box, ball[g], first, stop, group)
        else:
            total += _share(x, box, ball[g], a, first, stop, group)
    return total


@kernel
def _clip(x: Array, box: Array, ball: float, first: int, stop: int, group: Array) -> float:
    """Clip at the lowest magnitude above which the weights sum to at most `ball`: quickselect."""
    low, level = 0.0, np.inf
    position = first
    for _ in range(stop - first):
        position = first + (position - first + 2_147_483_647) % (stop - first)  # a prime stride
        pivot = abs(x[position])
        if low < pivot < level:
            above = 0.0
            for j in range(first, stop):
                above += box[j] if abs(x[j]) > pivot else 0.0
            low, level = (low, pivot) if above <= ball else (pivot, level)
    total = ball * level
    for j in range(first, stop):
        group[j] = x[j]
        if abs(x[j]) > level * (1.0 + TIE):
            group[j] = math.copysign(level, x[j])
            total += box[j] * (abs(x[j]) - level)
    return total


@kernel
def _share(
    x: Array, box: Array, ball: float, a: float, first: int, stop: int, group: Array
) -> float:
    """The split for finite a. While it is sought, `group` is zero on the capped entries."""
    for j in range(first, stop):
        group[j] = x[j]
    room, total, changed, size = ball, 0.0, True, 0.0
    while changed:
        size, changed, left = group_norm(group, first, stop, a), False, room
        for j in range(first, stop):
            if group[j] != 0.0 and abs(x[j]) > _cap(size, box[j], room, a) * (1.0 + TIE):
                group[j], changed, left = 0.0, True, leftover(left, box[j], conjugate(a))
                total += box[j] * abs(x[j])
        room = left
    for j in range(first, stop):
        if group[j] != x[j] and size > 0.0:
            group[j] = math.copysign(min(abs(x[j]), _cap(size, box[j], room, a)), x[j])
    return total + room * size


@kernel
def _cap(size: float, box: float, room: float, a: float) -> float:
    """The magnitude at which an entry's share of `room` reaches `box`."""
    return size * (box / room if a == 2.0 else math.pow(box / room, 1.0 / (a - 1.0)))
