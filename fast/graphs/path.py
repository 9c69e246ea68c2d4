"""Solve a graphical problem at one penalty after another, each from the answer before."""

import math

import numpy as np
from numpy.typing import ArrayLike

from dirtyowl.fast.dirty_penalty import Terms
from dirtyowl.fast.graphs.certificate import Judge
from dirtyowl.fast.graphs.edges import edges_of, screen
from dirtyowl.fast.graphs.rounds import Rounds
from dirtyowl.reference import validation
from dirtyowl.reference.dirty_graphical import DirtyGraph
from dirtyowl.reference.solution import Array, DirtySolution


class GraphSolver:
    """Holds the precision matrix and the dual point S + u, by their edges."""

    def __init__(self, problem: DirtyGraph, start: ArrayLike | None) -> None:
        self.shape, self.edges = problem.S.shape, edges_of(problem)
        self.variances = np.diagonal(problem.S, axis1=-2, axis2=-1).flatten()
        self.x, self.u = np.zeros(self.edges.rows.size), -self.edges.covariances
        self.mu = 0.0  # the multiplier of the radius
        if start is not None:
            precision = _as_precision(start, self.shape)
            self.x = self.edges.read(precision)
            self.u += self.edges.read(np.asarray(np.linalg.inv(precision), np.float64))

    def solve(self, terms: Terms, tol: float, max_iter: int) -> tuple[float, int]:
        """Move to the answer for these terms; return its gap and the number of steps."""
        self.screened = screened = screen(self.edges, self.variances, terms, self.x)
        chosen, nodes, gap, steps = screened.chosen, screened.nodes, 0.0, 0
        x, u = self.x[chosen], self.u[chosen]
        alone = np.delete(self.variances, nodes)
        diagonal, objective = 1 / self.variances, float(np.sum(1 + np.log(alone)))
        self.x, self.u = np.zeros(self.x.size), -self.edges.covariances
        if nodes.size:
            judge = Judge(screened, terms, self.shape[-1], float(self.variances.max()))
            rounds = Rounds(judge, u, self.mu, tol, max_iter)
            found = rounds.convex() if terms.gamma is None else rounds.folded(x)
            self.x[chosen], self.u[chosen], diagonal[nodes] = found.x, found.u, found.diagonal
            self.mu = rounds.ball.mu if rounds.ball else 0.0
            objective += found.objective
            gap, steps = found.gap, max_iter - rounds.solver.steps_left
        self.diagonal, self.objective = diagonal, objective
        return gap, steps

    def solution(self, terms: Terms, gap: float, steps: int, tol: float) -> DirtySolution:
        """The current point in full, with its split."""
        edges, kept, chosen = self.edges, self.screened.edges, self.screened.chosen
        coef = edges.matrices(self.x, self.diagonal, self.shape)
        dual = edges.matrices(edges.covariances + self.u, self.variances, self.shape)
        if math.isinf(terms.lam1) or math.isinf(terms.lam2):
            group = coef.copy() if math.isinf(terms.lam1) else np.zeros(self.shape)
        else:
            repeated = kept.repeat(self.x[chosen])
            parts, part = np.empty(repeated.size), np.zeros(self.x.size)
            terms.unbounded(kept.copies * kept.starts).split(repeated, parts)
            part[chosen] = parts[:: kept.copies]
            group = edges.matrices(part, np.zeros(self.diagonal.size), self.shape)
        return DirtySolution(
            coef, 0.0, self.objective, dual, gap, gap <= tol, steps, coef - group, group
        )


def _as_precision(start: ArrayLike, shape: tuple[int, ...]) -> Array:
    precision = validation.as_symmetric(start, "start", len(shape))
    if precision.shape != shape:
        raise ValueError(f"start has shape {precision.shape}, but the problem needs {shape}")
    try:
        np.linalg.cholesky(precision)
    except np.linalg.LinAlgError:
        raise ValueError("start must be positive definite") from None
    return precision
