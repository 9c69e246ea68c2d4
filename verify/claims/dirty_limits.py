"""With one part switched off, the dirty programs are those that scikit-learn solves."""

import math
import warnings
from functools import partial
from typing import Any

import numpy as np

from dirtyowl import fast, reference
from dirtyowl.reference import DirtyModel
from dirtyowl.reference.solution import Array
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.agreement import agreement, compare
from dirtyowl.verify.claims.dirty_cases import equal_groups, gaussian_rows, toeplitz
from dirtyowl.verify.claims.owl_cases import correlated_design, noisy_response
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.sections import SOLVERS
from dirtyowl.verify.solvers import Solver

EXACT: dict[str, Any] = {"tol": 1e-12, "max_iter": 100_000}
TASKS = 3


def _lasso(rng: np.random.Generator, dear: float) -> tuple[DirtyModel, Array]:
    from sklearn.linear_model import Lasso

    X = correlated_design(rng, int(rng.integers(15, 40)), 24)
    y, alpha = noisy_response(rng, X), rng.uniform(0.1, 0.5)
    levels = alpha, dear * alpha
    problem = reference.DirtyProblem(X, y, equal_groups(6, 4), *levels, fit_intercept=True)
    return problem, Lasso(alpha, **EXACT).fit(X, y).coef_


def _multitask_lasso(rng: np.random.Generator, dear: float) -> tuple[DirtyModel, Array]:
    from sklearn.linear_model import MultiTaskLasso

    X = correlated_design(rng, int(rng.integers(10, 30)), 16)
    Y, alpha = np.column_stack([noisy_response(rng, X) for _ in range(TASKS)]), rng.uniform(0.2, 1)
    problem = reference.MultiTaskDirtyProblem(X, Y, dear * alpha, alpha, a=2, fit_intercept=True)
    return problem, MultiTaskLasso(alpha, **EXACT).fit(X, Y).coef_.T


def _graphical_lasso(rng: np.random.Generator, dear: float) -> tuple[DirtyModel, Array]:
    from sklearn.covariance import graphical_lasso

    p, alpha = 6, rng.uniform(0.05, 0.2)
    covariance = np.cov(gaussian_rows(rng, 40, toeplitz(p, 0.6)).T)
    groups = np.add.outer(np.arange(p), np.arange(p))
    problem = reference.GraphicalDirtyProblem(covariance, groups, alpha, dear * alpha)
    # Its stopping rule passes while entries are still 1e-6 off, so its sweeps are fixed.
    with warnings.catch_warnings(action="ignore", category=fast.ConvergenceWarning):
        fit = graphical_lasso(covariance, alpha, tol=1e-300, enet_tol=1e-14, max_iter=60)
    return problem, fit[1]


PEERS = {"Lasso": _lasso, "MultiTaskLasso": _multitask_lasso, "graphical_lasso": _graphical_lasso}


def _trial(solver: Solver, peer: str, context: Context, index: int) -> dict[str, Any]:
    """The other part costs infinity, or is merely too dear ever to be used."""
    problem, theirs = PEERS[peer](context.rng, 10.0 if index % 2 else math.inf)
    return compare(problem, solver.coef(problem), theirs)


def _evidence(context: Context) -> Evidence:
    trials = {
        f"{solver.name} against {peer}": context.map(
            peer, partial(_trial, solver, peer), range(context.count(solver, 16, 200))
        )
        for solver in context.solvers
        for peer in PEERS
    }
    caption = """Errors against scikit-learn run to convergence. The other part's penalty is
    infinite in even instances, and ten times the first in odd ones."""
    return agreement(trials, caption, need=2)


CLAIMS = [
    Claim(
        id="agreement.dirty-limits",
        section=SOLVERS,
        order=16,
        title="The clean limits are scikit-learn's estimators",
        source="Yang and Lozano, programs (3) to (5)",
        statement=r"""Without the group part, (3) is Lasso and (5) is graphical_lasso. Without the
        sparse part, (4) with $a = 2$ and one design is MultiTaskLasso. Coefficients and objectives
        agree to a relative $10^{-6}$.""",
        hypotheses=("the other part's penalty is infinite, or too large for it to be used",),
        evidence=_evidence,
        catches=("dirty-penalty-doubled",),
    ),
]
