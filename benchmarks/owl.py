"""OWL with the squared loss, its path and its prox, against sortedl1 and SciPy."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression
from sklearn.model_selection import KFold

from benchmarks import data
from benchmarks.data import Data, Options
from benchmarks.race import Case, Entrant, Job
from dirtyowl import fast, reference
from dirtyowl.reference.solution import Array

SMALL = ((20, 50), (50, 100), (200, 2000))
LARGE = ((200, 20_000), (1000, 5000), (20_000, 200))
SWEEPS = ("cyclical", "permuted")  # sortedl1's two orders of coordinate descent


def data_sets(options: Options) -> Iterator[Data]:
    """Every shape at every correlation, then sparse and real data."""
    for n, p in SMALL if options.small else SMALL + LARGE:
        for correlation in data.CORRELATIONS:
            yield data.synthetic(options.seed, n, p, correlation)
    if not options.small:
        yield data.synthetic(options.seed, 10_000, 200_000, "sparse")
    yield from data.real(None if options.small else options.folder)


def _slope(weights: Array, sweep: str, tol: float, alpha: float = 1.0) -> Any:
    from sortedl1 import Slope

    return Slope(weights, alpha, fit_intercept=False, tol=tol, hybrid_cd_type=sweep)


def _fit(X: Any, y: Array, name: str, divisor: int) -> Case:
    weights = reference.bh_weights(X.shape[1])
    lam = reference.owl_dual_norm(X.T @ y, weights) / divisor
    alpha = lam / len(y)

    def function(tol: float) -> Array:
        return fast.solve(reference.OWLProblem(X, y, weights, lam), tol).coef

    def estimator(tol: float) -> Any:
        return fast.OWLRegressor(alpha, weights, fit_intercept=False, tol=tol).fit(X, y).coef_

    def peer(sweep: str, tol: float) -> Any:
        return _slope(weights, sweep, tol, alpha).fit(X, y).coef_

    return Case(
        f"{name}, 1/{divisor}",
        [Entrant("function", function), Entrant("estimator", estimator)],
        [Entrant(f"sortedl1 {sweep}", partial(peer, sweep)) for sweep in SWEEPS],
        reference.OWLProblem(X, y, weights, lam).gap,
        lambda: y @ X,
    )


def fits(options: Options) -> Iterator[Case]:
    for name, X, y in data_sets(options):
        for divisor in data.FRACTIONS:
            yield _fit(X, y, name, divisor)


def _grid(X: Any, y: Array, weights: Array) -> Array:
    """Thirty penalties in the estimators' scaling."""
    return reference.owl_dual_norm(X.T @ y, weights) / len(y) * np.geomspace(1, 1 / 50, 30)


def _our_path(X: Any, y: Array, weights: Array, alphas: Array, tol: float) -> Any:
    return [s.coef for s in fast.path(reference.OWLProblem(X, y, weights), len(y) * alphas, tol)]


def _peer_path(sweep: str, X: Any, y: Array, weights: Array, alphas: Array, tol: float) -> Any:
    whole = {"tol_dev_change": 0.0, "tol_dev_ratio": 1.0, "max_clusters": X.shape[1] + 1}
    return np.squeeze(_slope(weights, sweep, tol).path(X, y, alphas, **whole).coefs).T


def _worst_gap(X: Any, y: Array, weights: Array, alphas: Array, coefs: Any) -> float:
    pairs = zip(len(y) * alphas, coefs, strict=True)
    return max(reference.OWLProblem(X, y, weights, lam).gap(coef) for lam, coef in pairs)


def _path(name: str, X: Any, y: Array) -> Case:
    weights = reference.bh_weights(X.shape[1])
    given = X, y, weights, _grid(X, y, weights)

    def estimator(tol: float) -> Any:
        model = fast.OWLRegressor(weights=weights, fit_intercept=False, tol=tol)
        return model.path(X, y, alphas=given[3]).coefs

    ours = [Entrant("function", partial(_our_path, *given)), Entrant("estimator", estimator)]
    peers = [Entrant(f"sortedl1 {sweep}", partial(_peer_path, sweep, *given)) for sweep in SWEEPS]
    return Case(name, ours, peers, partial(_worst_gap, *given), lambda: y @ X)


