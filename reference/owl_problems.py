"""Programs (2) to (5) of Figueiredo and Nowak, and the OWL prox."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from dirtyowl.reference import validation
from dirtyowl.reference.linalg import ROUNDING
from dirtyowl.reference.losses import LOSSES
from dirtyowl.reference.owl_penalty import owl_dual_norm, owl_norm, signed_clusters
from dirtyowl.reference.problem import FEASIBILITY, Problem, relative_gap
from dirtyowl.reference.regression import Regression
from dirtyowl.reference.solution import Array
from dirtyowl.reference.validation import Matrix

KINK = 1e-8  # the relative distance at which a derived dual point sees a tie or a zero residual
MOST_PATTERN_ENTRIES = 1e6


class OWLRegression(Problem):
    """What the penalised and the constrained programs share."""

    X: Matrix
    y: Array
    weights: Array
    loss: str
    fit_intercept: bool
    sample_weight: Array | None

    def __post_init__(self) -> None:
        self._store(
            **validation.as_regression(self.X, self.y, self.fit_intercept, self.sample_weight)
        )
        self._store(
            weights=validation.as_owl_weights(self.weights, self.X.shape[1]),
            loss=validation.as_choice(self.loss, "loss", LOSSES),
        )

    @cached_property
    def regression(self) -> Regression:
        """The data as certificates use them; built on first use."""
        return Regression(self.X, self.y, self.sample_weight, self.fit_intercept, LOSSES[self.loss])

    def intercept(self, coef: ArrayLike) -> float:
        """The best intercept for `coef`; 0 if none is fitted."""
        return self.regression.intercept(self._as_coef(coef))

    def gap(self, coef: ArrayLike, dual: Any = None) -> float:
        data, coef = self.regression, self._as_coef(coef)
        points = self._dual_points(coef) if dual is None else [data.restrict(dual)]
        bound = max(self._lower_bound(data.balance(u)) for u in points)
        return relative_gap(self.objective(coef), bound)

    def _dual_points(self, coef: Array) -> Iterator[Array]:
        """The loss's slope and, as a kink leaves that open, the point that suits coef's pattern."""
        data, eps = self.regression, getattr(self, "eps", None)
        residual = data.residual(coef)
        yield data.loss.slope(residual, data.s)
        if data.loss.smooth and eps != 0:
            return
        members, budgets = signed_clusters(coef, self.weights, KINK * np.abs(coef).max())
        if not 0 < budgets.size <= min(data.s.size, MOST_PATTERN_ENTRIES / data.s.size):
            return
        B, levels = data.X @ members, coef @ members / abs(members).sum(axis=0)
        B = B.toarray() if sparse.issparse(B) else B
        fit = data.loss.misfit(B, residual + B @ levels, data.s, data.fit_intercept, eps)
        c = budgets * getattr(self, "lam", 1.0) * fit.coef_unit / fit.loss_unit
        free = np.zeros(fit.free.shape[1])
        z, u = np.append(levels / fit.coef_unit, free), np.zeros(fit.b.size)
        u = fit.refine(np.hstack([fit.A, fit.free]), np.append(c, free), z, u, KINK)[1]
        yield fit.lift(u) * fit.loss_unit / fit.y_unit

    @abstractmethod
    def _lower_bound(self, u: Array) -> float:
        """The best dual objective at a feasible multiple of u."""

    def _as_coef(self, coef: ArrayLike) -> Array:
        return validation.as_vector(coef, "coef", self.weights.size, "column of X")


@dataclass(frozen=True, eq=False)
class OWLProblem(OWLRegression):
    """Minimise ||X x - y||^2 / 2 + lam Omega(x), or ||X x - y||_1 + lam Omega(x).

    Parameters
    ----------
    X : (n, p) array or sparse matrix
    y : (n,) array
    weights : (p,) array
        Non-negative and non-increasing: Omega(x) = sum_i weights[i] |x|_(i), largest first.
    lam : float
        Positive.
    loss : {"squared", "absolute"}
    fit_intercept : bool
        Whether an unpenalised constant is added to X x.
    sample_weight : (n,) array, optional
        Non-negative; a weight acts as a number of repeats of its row.
    """

    X: Matrix
    y: Array
    weights: Array
    lam: float = 1.0
    loss: str = "squared"
    fit_intercept: bool = False
    sample_weight: Array | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._store(lam=validation.as_positive(self.lam, "lam"))

    def objective(self, coef: ArrayLike) -> float:
        data, coef = self.regression, self._as_coef(coef)
        fit = data.loss.value(data.residual(coef), data.s)
        return fit + self.lam * owl_norm(coef, self.weights)

    def _lower_bound(self, u: Array) -> float:
        data = self.regression
        norm = owl_dual_norm(data.X.T @ u, self.weights)
        return data.loss.dual_value(u, data.y, data.s, self.lam / norm if norm else math.inf)


@dataclass(frozen=True, eq=False)
class ConstrainedOWLProblem(OWLRegression):
    """Minimise Omega(x) subject to ||X x - y||^2 / n <= eps^2, or ||X x - y||_1 / n <= eps.

    `eps` may be 0, and n is the sum of the sample weights. The other parameters are those of
    `OWLProblem`. A residual within 1e-9 ||y|| of its ball counts as inside.
    """

    X: Matrix
    y: Array
    weights: Array
    eps: float
    loss: str = "squared"
    fit_intercept: bool = False
    sample_weight: Array | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._store(eps=validation.as_positive(self.eps, "eps", zero=True))

    def violation(self, coef: ArrayLike) -> float:
        """How far the residual lies outside its ball, relative to the size of y; 0 inside."""
        data = self.regression
        excess = data.loss.mean_size(data.residual(self._as_coef(coef)), data.s) - self.eps
        size = data.loss.mean_size(self.y[data.kept], data.s)
        return 0.0 if excess <= 0 else excess / size if size else math.inf

    def objective(self, coef: ArrayLike) -> float:
        return owl_norm(coef, self.weights) if self.violation(coef) <= FEASIBILITY else math.inf

    def _lower_bound(self, u: Array) -> float:
        data = self.regression
        gain = float(u @ data.y) - self.eps * data.loss.dual_size(u, data.s)
        # With eps at the least residual, gain and norm can both be rounding noise.
        gain -= 4 * ROUNDING * float(np.abs(u) @ np.abs(data.y))
        norm = owl_dual_norm(data.X.T @ u, self.weights)
        return gain / norm if gain > 0 and norm > 0 else 0.0


@dataclass(frozen=True, eq=False)
class OWLProxProblem(Problem):
    """Minimise ||x - v||^2 / 2 + Omega(x), with `weights` as in `OWLProblem`."""

    v: Array
    weights: Array

    def __post_init__(self) -> None:
        v = validation.as_array(self.v, "v", 1, validation.MOMENTS)
        self._store(v=v, weights=validation.as_owl_weights(self.weights, v.size))

    def objective(self, coef: ArrayLike) -> float:
        coef = self._like_v(coef, "coef")
        return float(np.sum((coef - self.v) ** 2)) / 2 + owl_norm(coef, self.weights)

    def gap(self, coef: ArrayLike, dual: Any = None) -> float:
        u = self.v - self._like_v(coef, "coef") if dual is None else self._like_v(dual, "dual")
        norm = owl_dual_norm(u, self.weights)
        longest = 1 / norm if norm else math.inf
        bound = LOSSES["squared"].dual_value(u, self.v, np.ones(u.size), longest)
        return relative_gap(self.objective(coef), bound)

    def _like_v(self, value: Any, name: str) -> Array:
        return validation.as_vector(value, name, self.v.size, "entry of v")
