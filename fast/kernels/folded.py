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
from dirtyowl.fast.kernels.vectors import empty, fill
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
        """The global prox, for a step below gamma - knee; the face gets only the support."""
        _minimise(self, v, step, out, out[:0])
        for j in range(face.label.size):
            face.diagonal[j] = out[j] != 0.0

    def advance(self, x: Array, v: Array, step: float, out: Array, face: Face) -> None:
        """A proximal step from x to v: on the penalty, or if too long for that on its tangent."""
        if step <= 0.95 * (self.gamma - self.knee):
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
    bend, q = h / (gamma - knee - h), conjugate(a)
    for j in range(v.size):  # the answer for a group with no group part
        cut = min(h * lam1, bend * max(gamma * lam1 - abs(v[j]), 0.0)) if h else 0.0
        out[j] = math.copysign(max(abs(v[j]) - cut, 0.0), v[j])
    fill(group, 0.0)
    worth = math.pow(lam2 / lam1, q)  # this many entries are cheaper one by one
    x, tails = empty(v.size), empty(v.size + 1)
    for g in range(starts.size - 1 if worth < v.size else 0):
        first, stop, size, moved = starts[g], starts[g + 1], 0, False
        for j in range(np.uint64(first), np.uint64(stop)):
            size, moved = size + (v[j] != 0.0), moved | (out[j] != 0.0)
        if size <= worth or not (moved or group_norm(v, first, stop, q) > h * lam2):
            continue
        choice = _search(penalty, v, first, stop, h, x, tails)
        for j in range(np.uint64(first), np.uint64(stop)):
            z = abs(v[j])
            if a == 2.0:
                part = z if lam2 < lam1 else shrinkage(z, lam1, choice, knee, gamma)
                kept = z - part * (h / choice) if choice else z
            else:
                part, rest = z if z <= choice * (1.0 + TIE) else choice, max(z - choice, 0.0)
                kept = min(z, choice) + (rest - shrinkage(rest, lam1, h, knee, gamma))
            out[j] = math.copysign(kept, v[j])
            if group.size:
                group[j] = math.copysign(part, v[j])


@kernel
def _search(
    penalty: Folded, v: Array, first: int, stop: int, h: float, x: Array, tails: Array
) -> float:
    """One group's best step for a = 2, or its best level; x and `tails` are scratch."""
    _, lam1, lam2, a, knee, gamma = penalty
    if lam2 < lam1 and h == 0.0:
        return np.inf
    if lam2 < lam1 and a == 2.0:
        norm = group_norm(v, first, stop, a)
        return h * norm / shrinkage(norm, lam2, h, knee, gamma)
    size = _sort(v, first, stop, 1.0 / min(lam1, lam2), x)
    if lam2 < lam1:
        return lam2 * _pure_level(x, size, h, knee, gamma)
    if a == 2.0:
        return best_step(x, size, lam2 / lam1, h, knee, gamma, tails)
    return lam1 * best_level(x, size, lam2 / lam1, h, knee, gamma)


@kernel
def _pure_level(x: Array, size: int, h: float, knee: float, gamma: float) -> float:
    """The prox of rho(max x) alone, which is convex: the mean of the top entries, shrunk."""
    total = level = 0.0
    for count in range(1, size + 1):
        total += x[size - count]
        level = total / count - shrinkage(total / count, 1.0, h / count, knee, gamma)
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
