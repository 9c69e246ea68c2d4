"""Linear systems of blocks that are too large to factorise."""

import math
from typing import NamedTuple

from dirtyowl.fast.kernels.face import Face, apply_face
from dirtyowl.fast.kernels.interfaces import Block
from dirtyowl.fast.kernels.jit import kernel, with_kernels
from dirtyowl.fast.kernels.vectors import add, combine, copy, dot, empty, fill, rescale
from dirtyowl.reference.solution import Array

_REDUCTION = 1e-3
_MOST_STEPS = 1000


@with_kernels
class Iterative(NamedTuple):
    """diag(diagonal) + sigma A J A^T, solved by conjugate gradients scaled by diag(scale)."""

    block: Block
    face: Face
    sigma: float
    diagonal: Array
    scale: Array

    def divide(self, b: Array) -> None:
        block, face, sigma, diagonal, scale = self
        residual, direction = copy(b), empty(b.size)
        image, scaled, slopes = empty(b.size), empty(b.size), empty(face.label.size)
        fill(b, 0.0)
        fill(direction, 0.0)
        first = last = 0.0
        for step in range(_MOST_STEPS):
            for i in range(b.size):
                scaled[i] = residual[i] / scale[i]
            size = dot(residual, scaled)
            if step == 0:
                first = last = size
            if size <= _REDUCTION**2 * first:
                return
            combine(direction, scaled, size / last, direction)
            block.adjoint(direction, slopes)
            apply_face(face, slopes, slopes)
            block.forward(slopes, image)
            for i in range(b.size):
                image[i] = sigma * image[i] + diagonal[i] * direction[i]
            length = size / dot(direction, image)
            add(b, length, direction)
            add(residual, -length, image)
            last = size


@with_kernels
class Scalar(NamedTuple):
    """(bound + weight) I, where `bound` is at least ||A||^2."""

    bound: float
    weight: float

    def divide(self, b: Array) -> None:
        rescale(b, 1.0 / (self.bound + self.weight), b)

    def floor(self) -> float:
        return self.bound


@kernel
def squared_norm_bound(block: Block, height: int, width: int) -> float:
    """||A||^2 by power iteration, with a margin for its approach from below."""
    x, image, size = empty(width), empty(height), 0.0
    for j in range(width):
        x[j] = 1.0 + math.sin(j * j)
    for _ in range(40):
        block.forward(x, image)
        block.adjoint(image, x)
        size = math.sqrt(dot(x, x))
        if size == 0.0:
            break
        rescale(x, 1.0 / size, x)
    return 1.1 * size
