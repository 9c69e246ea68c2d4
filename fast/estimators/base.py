"""What every estimator does: state a problem, solve it or a path of it, and keep the answer."""

import math
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.exceptions import ConvergenceWarning

from dirtyowl.fast import solving
from dirtyowl.fast.blas import one_thread
from dirtyowl.fast.estimators.data import Data
from dirtyowl.reference import validation
from dirtyowl.reference.problem import Problem
from dirtyowl.reference.solution import Array, Solution

Penalty = tuple[float, ...]  # (alpha,), or (alpha_sparse, alpha_group)


class Fit(NamedTuple):
    """A solution, and the model made of it, shaped as the estimator reports it."""

    solution: Solution
    coef: Array
    intercept: Any


@dataclass(frozen=True, eq=False)
class Path:
    """Fits along a sequence of penalties; the first axis of each array follows `alphas`.

    Attributes
    ----------
    alphas : ndarray
        `alpha`, or `alpha_sparse` (`alpha_group` if the sparse part is off).
    coefs, intercepts : ndarray
        `coef_` and `intercept_`; for a graph, `precision_` and `location_`.
    gaps : ndarray
        `dual_gap_`.
    names : list of str
        The features.
    is_graph : bool
    """

    alphas: Array
    coefs: Array
    intercepts: Array
    gaps: Array
    names: list[str]
    is_graph: bool


# Dataclasses write the constructors, which scikit-learn requires to store their arguments only.
@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(BaseEstimator, ABC):  # type: ignore[misc]
    """A model, before it is settled how its penalty is chosen."""

    tol: float = solving.TOL
    max_iter: int = solving.MAX_ITER
    verbose: bool = False

    @abstractmethod
    def _read(self, X: Any, y: Any, sample_weight: Any) -> Data:
        """Validate the input and record its features."""

    @abstractmethod
    def _problem(self, data: Data, penalty: Penalty) -> Problem: ...

    @abstractmethod
    def _finish(self, solution: Solution, data: Data) -> Fit: ...

    @abstractmethod
    def _errors(self, fit: Fit, data: Data) -> dict[str, float]:
        """Mean errors on `data`; that called "loss" selects among fits."""

    def _store(self, fit: Fit, penalty: Penalty) -> None:
        self.dual_gap_ = fit.solution.gap
        self.n_iter_ = max(fit.solution.n_iter, 1)  # proving zero optimal takes a pass too

    def _lam_per_alpha(self, data: Data) -> float:
        return 1.0

    @property
    def feature_names_(self) -> list[str]:
        """The column names of X, or x0, x1, ... if it had none."""
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        return list(self._columns or (f"x{j}" for j in range(self.n_features_in_)))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "dual_gap_")

    def _begin_fit(self, X: Any, y: Any, sample_weight: Any) -> Data:
        """A fit that fails or is interrupted must not leave old coefficients under new names."""
        self.__dict__.pop("dual_gap_", None)
        return self._read(X, y, sample_weight)

    def _grid(self, data: Data, direction: Penalty, alphas: Any, min_ratio: float) -> Array:
        """The caller's values, or that many of them down from the largest useful one."""
        if not isinstance(alphas, Integral):
            grid = validation.as_array(alphas, "alphas", 1)
            if grid.min() <= 0:
                raise ValueError(f"alphas must be positive, got {grid.min()}")
            return grid.copy()
        if validation.as_positive(min_ratio, "alpha_min_ratio") >= 1:
            raise ValueError(f"alpha_min_ratio must be below 1, got {min_ratio}")
        largest = solving.lam_max(self._problem(data, direction)) / self._lam_per_alpha(data)
        # If nothing can be explained, every penalty gives the same fit.
        return (largest or 1.0) * np.geomspace(1, min_ratio, validation.as_count(alphas, "alphas"))

    def _fits(
        self, data: Data, direction: Penalty, alphas: Array, start: Array | None = None
    ) -> Iterator[Fit]:
        """The warm-started fits at each alpha times `direction`, computed as they are asked for."""
        tol = validation.as_positive(self.tol, "tol")
        settings = solving.Settings(tol, validation.as_count(self.max_iter, "max_iter"), start)
        lams = (alphas * self._lam_per_alpha(data)).tolist()
        solutions = solving.solutions(self._problem(data, direction), lams, settings)
        for _ in lams:
            with one_thread():
                solution = next(solutions)
            yield self._finish(solution, data)

    def _say(self, message: str) -> None:
        if self.verbose:
            print(f"[{type(self).__name__}] {message}", file=sys.stderr, flush=True)

    def _warn_unconverged(self, gaps: list[float]) -> None:
        if gaps:
            warnings.warn(
                f"{len(gaps)} fits along the path stopped at relative gaps of up to "
                f"{max(gaps):.1e}, above tol={self.tol:g}; raise max_iter",
                ConvergenceWarning,
                stacklevel=3,
            )


@dataclass(eq=False, repr=False, kw_only=True)
class FixedPenalty(Estimator):
    """An estimator whose penalty the caller gives."""

    warm_start: bool = False

    @abstractmethod
    def _penalty(self, data: Data) -> Penalty: ...

    def _stated_problem(self, data: Data, penalty: Penalty) -> Problem:
        return self._problem(data, penalty)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit the model. A sample weight acts as a number of repeats of its row."""
        warm = validation.as_flag(self.warm_start, "warm_start")
        data = self._begin_fit(X, y, sample_weight)
        penalty, layout = self._penalty(data), (self.n_features_in_, len(data.tasks), data.shared)
        last: tuple[Any, Any] = getattr(self, "_last", (None, None))
        start = last[1] if warm and last[0] == layout else None
        solution = solving.solve(
            self._stated_problem(data, penalty), self.tol, self.max_iter, start
        )
        self._last = layout, solution.coef
        self._store(self._finish(solution, data), penalty)
        if self.verbose:
            self._say(f"gap {solution.gap:.1e} after {solution.n_iter} steps")
        return self

    def path(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        alphas: Any = 50,
        alpha_min_ratio: float = 1e-2,
    ) -> Path:
        """Warm-started fits along a sequence of penalties; the estimator itself is unchanged.

        `alphas` holds the values, or their number: they then fall geometrically from the largest
        useful penalty to `alpha_min_ratio` times that. A dirty model keeps the ratio of its two.
        """
        model = clone(self)
        data = model._read(X, y, sample_weight)
        penalty = model._penalty(data)
        leading = next(level for level in penalty if math.isfinite(level))
        direction = tuple(level / leading for level in penalty)
        grid = model._grid(data, direction, alphas, alpha_min_ratio)
        rows, unconverged = [], []
        for alpha, fit in zip(grid, model._fits(data, direction, grid), strict=True):
            rows.append((fit.coef, fit.intercept, fit.solution.gap))
            unconverged += [] if fit.solution.converged else [fit.solution.gap]
            self._say(f"{len(rows)}/{grid.size} alpha {alpha:.4g} gap {fit.solution.gap:.1e}")
        self._warn_unconverged(unconverged)
        coefs, intercepts, gaps = map(np.array, zip(*rows, strict=True))
        return Path(grid, coefs, intercepts, gaps, model.feature_names_, not is_regressor(model))
