"""CVXPY as a peer: one solve of the fastest formulation we know, with no polish or certificate."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cvxpy as cp
import numpy as np

from benchmarks.race import Entrant
from dirtyowl.reference import (
    ConstrainedOWLProblem,
    GraphicalDirtyProblem,
    MultiTaskDirtyProblem,
    OWLProblem,
)
from dirtyowl.reference.oracles.dirty_epigraph import dirty_epigraph
from dirtyowl.reference.oracles.owl_epigraph import owl_epigraph

Statement = Callable[[], tuple[Any, Any]]  # the coefficients' variable, and the program


def _clarabel(state: Statement) -> Entrant:
    def run(tol: float) -> Any:
        x, program = state()
        program.solve(cp.CLARABEL, tol_gap_abs=tol, tol_gap_rel=tol, tol_feas=tol, max_threads=1)
        return x.value

    return Entrant("CVXPY, Clarabel", run, (1e-5, 1e-6, 1e-7, 1e-8, 1e-10))


def _owl(problem: OWLProblem | ConstrainedOWLProblem) -> tuple[Any, Any]:
    x, n = cp.Variable(problem.weights.size), problem.y.size
    norm, constraints = owl_epigraph(x, problem.weights)
    order = 1 if problem.loss == "absolute" else 2
    size = cp.norm(problem.X @ x - problem.y, order)
    if isinstance(problem, OWLProblem):
        return x, cp.Problem(cp.Minimize(size + problem.lam * norm), constraints)
    return x, cp.Problem(cp.Minimize(norm), [*constraints, size <= problem.eps * n ** (1 / order)])


def owl(problem: OWLProblem | ConstrainedOWLProblem) -> Entrant:
    """A sorting network, which at 400 columns is far faster than `cp.dotsort`."""
    return _clarabel(partial(_owl, problem))


def dirty_regression(problem: MultiTaskDirtyProblem) -> Entrant:
    def state() -> tuple[Any, Any]:
        x = cp.Variable(problem.group_index.shape)
        norm, cones = dirty_epigraph(cp.vec(x, "C"), problem.regulariser, 1.0, "sum")
        tasks = enumerate(zip(problem.Xs, problem.ys, strict=True))
        loss = sum(cp.sum_squares(X @ x[:, k] - y) / (2 * y.size) for k, (X, y) in tasks)
        return x, cp.Problem(cp.Minimize(loss + norm), cones)

    return _clarabel(state)


def dirty_graph(problem: GraphicalDirtyProblem) -> Entrant:
    """By SCS, since an interior-point step on the log determinant costs p^6."""

    def run(tol: float) -> Any:
        x = cp.Variable(problem.S.shape, symmetric=True)
        edges = cp.vec(x, "C")[np.flatnonzero(problem.group_index >= 0)]
        norm, cones = dirty_epigraph(edges, problem.regulariser, 1.0, "sum")
        loss = cp.sum(cp.multiply(problem.S, x)) - cp.log_det(x)
        cp.Problem(cp.Minimize(loss + norm), cones).solve(cp.SCS, eps_abs=tol, eps_rel=tol)
        return x.value

    return Entrant("CVXPY, SCS", run, (1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9))
