"""The penalised and the constrained OWL programs have the same solutions."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from dirtyowl.reference import ConstrainedOWLProblem, OWLProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, bound, relative_difference
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import owl_cases as cases
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.sections import OWL
from dirtyowl.verify.solvers import FAST, Solver
from dirtyowl.verify.trials import column


def _draw(rng: np.random.Generator, loss: str) -> tuple[Array, Array, Array, float]:
    """X, y, weights, and a residual size that some coefficients attain."""
    n, p = int(rng.integers(10, 25)), int(rng.integers(3, 14))
    X = cases.correlated_design(rng, n, p)
    y = cases.noisy_response(rng, X)
    attained = cases.residual_size(y - X @ np.linalg.lstsq(X, y)[0], loss)
    return X, y, cases.decreasing_weights(rng, p), attained


def _from_penalised(solver: Solver, loss: str, context: Context, share: float) -> dict[str, Any]:
    """A solution of (2) or (3) is optimal for the constraint that its own residual sets."""
    X, y, weights, _ = _draw(context.rng, loss)
    lam = share * cases.emptying_lam(X, y, weights, loss)
    coef = solver.coef(OWLProblem(X, y, weights, lam, loss))
    eps = cases.residual_size(y - X @ coef, loss)
    return _compare(solver, ConstrainedOWLProblem(X, y, weights, eps, loss), coef)


def _from_constrained(solver: Solver, loss: str, context: Context, share: float) -> dict[str, Any]:
    """A solution of (4) or (5) is optimal for the lam that the constraint's multiplier sets."""
    X, y, weights, attained = _draw(context.rng, loss)
    eps = attained + share * (cases.residual_size(y, loss) - attained)
    problem = ConstrainedOWLProblem(X, y, weights, eps, loss)
    # The statement only says that some lam exists, so any source for it is sound.
    dual = FAST.solve(problem).dual
    lam = (
        eps * np.sqrt(y.size) / np.linalg.norm(dual)
        if loss == "squared"
        else 1 / np.abs(dual).max()
    )
    return _compare(solver, OWLProblem(X, y, weights, lam, loss), solver.coef(problem))


def _compare(solver: Solver, problem: Any, coef: Array) -> dict[str, Any]:
    """Objectives are compared because the solution need not be unique."""
    carried, own = problem.objective(coef), problem.objective(solver.coef(problem))
    return {
        "difference": relative_difference(carried, own),
        "objectives": [carried, own],
        "non-zero": np.abs(coef).max() > ACCURACY * cases.coefficient_unit(problem.X, problem.y),
        "shape": problem.X.shape,
    }


def equivalence(context: Context) -> Evidence:
    """Both directions, for both losses."""
    directions = {
        "(2) to (4)": (_from_penalised, "squared"),
        "(4) to (2)": (_from_constrained, "squared"),
        "(3) to (5)": (_from_penalised, "absolute"),
        "(5) to (3)": (_from_constrained, "absolute"),
    }
    checks = []
    layers: dict[str, list[Layer]] = {solver.name: [] for solver in context.solvers}
    for solver, (name, (trial, loss)) in product(context.solvers, directions.items()):
        shares = np.linspace(0.15, 0.7, context.count(solver, 24, 400))
        label = f"{solver.name}, {name}"
        rows = context.map(label, partial(trial, solver, loss), shares)
        differences, non_zero = column(rows, "difference"), column(rows, "non-zero")
        checks.append(
            bound(label, differences, ACCURACY, informative=non_zero, need=4, reach=0, cases=rows)
        )
        layers[solver.name].append(Points(name, shares, np.maximum(differences, cases.FLOOR)))
    panels = [
        Panel(
            "λ or ε, as a share of its useful range",
            "relative difference (0 at 1e-16)",
            [*points, Limit("tolerance", y=ACCURACY)],
            name,
            yscale="log",
        )
        for name, points in layers.items()
    ]
    caption = "The objective of one program's solution in the other, against that one's optimum."
    return Evidence(checks, [Figure(caption, panels)])


CLAIMS = [
    Claim(
        id="owl.equivalence",
        section=OWL,
        order=60,
        title="Penalised and constrained forms are equivalent",
        source="§1.1",
        statement=r"""A solution of (2) solves (4), and one of (3) solves (5), with $\varepsilon$
        set by its residual. Conversely, a non-zero solution of (4) solves (2), and one of (5)
        solves (3), for some $\lambda > 0$.""",
        hypotheses=(r"for the converse, $\varepsilon$ is above the least attainable residual",),
        evidence=equivalence,
        remark=r"At the least residual, (4) may correspond only to $\lambda = 0$.",
        catches=("penalty-over-n", "constraint-loose"),
    ),
]
