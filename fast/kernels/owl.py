"""The OWL norm: value, dual norm, prox and projection."""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.face import Face, new_face, reset_face
from dirtyowl.fast.kernels.jit import kernel, with_kernels
from dirtyowl.fast.kernels.sorting import Order, largest_first
from dirtyowl.fast.kernels.vectors import copy, dot, empty, fill, max_abs, rescale
from dirtyowl.reference.solution import Array


@with_kernels
class OWL(NamedTuple):
    """sum_i weights[i] |x|_(i), largest magnitude first."""

    weights: Array

    def value(self, x: Array) -> float:
        return dot(largest_first(x, 0.0)[0], self.weights)

    def dual_norm(self, v: Array) -> float:
        weights = self.weights
        norm = max_abs(v) / weights[0]
        # An entry below norm * weights[-1] can only lower the running ratio.
        magnitudes, _ = largest_first(v, norm * weights[-1])
        total = budget = 0.0
        for i in range(magnitudes.size):
            total += magnitudes[i]
            budget += weights[i]
            if total > norm * budget:
                norm = total / budget
        return float(norm)

    def prox(self, v: Array, step: float, out: Array, face: Face) -> None:
        magnitudes, order = largest_first(v, step * self.weights[-1])
        sums, ends = _pool(magnitudes, self.weights, step)
        fill(out, 0.0)
        reset_face(face, 0.0)
        # One flat loop: the lengths of the runs would defeat branch prediction in a nested one.
        cluster, start = -1, 0
        for i in range(order.size):
            cluster += i == start
            start = ends[np.uint64(cluster)]
            size = start - (ends[np.uint64(cluster - 1)] if cluster else 0)
            if sums[np.uint64(cluster)] <= 0.0:
                break
            j = order[i]
            out[j] = math.copysign(sums[np.uint64(cluster)] / size, v[j])
            if face.label.size:
                face.label[j], face.vector[j] = cluster, math.copysign(1 / math.sqrt(size), v[j])


@kernel
def _pool(magnitudes: Array, weights: Array, step: float) -> tuple[Array, Order]:
    """Pool magnitudes - step weights into runs of falling mean: their sums and their ends.

    The sums overwrite the magnitudes.
    """
    sums, ends = magnitudes, np.empty(magnitudes.size + 1, np.uint32)
    ends[0] = runs = 0
    for i in range(magnitudes.size):
        total, size = magnitudes[i] - step * weights[i], 1
        while runs:
            last = np.uint64(runs - 1)
            length = ends[np.uint64(runs)] - ends[last]
            if sums[last] * size > total * length:
                break
            total, runs = total + sums[last], runs - 1
            size += np.int64(length)  # type: ignore[assignment]
        sums[np.uint64(runs)], ends[np.uint64(runs + 1)] = total, i + 1
        runs += 1
    return sums[:runs], ends[1 : runs + 1]


@kernel
def project(penalty: OWL, v: Array, radius: float, out: Array) -> None:
    """Project v on the ball of this radius.

    The norm of the prox is convex and piecewise linear in the step, so Newton's method from
    zero rises to the right step in finitely many moves.
    """
    magnitudes, _ = largest_first(v, 0.0)
    step = 0.0
    while True:
        sums, ends = _pool(copy(magnitudes), penalty.weights, step)
        norm = slope = 0.0
        start = 0
        for cluster in range(sums.size):
            if sums[cluster] <= 0.0:
                break
            weight = 0.0
            for i in range(start, ends[cluster]):
                weight += penalty.weights[i]
            norm += weight * sums[cluster] / (ends[cluster] - start)
            slope += weight * weight / (ends[cluster] - start)
            start = ends[cluster]
        if norm <= radius or step + (norm - radius) / slope == step:
            break
        step += (norm - radius) / slope
    if step == 0.0:
        rescale(out, 1.0, v)
    else:
        penalty.prox(v, step, out, new_face(0, 1.0))
        if norm > radius:  # by rounding, which matters when the radius is tiny
            rescale(out, radius / norm, out)


@kernel
def candidates(penalty: OWL, x: Array, slopes: Array) -> tuple[Order, int, int]:
    """The zeros of x that are nearest to entering, in order, and two counts of them.

    The first is how many would enter. The second is the fewest that can: under steep weights, a
    cluster enters whole or not at all.
    """
    outside = empty(x.size)
    rank = 0
    for j in range(x.size):
        outside[j] = slopes[j] if x[j] == 0.0 else 0.0
        rank += x[j] != 0.0
    magnitudes, order = largest_first(outside, 0.8 * penalty.weights[-1])
    excess = best = 0.0
    entering = 0
    for i in range(magnitudes.size):
        excess += magnitudes[i] - penalty.weights[rank + i]
        if excess > best:
            best, entering = excess, i + 1
    fewest, excess = 0, 0.0
    while fewest < entering and excess <= 1e-3 * best:
        excess += magnitudes[fewest] - penalty.weights[rank + fewest]
        fewest += 1
    return order, entering, fewest


@kernel
def snap(x: Array, resolution: float) -> bool:
    """Make ties and zeros of those magnitudes that differ by rounding; True if any did."""
    magnitudes, order = largest_first(x, 0.0)
    changed, level = False, np.inf
    for i in range(magnitudes.size):
        if magnitudes[i] <= resolution * magnitudes[0]:
            x[order[i]], changed = 0.0, True
        elif (1.0 - resolution) * level <= magnitudes[i] < level:
            x[order[i]], changed = math.copysign(level, x[order[i]]), True
        else:
            level = magnitudes[i]
    return changed
