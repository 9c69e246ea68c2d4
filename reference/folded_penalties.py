"""SCAD and MCP, and the globally best split of a group under them."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dirtyowl.reference import validation
from dirtyowl.reference.groups import Index
from dirtyowl.reference.penalties import Penalty
from dirtyowl.reference.solution import Array


class _Zones(NamedTuple):
    """Sums over a row's entries by where the scalar prox puts them, with lam1 = 1."""

    zero_squares: Array
    linear_count: Array
    linear_sum: Array
    curved_squares: Array  # of the distances to gamma
    beyond_count: Array  # curved or flat


class FoldedPenalty(Penalty):
    """The slope is lam up to `knee` lam, then falls linearly to 0 at gamma lam."""

    knee: ClassVar[float]
    default_gamma: ClassVar[float]
    gamma: float

    def __init__(self, gamma: Any = None) -> None:
        self.gamma = self.default_gamma if gamma is None else validation.as_positive(gamma, "gamma")
        if self.gamma <= self.knee + 1:
            name = type(self).__name__
            raise ValueError(f"gamma must exceed {self.knee + 1:g} for {name}, got {self.gamma}")
        self.fall = self.gamma - self.knee
        self.cap = (self.gamma + self.knee) / 2  # the greatest value, over lam^2

    def value(self, t: Array, lam: float) -> Array:
        t = np.minimum(t, self.gamma * lam)
        return np.asarray(lam * t - np.maximum(t - self.knee * lam, 0.0) ** 2 / (2 * self.fall))

    def slope(self, t: Array, lam: float) -> Array:
        return np.asarray(np.clip((self.gamma * lam - t) / self.fall, 0.0, lam))

    def group_part(self, z: Array, lam1: float, lam2: float, a: float) -> Array:
        x, ratio = z / lam1, lam2 / lam1
        if math.isinf(a):
            mixed = np.minimum(z, np.take_along_axis(z, self._best_clip(x, ratio), axis=1))
        else:
            sparse = self._prox(x, self._best_step(x, ratio))
            mixed = np.where(sparse == x, 0.0, np.clip(z - lam1 * sparse, 0.0, z))
        parts = np.stack([np.zeros_like(z), z, mixed])
        costs = self.value(z - parts, lam1).sum(axis=2)
        costs += self.value(np.linalg.norm(parts, a, axis=2), lam2)
        # Rounding must not decide between splits of equal cost, or equal groups would differ.
        best = np.argmax(costs <= costs.min(axis=0) * (1 + 1e-15), axis=0)
        return np.asarray(parts[best, np.arange(len(z))])

    def _best_clip(self, x: Array, ratio: float) -> Index:
        """For a = inf the cost is concave in the level between entries, so try each entry."""
        first, knee, top = (_ranks(x, x + shift) for shift in (0.0, self.knee, self.gamma))
        bend, sums, squares = x + self.knee, _prefix(x), _prefix(x**2)
        linear = _between(sums, first, top) - (top - first) * x
        curved = _between(squares, knee, top) - bend * (
            2 * _between(sums, knee, top) - (top - knee) * bend
        )
        costs = linear - curved / (2 * self.fall) + (x.shape[1] - top) * self.cap
        costs += self.value(x, ratio)
        # The sums cancel badly for large levels, where the largest entry is the best anyway.
        costs[:, :-1][x[:, :-1] >= self.gamma * ratio] = np.inf
        return np.asarray(np.argmin(costs, axis=1, keepdims=True))

    def _best_step(self, x: Array, ratio: float) -> Array:
        """For a = 2 the sparse part is the scalar prox of x for one step T: find the best T.

        rho(||b||) is the minimum over T of ||b||^2 / (2 T) plus a term in T alone. Between the
        steps at which an entry changes zone, the cost has at most one local minimum.
        """
        fixed = np.broadcast_to([0.0, self.knee, self.fall, 2 * self.cap], (len(x), 4))
        moving = [x, x - self.knee, 2 * (x - self.cap), x**2 / (2 * self.cap)]
        breaks = np.sort(np.maximum(np.hstack([fixed, *moving]), 0.0), axis=1)
        low, high = breaks[:, :-1], breaks[:, 1:]
        zones = self._zones(x, (low + high) / 2)
        T = self._first_root(zones, low, high, ratio)
        curved = zones.curved_squares / self._to_fall(T) ** 2
        costs = zones.linear_sum - zones.linear_count * T + zones.beyond_count * self.cap
        costs -= curved * self.fall / 2
        costs += self.value(
            np.sqrt(zones.zero_squares + (zones.linear_count + curved) * T**2), ratio
        )
        # For tiny entries the costs cancel to rounding, so only local minima may compete.
        wide, falling = high - low > 1e-12 * high, high <= T
        last = np.maximum.accumulate(np.where(wide, np.arange(T.shape[1]), 0), axis=1)
        reached = np.take_along_axis(falling | ~wide, last, axis=1)[:, :-1]
        costs[:, 1:][~reached & (low >= T)[:, 1:]] = np.inf
        costs[falling | ~wide] = np.inf
        # An end of the interval can sit on a jump of the prox, whose side must be the costed one.
        T = np.clip(T, low * (1 + 1e-15), high * (1 - 1e-15))
        return np.take_along_axis(T, np.argmin(costs, axis=1, keepdims=True), axis=1)

    def _first_root(self, zones: _Zones, low: Array, high: Array, ratio: float) -> Array:
        """Where ||b(T)|| / T falls to the group's slope, by Newton on a convex function."""
        A, N, D = zones.zero_squares, zones.linear_count, zones.curved_squares
        bent = (low + high) / 2 > self.knee
        target = np.where(bent, self.gamma * ratio, ratio)
        # The root with the zero zone alone lies to the left, and close when T is small.
        room = np.maximum(target - bent * np.sqrt(A), 1e-100)
        T = np.clip(np.where(bent, self.fall, 1.0) * np.sqrt(A) / room, low, high)
        for _ in range(60):
            near, far = np.maximum(T, 1e-100), self._to_fall(T)
            squares = A / near**2 + N + D / far**2
            factor = np.where(bent, self.fall + T, 1.0)
            excess = squares - (target / factor) ** 2
            descent = 2 * (A / near**2 / near - D / far**3 - bent * squares / factor)
            moving = (excess > 0) & (descent > 0)
            moved = np.minimum(T + moving * excess / np.where(moving, descent, 1.0), high)
            moved = np.where((excess > 1e-15 * squares) & ~moving, high, moved)  # there is no root
            if (moved <= T * (1 + 1e-14)).all():
                break
            T = moved
        return np.asarray(moved)

    def _to_fall(self, T: Array) -> Array:
        return np.maximum(self.fall - T, 1e-50)

    def _edges(self, T: Array) -> tuple[Array, Array]:
        """The largest entries that the prox of step T sends to zero and to the linear zone."""
        zero = np.minimum(T, np.sqrt(2 * self.cap * T))
        linear = np.minimum(T + self.knee, T / 2 + self.cap)
        return zero, np.where(2 * self.cap > T, linear, zero)

    def _prox(self, x: Array, T: Array) -> Array:
        """The global minimiser of rho_1(t) + (t - x)^2 / (2 T)."""
        zero, linear = self._edges(T)
        curved = x - (self.fall > T) * T * np.maximum(self.gamma - x, 0.0) / self._to_fall(T)
        return np.where(x <= zero, 0.0, np.where(x <= linear, x - T, curved))

    def _zones(self, x: Array, T: Array) -> _Zones:
        zero, linear = (_ranks(x, edge) for edge in self._edges(T))
        beyond = x.shape[1] - linear
        distances = _prefix(np.maximum(self.gamma - x[:, ::-1], 0.0) ** 2)
        return _Zones(
            np.take_along_axis(_prefix(x**2), zero, axis=1),
            (linear - zero).astype(np.float64),
            _between(_prefix(x), zero, linear),
            np.take_along_axis(distances, beyond, axis=1) * (self.fall > T),
            beyond.astype(np.float64),
        )


class SCAD(FoldedPenalty, name="scad"):
    """The smoothly clipped absolute deviation of Fan and Li (2001)."""

    knee = 1.0
    default_gamma = 3.7


class MCP(FoldedPenalty, name="mcp"):
    """The minimax concave penalty of Zhang (2010)."""

    knee = 0.0
    default_gamma = 3.0


def _ranks(x: Array, edges: Array) -> Index:
    """How many entries of its row of x are at most each edge."""
    rows = np.arange(len(x))[:, None]
    # Complex numbers sort by their real part first, which searches all rows in one call.
    found = np.searchsorted((rows + 1j * x).ravel(), rows + 1j * edges, side="right")
    return np.asarray(found - rows * x.shape[1])


def _prefix(values: Array) -> Array:
    return np.cumsum(np.hstack([np.zeros((len(values), 1)), values]), axis=1)


def _between(prefix: Array, start: Index, stop: Index) -> Array:
    return np.take_along_axis(prefix, stop, axis=1) - np.take_along_axis(prefix, start, axis=1)
