"""OWL with the squared loss, its path and its prox, against sortedl1 and SciPy."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression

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


def _path(name: str, X: Any, y: Array) -> Case:
    weights = reference.bh_weights(X.shape[1])
    lams = reference.owl_dual_norm(X.T @ y, weights) * np.geomspace(1, 1 / 50, 30)
    problem = reference.OWLProblem(X, y, weights)

    def function(tol: float) -> list[Array]:
        return [s.coef for s in fast.path(reference.OWLProblem(X, y, weights), lams, tol)]

    def peer(sweep: str, tol: float) -> Any:
        whole = {"tol_dev_change": 0.0, "tol_dev_ratio": 1.0, "max_clusters": X.shape[1] + 1}
        return np.squeeze(_slope(weights, sweep, tol).path(X, y, lams / len(y), **whole).coefs).T

    def worst_gap(coefs: Any) -> float:
        pairs = zip(lams, coefs, strict=True)
        return max(reference.OWLProblem(problem.X, y, weights, lam).gap(x) for lam, x in pairs)

    peers = [Entrant(f"sortedl1 {sweep}", partial(peer, sweep)) for sweep in SWEEPS]
    return Case(name, [Entrant("function", function)], peers, worst_gap, lambda: y @ X)


def path_data(options: Options) -> Iterator[Data]:
    """Fewer sets than for single fits, as each costs the peer thirty solves."""
    shapes = [(50, 100)] if options.small else [(50, 100), (200, 2000), (5000, 200)]
    made = (data.synthetic(options.seed, *s, c) for s in shapes for c in data.CORRELATIONS)
    return chain(made, data.real(None))


def paths(options: Options) -> Iterator[Case]:
    return (_path(*one) for one in path_data(options))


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
    Job("owl-prox", "OWL prox", "NumPy's sort and SciPy's isotonic regression", proxes, 2),
]
