"""Rounds of solving and certifying on one screened problem."""

import math

import numpy as np

from dirtyowl.fast.graphs.certificate import Certified, Judge
from dirtyowl.fast.graphs.dual import DualSolver, distance_of
from dirtyowl.fast.graphs.radius import Ball
from dirtyowl.fast.kernels.dirty import DirtyNorm
from dirtyowl.fast.working_set import FINISH_BELOW
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.solution import Array

_FLOOR = 1e-15  # the least distance worth asking for
_PATIENCE = 5


class Rounds:
    """Minimises the judge's objective from a dual point u and a multiplier mu of the radius."""

    def __init__(self, judge: Judge, u: Array, mu: float, tol: float, max_iter: int) -> None:
        self.judge, self.tol, self.strict = judge, tol, tol <= FINISH_BELOW
        self.ball = Ball(judge, u, mu, max_iter) if judge.terms.radius else None
        self.solver = self.ball.solver if self.ball else DualSolver(judge.blocks, u, max_iter)

    def convex(self) -> Certified:
        """Ask for ever smaller distances until the gap follows."""
        tol, best, idle = self.tol, None, 0
        target = max(0.1 * tol, _FLOOR) if self.strict else math.sqrt(min(tol, 1e-2))
        while True:
            distance, found = self._round(self.judge.norm, target)
            idle = 0 if best is None or found.error < 0.5 * best.error else idle + 1
            best = found if best is None or found.error <= best.error else best
            if best.error <= tol or self._exhausted(idle if target < 1e-10 else 0):
                return self._snapped(best)
            wanted = (tol / found.error) ** (1.0 if self.strict else 0.5)
            target = max(min(target, distance) * min(max(0.5 * wanted, 1e-2), 0.5), _FLOOR)
            self.solver.stalled |= target < 1e-13

    def folded(self, x: Array) -> Certified:
        """Replace SCAD or MCP by its tangent, at x and then ahead of each answer, until settled."""
        judge, ahead, best = self.judge, x, None
        objective, target, idle, streak = math.inf, 1e-3, 0, 0
        while True:
            found = self._tangent_round(ahead, target, streak > 1)
            if found is None:
                ahead, streak = x, 0
                continue
            slack = 1e-11 * judge.p
            falling = best is None or found.objective < best.objective - slack
            idle = 0 if best is None or falling or found.gap < best.gap else idle + 1
            best = found if best is None or falling or found.gap <= best.gap else best
            if found.gap <= self.tol:
                return self._snapped(found)
            if self._exhausted(idle // 6):
                return self._snapped(best)
            move, step = found.x - ahead, found.x - x
            overshot = found.objective > objective + slack or move @ step < 0
            streak = 1 if overshot else streak + 1
            x, objective = found.x, found.objective
            ahead = x + (streak - 1) / (streak + 2) * step * (x != 0)
            limit = max(target * (0.3 if idle > 2 else 3.0), _FLOOR)
            target = min(
                max(0.1 * distance_of(judge.blocks, move), 0.03 * target, _FLOOR), 1e-3, limit
            )
            self.solver.stalled |= target < 1e-14

    def _tangent_round(self, x: Array, target: float, guessed: bool) -> Certified | None:
        """None if x is only a guess, and its tangent leaves the problem unbounded."""
        edges = self.judge.edges
        self.solver.steps_left -= 1
        try:
            return self._round(edges.halve(self.judge.folded.tangent(edges.repeat(x))), target)[1]
        except UnboundedError:
            if not guessed:
                raise UnboundedError(
                    "the problem is unbounded, and its path diverges: the covariance is not "
                    "positive definite, and SCAD and MCP stop growing; raise the penalty or give "
                    "a radius"
                ) from None
        self.solver.restart()
        return None

    def _round(self, norm: DirtyNorm, target: float) -> tuple[float, Certified]:
        solver, ball = self.solver, self.ball
        distance = (ball or solver).improve(norm, target)
        x, u = (ball.x, ball.u) if ball else (solver.x.copy(), solver.dual.u.copy())
        return distance, self.judge.certify(x, solver.diagonal, u, self.strict)

    def _exhausted(self, idle: int) -> bool:
        return idle >= _PATIENCE or self.solver.steps_left <= 0

    def _snapped(self, found: Certified) -> Certified:
        """Zero the edges that are rounding, unless that spoils the certificate."""
        blocks, sizes = self.judge.blocks, np.abs(found.x)
        small = np.flatnonzero((sizes > 0) & (sizes < 1e-9 * sizes.max()))
        units = np.sqrt(found.diagonal[blocks.rows[small]] * found.diagonal[blocks.columns[small]])
        small = small[sizes[small] < 1e-9 * units]
        if not small.size:
            return found
        x = found.x.copy()
        x[small] = 0.0
        snapped = self.judge.certify(x, found.diagonal, found.u, self.strict)
        return snapped if snapped.gap <= max(self.tol, found.gap) else found
