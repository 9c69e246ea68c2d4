"""The infimal convolution of an entrywise penalty and a group penalty."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dirtyowl.reference import validation
from dirtyowl.reference.groups import Groups, conjugate, encode_labels
from dirtyowl.reference.l1_penalty import L1
from dirtyowl.reference.penalties import PENALTIES, Penalty
from dirtyowl.reference.solution import Array


@dataclass(frozen=True)
class Regulariser:
    """R(theta) = min sum rho_lam1(|alpha_j|) + sum rho_lam2(||beta_g||_a), alpha + beta = theta."""

    groups: Groups
    lam1: float
    lam2: float
    a: float
    rho: Penalty = field(default_factory=L1)

    def split(self, theta: Array) -> tuple[Array, Array]:
        """A minimising (alpha, beta) whose entries never have opposite signs."""
        beta = theta.copy() if math.isinf(self.lam1) else np.zeros(theta.size)
        if math.isfinite(self.lam1) and math.isfinite(self.lam2):
            for rows in self.groups.rows(theta):
                part = self.rho.group_part(np.abs(theta[rows]), self.lam1, self.lam2, self.a)
                beta[rows] = np.sign(theta[rows]) * part + 0.0
        return theta - beta, beta

    def costs(self, theta: Array) -> Array:
        """The penalty of each group."""
        alpha, beta = self.split(theta)
        costs = np.zeros(self.groups.count)
        if math.isfinite(self.lam1):
            costs += self.groups.sums(self.rho.value(np.abs(alpha), self.lam1))
        if math.isfinite(self.lam2):
            costs += self.rho.value(self.groups.norms(beta, self.a), self.lam2)
        return costs

    def value(self, theta: Array) -> float:
        """R(theta)."""
        return float(self.costs(theta).sum())

    def slopes(self, alpha: Array, beta: Array) -> tuple[Array, Array]:
        """The weights, by entry and by group, of the dirty norm that is tangent at a split."""
        sizes = self.groups.norms(beta, self.a)
        return self.rho.slope(np.abs(alpha), self.lam1), self.rho.slope(sizes, self.lam2)

    def dual_norm(self, u: Array) -> float:
        """max(||u||_inf / lam1, max_g ||u_g||_q / lam2), with q conjugate to a."""
        largest_group = self.groups.norms(u, conjugate(self.a)).max(initial=0.0)
        return float(max(np.abs(u).max(initial=0.0) / self.lam1, largest_group / self.lam2))

    def reach(self, u: Array, box: Array, ball: Array) -> float:
        """The least mu for which u is a point of D plus one whose dual norm is at most mu.

        D is {|v_j| <= box[j], ||v_g||_q <= ball[g]}. The result errs upwards only.
        """
        q, size = conjugate(self.a), np.abs(u)
        by_entry = np.max(size - box, initial=0.0) / self.lam1
        excess = self.groups.norms(u, q) - ball
        if (excess <= 0).all() and (size <= box).all():
            return 0.0
        outside = (excess > 0)[self.groups.index] | (size > box)
        kept = self.groups.sums(outside) > 0
        entries = kept[self.groups.index]
        groups = Groups((np.cumsum(kept) - 1)[self.groups.index[entries]])
        size, box, ball = size[entries], box[entries], ball[kept]

        def fits(mu: float) -> bool:
            # Every split that is best for the two norms is a clipped multiple of u, group by group.
            least = np.maximum(size - mu * self.lam1, 0.0)
            most = np.minimum(size, box)
            low, step = np.zeros(groups.count), 1.0
            for _ in range(52):
                tried = np.clip((low + step)[groups.index] * size, least, most)
                low += step * (groups.sums(tried**q) <= ball**q)
                step /= 2
            own = np.clip(low[groups.index] * size, least, most)
            inside = groups.norms(own, q) <= ball * (1 + 1e-15)
            return bool(inside.all() and (groups.norms(size - own, q) <= mu * self.lam2).all())

        low = max(by_entry, excess.max(initial=0.0) / self.lam2, 1e-17 * self.dual_norm(u)) * (
            1 + 1e-14
        )
        high = low if fits(low) else self.dual_norm(u)
        while high > low * (1 + 1e-14):
            middle = math.sqrt(low * high)
            low, high = (low, middle) if fits(middle) else (middle, high)
        return float(high)


def as_levels(first: Any, second: Any, names: tuple[str, str]) -> tuple[float, float]:
    """The two weights of a dirty norm: positive, and at most one of them infinite."""
    one = validation.as_positive(first, names[0], infinite=True)
    two = validation.as_positive(second, names[1], infinite=True)
    if math.isinf(one) and math.isinf(two):
        raise ValueError(f"{names[0]} and {names[1]} are both infinite: one part must stay on")
    return one, two


def as_penalty(lam1: Any, lam2: Any, a: Any, penalty: Any, gamma: Any) -> dict[str, Any]:
    """The validated parameters of a dirty penalty, with the default gamma filled in."""
    lam1, lam2 = as_levels(lam1, lam2, ("lam1", "lam2"))
    rho = PENALTIES[validation.as_choice(penalty, "penalty", PENALTIES)](gamma)
    a = validation.as_positive(a, "a", infinite=True)
    if a < 2:
        raise ValueError(f"a must be at least 2, got {a}")
    if not rho.convex and a not in (2, math.inf):
        raise ValueError(f"a must be 2 or infinity for penalty {penalty!r}, got {a}")
    return {"lam1": lam1, "lam2": lam2, "a": a, "penalty": penalty, "gamma": rho.gamma}


def dirty_norm(coef: ArrayLike, groups: Any, lam1: float, lam2: float, a: float = 2) -> float:
    """min lam1 ||alpha||_1 + lam2 sum_g ||beta_g||_a over alpha + beta = coef."""
    return dirty_penalty(coef, groups, lam1, lam2, a)


def dirty_dual_norm(
    vector: ArrayLike, groups: Any, lam1: float, lam2: float, a: float = 2
) -> float:
    """max(||vector||_inf / lam1, max_g ||vector_g||_q / lam2), where 1/a + 1/q = 1."""
    u, regulariser = _checked(vector, groups, lam1, lam2, a, "l1", None)
    return regulariser.dual_norm(u)


def dirty_penalty(
    coef: ArrayLike,
    groups: Any,
    lam1: float,
    lam2: float,
    a: float = 2,
    penalty: str = "l1",
    gamma: float | None = None,
) -> float:
    """R(coef) of program (17): the l1, SCAD or MCP penalty at the globally best split."""
    theta, regulariser = _checked(coef, groups, lam1, lam2, a, penalty, gamma)
    return regulariser.value(theta)


def dirty_split(
    coef: ArrayLike,
    groups: Any,
    lam1: float,
    lam2: float,
    a: float = 2,
    penalty: str = "l1",
    gamma: float | None = None,
) -> tuple[Array, Array]:
    """The sparse and the group part that attain `dirty_penalty`, with consistent signs."""
    theta, regulariser = _checked(coef, groups, lam1, lam2, a, penalty, gamma)
    return regulariser.split(theta)


def penalty_value(t: ArrayLike, lam: float, penalty: str, gamma: float | None = None) -> Array:
    """The scalar penalty rho_lam(|t|), entry by entry."""
    rho = PENALTIES[validation.as_choice(penalty, "penalty", PENALTIES)](gamma)
    return rho.value(np.abs(np.asarray(t, np.float64)), validation.as_positive(lam, "lam"))


def _checked(coef: ArrayLike, groups: Any, *parameters: Any) -> tuple[Array, Regulariser]:
    theta = validation.as_array(coef, "coef", 1)
    given = as_penalty(*parameters)
    codes = encode_labels(groups, theta.size, "coefficient")[1]
    rho = PENALTIES[given["penalty"]](given["gamma"])
    return theta, Regulariser(Groups(codes), given["lam1"], given["lam2"], given["a"], rho)
