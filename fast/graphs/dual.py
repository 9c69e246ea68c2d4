"""Solve for one weighted dirty norm: projected gradient steps, then Newton steps if they stall."""

import math

import numpy as np

from dirtyowl.fast.graphs.newton import proximal_step, shared
from dirtyowl.fast.kernels.blocks import Blocks, factorise_shifted, invert
from dirtyowl.fast.kernels.dirty import DirtyNorm
from dirtyowl.fast.kernels.dual_ascent import Dual, ascend
from dirtyowl.fast.kernels.face import new_face
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.solution import Array

# The distance must fall by `_PACE` within this many runs of this many steps. One run is too few,
# as the steps are not monotone.
_PACE, _SLOW_RUNS, _RUN = 0.3, 3, 128
_MOST_POWER = 1e4  # longer proximal steps gain little, and magnify rounding
_DIVERGING = 1e6  # enough, where a solution need not exist
_DIVERGED = 1e11  # a precision times its variance: beyond this, rounding decides


class DualSolver:
    """Holds a dual point and the sparse precision matrix (x, diagonal) that goes with it."""

    def __init__(self, blocks: Blocks, u: Array, steps_left: int) -> None:
        self.blocks, self.steps_left = blocks, steps_left
        inverse, size = np.empty(blocks.covariance.size), blocks.variances.size
        self.dual = Dual(u, inverse, np.empty(u.size), np.empty(size))
        self.x, self.diagonal = np.zeros(u.size), 1 / blocks.variances
        self.log_det = -math.inf
        self.length = 0.5  # see `ascend`
        self.power = 10.0  # the length of a proximal step, in plain ones
        self.last = math.inf  # the distance after the last proximal step
        self.stalled = False  # whether gradient steps have been given up

    def improve(self, norm: DirtyNorm, tol: float) -> float:
        """Bring x within a distance `tol` of the inverse of S + u; return the distance."""
        least, largest, idle = math.inf, 0.0, 0
        self.last = math.inf
        while True:
            if not self.stalled and self._enter(norm):
                distance = self._ascend(norm, tol)
                if distance <= tol or self.steps_left <= 0:
                    return distance
                self.stalled, self.x = True, np.where(self.x == 0, 0.0, self.dual.theta)
            distance = self._newton(norm)
            size = np.max(self.diagonal * self.blocks.variances)
            idle = 0 if distance < 0.7 * least or size > 2 * largest else idle + 1
            least, largest = min(least, distance), largest if idle else max(size, largest)
            patience = 2 if least < 1e-10 else 4 if least < 1e-6 else 30
            if distance <= tol or self.steps_left <= 0 or idle >= patience:
                return distance

    def restart(self) -> None:
        """Forget a point that has diverged."""
        self.dual.u[:], self.x[:], self.log_det = self._diagonal_point(), 0.0, -math.inf
        self.power, self.length, self.stalled = 10.0, 0.5, False

    def _diagonal_point(self) -> Array:
        """The u at which S + u is diagonal."""
        blocks = self.blocks
        return -blocks.covariance[blocks.places] / np.bincount(blocks.places)[blocks.places]

    def _enter(self, norm: DirtyNorm) -> bool:
        """Move into the dual ball, by projecting or else shrinking, if S + u stays definite."""
        u = self.dual.u
        excess = norm.dual_norm(u)
        if excess <= 1 + 1e-13:
            return self.log_det > -math.inf or self._adopt(u)
        spare = np.empty(self.dual.inverse.size)
        points = [project(norm, u), u / excess]
        values = [factorise_shifted(self.blocks, point, spare) for point in points]
        return max(values) > -math.inf and self._adopt(points[values[1] > values[0]])

    def _adopt(self, u: Array) -> bool:
        self.log_det = factorise_shifted(self.blocks, u, self.dual.inverse)
        if self.log_det > -math.inf:
            self.dual.u[:] = u
            invert(self.blocks, *self.dual[1:])
        return self.log_det > -math.inf

    def _ascend(self, norm: DirtyNorm, tol: float) -> float:
        """Runs of gradient steps, for as long as they keep their pace."""
        least, slow = math.inf, 0
        while True:
            most = max(min(_RUN, self.steps_left), 0)
            distance, steps, self.log_det, self.length = ascend(
                self.blocks, norm, self.dual, self.x, self.log_det, self.length, tol, most
            )
            self.steps_left -= steps
            self.diagonal = self.dual.diagonal.copy()
            least, slow = (distance, 0) if distance < _PACE * least else (least, slow + 1)
            if (
                distance <= tol
                or self.steps_left <= 0
                or slow == _SLOW_RUNS
                or distance == math.inf
            ):
                return distance

    def _newton(self, norm: DirtyNorm) -> float:
        """One proximal step; returns how far it moved, allowing for entries that it holds back."""
        blocks, dual = self.blocks, self.dual
        if self.log_det == -math.inf and not self._adopt(dual.u):
            self._adopt(self._diagonal_point())
        curvature = dual.diagonal[blocks.rows] * dual.diagonal[blocks.columns]
        least, most = (shared(choose, norm, curvature) for choose in (np.minimum, np.maximum))
        self.power = min(self.power, _MOST_POWER * float(np.max(most / least)))
        sigma, before = np.minimum(self.power * least, _MOST_POWER * most), dual.u.copy()
        step = proximal_step(blocks, norm, dual, self.x, sigma, max(self.steps_left, 1))
        self.steps_left -= step.newton_steps
        grown = np.max(dual.diagonal[blocks.rows] * dual.diagonal[blocks.columns] / curvature)
        self._adopt(dual.u if step.solved or grown < 1e4 else before)
        self._require_bounded(norm, step.solved)
        if not step.solved:
            self.power = max(self.power / (5 if grown < 1e4 else 100), 1e-3)
            return math.inf
        distance = distance_of(blocks, (step.x - self.x) * np.maximum(curvature / sigma, 1.0))
        if self.last < distance < 1e-4:  # rounding, which grows with the power
            self.power = max(self.power / 30, 10.0)
        else:
            self.power *= 10 if step.newton_steps <= 3 else 4 if step.newton_steps <= 8 else 1.5
        self.x, self.diagonal, self.last = step.x, step.diagonal, distance
        return distance

    def _require_bounded(self, norm: DirtyNorm, settled: bool) -> None:
        """The objective falls without end along Theta if its trace and penalty are not positive."""
        theta, scaled = self.dual.theta, self.dual.diagonal * self.blocks.variances
        growth = scaled.sum() + 2 * (norm.value(theta) - self._diagonal_point() @ theta)
        size = scaled.max() if settled else 0.0
        if growth <= 0 or size > _DIVERGED or (size > _DIVERGING and self._may_diverge(norm)):
            raise UnboundedError(
                "the problem is unbounded: the covariance is not positive definite, "
                "and the penalty is too weak to make up for it"
            )

    def _may_diverge(self, norm: DirtyNorm) -> bool:
        """Whether some edges cost nothing, and the covariance is singular."""
        blocks, factor = self.blocks, np.empty(self.dual.inverse.size)
        if norm.box.all() and norm.ball.all():
            return False
        if factorise_shifted(blocks, np.zeros(0), factor) == -math.inf:
            return True
        return bool(np.max(blocks.variances / factor[blocks.pivots] ** 2) > _DIVERGED)


def project(norm: DirtyNorm, u: Array) -> Array:
    """The nearest point of the dual ball."""
    cut = np.empty(u.size)
    norm.prox(u, 1.0, cut, new_face(0, 1.0))
    return np.clip(u - cut, -norm.box, norm.box)


def distance_of(blocks: Blocks, change: Array) -> float:
    """The size of a change in the precision matrix, per node and at unit variances."""
    units = blocks.variances[blocks.rows] * blocks.variances[blocks.columns]
    return math.sqrt(change**2 @ units / blocks.variances.size)
