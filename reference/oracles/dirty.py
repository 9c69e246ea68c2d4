"""The oracle for every convex dirty program."""

from collections.abc import Iterator
from typing import Any

import cvxpy as cp
import numpy as np

from dirtyowl.reference.dirty_base import DirtyModel
from dirtyowl.reference.linalg import ROUNDING
from dirtyowl.reference.oracles.boundedness import require_bounded
from dirtyowl.reference.oracles.certify import SETTINGS, Candidate, best_of, run
from dirtyowl.reference.oracles.dirty_epigraph import FORMS, dirty_epigraph
from dirtyowl.reference.oracles.dirty_polish import polished
from dirtyowl.reference.oracles.smooth import Smooth, smooth_part
from dirtyowl.reference.solution import Array, DirtySolution


def solve_convex(problem: DirtyModel, form: str | None) -> DirtySolution:
    """Solve in the given form; with none, the second form is tried if the first fails."""
    smooth = smooth_part(problem)
    pull = problem.loss_gradient(smooth.start[smooth.variable_of])[problem.group_index >= 0]
    if problem.regulariser.dual_norm(pull) <= 1 + 8 * ROUNDING:
        return as_solution(problem, best_of([[judge(smooth, smooth.start, True, 0)]]))
    require_bounded(smooth)
    return as_solution(problem, best_of(_rounds(smooth, [form] if form else list(FORMS))))


def judge(smooth: Smooth, x: Array, is_polished: bool, n_iter: int) -> Candidate:
    """What the problem's own certificate says of x."""
    problem, coef = smooth.model, x[smooth.variable_of] + 0.0
    if not np.isfinite(problem.objective(coef)):
        return Candidate(coef, None, np.inf, 0.0, is_polished, n_iter)
    error = problem.gap(coef)
    if problem.radius:  # the gap forgives a slight violation, which would let a wrong face pass
        error = max(error, problem.side_norm.value(x[smooth.penalised]) / problem.radius - 1)
    return Candidate(coef, problem.dual_point(coef), error, smooth.noise(x), is_polished, n_iter)


def candidates(smooth: Smooth, x: Array, n_iter: int) -> Iterator[Candidate]:
    """Each polished version of x, then x itself."""
    for each in polished(smooth, x):
        yield judge(smooth, each, True, n_iter)
    yield judge(smooth, x, False, n_iter)


def as_solution(problem: DirtyModel, best: Candidate) -> DirtySolution:
    """Add the intercept, the objective and the split."""
    coef, dual = best.coef, best.dual
    intercept, objective = problem.intercept(coef), problem.objective(coef)
    gap = problem.gap(coef, dual)
    return DirtySolution(
        coef, intercept, objective, dual, gap, True, best.n_iter, *problem.split(coef)
    )


def _rounds(smooth: Smooth, forms: list[str]) -> Iterator[Iterator[Candidate]]:
    problem, x = smooth.model, cp.Variable(smooth.size)
    theta, loss = x[smooth.penalised], smooth.expression(x)
    weight = smooth.unit / smooth.loss_unit
    level = min(weight * min(problem.lam1, problem.lam2), 1.0)
    # With a small lam the optimum is of the order of lam if y can be fitted, and of 1 if not.
    for settings, scale in zip(SETTINGS, [level**0.5, level, 1.0], strict=True):
        for form in forms:
            penalty, constraints = dirty_epigraph(theta, problem.regulariser, weight, form)
            program = cp.Problem(
                cp.Minimize((loss + penalty) / scale), constraints + _ball(smooth, theta, form)
            )
            if run(program, settings):
                yield candidates(smooth, x.value * smooth.unit, program.solver_stats.num_iters)


def _ball(smooth: Smooth, theta: Any, form: str) -> list[Any]:
    problem = smooth.model
    if problem.radius is None:
        return []
    size, cones = dirty_epigraph(theta, problem.side_norm, smooth.unit / problem.radius, form)
    return [size <= 1, *cones]
