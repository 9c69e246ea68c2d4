"""Vector arithmetic as plain loops, which compile far sooner than array expressions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dirtyowl.fast.kernels.jit import kernel, vectorised
from dirtyowl.reference.solution import Array

Floats = NDArray[Any]  # of one precision, single or double


@kernel
def empty(size: int) -> Array:
    return np.empty(size)


@vectorised
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total


@vectorised
def squared_distance(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(a.size):
        total += (a[i] - b[i]) ** 2
    return total


@vectorised
def sum_abs(a: Array) -> float:
    total = 0.0
    for i in range(a.size):
        total += abs(a[i])
    return total


@kernel
def max_abs(a: Array) -> float:
    largest = 0.0
    for i in range(a.size):
        if abs(a[i]) > largest:
            largest = abs(a[i])
    return largest


@kernel
def fill(out: Array, value: float) -> None:
    for i in range(out.size):
        out[i] = value


@kernel
def rescale(out: Array, factor: float, a: Array) -> None:
    """out = factor a."""
    for i in range(out.size):
        out[i] = factor * a[i]


@kernel
def copy(a: Array) -> Array:
    out = empty(a.size)
    rescale(out, 1.0, a)
    return out


@vectorised
def add(out: Array, factor: float, a: Array) -> None:
    """out += factor a."""
    for i in range(out.size):
        out[i] += factor * a[i]


@vectorised
def combine(out: Array, a: Array, factor: float, b: Array) -> None:
    """out = a + factor b."""
    for i in range(out.size):
        out[i] = a[i] + factor * b[i]


@vectorised
def row_products(rows: Floats, u: Floats, out: Floats) -> None:
    """out = rows @ u, four rows at a time so that u is loaded once for them."""
    count = out.size
    for j in range(0, count - 3, 4):
        a = b = c = d = out.dtype.type(0)  # sums in the precision of the arrays
        for i in range(u.size):
            a += rows[j, i] * u[i]
            b += rows[j + 1, i] * u[i]
            c += rows[j + 2, i] * u[i]
            d += rows[j + 3, i] * u[i]
        out[j], out[j + 1], out[j + 2], out[j + 3] = a, b, c, d
    for j in range(count - count % 4, count):
        out[j] = dot(rows[j], u)


@vectorised
def row_combination(rows: Floats, x: Floats, out: Floats) -> None:
    """out = x @ rows, reading only the rows with a non-zero x, four at a time."""
    fill(out, 0.0)
    a = b = c = waiting = 0
    for j in range(x.size):
        if x[j] == 0.0:
            continue
        if waiting < 3:
            a, b, c, waiting = j, a, b, waiting + 1
            continue
        xa, xb, xc, xj, waiting = x[a], x[b], x[c], x[j], 0
        for i in range(out.size):
            out[i] += xa * rows[a, i] + xb * rows[b, i] + xc * rows[c, i] + xj * rows[j, i]
    for _ in range(waiting):
        add(out, x[a], rows[a])
        a, b = b, c
