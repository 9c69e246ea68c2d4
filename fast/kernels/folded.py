"""The SCAD and MCP dirty penalties: global prox, minimising split and stationarity."""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.dirty import TIE, DirtyNorm
from dirtyowl.fast.kernels.face import Face
from dirtyowl.fast.kernels.folded_search import best_level, best_step, rho, rho_slope, shrinkage
from dirtyowl.fast.kernels.group_norms import conjugate, group_norm
from dirtyowl.fast.kernels.jit import Indices, kernel, with_kernels
from dirtyowl.fast.kernels.sorting import largest_first
from dirtyowl.fast.kernels.vectors import empty
from dirtyowl.reference.solution import Array

_SHORT = 24  # groups up to this size are sorted in place


@with_kernels
class Folded(NamedTuple):
    """min sum_j rho_lam1(|alpha_j|) + sum_g rho_lam2(||beta_g||_a) over alpha + beta = x.

    `knee` is 1 for SCAD and 0 for MCP, `a` is 2 or infinity, and all five are floats. Groups are
    those of `DirtyNorm`.
    """

    starts: Indices
    lam1: float
    lam2: float
    a: float
    knee: float
    gamma: float

    def value(self, x: Array) -> float:
        return _split(self, x, empty(x.size))

    def split(self, x: Array, group: Array) -> float:
        """Write the group part of a minimising, sign-consistent split; return the penalty."""
        return _split(self, x, group)

    def prox(self, v: Array, step: float, out: Array, face: Face) -> None:
        """The global prox, for a step up to `longest_step`; the face gets only the support."""
        _minimise(self, v, step, out, out[:0])
        for j in range(face.label.size):
            face.diagonal[j] = out[j] != 0.0

    def longest_step(self) -> float:
        """Below gamma - knee, the prox keeps a group at zero just where the convex one does."""
        return 0.95 * (self.gamma - self.knee)

    def advance(self, x: Array, v: Array, step: float, out: Array, face: Face) -> None:
        """A proximal step from x to v: on the penalty, or if too long for that on its tangent."""
        if step <= self.longest_step():
            self.prox(v, step, out, face)
        else:
            _tangent(self, x).prox(v, step, out, face)

    def tangent(self, x: Array) -> DirtyNorm:
        """The weighted norm that, plus a constant, touches the penalty at x from above."""
        return _tangent(self, x)

    def stationarity(self, x: Array, u: Array) -> float:
        """How far u is from a subgradient at x, in the units of u."""
        return _tangent(self, x).stationarity(x, u)


@kernel
def _split(penalty: Folded, x: Array, group: Array) -> float:
    starts, lam1, lam2, a, knee, gamma = penalty
    _minimise(penalty, x, 0.0, empty(x.size), group)
    total = 0.0
    for j in range(x.size):
        total += rho(abs(x[j] - group[j]), lam1, knee, gamma)
    for g in range(starts.size - 1):
        total += rho(group_norm(group, starts[g], starts[g + 1], a), lam2, knee, gamma)
    return total


@kernel
def _tangent(penalty: Folded, x: Array) -> DirtyNorm:
    starts, lam1, lam2, a, knee, gamma = penalty
    group, box, ball = empty(x.size), empty(x.size), empty(starts.size - 1)
    _minimise(penalty, x, 0.0, box, group)
    for j in range(x.size):
        box[j] = rho_slope(abs(x[j] - group[j]), lam1, knee, gamma)
    for g in range(ball.size):
        ball[g] = rho_slope(group_norm(group, starts[g], starts[g + 1], a), lam2, knee, gamma)
    return DirtyNorm(starts, box, ball, a)


@kernel
def _minimise(penalty: Folded, v: Array, h: float, out: Array, group: Array) -> None:
    """out is the prox with step h; for h = 0, `group` gets the group part of v."""
    starts, lam1, lam2, a, knee, gamma = penalty
    ratio, q = lam2 / lam1, conjugate(a)
    x, tails = empty(v.size), empty(v.size + 1)
    for g in range(starts.size - 1):
        first, stop = starts[g], starts[g + 1]
        run = range(np.uint64(first), np.uint64(stop))
        largest, size = 0.0, 0
        for j in run:
            largest, size = max(largest, abs(v[j])), size + (v[j] != 0.0)
        # The level or the step of the group part. It has none if cheaper entry by entry.
        choice = h if a == 2.0 else 0.0
        if size > ratio**q and (largest > h * lam1 or group_norm(v, first, stop, q) > h * lam2):
            if ratio < 1.0 and a == 2.0:
                norm = group_norm(v, first, stop, 2.0)
                choice = h * norm / shrinkage(norm, lam2, h, knee, gamma) if h else np.inf
            elif ratio <= 1.0 and h == 0.0:
                choice = np.inf
            else:
                unit = min(lam1, lam2)
                size = _sort(v, first, stop, 1.0 / unit, x)
                if a == 2.0:
                    choice = best_step(x, size, ratio, h, knee, gamma, tails)
                elif ratio <= 1.0:
                    choice = unit * _pure_level(x, size, lam2 / unit, h, knee, gamma)
                else:
                    choice = unit * best_level(x, size, ratio, h, knee, gamma)
        for j in run:
            z = abs(v[j])
            if a == 2.0:
                part = z if ratio < 1.0 else shrinkage(z, lam1, choice, knee, gamma)
                kept = z - part * (h / choice) if choice else z
            else:
                part = z if z <= choice * (1.0 + TIE) else choice
                rest = max(z - choice, 0.0)
                kept = min(z, choice) + (rest - shrinkage(rest, lam1, h, knee, gamma))
            out[j] = math.copysign(kept, v[j])
            if group.size:
                group[j] = math.copysign(part, v[j])


@kernel
def _pure_level(x: Array, size: int, lam: float, h: float, knee: float, gamma: float) -> float:
    """The prox of rho(max x) alone, which is convex: the mean of the top entries, shrunk."""
    total = level = 0.0
    for count in range(1, size + 1):
        total += x[size - count]
        level = total / count - shrinkage(total / count, lam, h / count, knee, gamma)
        if count < size and level >= x[size - count - 1]:
            break
    return level


@kernel
def _sort(v: Array, first: int, stop: int, scale: float, out: Array) -> int:
    """Write the non-zero magnitudes of a group, scaled and rising; return their number."""
    if stop - first > _SHORT:
        magnitudes = largest_first(v[first:stop], 0.0)[0]
        for i in range(magnitudes.size):
            out[magnitudes.size - 1 - i] = scale * magnitudes[i]
        return magnitudes.size
    size = 0
    for j in range(first, stop):
        key, i = scale * abs(v[j]), size
        if key > 0.0:
            while i > 0 and out[i - 1] > key:
                out[i], i = out[i - 1], i - 1
            out[i], size = key, size + 1
    return size
