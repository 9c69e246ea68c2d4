"""The lasso, the group lasso, MCP and SCAD, as limits of the dirty model, against their experts."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from benchmarks import data
from benchmarks.data import Data, Options
from benchmarks.race import Case, Entrant, Job
from dirtyowl import fast
from dirtyowl.reference import DirtyProblem

GROUP = 5  # adjacent columns


def _peers(limit: str, alpha: float) -> dict[str, Callable[..., Any]]:
    """Each builds an estimator from a tolerance."""
    import celer
    import skglm

    patient = {"fit_intercept": False, "max_iter": 1000}

    def scad(tol: float) -> Any:
        parts = skglm.datafits.Quadratic(), skglm.penalties.SCAD(alpha, 3.7)
        solver = skglm.solvers.AndersonCD(tol=tol, **patient)
        return skglm.GeneralizedLinearEstimator(*parts, solver)

    if limit == "SCAD":
        return {"skglm": scad}
    if limit == "MCP":
        return {"skglm": partial(skglm.MCPRegression, alpha, 3.0, **patient)}
    name, groups = ("Lasso", ()) if limit == "lasso" else ("GroupLasso", (GROUP,))
    return {
        library.__name__: partial(getattr(library, name), *groups, alpha, **patient)
        for library in (skglm, celer)
    }


def _case(limit: str, one: Data, divisor: int) -> Case:
    (name, X, y), penalty = one, {"MCP": "mcp", "SCAD": "scad"}.get(limit, "l1")
    levels = (math.inf, 1.0) if limit == "group lasso" else (1.0, math.inf)
    unit = DirtyProblem(X, y, np.arange(X.shape[1]) // GROUP, *levels, penalty=penalty)
    alpha = fast.lam_max(unit) / divisor
    problem = replace(unit, lam1=alpha * unit.lam1, lam2=alpha * unit.lam2)
    given = problem.lam1, problem.lam2, problem.groups, 2, penalty, False

    def fitted(name: str, build: Callable[..., Any]) -> Entrant:
        return Entrant(name, lambda tol: np.ravel(build(tol=tol).fit(X, y).coef_))

    function = Entrant("function", lambda tol: fast.solve(replace(problem, X=X), tol).coef)
    ours = [function, fitted("estimator", partial(fast.DirtyRegressor, *given))]
    peers = [fitted(*peer) for peer in _peers(limit, alpha).items()]
    return Case(f"{name}, 1/{divisor}", ours, peers, problem.gap, lambda: y @ X)


def fits(limit: str, options: Options) -> Iterator[Case]:
    shapes = [(50, 100), (200, 2000)]
    shapes += [] if options.small else [(200, 20_000), (1000, 5000), (20_000, 200)]
    kinds = list(
        product(shapes, ["independent", "chained"] if options.small else data.CORRELATIONS)
    )
    # SCAD and MCP need columns with a mean square near 1, and both peers' sparse group lassos
    # take many seconds for each of their runs.
    kinds += [] if options.small or limit != "lasso" else [((10_000, 200_000), "sparse")]
    for shape, correlation in kinds:
        one = data.synthetic(options.seed, *shape, correlation)
        for divisor in data.FRACTIONS:
            yield _case(limit, one, divisor)


JOBS = [
    Job(f"limit-{limit.split()[0].lower()}", limit, "skglm, celer", partial(fits, limit), 2)
    for limit in ("lasso", "group lasso", "MCP", "SCAD")
]
