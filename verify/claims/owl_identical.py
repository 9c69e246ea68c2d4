"""Theorem 1.1(i) of Figueiredo and Nowak: the constrained programs tie identical columns."""

from functools import partial
from typing import Any

import numpy as np

from dirtyowl.reference import ConstrainedOWLProblem
from dirtyowl.verify.checks import ACCURACY, Check, bound
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import owl_cases as cases
from dirtyowl.verify.claims import owl_ties as ties
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Figure
from dirtyowl.verify.sections import OWL
from dirtyowl.verify.solvers import Solver


def _trial(solver: Solver, loss: str, context: Context, share: float) -> dict[str, Any]:
    """Eps is `share` of the size of y; with more distinct columns than rows, all are feasible."""
    rng = context.rng
    n = int(rng.integers(3, 10))
    p = n + int(rng.integers(2, 8))
    X, j, sign = cases.correlated_design(rng, n, p), int(rng.integers(1, p)), rng.choice([-1, 1])
    X[:, j] = sign * X[:, 0]
    y = cases.noisy_response(rng, X)
    eps = share * cases.residual_size(y, loss)
    problem = ConstrainedOWLProblem(X, y, cases.decreasing_weights(rng, p), eps, loss)
    return {"share": share} | ties.measure_tie(solver, ties.Pair(problem, 0, j, sign))


def _near_copies(solver: Solver) -> Check:
    """With A = [[1, 1], [0, d]] and y = (1, 0), only (1, 0) is feasible at eps = 0."""
    problems = [
        ConstrainedOWLProblem(
            np.array([[1, 1], [0, d]]), np.eye(2)[0], np.array([2.0, 1.0]), 0.0, loss
        )
        for d in (1e-1, 1e-3)
        for loss in cases.LOSSES
    ]
    errors = [np.abs(solver.coef(problem) - [1, 0]).max() for problem in problems]
    return bound(f"{solver.name}: near-copies give (1, 0)", errors, ACCURACY, need=4, reach=0)


def identical_columns(context: Context) -> Evidence:
    """Copies and negated copies, from eps = 0 to nearly the empty model."""
    checks, panels = [], []
    for solver in context.solvers:
        shares = np.linspace(-0.2, 0.8, context.count(solver, 40, 800)).clip(0)
        points = []
        for loss in cases.LOSSES:
            rows = context.map(f"{solver.name} {loss}", partial(_trial, solver, loss), shares)
            label = f"{solver.name}, {loss} loss: the copies are tied"
            checks.append(ties.tie_check(label, rows, need=4, reach=0))
            points.append(ties.tie_points(f"{loss} loss", shares, rows))
        checks.append(_near_copies(solver))
        panels.append(ties.tie_panel("ε / size of y", points, solver.name))
    caption = "The difference between the copies' coefficients, where they are not zero."
    return Evidence(checks, [Figure(caption, panels)])


CLAIMS = [
    Claim(
        id="owl.identical-columns",
        section=OWL,
        order=70,
        title="Identical columns tie",
        source="Theorem 1.1(i)",
        statement=r"$$a_i = \pm a_j \quad\Rightarrow\quad \hat x_i = \pm \hat x_j$$",
        hypotheses=(r"$\hat x$ solves program (4) or (5)", r"$\Delta > 0$"),
        evidence=identical_columns,
        remark=r"""At $\varepsilon = 0$ this does not extend to near-copies: if $a_1 = y = (1, 0)$
        and $a_2 = (1, \delta)$, then $(1, 0)$ is the only feasible point for every
        $\delta \ne 0$.""",
        catches=("one-copy-kept",),
    ),
]
