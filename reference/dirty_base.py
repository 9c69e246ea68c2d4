"""What all dirty problems share: the penalty, the radius, the split and stationarity."""

import math
from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dirtyowl.reference import validation
from dirtyowl.reference.groups import Groups, Index, conjugate
from dirtyowl.reference.penalties import PENALTIES
from dirtyowl.reference.problem import FEASIBILITY, Problem
from dirtyowl.reference.regulariser import Regulariser, as_levels, as_penalty
from dirtyowl.reference.solution import Array


class _Parameters:
    """Declared here so that each problem can place them among its own fields."""

    lam1: float
    lam2: float
    a: float
    group_index: Index


@dataclass(frozen=True, eq=False)
class DirtyModel(_Parameters, Problem):
    """Minimise L(theta) + R(theta) subject to ||theta||_eta <= radius: programs (14) and (17).

    Parameters
    ----------
    lam1, lam2 : float
        The positive weights of the sparse and the group part; infinity switches a part off.
    a : float
        The norm within groups: from 2 to infinity for "l1", and 2 or infinity otherwise.
    penalty : {"l1", "scad", "mcp"}
    gamma : float, optional
        Above 2 for SCAD (default 3.7) and above 1 for MCP (default 3); "l1" has none.
    radius : float, optional
        A bound on the convex dirty norm of theta with weights `eta`.
    eta : pair of floats, optional
        By default (lam1, lam2).

    Attributes
    ----------
    group_index : ndarray of int, shaped like the coefficients
        Each entry's group, numbered from 0; -1 marks an unpenalised entry.
    """

    _: KW_ONLY
    penalty: str = "l1"
    gamma: float | None = None
    radius: float | None = None
    eta: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        self._store(**as_penalty(self.lam1, self.lam2, self.a, self.penalty, self.gamma))
        if self.eta is not None:
            if self.radius is None:
                raise ValueError("eta weighs the radius constraint, but no radius is given")
            if np.shape(self.eta) != (2,):
                raise ValueError(f"eta must be a pair (eta1, eta2), got {self.eta!r}")
            self._store(eta=as_levels(*self.eta, ("eta1", "eta2")))
        if self.radius is not None:
            radius = validation.as_positive(self.radius, "radius", infinite=True)
            self._store(
                **({"radius": radius} if radius < math.inf else {"radius": None, "eta": None})
            )

    @property
    def convex(self) -> bool:
        """Whether `gap` is a duality gap; if not, it is `stationarity`."""
        return PENALTIES[self.penalty].convex

    @cached_property
    def regulariser(self) -> Regulariser:
        """R, acting on the penalised entries ``coef[group_index >= 0]``."""
        groups = Groups(self.group_index[self.group_index >= 0])
        rho = PENALTIES[self.penalty](self.gamma)
        return Regulariser(groups, self.lam1, self.lam2, self.a, rho)

    @cached_property
    def side_norm(self) -> Regulariser:
        """The norm that `radius` bounds; its lam1 and lam2 are eta."""
        return Regulariser(self.regulariser.groups, *(self.eta or (self.lam1, self.lam2)), self.a)

    @abstractmethod
    def loss_value(self, coef: Array) -> float:
        """L(coef) at the best intercept; infinity outside its domain."""

    @abstractmethod
    def loss_gradient(self, coef: Array) -> Array:
        """The gradient of L."""

    @abstractmethod
    def dual_point(self, coef: Array) -> Any:
        """The dual point that is optimal if `coef` is."""

    @abstractmethod
    def _duality_gap(self, primal: float, dual: Any) -> float: ...

    @abstractmethod
    def _gradient_unit(self) -> float:
        """The size of the gradient's terms, from the data alone."""

    def intercept(self, coef: ArrayLike) -> Any:
        """The best intercept for `coef`; 0 if none is fitted."""
        return 0.0

    def objective(self, coef: ArrayLike) -> float:
        coef = self._as_coef(coef)
        theta = coef[self.group_index >= 0]
        if self.radius and self.side_norm.value(theta) > self.radius * (1 + FEASIBILITY):
            return math.inf
        return self.loss_value(coef) + self.regulariser.value(theta)

    def split(self, coef: ArrayLike) -> tuple[Array, Array]:
        """The minimising, sign-consistent (sparse, group) that sum to `coef`.

        Unpenalised entries go to the sparse part, unless that is switched off.
        """
        coef, penalised = self._as_coef(coef), self.group_index >= 0
        group = coef.copy() if math.isinf(self.lam1) else np.zeros(coef.shape)
        group[penalised] = self.regulariser.split(coef[penalised])[1]
        return coef - group, group

    def gap(self, coef: ArrayLike, dual: Any = None) -> float:
        if not self.convex:
            return self.stationarity(coef)
        coef = self._as_coef(coef)
        primal = self.objective(coef)
        if math.isinf(primal):
            return math.inf
        return self._duality_gap(primal, self.dual_point(coef) if dual is None else dual)

    def stationarity(self, coef: ArrayLike) -> float:
        """How far -grad L is from a subgradient of R plus a normal of the radius ball.

        R is replaced by the weighted dirty norm N that touches it at the minimising split. A
        subgradient u of N lies in N's dual ball and has u.theta = N(theta). The result is the
        larger shortfall, relative to min(lam1, lam2) kept within [1e-4, 1] of the gradient's size.
        """
        coef, penalised = self._as_coef(coef), self.group_index >= 0
        if math.isinf(self.objective(coef)):
            return math.inf
        descent = -self.loss_gradient(coef)
        free = float(np.abs(descent[~penalised]).max(initial=0.0))
        level = min(self.lam1, self.lam2)
        unit = max(self._gradient_unit(), float(np.abs(descent).max())) or level
        worst = max(free, self._shortfall(coef[penalised], descent[penalised]))
        return max(worst - self._gradient_noise(coef), 0.0) / min(max(level, 1e-4 * unit), unit)

    def _gradient_noise(self, coef: Array) -> float:
        """How far the gradient moves when `coef` is rounded, if that can be far."""
        return 0.0

    def _shortfall(self, theta: Array, u: Array) -> float:
        groups, mass = self.regulariser.groups, float(np.abs(theta).sum())
        alpha, beta = self.regulariser.split(theta)
        box, ball = self.regulariser.slopes(alpha, beta)
        outside = np.append(np.abs(u) - box, groups.norms(u, conjugate(self.a)) - ball)
        sizes, slopes = np.append(np.abs(alpha), groups.norms(beta, self.a)), np.append(box, ball)
        slack = float(slopes[sizes > 0] @ sizes[sizes > 0] - u @ theta)
        shortfall = max(float(outside.max(initial=0.0)), slack / mass if mass else 0.0)
        if not self.radius or self.side_norm.value(theta) < 0.999 * self.radius:
            return shortfall
        # The most that the linearised objective can fall inside the ball.
        fall = slack + self.radius * self.side_norm.reach(u, box, ball)
        return min(shortfall, abs(fall) / mass)

    def _radius_price(self, u: Array) -> float:
        """The conjugate of the penalty within the radius: max u.theta - ||theta||_lam."""
        if self.radius is None:
            return math.inf
        if self.eta in (None, (self.lam1, self.lam2)):
            return self.radius * max(self.regulariser.dual_norm(u) - 1, 0.0)
        ball = np.full(self.regulariser.groups.count, self.lam2)
        return self.radius * self.side_norm.reach(u, np.full(u.size, self.lam1), ball)

    def _as_coef(self, coef: Any, name: str = "coef") -> Array:
        shape = self.group_index.shape
        array = validation.as_array(coef, name, len(shape))
        if array.shape != shape:
            raise ValueError(f"{name} has shape {array.shape}, but the problem needs {shape}")
        return array