def _cross_validation(name: str, X: Any, y: Array) -> Case:
    """The estimator does not show its folds' fits, so each side is judged by its first fold's path.

    sortedl1 runs its path on each fold, because its own `cv` does not keep a caller's weights.
    """
    weights = reference.bh_weights(X.shape[1])
    alphas, folds = _grid(X, y, weights), list(KFold(5).split(X))
    first = np.asfortranarray(X[folds[0][0]]), y[folds[0][0]], weights, alphas

    def estimator(tol: float) -> float:
        model = fast.OWLRegressorCV(weights, fit_intercept=False, alphas=alphas, cv=folds)
        model.set_params(tol=tol, cv_tol=tol).fit(X, y)
        return tol

    def peer(sweep: str, tol: float) -> Any:
        fits = [
            _peer_path(sweep, X.T.take(rows, 1).T, y[rows], weights, alphas, tol)
            for rows, _ in folds
        ]
        pairs = zip(fits, folds, strict=True)
        errors = sum(np.mean((fit @ X[rows].T - y[rows]) ** 2, 1) for fit, (_, rows) in pairs)
        _slope(weights, sweep, tol, alphas[np.argmin(errors)]).fit(X, y)
        return fits[0]

    ours = Entrant("estimator", estimator, gap=lambda t: _worst_gap(*first, _our_path(*first, t)))
    peers = [Entrant(f"sortedl1 {sweep}", partial(peer, sweep)) for sweep in SWEEPS]
    return Case(name, [ours], peers, partial(_worst_gap, *first))


def path_data(options: Options) -> Iterator[Data]:
    """Fewer sets than for single fits, as each costs the peer thirty solves."""
    shapes = [(50, 100)] if options.small else [(50, 100), (200, 2000), (5000, 200)]
    made = (data.synthetic(options.seed, *s, c) for s in shapes for c in data.CORRELATIONS)
    return chain(made, data.real(None))


def paths(options: Options) -> Iterator[Case]:
    return (_path(*one) for one in path_data(options))


def cross_validations(options: Options) -> Iterator[Case]:
    chosen = (one for one in path_data(options) if not one.name.endswith(("block", "factor")))
    return (_cross_validation(*one) for one in chosen)


def _scipy_prox(v: Array, weights: Array) -> Array:
    sizes = np.abs(v)
    order = np.argsort(sizes)[::-1]
    out = np.empty(v.size)
    out[order] = isotonic_regression(sizes[order] - weights, increasing=False).x
    return np.asarray(np.copysign(np.maximum(out, 0.0), v))


def _prox(v: Array, weights: Array, name: str) -> Case:
    ours = Entrant("function", lambda _: fast.prox(v, weights), [0.0])
    peer = Entrant("NumPy and SciPy", lambda _: _scipy_prox(v, weights), [0.0])
    return Case(name, [ours], [peer], reference.OWLProxProblem(v, weights).gap)


def proxes(options: Options) -> Iterator[Case]:
    rng = np.random.default_rng(options.seed)
    for p in (10**3, 10**4, 10**5, 10**6):
        v, weights = rng.standard_normal(p), reference.bh_weights(p)
        for divisor in data.FRACTIONS:
            scaled = weights * reference.owl_dual_norm(v, weights) / divisor
            yield _prox(v, scaled, f"p = {p}, 1/{divisor}")


JOBS = [
    Job("owl", "OWL, squared loss", "sortedl1", fits, 10, 2),
    Job("owl-path", "OWL path, 30 penalties", "sortedl1", paths, 5),
    Job("owl-cv", "OWL cross-validation, 5 folds", "sortedl1", cross_validations, 5),
    Job("owl-prox", "OWL prox", "NumPy's sort and SciPy's isotonic regression", proxes, 2),
]
