"""The absolute loss, as a term and as a constraint."""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.face import Face, reset_face
from dirtyowl.fast.kernels.jit import kernel, with_kernels
from dirtyowl.fast.kernels.vectors import fill, max_abs, rescale, sum_abs
from dirtyowl.reference.solution import Array


@with_kernels
class AbsoluteLoss(NamedTuple):
    """weight ||r||_1."""

    weight: float = 1.0

    def value(self, r: Array) -> float:
        return self.weight * sum_abs(r)

    def violation(self, r: Array) -> float:
        return 0.0

    def conjugate(self, u: Array) -> float:
        return 0.0

    def dual_gauge(self, u: Array) -> float:
        return max_abs(u) / self.weight

    def prox(self, v: Array, step: float, out: Array, face: Face) -> None:
        _soft_threshold(v, step * self.weight, out, face)

    def curvature(self) -> float:
        return np.inf

    def gradient(self, r: Array, out: Array) -> None:
        _signs(r, self.weight, out)


@with_kernels
class AbsoluteBall(NamedTuple):
    """The constraint ||r||_1 <= radius, whose violation is measured against `size`."""

    radius: float
    size: float

    def value(self, r: Array) -> float:
        return 0.0

    def violation(self, r: Array) -> float:
        return (sum_abs(r) - self.radius) / self.size

    def conjugate(self, u: Array) -> float:
        return self.radius * max_abs(u)

    def dual_gauge(self, u: Array) -> float:
        return 0.0

    def prox(self, v: Array, step: float, out: Array, face: Face) -> None:
        if self.radius == 0.0:
            fill(out, 0.0)
            reset_face(face, 0.0)
            return
        level, count = _l1_ball_level(v, self.radius)
        _soft_threshold(v, level, out, face)
        if level > 0.0:
            # Far from the ball the subtraction cancels, and would leave out off its surface.
            rescale(out, self.radius / max(sum_abs(out), 0.5 * self.radius), out)
            for i in range(face.label.size):
                if face.diagonal[i]:
                    face.label[i], face.vector[i] = 0, math.copysign(1 / math.sqrt(count), v[i])

    def curvature(self) -> float:
        return np.inf

    def gradient(self, r: Array, out: Array) -> None:
        _signs(r, 1.0, out)


@kernel
def _signs(r: Array, size: float, out: Array) -> None:
    for i in range(r.size):
        out[i] = math.copysign(size, r[i]) if r[i] else 0.0


@kernel
def _soft_threshold(v: Array, level: float, out: Array, face: Face) -> None:
    reset_face(face, 0.0)
    for i in range(v.size):
        out[i] = math.copysign(abs(v[i]) - level, v[i]) if abs(v[i]) > level else 0.0
    for i in range(face.label.size):
        face.diagonal[i] = abs(v[i]) >= level


@kernel
def _l1_ball_level(v: Array, radius: float) -> tuple[float, int]:
    """The threshold that projects v on the ball, and how many entries reach it (Michelot)."""
    level = 0.0
    while True:
        total, count = 0.0, 0
        for i in range(v.size):
            above = abs(v[i]) >= level
            total += abs(v[i]) * above
            count += above
        if not (total - radius) / count > level:
            return level, count
        level = (total - radius) / count
