"""The squared loss, as a term and as a constraint."""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.face import Face, reset_face
from dirtyowl.fast.kernels.jit import with_kernels
from dirtyowl.fast.kernels.vectors import dot, rescale
from dirtyowl.reference.solution import Array


@with_kernels
class SquaredLoss(NamedTuple):
    """||r||^2 / 2 + constant."""

    constant: float = 0.0

    def value(self, r: Array) -> float:
        return 0.5 * dot(r, r) + self.constant

    def violation(self, r: Array) -> float:
        return 0.0

    def conjugate(self, u: Array) -> float:
        return 0.5 * dot(u, u) - self.constant

    def dual_gauge(self, u: Array) -> float:
        return 0.0

    def prox(self, v: Array, step: float, out: Array, face: Face) -> None:
        rescale(out, 1.0 / (1.0 + step), v)
        reset_face(face, 1.0 / (1.0 + step))

    def curvature(self) -> float:
        return 1.0

    def gradient(self, r: Array, out: Array) -> None:
        rescale(out, 1.0, r)


@with_kernels
class SquaredBall(NamedTuple):
    """The constraint ||r||_2 <= radius, whose violation is measured against `size`."""

    radius: float
    size: float

    def value(self, r: Array) -> float:
        return 0.0

    def violation(self, r: Array) -> float:
        return (math.sqrt(dot(r, r)) - self.radius) / self.size

    def conjugate(self, u: Array) -> float:
        return self.radius * math.sqrt(dot(u, u))

    def dual_gauge(self, u: Array) -> float:
        return 0.0

    def prox(self, v: Array, step: float, out: Array, face: Face) -> None:
        norm = math.sqrt(dot(v, v))
        shrink = self.radius / norm if norm > self.radius else 1.0
        rescale(out, shrink, v)
        reset_face(face, shrink)
        if shrink < 1.0:
            for i in range(face.label.size):
                face.label[i], face.vector[i] = 0, math.sqrt(shrink) * v[i] / norm

    def curvature(self) -> float:
        return np.inf

    def gradient(self, r: Array, out: Array) -> None:
        rescale(out, 1.0, r)
