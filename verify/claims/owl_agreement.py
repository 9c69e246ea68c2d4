"""The solvers under test agree with the oracle on all four OWL programs."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl import reference
from dirtyowl.reference import ConstrainedOWLProblem, OWLProblem
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import owl_cases as cases
from dirtyowl.verify.claims.agreement import agreement, compare, judged_solvers
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.sections import SOLVERS
from dirtyowl.verify.solvers import ORACLE, Solver

WEIGHTS = (
    reference.bh_weights,
    reference.lasso_weights,
    lambda p: reference.oscar_weights(p, 1, 0.2),
)


def _draw(rng: np.random.Generator, loss: str, constrained: bool, index: int) -> Any:
    """Continuous data, so that the solution is unique. The index cycles through the options."""
    n, p = (int(size) for size in rng.integers(6, 30, 2))
    X = cases.correlated_design(rng, n, p) * 10 ** rng.uniform(-4, 4)
    y = cases.noisy_response(rng, X) * 10 ** rng.uniform(-4, 4)
    weights, share = WEIGHTS[index % 3](p), rng.uniform(0.05, 0.5)
    options: dict[str, Any] = {
        "loss": loss,
        "fit_intercept": index % 2 == 1,
        "sample_weight": rng.uniform(0.5, 2, n) if index % 4 > 1 else None,
    }
    design = sparse.csc_array(X) if index % 5 == 4 else X
    if not constrained:
        lam = share * cases.emptying_lam(X, y, weights, loss)
        return OWLProblem(design, y, weights, lam, **options)
    fitted = y - X @ np.linalg.lstsq(X, y)[0]
    attained, empty = (
        cases.residual_size(residual, loss, options["sample_weight"]) for residual in (fitted, y)
    )
    eps = 0.0 if p >= n and index % 3 == 0 else attained + share * abs(empty - attained)
    return ConstrainedOWLProblem(design, y, weights, eps, **options)


def _trial(solver: Solver, loss: str, constrained: bool, context: Context, index: int) -> Any:
    problem = _draw(context.rng, loss, constrained, index)
    errors = compare(problem, solver.coef(problem), ORACLE.coef(problem))
    return errors | {"shape": problem.X.shape}


def _evidence(loss: str, constrained: bool, context: Context) -> Evidence:
    indices = range(context.size(20, 600))
    trials = {
        solver.name: context.map(solver.name, partial(_trial, solver, loss, constrained), indices)
        for solver in judged_solvers(context)
    }
    caption = """Errors against the oracle, on tall and wide designs in units from 1e-4 to 1e4, with
    and without an intercept, sample weights and sparse storage."""
    return agreement(trials, caption)


def _claim(number: int, loss: str, constrained: bool) -> Claim:
    return Claim(
        id=f"agreement.owl-{'constrained-' if constrained else ''}{loss}",
        section=SOLVERS,
        order=number,
        title=f"{'Constrained' if constrained else 'Penalised'} OWL, {loss} loss",
        source=f"program ({number})",
        statement=r"""At default settings the solver's answer $\hat x$ is feasible, its objective
        is within a relative $10^{-6}$ of that of the oracle's answer $x^\circ$, and
        $$\|\hat x - x^\circ\|_\infty \le 10^{-6} \, \|x^\circ\|_\infty.$$""",
        hypotheses=("the solution is unique, as it is almost surely for continuous random data",),
        evidence=partial(_evidence, loss, constrained),
        catches=("rounded-output", "constraint-loose" if constrained else "penalty-over-n"),
    )


CLAIMS = [
    _claim(2, "squared", False),
    _claim(3, "absolute", False),
    _claim(4, "squared", True),
    _claim(5, "absolute", True),
]
