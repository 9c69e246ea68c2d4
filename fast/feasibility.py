"""Constraints that are out of reach, or only just within it."""

import copy
import math

import numpy as np

from dirtyowl.fast.design import Design
from dirtyowl.fast.kernels.absolute import AbsoluteBall, AbsoluteLoss
from dirtyowl.fast.kernels.dense import DenseBlock
from dirtyowl.fast.kernels.interfaces import Block
from dirtyowl.fast.kernels.owl import OWL
from dirtyowl.fast.kernels.squared import SquaredBall
from dirtyowl.fast.owl_regulariser import OWLRegulariser
from dirtyowl.fast.solving import MAX_ITER, Settings
from dirtyowl.fast.working_set import FEASIBLE, Certificate, Regulariser, WorkingSetSolver
from dirtyowl.reference.errors import InfeasibleError
from dirtyowl.reference.solution import Array

_UNSUSPICIOUS_STEPS = 3000


def solve_constrained(
    solver: WorkingSetSolver[Design],
    ball: SquaredBall | AbsoluteBall,
    regulariser: Regulariser,
    settings: Settings,
    unit: float,
) -> tuple[Certificate, int]:
    """Solve for a ball of radius eps * unit.

    The least residual costs more to find than most solutions do, so only a slow solve asks for it.
    """
    tol, max_iter = settings.tol, settings.max_iter
    certificate, steps = solver.solve(ball, regulariser, tol, min(max_iter, _UNSUSPICIOUS_STEPS))
    # Next to the least residual, the dual point is huge and so is the effect of any violation.
    lever = math.sqrt(solver.u @ solver.u) * ball.size
    touchy = isinstance(ball, SquaredBall) and ball.radius and lever > 1e4 * certificate.objective
    if certificate.meets(tol) and not (touchy and solver.coef.any()):
        return certificate, steps
    floor = _least_residual(solver.design, ball)
    if ball.violation(floor) > FEASIBLE:
        least = (ball.radius + ball.violation(floor) * ball.size) / unit
        raise InfeasibleError(
            f"eps={ball.radius / unit:.9g} is infeasible: no coefficients reach less than "
            f"{least:.9g}"
        )
    if steps == max_iter:
        return certificate, steps
    if isinstance(ball, SquaredBall) and floor @ floor > (FEASIBLE * ball.size) ** 2:
        more = _solve_within_range(solver, ball, regulariser, floor, tol, max_iter - steps)
        return solver.certify(ball, regulariser), steps + more
    again = solver.resume if steps >= _UNSUSPICIOUS_STEPS else solver.solve  # or else it stalled
    certificate, more = again(ball, regulariser, tol, max_iter - steps)
    return certificate, steps + more


def _solve_within_range(
    solver: WorkingSetSolver[Design],
    ball: SquaredBall,
    regulariser: Regulariser,
    floor: Array,
    tol: float,
    max_iter: int,
) -> int:
    """Solve without the part of y that no coefficients can fit, which makes the dual blow up."""
    reduced, least = copy.copy(solver.design), math.sqrt(floor @ floor)
    reduced.y = solver.design.y - floor
    # At the least residual no dual point is optimal; a radius wider by rounding has one.
    radius = math.sqrt(max(ball.radius**2 - least**2, 2e-14 * least * ball.size))
    inside = WorkingSetSolver(reduced, None)
    _, steps = inside.solve(SquaredBall(radius, radius + ball.size), regulariser, tol, max_iter)
    solver.move_to(inside.coef, inside.u + math.sqrt(inside.u @ inside.u) / radius * floor)
    return steps


def _least_residual(design: Design, ball: SquaredBall | AbsoluteBall) -> Array:
    """The residual of least norm; if rounding leaves doubt, shortened to what can be proved."""
    columns = design.gather(np.arange(design.n_features))
    block, y, length = columns.block, design.y, math.sqrt(columns.mean_square)
    if isinstance(block, DenseBlock):
        basis = _range(block)
        if basis.shape[1] in (0, y.size):
            return y * (basis.size == 0)
        design, length = Design(np.ascontiguousarray(basis), y, None, False, False), 1.0
        block = DenseBlock(np.ascontiguousarray(basis.T))
    width = design.n_features + (design.free.size > 0)
    if isinstance(ball, SquaredBall):
        return _unfitted(block, width, y)
    # The dual point of a lasso whose penalty is too small to matter proves the bound.
    solver, lasso = WorkingSetSolver(design, None), OWL(np.full(design.n_features, 1e-6 * length))
    solver.solve(AbsoluteLoss(), OWLRegulariser(lasso), 1e-8, MAX_ITER)
    u, reached = solver.u, np.abs(solver.residual).sum()
    if reached == 0:
        return solver.residual
    # Only where the residual vanishes has u room to give up its slope.
    loose = np.abs(u) < 1 - 1e-9
    bounds = [0.0]
    for scale in (np.ones(y.size), np.where(loose, 1.0, 1e-4)):
        proof = _unfitted(block, width, scale * _unfitted(block, width, u / scale, scale))
        if np.abs(proof).max() > 0.5:
            bounds.append(proof @ y / np.abs(proof).max())
    return np.asarray(solver.residual * (max(bounds) / reached))


def _unfitted(block: Block, width: int, v: Array, row_scale: Array | float = 1.0) -> Array:
    """The part of v that is orthogonal to the block's columns, with their rows scaled."""
    from scipy.sparse.linalg import LinearOperator, lsmr

    def forward(x: Array) -> Array:
        block.forward(x, out := np.empty(v.size))
        return row_scale * out

    def adjoint(u: Array) -> Array:
        block.adjoint(row_scale * u, out := np.empty(width))
        return out

    operator = LinearOperator((v.size, width), forward, adjoint, dtype=float)
    return v - forward(lsmr(operator, v, atol=1e-16, btol=1e-16, conlim=0, maxiter=MAX_ITER)[0])


def _range(block: DenseBlock) -> Array:
    """An orthonormal basis of the columns' span, whatever their units."""
    from scipy.linalg import orth

    lengths = np.linalg.norm(block.columns, axis=1)
    return np.asarray(orth(block.columns.T / np.where(lengths > 0, lengths, 1.0)))
