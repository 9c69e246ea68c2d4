"""Newton systems of the graphical dual, whose Hessian D -> Theta D Theta is never formed."""

import math

import numpy as np

from dirtyowl.fast.kernels.blocks import Blocks
from dirtyowl.fast.kernels.face import Face, apply_face
from dirtyowl.fast.kernels.jit import kernel
from dirtyowl.fast.kernels.vectors import add, combine, copy, dot, empty, fill
from dirtyowl.reference.solution import Array

_MOST_STEPS = 1000


@kernel
def mirror(blocks: Blocks, matrix: Array) -> None:
    """Fill the upper triangles from the lower."""
    first = 0
    for size in blocks.sizes:
        for i in range(size):
            for j in range(i):
                matrix[first + j * size + i] = matrix[first + i * size + j]
        first += size * size


@kernel
def sandwich(blocks: Blocks, theta: Array, d: Array, out: Array) -> None:
    """out = Theta D Theta, where `theta` is mirrored and D has d on the edges."""
    fill(out, 0.0)
    for j in range(d.size):
        out[blocks.places[j]] += d[j]
    mirror(blocks, out)
    first = 0
    for size in blocks.sizes:
        outer = theta[first : first + size * size].reshape(size, size)
        inner = out[first : first + size * size].reshape(size, size)
        np.dot(np.dot(outer, inner), outer, inner)
        first += size * size


@kernel
def solve_newton(
    blocks: Blocks,
    theta: Array,
    face: Face,
    sigma: Array,
    inverse: Face,
    curvature: Array,
    b: Array,
    tol: float,
) -> bool:
    """Overwrite b with (Hessian + sigma J)^-1 b, by conjugate gradients under `inverse`.

    Returns whether the residual, scaled by the Hessian's diagonal `curvature`, fell to `tol`.
    """
    residual, direction, image = copy(b), copy(b), empty(b.size)
    matrix, last = empty(theta.size), math.inf
    fill(b, 0.0)
    for _ in range(_MOST_STEPS):
        squares = 0.0
        for j in range(b.size):
            squares += residual[j] * residual[j] / curvature[j]
        if squares <= tol * tol:
            return True
        apply_face(inverse, residual, image)
        size = dot(residual, image)
        combine(direction, image, size / last, direction)
        sandwich(blocks, theta, direction, matrix)
        apply_face(face, direction, image)
        for j in range(b.size):
            image[j] = sigma[j] * image[j] + matrix[blocks.places[j]]
        length, last = size / dot(direction, image), size
        if not 0.0 < length < math.inf:
            break
        add(b, length, direction)
        add(residual, -length, image)
    return False
