"""The four OWL programs, stated for the working-set loop."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from dirtyowl.fast.design import Design
from dirtyowl.fast.feasibility import solve_constrained
from dirtyowl.fast.kernels.absolute import AbsoluteBall, AbsoluteLoss
from dirtyowl.fast.kernels.interfaces import Loss
from dirtyowl.fast.kernels.owl import OWL
from dirtyowl.fast.kernels.squared import SquaredBall, SquaredLoss
from dirtyowl.fast.owl_regulariser import OWLRegulariser
from dirtyowl.fast.solving import MAX_ITER, Settings, lam_max, solutions
from dirtyowl.fast.trail import Trail
from dirtyowl.fast.working_set import Certificate, WorkingSetSolver, steepest
from dirtyowl.reference import validation
from dirtyowl.reference.owl_problems import ConstrainedOWLProblem, OWLProblem, OWLRegression
from dirtyowl.reference.solution import Solution

_LOSSES: dict[str, Loss] = {"squared": SquaredLoss(), "absolute": AbsoluteLoss()}
_BALLS: dict[str, type[SquaredBall | AbsoluteBall]] = {
    "squared": SquaredBall,
    "absolute": AbsoluteBall,
}
_ORDERS = {"squared": 2, "absolute": 1}  # each loss is a power of the norm of this order


@solutions.register(OWLProblem)
def _penalised(
    problem: OWLProblem, lams: Sequence[float] | None, settings: Settings
) -> Iterator[Solution]:
    lams = [validation.as_positive(lam, "lam") for lam in lams or [problem.lam]]
    solver = _solver(problem, settings)
    trail = Trail(solver, _LOSSES[problem.loss], settings.tol, settings.max_iter)
    for lam in lams:
        ending = trail.solve(lam, OWLRegulariser(OWL(lam * problem.weights)))
        yield _solution(solver, *ending, settings.tol)


@solutions.register(ConstrainedOWLProblem)
def _constrained(
    problem: ConstrainedOWLProblem, lams: Sequence[float] | None, settings: Settings
) -> Iterator[Solution]:
    levels = [validation.as_positive(eps, "eps", zero=True) for eps in lams or [problem.eps]]
    solver, order = _solver(problem, settings), _ORDERS[problem.loss]
    regulariser = OWLRegulariser(OWL(problem.weights.copy()))
    unit = float(np.linalg.norm(solver.design.row_scale, order))
    size = float(np.linalg.norm(solver.design.y, order)) or 1.0
    for eps in levels:
        ball = _BALLS[problem.loss](eps * unit, size)
        ending = solve_constrained(solver, ball, regulariser, settings, unit)
        yield _solution(solver, *ending, settings.tol)


@lam_max.register(OWLProblem)
def _largest_lam(problem: OWLProblem) -> float:
    design, loss = _design(problem), _LOSSES[problem.loss]
    penalty, u = OWL(problem.weights.copy()), steepest(loss, design.y, design.free)
    if not math.isfinite(loss.curvature()):
        at_kink = (design.y == 0) & (design.row_scale > 0)
        if np.count_nonzero(at_kink) > (design.free.size > 0):
            return _steepest_ratio(design, penalty, penalty.dual_norm(design.slopes(u)))
    return penalty.dual_norm(design.slopes(design.balance(u)))


@lam_max.register(ConstrainedOWLProblem)
def _largest_eps(problem: ConstrainedOWLProblem) -> float:
    design, order = _design(problem), _ORDERS[problem.loss]
    return float(np.linalg.norm(design.y, order) / np.linalg.norm(design.row_scale, order))


def _steepest_ratio(design: Design, penalty: OWL, upper: float) -> float:
    """The greatest fall of the absolute loss per unit of penalty, where its slope is not unique.

    Each non-zero solution gives a lower bound, and solving at that bound raises it (Dinkelbach).
    """
    loss, lam, ratio = AbsoluteLoss(), upper / 2, 0.0
    while lam > 1e-9 * upper:
        solver = WorkingSetSolver(design, None)
        solver.solve(loss, OWLRegulariser(OWL(lam * penalty.weights)), 1e-11, MAX_ITER)
        fall = loss.value(design.y) - loss.value(solver.residual)
        found = solver.coef.any() and fall > 1e-12 * loss.value(design.y)
        better = fall / penalty.value(solver.coef) if found else 0.0
        if ratio and better <= ratio * (1 + 1e-12):
            break
        ratio = better
        lam = ratio or lam / 8
    return ratio


def _design(problem: OWLRegression) -> Design:
    weight, order = problem.sample_weight, _ORDERS[problem.loss]
    row_scale = None if weight is None else weight ** (1 / order)
    return Design(problem.X, problem.y, row_scale, problem.fit_intercept, order != 2)


def _solver(problem: OWLRegression, settings: Settings) -> WorkingSetSolver[Design]:
    start = None
    if settings.start is not None:
        start = validation.as_vector(settings.start, "start", problem.weights.size, "column of X")
    return WorkingSetSolver(_design(problem), start)


def _solution(
    solver: WorkingSetSolver[Design], certificate: Certificate, steps: int, tol: float
) -> Solution:
    feasible = certificate.meets(math.inf)
    return Solution(
        coef=solver.coef + 0.0,  # a copy, without negative zeros
        intercept=solver.intercept,
        objective=certificate.objective if feasible else math.inf,
        dual=certificate.shrink * solver.design.row_scale * solver.u,
        gap=max(certificate.gap, 0.0) if feasible else math.inf,
        converged=certificate.meets(tol),
        n_iter=steps,
    )
