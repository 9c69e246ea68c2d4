"""A dirty model with any quadratic loss, such as the indefinite one of errors in variables."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dirtyowl.reference import validation
from dirtyowl.reference.dirty_base import DirtyModel
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.groups import conjugate, encode_labels
from dirtyowl.reference.linalg import Span, is_semidefinite
from dirtyowl.reference.problem import relative_gap
from dirtyowl.reference.solution import Array


@dataclass(frozen=True, eq=False)
class QuadraticDirtyProblem(DirtyModel):
    """Minimise theta.Q theta / 2 - b.theta + the dirty penalty.

    Q is symmetric, and may be indefinite if there is a radius. A dual point is a vector z with
    b - Q z in the dual ball; its objective is -z.Q z / 2, and z = coef at the optimum.
    """

    Q: Array
    b: Array
    groups: Any
    lam1: float
    lam2: float
    a: float = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        Q = validation.as_symmetric(self.Q, "Q", 2)
        labels, codes = encode_labels(self.groups, len(Q), "column of Q")
        b = validation.as_vector(self.b, "b", len(Q), "row of Q", validation.MOMENTS)
        self._store(Q=Q, b=b, groups=labels, group_index=codes)
        if self.radius is None and not self.semidefinite:
            raise UnboundedError("Q is indefinite, so the problem is unbounded: give a radius")

    @cached_property
    def semidefinite(self) -> bool:
        """Whether Q has no negative eigenvalue beyond rounding."""
        return is_semidefinite(self.Q)

    @property
    def convex(self) -> bool:
        return super().convex and self.semidefinite

    def loss_value(self, coef: Array) -> float:
        return float(coef @ (self.Q @ coef / 2 - self.b))

    def loss_gradient(self, coef: Array) -> Array:
        return self.Q @ coef - self.b

    def dual_point(self, coef: Array) -> Array:
        return np.array(coef)

    def _gradient_unit(self) -> float:
        return float(np.abs(self.b).max())

    def _duality_gap(self, primal: float, dual: Any) -> float:
        z = self._as_coef(dual, "dual")
        u = self.b - self.Q @ z
        norm = self.regulariser.dual_norm(u)
        bound = -float(z @ self.Q @ z) / 2 - (self._radius_price(u) if norm > 1 else 0.0)
        if norm > 1 and self._anchor is not None:
            anchor, least = self._anchor
            z = z + (norm - 1) / (norm - least) * (anchor - z)
            bound = max(bound, -float(z @ self.Q @ z) / 2)
        return relative_gap(primal, bound)

    @cached_property
    def _anchor(self) -> tuple[Array, float] | None:
        """A strictly feasible dual point and its dual norm, towards which others are repaired."""
        span = Span(self.Q)
        u = span.reject(self.b)
        for shrink in (0.9, 0.99, 0.9999):
            if self.regulariser.dual_norm(u) >= 1:
                u = self._into_ball(u, span.left, shrink)
        z = span.solve(self.b - u)
        norm = self.regulariser.dual_norm(self.b - self.Q @ z)
        return (z, norm) if norm < 1 else None

    def _into_ball(self, start: Array, directions: Array, shrink: float) -> Array:
        """The point of start + span(directions) that sticks out least from a shrunken dual ball."""
        from scipy.optimize import minimize

        groups, q, unit = self.regulariser.groups, conjugate(self.a), min(self.lam1, self.lam2)

        def excess(shift: Array) -> tuple[float, Array]:
            u = start / unit + directions @ shift
            norms = groups.norms(u, q)
            by_entry = np.maximum(np.abs(u) - shrink * self.lam1 / unit, 0.0)
            by_group = np.maximum(norms - shrink * self.lam2 / unit, 0.0)
            shares = (np.abs(u) / np.where(norms > 0, norms, math.inf)[groups.index]) ** (q - 1)
            slope = np.sign(u) * (by_entry + by_group[groups.index] * shares)
            return float(by_entry @ by_entry + by_group @ by_group) / 2, slope @ directions

        shift = np.zeros(directions.shape[1])
        if shift.size:
            options = {"ftol": 0.0, "gtol": 1e-10, "maxiter": 500}
            shift = minimize(excess, shift, jac=True, method="L-BFGS-B", options=options).x
        return start + unit * directions @ shift
