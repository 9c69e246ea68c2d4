"""Dirty regression, its multitask form and the quadratic dirty model, for the working-set loop."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dirtyowl.fast.continuation import path_terms, walk
from dirtyowl.fast.dirty_designs import GroupedDesign, TaskDesign
from dirtyowl.fast.dirty_penalty import Terms, levels_at
from dirtyowl.fast.dirty_quadratic import QuadraticDesign, QuadraticSolver
from dirtyowl.fast.dirty_regulariser import DirtyRegulariser
from dirtyowl.fast.kernels.dirty import uniform_norm
from dirtyowl.fast.kernels.squared import SquaredLoss
from dirtyowl.fast.solving import Settings, lam_max, solutions
from dirtyowl.fast.stationary import StationarySolver, TangentSteps
from dirtyowl.fast.trail import NEAR, Trail
from dirtyowl.fast.working_set import Certificate, WorkingSetSolver
from dirtyowl.reference import validation
from dirtyowl.reference.dirty_quadratic import QuadraticDirtyProblem
from dirtyowl.reference.dirty_regression import DirtyProblem, MultiTaskDirtyProblem
from dirtyowl.reference.solution import Array, DirtySolution

_Problem = DirtyProblem | MultiTaskDirtyProblem | QuadraticDirtyProblem
_LOSS = SquaredLoss()


class _Arranged:
    """A problem's data with its groups contiguous, and the way back to the caller's order."""

    def __init__(self, problem: _Problem) -> None:
        self.problem, self.shape = problem, problem.group_index.shape
        self.codes = problem.group_index.astype(np.int64).ravel()
        self.order = None
        if math.isinf(problem.lam2) and problem.eta is None:  # groups play no part
            self.codes[:] = 0
        elif (self.codes[1:] < self.codes[:-1]).any():
            self.order = np.argsort(self.codes, kind="stable")
            self.codes = self.codes[self.order]
        self.starts = np.append(0, np.cumsum(np.bincount(self.codes)))
        self.design: Any
        if isinstance(problem, MultiTaskDirtyProblem):
            self.design = TaskDesign(problem)
        elif isinstance(problem, DirtyProblem):
            self.design = GroupedDesign(problem, self.order)
        else:
            self.design = QuadraticDesign(problem, self.order)

    def regulariser(self, terms: Terms) -> DirtyRegulariser:
        return DirtyRegulariser(terms, self.codes, self.starts)

    def lam_max(self, slopes: Array) -> float:
        """The least level at which these slopes at zero leave it there."""
        norm = uniform_norm(self.starts, *levels_at(self.problem, 1.0), self.problem.a)
        return norm.dual_norm(slopes)

    def solver(self, start: Any) -> WorkingSetSolver[Any]:
        problem = self.problem
        if start is not None:
            start = validation.as_array(start, "start", len(self.shape))
            if start.shape != self.shape:
                raise ValueError(f"start has shape {start.shape}, but needs {self.shape}")
            start = start.ravel() if self.order is None else start[self.order]
        if isinstance(problem, QuadraticDirtyProblem):
            return QuadraticSolver(self.design, start, problem)
        if problem.convex and problem.radius is None:
            return WorkingSetSolver(self.design, start)
        return StationarySolver(self.design, start, TangentSteps)

    def restore(self, x: Array) -> Array:
        """A copy in the caller's order and shape, without negative zeros."""
        if self.order is None:
            return x.reshape(self.shape) + 0.0
        restored = np.empty(x.size)
        restored[self.order] = x + 0.0
        return restored


@solutions.register(DirtyProblem)
@solutions.register(MultiTaskDirtyProblem)
@solutions.register(QuadraticDirtyProblem)
def _path(
    problem: _Problem, lams: Sequence[float] | None, settings: Settings
) -> Iterator[DirtySolution]:
    tol, max_iter, start = settings
    goals, data = path_terms(problem, lams), _Arranged(problem)
    solver = data.solver(start)
    if problem.convex:
        trail = Trail(solver, _LOSS, tol, max_iter)
        for terms in goals:
            regulariser = data.regulariser(terms)
            ending = trail.solve(min(terms.lam1, terms.lam2), regulariser)
            yield _solution(data, solver, regulariser, *ending, settings)
        return

    def pass_through(terms: Terms, tol: float, most: int) -> int:
        return solver.pass_through(_LOSS, data.regulariser(terms), tol, most)

    top = last = 0.0
    if isinstance(solver, StationarySolver) and start is None:
        top = last = min(levels_at(problem, data.lam_max(solver.at_zero)))
    for terms in goals:
        regulariser, level = data.regulariser(terms), min(terms.lam1, terms.lam2)
        steps = walk(pass_through, terms, last / level, max_iter // 2)
        near = solver.coef.any() and (steps or 1 < last / level < NEAR)
        solve = solver.follow if near else solver.solve
        certificate, more = solve(_LOSS, regulariser, tol, max_iter - steps)
        last = min(level, top) if top else level
        yield _solution(data, solver, regulariser, certificate, steps + more, settings)


@lam_max.register(DirtyProblem)
@lam_max.register(MultiTaskDirtyProblem)
@lam_max.register(QuadraticDirtyProblem)
def _largest_lam(problem: _Problem) -> float:
    data = _Arranged(problem)
    level = data.lam_max(data.design.slopes(data.design.balance(data.design.y)))
    # A quadratic's objective is 0 there, so its relative gap forgives no rounding in the level.
    return level * (1 + 1e-14) if isinstance(problem, QuadraticDirtyProblem) else level


def _solution(
    data: _Arranged,
    solver: WorkingSetSolver[Any],
    regulariser: DirtyRegulariser,
    certificate: Certificate,
    steps: int,
    settings: Settings,
) -> DirtySolution:
    gap, group = max(certificate.gap, 0.0), np.empty(solver.coef.size)
    regulariser.penalty.split(solver.coef, group)
    if not isinstance(solver, QuadraticSolver):
        dual = data.design.dual(certificate.shrink * solver.u)
    elif solver.convex:
        dual, gap = solver.certified_dual(_LOSS, regulariser, certificate, settings.max_iter)
        dual = data.restore(dual)
    else:
        dual = data.restore(solver.coef)
    return DirtySolution(
        coef=data.restore(solver.coef),
        intercept=solver.intercept + 0.0,
        objective=certificate.objective,
        dual=dual,
        gap=gap,
        converged=gap <= settings.tol,
        n_iter=steps,
        sparse=data.restore(solver.coef - group),
        group=data.restore(group),
    )
