"""Lemma 2.3 of Figueiredo and Nowak, and the bound on the residual that Theorem 2.1 also uses."""

from functools import partial
from typing import Any

import numpy as np

from dirtyowl.reference import OWLProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, bound
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import owl_cases as cases
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Figure, Limit, Panel, Points
from dirtyowl.verify.sections import OWL
from dirtyowl.verify.solvers import Solver
from dirtyowl.verify.trials import column

STEP = 1e-4  # relative: far above a solver's error, and short enough to stand for a derivative


def _directions(coef: Array) -> Array:
    """The proof's transfers between two entries, single entries, and the answer's own ray."""
    axes = np.vstack([np.eye(coef.size), -np.eye(coef.size)])
    i, j = np.triu_indices(len(axes), 1)
    ray = coef / (np.abs(coef).max() or 1.0)
    return np.vstack([axes, axes[i] + axes[j], ray, -ray])


def _trial(solver: Solver, context: Context, share: float) -> dict[str, Any]:
    rng = context.rng
    X = cases.correlated_design(rng, int(rng.integers(3, 12)), int(rng.integers(2, 6)))
    y, weights = cases.noisy_response(rng, X), cases.decreasing_weights(rng, X.shape[1])
    problem = OWLProblem(X, y, weights, share * cases.emptying_lam(X, y, weights, "squared"))
    coef, step = solver.coef(problem), STEP * cases.coefficient_unit(X, y)
    lowest = min(problem.objective(coef + step * u) for u in _directions(coef))
    return {
        "descent": (problem.objective(coef) - lowest) / (STEP * (y @ y)),
        "residual": np.linalg.norm(y - X @ coef) / np.linalg.norm(y),
        "shape": X.shape,
    }


def optimality(context: Context) -> Evidence:
    """From a light penalty up to the one that empties the model."""
    checks, points = [], []
    for solver in context.solvers:
        shares = np.linspace(0.05, 0.99, context.count(solver, 40, 800))
        rows = context.map(solver.name, partial(_trial, solver), shares)
        descent, residual = column(rows, "descent"), column(rows, "residual")
        checks += [
            bound(f"{solver.name}: steepest descent", descent, ACCURACY, reach=0, cases=rows),
            bound(f"{solver.name}: residual", residual, 1, slack=ACCURACY, reach=0.9, cases=rows),
        ]
        points.append(Points(solver.name, shares, residual))
    panel = Panel(
        "λ / the λ that empties the model", "‖residual‖ / ‖y‖", [*points, Limit("limit", y=1)]
    )
    caption = r"The bound is tight only for heavy penalties, which is where Theorem 2.1 is sharp."
    return Evidence(checks, [Figure(caption, [panel])])


CLAIMS = [
    Claim(
        id="owl.optimality",
        section=OWL,
        order=45,
        title="No direction descends from a solution",
        source="Lemma 2.3, proof of Theorem 2.1",
        statement=r"""The objective has $f'(\hat x; u) \ge 0$ in every direction $u$, among them
        the transfers $\pm e_i \pm e_j$, and $\|y - A \hat x\|_2 \le \|y\|_2$.""",
        hypotheses=(r"$\hat x$ solves program (2)",),
        evidence=optimality,
        catches=("penalty-doubled", "lasso-for-owl"),
    ),
]
