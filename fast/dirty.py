"""Dirty regression, its multitask form and the quadratic dirty model, for the working-set loop."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dirtyowl.fast.dirty_designs import GroupedDesign, TaskDesign
from dirtyowl.fast.dirty_penalty import levels_at, terms_of
from dirtyowl.fast.dirty_quadratic import QuadraticDesign, QuadraticSolver
from dirtyowl.fast.dirty_regulariser import DirtyRegulariser
from dirtyowl.fast.kernels.dirty import uniform_norm
from dirtyowl.fast.kernels.squared import SquaredLoss
from dirtyowl.fast.solving import Settings, lam_max, solutions
from dirtyowl.fast.stationary import DirtySteps, StationarySolver, TangentSteps
from dirtyowl.fast.working_set import Certificate, WorkingSetSolver
from dirtyowl.reference import validation
from dirtyowl.reference.dirty_quadratic import QuadraticDirtyProblem
from dirtyowl.reference.dirty_regression import DirtyProblem, MultiTaskDirtyProblem
from dirtyowl.reference.solution import Array, DirtySolution

_Problem = DirtyProblem | MultiTaskDirtyProblem | QuadraticDirtyProblem
_LOSS = SquaredLoss()
_STRIDE = 0.75  # the most by which a non-convex problem's penalty falls from one solve to the next
_PASSING_TOL, _PASSING_STEPS = 1e-2, 500  # for the solves on the way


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

    def regulariser(self, lam1: float, lam2: float) -> DirtyRegulariser:
        return DirtyRegulariser(terms_of(self.problem, lam1, lam2), self.codes, self.starts)

    def lam_max(self) -> float:
        norm = uniform_norm(self.starts, *levels_at(self.problem, 1.0), self.problem.a)
        return norm.dual_norm(self.design.slopes(self.design.balance(self.design.y)))

    def solver(self, start: Any) -> WorkingSetSolver:
        problem = self.problem
        if start is not None:
            start = validation.as_array(start, "start", len(self.shape))
            if start.shape != self.shape:
                raise ValueError(f"start has shape {start.shape}, but needs {self.shape}")
            start = start.ravel() if self.order is None else start[self.order]
        if isinstance(problem, QuadraticDirtyProblem):
            return QuadraticSolver(self.design, start, problem)
        if problem.convex and problem.radius is None:
            return WorkingSetSolver(self.design, start, DirtySteps)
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
    levels = [(problem.lam1, problem.lam2)]
    if lams is not None:
        levels = [levels_at(problem, validation.as_positive(lam, "lam")) for lam in lams]
    data = _Arranged(problem)
    solver = data.solver(settings.start)
    walks = not problem.convex and settings.start is None
    last = min(levels_at(problem, data.lam_max())) if walks else 0.0
    for level in levels:
        regulariser, steps = data.regulariser(*level), 0
        if not problem.convex:
            steps = _walk(solver, regulariser, last / min(level), settings.max_iter // 2)
        certificate, more = solver.solve(
            _LOSS, regulariser, settings.tol, settings.max_iter - steps
        )
        last = min(level) if solver.coef.any() or not walks else min(last, min(level))
        yield _solution(data, solver, regulariser, certificate, steps + more, settings)


@lam_max.register(DirtyProblem)
@lam_max.register(MultiTaskDirtyProblem)
@lam_max.register(QuadraticDirtyProblem)
def _largest_lam(problem: _Problem) -> float:
    return _Arranged(problem).lam_max()


def _walk(solver: WorkingSetSolver, goal: DirtyRegulariser, factor: float, most: int) -> int:
    """Solve roughly at levels from `factor` times the goal's down towards it; count the steps."""
    stops = math.ceil(math.log(max(factor, 1.0)) / -math.log(_STRIDE))
    terms, steps = goal.terms, 0
    for stop in range(stops - 1, 0, -1):
        if steps >= most:
            break
        excess = factor ** (stop / stops)
        passing = terms._replace(lam1=excess * terms.lam1, lam2=excess * terms.lam2)
        regulariser = DirtyRegulariser(passing, goal.codes, goal.starts)
        steps += solver.solve(_LOSS, regulariser, _PASSING_TOL, min(_PASSING_STEPS, most - steps))[
            1
        ]
    return steps


def _solution(
    data: _Arranged,
    solver: WorkingSetSolver,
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
