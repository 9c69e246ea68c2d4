"""Solve for one weighted dirty norm: projected gradient steps, then Newton steps if they stall."""

import math

import numpy as np

from dirtyowl.fast.kernels.blocks import Blocks, factorise_shifted, invert
from dirtyowl.fast.kernels.dirty import DirtyNorm
from dirtyowl.fast.kernels.dual_ascent import Dual, ascend
from dirtyowl.fast.kernels.face import new_face
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.solution import Array

_RUN = 128  # steps in which the distance must fall by `_PACE`
_PACE = 0.3
_MOST_POWER = 1e4  # longer proximal steps gain little, and magnify rounding
_DIVERGED = 1e12  # a precision times its variance: beyond this, rounding decides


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
        least, idle = math.inf, 0
        self.last = math.inf
        while True:
            if not self.stalled and self._enter(norm):
                distance = self._ascend(norm, tol)
                if distance <= tol or self.steps_left <= 0:
                    return distance
                self.stalled = True
            distance = self._newton(norm)
            idle = 0 if distance < 0.7 * least else idle + 1
            least = min(least, distance)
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
        last = math.inf
        while True:
            most = max(min(_RUN, self.steps_left), 0)
            distance, steps, self.log_det, self.length = ascend(
                self.blocks, norm, self.dual, self.x, self.log_det, self.length, tol, most
            )
            self.steps_left -= steps
            self.diagonal = self.dual.diagonal.copy()
            if distance <= tol or self.steps_left <= 0 or not distance < _PACE * last:
                return distance
            last = distance

    def _newton(self, norm: DirtyNorm) -> float:
        """One proximal step; returns how far it moved, allowing for entries that it holds back."""
        from dirtyowl.fast.graphs.newton import proximal_step, shared  # SciPy is slow to load

        blocks, dual = self.blocks, self.dual
        if self.log_det == -math.inf and not self._adopt(dual.u):
            self._adopt(self._diagonal_point())
        curvature = dual.diagonal[blocks.rows] * dual.diagonal[blocks.columns]
        least, most = (shared(choose, norm, curvature) for choose in (np.minimum, np.maximum))
        most *= _MOST_POWER
        self.power = min(self.power, float(np.max(most / least)))
        sigma = np.minimum(self.power * least, most)
        centre = np.clip(self.x, -np.sqrt(curvature), np.sqrt(curvature))
        step = proximal_step(blocks, norm, dual, centre, sigma, max(self.steps_left, 1))
        self.steps_left -= step.newton_steps
        self.log_det = factorise_shifted(blocks, dual.u, np.empty(dual.inverse.size))
        self._require_bounded(norm)
        if not step.solved:
            self.power = max(self.power / 5, 1e-3)
            return math.inf
        self.power *= 10 if step.newton_steps <= 3 else 4 if step.newton_steps <= 8 else 1.5
        self.x, self.diagonal = step.x, step.diagonal
        moves = (step.x - centre) * np.maximum(curvature / sigma, 1.0)
        distance = distance_of(blocks, moves)
        if self.last < distance < 1e-4:  # rounding, which grows with the power
            self.power = max(self.power / 300, 10.0)
        self.last = distance
        return distance

    def _require_bounded(self, norm: DirtyNorm) -> None:
        """The objective falls without end along Theta if its trace and penalty are not positive."""
        blocks, theta = self.blocks, self.dual.theta
        scaled = self.dual.diagonal * blocks.variances
        growth = scaled.sum() + 2 * (norm.value(theta) - self._diagonal_point() @ theta)
        if growth <= 0 or not scaled.max() < _DIVERGED:
            raise UnboundedError(
                "the problem is unbounded: the covariance is not positive definite, "
                "and the penalty is too weak to make up for it"
            )


def project(norm: DirtyNorm, u: Array) -> Array:
    """The nearest point of the dual ball."""
    cut = np.empty(u.size)
    norm.prox(u, 1.0, cut, new_face(0, 1.0))
    return np.clip(u - cut, -norm.box, norm.box)


def distance_of(blocks: Blocks, change: Array) -> float:
    """The size of a change in the precision matrix, per node and at unit variances."""
    units = blocks.variances[blocks.rows] * blocks.variances[blocks.columns]
    return math.sqrt(change**2 @ units / blocks.variances.size)
