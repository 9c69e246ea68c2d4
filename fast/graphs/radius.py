"""The radius constraint, as a second penalty whose multiplier is searched for."""

import math
from collections.abc import Callable

import numpy as np

from dirtyowl.fast.graphs.dual import DualSolver
from dirtyowl.fast.kernels.blocks import Blocks
from dirtyowl.fast.kernels.dirty import DirtyNorm
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.solution import Array

_STRIDE = 8.0


class Ball:
    """Minimises under side(x) <= radius, with a `DualSolver` for the penalty plus mu side.

    The dual point of a sum of two norms is the sum of one from each ball, so the solver sees
    every edge twice.
    """

    def __init__(
        self, blocks: Blocks, u: Array, side: DirtyNorm, radius: float, mu: float, steps_left: int
    ) -> None:
        twice = {name: np.tile(getattr(blocks, name), 2) for name in ("places", "rows", "columns")}
        self.solver = DualSolver(blocks._replace(**twice), np.append(u, 0 * u), steps_left)
        self.side, self.radius, self.mu = side, radius, mu
        self.ceiling = side.dual_norm(blocks.covariance[blocks.places])  # a mu that leaves no edge
        self.distance = math.inf

    @property
    def u(self) -> Array:
        return np.asarray(self.solver.dual.u.reshape(2, -1).sum(axis=0))

    @property
    def x(self) -> Array:
        """The edges, exactly on the boundary if the constraint binds."""
        x = self._edges()
        size = self.side.value(x)
        return x * (self.radius / size) if size > self.radius or (self.mu and size) else x

    def improve(self, norm: DirtyNorm, tol: float) -> float:
        """As `DualSolver.improve`, and with the constraint met to the same accuracy."""
        from scipy.optimize import brentq  # slow to load

        known: dict[float, float] = {}

        def excess(mu: float) -> float:
            if mu not in known:
                known[mu] = self._excess(norm, mu, tol)
            return known[mu]

        low, high = self._bracket(excess)
        if low < high:
            brentq(excess, low, high, xtol=1e-300, rtol=max(0.01 * tol, 1e-15), disp=False)
        if self.distance == math.inf and self.solver.steps_left > 0:
            self._excess(norm, min(mu for mu in known if known[mu] <= 0), tol)
        return self.distance

    def _bracket(self, excess: Callable[[float], float]) -> tuple[float, float]:
        """Multipliers on both sides of the right one, by growing strides from the last."""
        mu, stride = self.mu, 1 + max(2 * abs(excess(self.mu)), 1e-15)
        if mu == 0 and excess(mu) > 0:
            mu, stride = self.ceiling / _STRIDE, _STRIDE
        last, sign = mu, np.sign(excess(mu))
        while sign and np.sign(excess(mu)) == sign:
            if sign < 0 and stride >= _STRIDE and excess(0.0) == 0:
                return 0.0, 0.0
            last, mu, stride = mu, mu * min(stride, _STRIDE) ** sign, 1 + 8 * (stride - 1)
        return (min(last, mu), max(last, mu)) if excess(mu) else (mu, mu)

    def _excess(self, norm: DirtyNorm, mu: float, tol: float) -> float:
        """Positive if the multiplier is too small, and 0 if it will do.

        Far from the right multiplier, a rough solution is enough.
        """
        self.mu, both, target = mu, _stacked(norm, self.side, mu), max(0.1 * tol, 1e-4)
        while True:
            try:
                self.distance = self.solver.improve(both, target)
            except UnboundedError:
                self.solver.restart()
                self.distance = math.inf
                return 1.0 if mu < self.ceiling else 0.0
            size = self.side.value(self._edges())
            excess = (size - self.radius) / (size + self.radius)
            if self.solver.steps_left <= 0:
                return 0.0
            slack, final = excess < 0 and mu == 0, target <= 0.1 * tol or self.distance > target
            if final:
                return 0.0 if slack or abs(excess) <= 0.1 * tol else excess
            if not slack and abs(excess) > 1e3 * target:
                return excess
            target = 0.1 * tol if slack else max(0.1 * tol, 1e-4 * abs(excess), 1e-3 * target)

    def _edges(self) -> Array:
        own, other = self.solver.x.reshape(2, -1)
        return np.where(other == 0, 0.0, own)


def _stacked(norm: DirtyNorm, side: DirtyNorm, mu: float) -> DirtyNorm:
    """norm on the first copy of the edges, plus mu side on the second."""
    box, ball = (np.multiply(w, mu, out=w.copy(), where=w < np.inf) for w in (side.box, side.ball))
    starts = np.append(norm.starts, side.starts[1:] + norm.starts[-1])
    return DirtyNorm(starts, np.append(norm.box, box), np.append(norm.ball, ball), norm.a)
