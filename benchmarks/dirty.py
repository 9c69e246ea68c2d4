"""Multitask dirty regression against mutar and CVXPY, and its non-convex paths."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from benchmarks import conic, data
from benchmarks.data import Options
from benchmarks.race import Case, Entrant, Job
from dirtyowl import fast
from dirtyowl.reference import MultiTaskDirtyProblem
from dirtyowl.reference.solution import Array

PAPER = (10, 80, 260)  # tasks, rows and columns in Figure 3 of Yang and Lozano


def _problem(
    seed: int, shape: tuple[int, int, int], correlation: str, a: float, divisor: float
) -> tuple[str, Array, MultiTaskDirtyProblem]:
    """The designs are returned too, as the writable array that each timed call validates."""
    Xs, ys = data.tasks(seed, *shape, correlation)
    problem = MultiTaskDirtyProblem(Xs, ys, 1.0, data.middle_ratio(len(Xs), a), a)
    lam = fast.lam_max(problem) / divisor
    name = f"{shape[0]} tasks of {shape[1]}x{shape[2]} {correlation}, a = {a:g}, 1/{divisor}"
    return name, Xs, replace(problem, lam1=lam, lam2=lam * problem.lam2)


def _ours(Xs: Array, problem: MultiTaskDirtyProblem) -> list[Entrant]:
    def estimator(tol: float) -> Any:
        levels = problem.lam1, problem.lam2, problem.a
        model = fast.MultiTaskDirtyRegressor(*levels, fit_intercept=False, tol=tol)
        return model.fit(Xs, problem.ys).coef_.T

    function = Entrant("function", lambda tol: fast.solve(replace(problem, Xs=Xs), tol).coef)
    return [function, Entrant("estimator", estimator)]


def _mutar(Xs: Array, problem: MultiTaskDirtyProblem, tol: float) -> Any:
    from mutar import DirtyModel

    model = DirtyModel(problem.lam2, problem.lam1, fit_intercept=False, tol=tol, max_iter=100_000)
    return model.fit(Xs, np.array(problem.ys)).coef_


def against_mutar(options: Options) -> Iterator[Case]:
    cases = list(product([(3, 20, 50), PAPER], data.CORRELATIONS, data.FRACTIONS))
    if not options.small:
        cases += product([(4, 1000, 100), (10, 200, 3000)], ["independent"], data.FRACTIONS)
    for shape, correlation, divisor in cases:
        name, Xs, problem = _problem(options.seed, shape, correlation, 2, divisor)
        peer = Entrant("mutar", partial(_mutar, Xs, problem))
        yield Case(name, _ours(Xs, problem), [peer], problem.gap)


def against_cvxpy(options: Options) -> Iterator[Case]:
    correlations = ["chained"] if options.small else ["independent", "chained"]
    for correlation, a, divisor in product(correlations, (2, math.inf), data.FRACTIONS):
        name, Xs, problem = _problem(options.seed, PAPER, correlation, a, divisor)
        gap = partial(problem.gap, dual=fast.solve(problem).dual)
        yield Case(name, _ours(Xs, problem), [conic.dirty_regression(problem)], gap)


def _path(name: str, problem: MultiTaskDirtyProblem) -> Entrant:
    factors = np.geomspace(1, 1 / 50, 30)

    def worst_gap(coefs: list[Array]) -> float:
        return max(
            replace(problem, lam1=factor * problem.lam1, lam2=factor * problem.lam2).gap(coef)
            for factor, coef in zip(factors, coefs, strict=True)
        )

    def run(tol: float) -> list[Array]:
        return [solution.coef for solution in fast.path(problem, factors * problem.lam1, tol)]

    return Entrant(name, run, gap=worst_gap)


def folded_paths(options: Options) -> Iterator[Case]:
    correlations = ["chained"] if options.small else data.CORRELATIONS
    for correlation, a, penalty in product(correlations, (2, math.inf), ("scad", "mcp")):
        name, _, convex = _problem(options.seed, PAPER, correlation, a, 1)
        ours, peer = _path("function", replace(convex, penalty=penalty)), _path("l1", convex)
        yield Case(f"{name.removesuffix(', 1/1')}, {penalty}", [ours], [peer], convex.gap)


JOBS = [
    Job("dirty", "multitask dirty, a = 2", "mutar", against_mutar, 10, 3),
    Job("dirty-conic", "dirty, 10 tasks of 80x260", "CVXPY", against_cvxpy, 200),
    Job("dirty-folded", "SCAD and MCP dirty paths", "our convex path", folded_paths, 0.5),
]
