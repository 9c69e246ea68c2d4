"""Oracles for the four OWL programs and the prox."""

from collections.abc import Iterator

import cvxpy as cp
import numpy as np
from scipy.optimize import isotonic_regression

from dirtyowl.reference.errors import InfeasibleError
from dirtyowl.reference.linalg import ROUNDING
from dirtyowl.reference.oracles.certify import SETTINGS, Candidate, best_of, require_size, run
from dirtyowl.reference.oracles.owl_epigraph import owl_epigraph
from dirtyowl.reference.owl_penalty import owl_dual_norm, signed_clusters
from dirtyowl.reference.owl_problems import (
    ConstrainedOWLProblem,
    OWLProblem,
    OWLProxProblem,
)
from dirtyowl.reference.problem import FEASIBILITY
from dirtyowl.reference.solution import Array, Solution

MOST_COLUMNS = 1000
MOST_ROWS = 20_000
MOST_ENTRIES = 500_000
# A pattern is read from a prox step: (its length, the relative distance that counts as a tie).
READINGS = (
    (1e-3, 1e-11),
    (1.0, 1e-11),
    (1e-6, 1e-11),
    (1e-3, 0.0),
    (1e-9, 0.0),
    (1e3, 0.0),
    (1e6, 0.0),
)
MOST_PATTERNS = 12


def solve_owl(problem: OWLProblem | ConstrainedOWLProblem) -> Solution:
    """Solve one of programs (2) to (5)."""
    n, p = problem.X.shape
    require_size("the number of columns", p, MOST_COLUMNS)
    require_size("the number of rows", n, MOST_ROWS)
    require_size("rows times columns", n * p, MOST_ENTRIES)
    data = problem.regression
    coef, dual, n_iter = np.zeros(p), np.zeros(n), 0
    floor = problem.eps if isinstance(problem, ConstrainedOWLProblem) else 0.0
    if data.loss.mean_size(data.residual(coef), data.s) > floor * (1 + 8 * ROUNDING):
        best = best_of(_Program(problem).rounds())
        coef, dual, n_iter = best.coef, best.dual, best.n_iter
    objective, gap = problem.objective(coef), problem.gap(coef, dual)
    return Solution(coef, problem.intercept(coef), objective, dual, gap, True, n_iter)


def solve_owl_prox(problem: OWLProxProblem) -> Solution:
    """The prox needs no conic solver: it is an isotonic regression, certified like the rest."""
    coef, dual = _prox(problem.v, problem.weights)
    gap = problem.gap(coef, dual)
    best_of([[Candidate(coef, dual, gap, 0.0, True, 0)]])
    return Solution(coef, 0.0, problem.objective(coef), dual, gap, True, 0)


