"""OWL regression (SLOPE, OSCAR) in scikit-learn's scaling."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from dirtyowl.fast import solving
from dirtyowl.fast.estimators import relaxed, text
from dirtyowl.fast.estimators.base import FixedPenalty, Penalty
from dirtyowl.fast.estimators.crossval import CrossValidated
from dirtyowl.fast.estimators.data import Data, frozen
from dirtyowl.fast.estimators.regressor import Regressor
from dirtyowl.fast.estimators.ties import Ties, find_ties
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.fast.operators import clusters
from dirtyowl.reference import validation
from dirtyowl.reference import weights as sequences
from dirtyowl.reference.owl_problems import ConstrainedOWLProblem, OWLProblem
from dirtyowl.reference.problem import Problem
from dirtyowl.reference.solution import Array
from dirtyowl.reference.validation import Matrix


class NamedCluster(NamedTuple):
    """Features that share one magnitude: ``coef_[members] == magnitude * signs``."""

    magnitude: float
    members: Indices
    signs: Indices
    names: list[str]


@dataclass(eq=False, repr=False)
class _OWL(Regressor):
    weights: Any = "bh"
    loss: str = "squared"
    fit_intercept: bool = True
    q: float = field(default=0.1, kw_only=True)
    theta1: float = field(default=1.0, kw_only=True)
    theta2: float = field(default=0.5, kw_only=True)

    @property
    def clusters_(self) -> list[NamedCluster]:
        """The non-zero coefficients that tie in magnitude, largest first."""
        check_is_fitted(self)
        names = self.feature_names_
        return [
            NamedCluster(*cluster, [names[j] for j in cluster.members])
            for cluster in clusters(self.coef_)
        ]

    def summary(self) -> str:
        """The clusters as a table."""
        rows = []
        for magnitude, members, signs, names in self.clusters_:
            signed = [
                f"{'+' if s > 0 else '-'}{name}" for s, name in zip(signs, names, strict=True)
            ]
            rows.append((magnitude, members.size, text.listing(signed)))
        head = f"{np.count_nonzero(self.coef_)} of {self.coef_.size} features, {len(rows)} clusters"
        return f"{head}\n{text.table(['magnitude', 'size', 'members'], rows)}"

    def ties(self, X: Any, y: Any, sample_weight: Any = None, *, features: Any = None) -> Ties:
        """The pairs of features that are certain to tie on these data, at this model's alpha.

        `features`, by name or position, limits the comparison. The estimator is unchanged.
        """
        alpha, model = self._alpha(), clone(self)
        problem = model._problem(model._read(X, y, sample_weight), (alpha,))
        names = model.feature_names_
        chosen = np.arange(len(names)) if features is None else _positions(features, names)
        solution = solving.solve(problem, min(self.tol, solving.TOL), self.max_iter)
        return find_ties(problem, solution, chosen, names)

    def _alpha(self) -> float:
        check_is_fitted(self)
        return float(self.alpha_)

    def _weights(self, data: Data) -> Any:
        if not isinstance(self.weights, str):
            return self.weights
        p = self.n_features_in_
        kind = validation.as_choice(self.weights, "weights", ("bh", "gaussian", "oscar", "lasso"))
        if kind == "oscar":
            theta1 = validation.as_positive(self.theta1, "theta1", zero=True)
            theta2 = validation.as_positive(self.theta2, "theta2", zero=True)
            return sequences.oscar_weights(p, theta1, theta2)
        if kind == "gaussian":
            return sequences.gaussian_weights(p, data.tasks[0].n, self.q)
        return _bh(p, validation.as_positive(self.q, "q")) if kind == "bh" else np.ones(p)

    def _problem(self, data: Data, penalty: Penalty) -> OWLProblem:
        (task,) = data.tasks
        lam, weights = penalty[0] * task.n, self._weights(data)
        return OWLProblem(task.X, task.y, weights, lam, self.loss, self.fit_intercept, task.weight)

    def _lam_per_alpha(self, data: Data) -> float:
        return data.tasks[0].n

    def _loss(self) -> str:
        return self.loss

    def _pattern(self, coef: Array) -> Matrix:
        return relaxed.cluster_pattern(coef)


@dataclass(eq=False, repr=False)
class _GivenAlpha(FixedPenalty):
    """Apart from `OWLRegressor` so that alpha comes first in its constructor."""

    alpha: float = 1.0

    def _penalty(self, data: Data) -> Penalty:
        return (validation.as_positive(self.alpha, "alpha"),)


@dataclass(eq=False, repr=False)
class OWLRegressor(_OWL, _GivenAlpha):
    """Minimise ||y - X b - c||^2 / (2 n) + alpha sum_i weights[i] |b|_(i), largest first.

    Parameters
    ----------
    alpha : float
    weights : {"bh", "gaussian", "oscar", "lasso"} or array
        "bh" and "gaussian" aim at the false discovery rate `q`; "oscar" is
        ``theta1 + theta2 (p - i)``.
    loss : {"squared", "absolute"}
        The absolute loss is ||y - X b - c||_1 / n.
    fit_intercept : bool
        Whether c is fitted. It is never penalised.
    noise_level : float, optional
        In place of `alpha`: minimise the norm of b while the root mean square of the residual
        (for the absolute loss, its mean magnitude) is at most this.
    relax : float
        The share of the way, from 0 to 1, to the unpenalised refit on the selected clusters.
    tol, max_iter
        As in `solve`.
    warm_start : bool
        Whether a fit starts from the one before.

    Attributes
    ----------
    coef_, intercept_, n_iter_
    clusters_ : list of NamedCluster
    dual_gap_ : float
        The relative duality gap.
    """

    noise_level: float | None = field(default=None, kw_only=True)

    def _stated_problem(self, data: Data, penalty: Penalty) -> Problem:
        if self.noise_level is None:
            return self._problem(data, penalty)
        eps = validation.as_positive(self.noise_level, "noise_level", zero=True)
        ((X, y, weight),), weights = data.tasks, self._weights(data)
        return ConstrainedOWLProblem(X, y, weights, eps, self.loss, self.fit_intercept, weight)

    def _alpha(self) -> float:
        if self.noise_level is not None:
            raise ValueError(
                "the tie thresholds are values of alpha, so they need noise_level=None"
            )
        return validation.as_positive(self.alpha, "alpha")


@dataclass(eq=False, repr=False, kw_only=True)
class OWLRegressorCV(_OWL, CrossValidated):
    """`OWLRegressor` with alpha chosen by cross-validation; see `CrossValidated` for the options.

    Attributes
    ----------
    alpha_ : float
    alphas_ : (n_alphas,) ndarray
        The values that were tried, largest first.
    mse_path_, loss_path_ : (n_alphas, n_folds) ndarray
        The held-out mean squared error, and the error that selects: the same, or for the
        absolute loss the mean absolute error.
    """

    def _directions(self, data: Data) -> list[Penalty]:
        return [(1.0,)]

    def _store_search(
        self, directions: list[Penalty], alphas: Array, errors: dict[str, Array], chosen: Penalty
    ) -> None:
        (self.alpha_,), self.alphas_ = chosen, alphas[0]
        self.loss_path_, self.mse_path_ = errors["loss"][0], errors["mse"][0]


@lru_cache(maxsize=4)
def _bh(p: int, q: float) -> Any:
    return frozen(sequences.bh_weights(p, q))


def _positions(features: Any, names: list[str]) -> Indices:
    known: dict[Any, int] = {key: j for j, name in enumerate(names) for key in (j, name)}
    unknown = [each for each in features if each not in known or isinstance(each, bool | np.bool_)]
    if unknown:
        raise ValueError(f"features must be names or positions of X, got {text.listing(unknown)}")
    return np.unique(np.array([known[each] for each in features], np.int64))
