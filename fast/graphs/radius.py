"""The radius constraint, as a second penalty whose multiplier is searched for."""

import math
from collections.abc import Callable

import numpy as np

from dirtyowl.fast.graphs.certificate import Judge
from dirtyowl.fast.graphs.dual import DualSolver
from dirtyowl.fast.kernels.dirty import DirtyNorm
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.solution import Array

_STRIDE = 8.0


class Ball:
    """Minimises under side(x) <= radius, with a `DualSolver` for the penalty plus mu side.

    The dual point of a sum of two norms is the sum of one from each ball, so the solver sees
    every edge twice, unless the penalty is `side` itself and the sum a multiple of it.
    """

    def __init__(self, judge: Judge, u: Array, mu: float, steps_left: int) -> None:
        terms, blocks = judge.terms, judge.blocks
        assert terms.radius is not None
        self.side, self.radius = judge.edges.norm(*terms.eta, terms.a), terms.radius / 2
        self.ceiling = self.side.dual_norm(judge.edges.covariances)  # a mu that leaves no edge
        self.alike = terms.gamma is None and terms.eta == (terms.lam1, terms.lam2)
        if not self.alike:
            twice = {key: np.tile(getattr(blocks, key), 2) for key in ("places", "rows", "columns")}
            blocks, u = blocks._replace(**twice), np.append(u, np.zeros(u.size))
        self.solver, self.mu, self.distance = DualSolver(blocks, u, steps_left), mu, math.inf

    @property
    def u(self) -> Array:
        return np.asarray(self.solver.dual.u.reshape(-1, self.side.box.size).sum(axis=0))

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
        self.mu, both, target = mu, self._sum(norm, mu), max(0.1 * tol, 1e-4)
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
        copies = self.solver.x.reshape(-1, self.side.box.size)
        return np.where(copies[-1] == 0, 0.0, copies[0])

    def _sum(self, norm: DirtyNorm, mu: float) -> DirtyNorm:
        """norm plus mu side."""
        side = self.side
        if self.alike:
            return side._replace(box=(1 + mu) * side.box, ball=(1 + mu) * side.ball)
        box, ball = (np.multiply(w, mu, out=w.copy(), where=w < np.inf) for w in side[1:3])
        starts = np.append(norm.starts, side.starts[1:] + norm.starts[-1])
        return DirtyNorm(starts, np.append(norm.box, box), np.append(norm.ball, ball), norm.a)
