"""The absolute loss and the constrained programs, against CVXPY and against our squared loss."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from benchmarks import conic, data
from benchmarks.data import Data, Options
from benchmarks.race import Case, Entrant, Job
from dirtyowl import fast, reference
from dirtyowl.reference import ConstrainedOWLProblem, OWLProblem, Solution
from dirtyowl.reference.solution import Array

Program = OWLProblem | ConstrainedOWLProblem


def _programs(one: Data, divisor: int) -> Iterator[tuple[str, Program]]:
    weights = reference.bh_weights(one.X.shape[1])
    penalised = OWLProblem(one.X, one.y, weights, loss="absolute")
    yield "(3)", replace(penalised, lam=fast.lam_max(penalised) / divisor)
    for number, loss in (("(4)", "squared"), ("(5)", "absolute")):
        constrained = ConstrainedOWLProblem(one.X, one.y, weights, 0.0, loss)
        yield number, replace(constrained, eps=fast.lam_max(constrained) / divisor)


def _excess(problem: Program, exact: Solution, coef: Array) -> float:
    """The gap against a certified dual point; infeasibility counts as error of the same size."""
    if isinstance(problem, OWLProblem):
        return problem.gap(coef, exact.dual)
    bound = problem.objective(exact.coef) * (1 - problem.gap(exact.coef, exact.dual))
    return max(problem.violation(coef), 1 - bound / reference.owl_norm(coef, problem.weights))


def _ours(one: Data, problem: Program, name: str = "function") -> Entrant:
    return Entrant(name, lambda tol: fast.solve(replace(problem, X=one.X), tol).coef)


def _problems(options: Options, p: int) -> Iterator[tuple[str, Data, Program]]:
    correlations = ("chained",) if options.small else ("independent", "chained", "factor")
    for correlation, divisor in product(correlations, data.FRACTIONS):
        one = data.synthetic(options.seed, 200, p, correlation)
        for number, problem in _programs(one, divisor):
            yield f"{number} {one.name}, 1/{divisor}", one, problem


def against_cvxpy(options: Options) -> Iterator[Case]:
    for name, one, problem in _problems(options, 400):
        gap = partial(_excess, problem, fast.solve(problem))
        yield Case(name, [_ours(one, problem)], [conic.owl(problem)], gap)


def _as_sparse_as(exact: Solution, problem: Program) -> OWLProblem:
    """The squared-loss problem whose count of non-zeros comes nearest to that of `exact`."""
    squared = OWLProblem(problem.X, problem.y, problem.weights)
    lams = fast.lam_max(squared) * np.geomspace(0.9, 0.005, 25)
    counts = np.array([np.count_nonzero(s.coef) for s in fast.path(squared, lams, 1e-4)])
    return replace(squared, lam=lams[np.abs(counts - np.count_nonzero(exact.coef)).argmin()])


def against_squared(options: Options) -> Iterator[Case]:
    for name, one, problem in _problems(options, 5000):
        squared = _as_sparse_as(exact := fast.solve(problem), problem)
        peer = _ours(one, squared, "squared loss")._replace(gap=squared.gap)
        yield Case(name, [_ours(one, problem)], [peer], partial(_excess, problem, exact))


JOBS = [
    Job("owl-conic", "programs (3), (4), (5) at 200x400", "CVXPY", against_cvxpy, 100),
    Job("owl-wide", "the same at 200x5000", "our squared loss", against_squared, 0.1),
]