class _Program:
    """The problem in units in which its data and its objective are of order one."""

    def __init__(self, problem: OWLProblem | ConstrainedOWLProblem) -> None:
        self.problem, self.data = problem, problem.regression
        data, top = self.data, float(problem.weights[0])
        self.eps = _feasible_eps(problem) if isinstance(problem, ConstrainedOWLProblem) else None
        self.fit = data.loss.misfit(data.dense(), data.y, data.s, data.fit_intercept, self.eps)
        self.weights = problem.weights / top
        self.unit = top * self.fit.coef_unit
        if isinstance(problem, OWLProblem):
            # Beyond this the answer is zero whatever lam is, and so is a dual point's slack.
            enough = 1 + 2 * owl_dual_norm(np.abs(self.fit.A).sum(axis=0), self.weights)
            self.weights *= min(problem.lam * self.unit / self.fit.loss_unit, enough)
            self.unit = self.fit.loss_unit

    def rounds(self) -> Iterator[Iterator[Candidate]]:
        """The candidates from each attempt of the conic solver."""
        fit = self.fit
        design = np.hstack([fit.A, fit.free])
        z, r = cp.Variable(design.shape[1]), cp.Variable(fit.b.size)
        penalty, epigraph = owl_epigraph(z[: self.weights.size], self.weights)
        loss, ball = fit.formulate(r)
        norms = np.linalg.norm(design, axis=1)
        # With a small lam the optimum is of the order of lam if y can be fitted, and of 1 if not.
        scale = self.weights[0] ** 0.5
        for settings in SETTINGS:
            for rows in (np.ones(norms.size), 1 / np.where(norms > 0, norms, 1.0)):
                link = (rows[:, None] * design) @ z + cp.multiply(rows, r) == rows * fit.b
                cost = cp.Minimize((loss + penalty) / scale)
                program = cp.Problem(cost, [link, *ball, *epigraph])
                if run(program, settings):
                    u = -scale * rows * link.dual_value
                    yield self._candidates(z.value, u, program.solver_stats.num_iters)
                    scale *= float(np.clip(program.value, 1e-6, 1e6))

    def _candidates(self, z: Array, u: Array, n_iter: int) -> Iterator[Candidate]:
        for step, tie in READINGS:
            yield self._judge(*self._polish(z, u, step, tie), True, n_iter)
        yield self._judge(z, u, False, n_iter)

    def _polish(self, z: Array, u: Array, step: float, tie: float) -> tuple[Array, Array]:
        """Solve on the pattern of ties and zeros that (z, u) shows, until it stops changing."""
        fit, p = self.fit, self.weights.size
        t = step * (float(np.abs(z[:p]).max()) or 1.0) / self.weights[0]
        for _ in range(MOST_PATTERNS):
            shrunk = _prox(z[:p] + t * (u @ fit.A), t * self.weights)[0]
            size = max(float(np.abs(shrunk).max()), 1e-3)  # it may be nothing but rounding noise
            members, budgets = signed_clusters(shrunk, self.weights, tie * size)
            sizes = abs(members).sum(axis=0)
            levels, new_u = fit.refine(
                np.hstack([fit.A @ members, fit.free]),
                np.append(budgets, np.zeros(fit.free.shape[1])),
                np.append(z[:p] @ members / sizes, z[p:]),
                u,
                step,
            )
            new_z = np.append(members @ levels[: sizes.size], levels[sizes.size :])
            settled = _is_near(new_z, z) and _is_near(new_u, u)
            z, u = new_z, new_u
            if settled:
                break
        return z, u

    def _judge(self, z: Array, u: Array, polished: bool, n_iter: int) -> Candidate:
        problem, data, fit = self.problem, self.data, self.fit
        coef = z[: self.weights.size] * fit.coef_unit + 0.0  # adding 0 removes negative zeros
        u = fit.lift(u) * (self.unit / fit.y_unit)
        dual = data.expand(u)
        error, objective = problem.gap(coef, dual), problem.objective(coef)
        blur = 4 * ROUNDING * (abs(data.X) @ np.abs(coef) + np.abs(data.y))
        noise = float(np.abs(u) @ blur)
        if self.eps is None:
            noise += data.loss.value(blur, data.s)
        else:
            # The gap forgives a slight violation, which would let a wrong pattern pass.
            excess = data.loss.mean_size(data.residual(coef), data.s) - self.eps
            error = max(error, excess / data.loss.mean_size(data.y, data.s))
        return Candidate(coef, dual, error, noise / (objective or np.inf), polished, n_iter)


def _feasible_eps(problem: ConstrainedOWLProblem) -> float:
    """eps, raised to the least residual if it falls short by no more than the tolerance."""
    data = problem.regression
    least = data.loss.least_residual(data.dense(), data.y, data.s, data.fit_intercept)
    if least - problem.eps > FEASIBILITY * data.loss.mean_size(problem.y[data.kept], data.s):
        raise InfeasibleError(
            f"eps = {problem.eps:.10g} is infeasible: the least residual is {least:.10g}"
        )
    return max(problem.eps, least)


def _prox(v: Array, weights: Array) -> tuple[Array, Array]:
    """The prox of Omega and v minus it, the latter without cancellation."""
    order = np.argsort(-np.abs(v), kind="stable")
    z = np.abs(v)[order]
    pooled = isotonic_regression(z - weights, increasing=False)
    starts, sizes = pooled.blocks[:-1], np.diff(pooled.blocks)
    spread = z - np.repeat(z[starts], sizes)
    shares = spread + np.repeat(np.add.reduceat(weights - spread, starts) / sizes, sizes)
    coef, dual = np.empty(v.size), np.empty(v.size)
    coef[order] = np.maximum(pooled.x, 0.0)
    dual[order] = np.where(pooled.x > 0, shares, z)
    return np.sign(v) * coef + 0.0, np.sign(v) * dual


def _is_near(new: Array, old: Array) -> bool:
    return bool(np.abs(new - old).max() <= 1e-13 * np.abs(new).max())
