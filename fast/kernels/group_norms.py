"""l_q norms of a run of entries. Runs are given by their ends, as slices would cost more."""

import math

import numpy as np

from dirtyowl.fast.kernels.jit import kernel
from dirtyowl.reference.solution import Array


@kernel
def conjugate(a: float) -> float:
    """The exponent q with 1/a + 1/q = 1."""
    return 1.0 + 1.0 / (a - 1.0)


@kernel
def group_norm(v: Array, first: int, stop: int, order: float) -> float:
    """The l_order norm of v[first:stop]."""
    total = largest = 0.0
    run = range(np.uint64(first), np.uint64(stop))
    if order == 2.0:
        for j in run:
            total += v[j] * v[j]
        return math.sqrt(total)
    for j in run:
        total += abs(v[j])
        largest = max(largest, abs(v[j]))
    if order == 1.0:
        return total
    if order == np.inf or not 0.0 < largest < np.inf:
        return largest
    total = 0.0
    for j in run:
        total += math.pow(abs(v[j]) / largest, order)
    return largest * math.pow(total, 1.0 / order)


@kernel
def leftover(whole: float, part: float, q: float) -> float:
    """What remains of an l_q norm without one of its entries."""
    if part >= whole:
        return 0.0
    if q == 2.0:
        return math.sqrt((whole - part) * (whole + part))
    return whole * math.pow(1.0 - math.pow(part / whole, q), 1.0 / q)
