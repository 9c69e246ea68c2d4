"""The convex dirty norm (7) of Yang and Lozano, whose best split clips each group."""

import math
from typing import Any

import numpy as np

from dirtyowl.reference.groups import conjugate
from dirtyowl.reference.penalties import Penalty
from dirtyowl.reference.solution import Array


class L1(Penalty, name="l1"):
    """rho(t) = lam t."""

    convex = True

    def __init__(self, gamma: Any = None) -> None:
        self.gamma = None

    def value(self, t: Array, lam: float) -> Array:
        return lam * t

    def slope(self, t: Array, lam: float) -> Array:
        return np.full_like(t, lam)

    def group_part(self, z: Array, lam1: float, lam2: float, a: float) -> Array:
        size = z.shape[1]
        # A group costs as much as this many entries, so fewer than that stick out of the clip.
        worth = min(lam2 / lam1, size) ** conjugate(a)
        if worth >= size:
            return np.zeros_like(z)
        if math.isinf(a):
            return np.minimum(z, z[:, [size - 1 - int(worth)]])
        spare = worth - np.arange(size)[::-1]  # less the entries above each one
        logs = np.log(z) - np.log(z[:, -1:])  # powers of z itself could overflow
        tails = np.logaddexp.accumulate(a * logs, axis=1)
        levels = (tails - np.log(np.where(spare > 0, spare, 1.0))) / a
        # The level is the first, counting down from the top, that covers its own entry.
        covers = (spare > 0) & ((levels >= logs - 1e-14) | (spare <= 1))
        last = size - 1 - np.argmax(covers[:, ::-1], axis=1, keepdims=True)
        level = z[:, -1:] * np.exp(np.minimum(np.take_along_axis(levels, last, axis=1), 0.0))
        return np.where(np.arange(size) <= last, z, np.minimum(z, level))
