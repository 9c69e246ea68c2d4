"""Figure 1 of Figueiredo and Nowak: OWL beside the lasso, with fewer samples than non-zeros."""

from typing import Any

import numpy as np
from scipy import optimize

from dirtyowl.reference import ConstrainedOWLProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, Verdict
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.owl_cases import linear_weights, residual_size
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.intervals import mean_curve
from dirtyowl.verify.sections import OWL
from dirtyowl.verify.trials import column

SAMPLES, GROUPS, COPIES = 10, 10, 10
SIGNAL = np.repeat([0, 0, 1.0, 0, 0, 0, -0.6, 0, 0, 0], COPIES)
SLACK = 0.05  # eps, as a share of the size of y
EXACT, LOOSE, LASSO = "OWL, ε = 0", f"OWL, ε = {SLACK:.0%} of y", "lasso, a vertex"


def _lasso_vertex(X: Array, y: Array) -> Array:
    """The simplex method ends on a vertex, with at most as many non-zeros as rows."""
    parts = optimize.linprog(
        np.ones(2 * SIGNAL.size), A_eq=np.hstack([X, -X]), b_eq=y, method="highs-ds"
    )
    coef: Array = np.subtract(*np.split(parts.x, 2))
    return coef


def _trial(context: Context, spread: float) -> dict[str, Any]:
    """Within a group, columns differ by independent noise of size `spread`."""
    rng, weights = context.rng, linear_weights(SIGNAL.size)
    X = np.repeat(rng.normal(size=(SAMPLES, GROUPS)), COPIES, axis=1)
    X += spread * rng.normal(size=X.shape)
    y = X @ SIGNAL
    levels = {EXACT: 0.0, LOOSE: SLACK * residual_size(y, "squared")}
    fits = {
        name: context.fastest.coef(ConstrainedOWLProblem(X, y, weights, eps))
        for name, eps in levels.items()
    }
    return fits | {LASSO: _lasso_vertex(X, y)}


def _coefficients(name: str, coef: Array) -> Panel:
    index = np.arange(1, coef.size + 1)
    layers: list[Layer] = [Points(name, index, coef), Limit("true signal", index, SIGNAL)]
    count = np.count_nonzero(np.abs(coef) > ACCURACY)
    return Panel("column", "coefficient", layers, f"{count} non-zero coefficients")


def toy(context: Context) -> Evidence:
    """One instance as in the paper, and then many as the copies drift apart."""
    (fits,) = context.map("example", _trial, [0.01])
    panels = [_coefficients(name, np.array(fits[name])) for name in (EXACT, LASSO)]
    spreads, trials = [0.001, 0.01, 0.1, 0.3, 1.0], context.size(12, 300)
    rows = context.map("spreads", _trial, spreads * trials)
    errors = {name: np.linalg.norm(column(rows, name) - SIGNAL, axis=1) for name in fits}
    curves = [
        mean_curve(name, spreads, error.reshape(trials, -1) / np.linalg.norm(SIGNAL))
        for name, error in errors.items()
    ]
    panel = Panel("spread of a group's columns", "mean relative ℓ2 error", curves, xscale="log")
    figures = [
        Figure("The paper's Figure 1, with correlation 0.9999 within each group.", panels),
        Figure(f"The same experiment, {trials} times at each spread. Bands are 95%.", [panel]),
    ]
    return Evidence([], figures)


CLAIMS = [
    Claim(
        id="owl.toy",
        section=OWL,
        order=190,
        title="The toy example",
        source="Figure 1",
        statement=r"""With $p = 100$ and $n = 10$, the signal has 20 non-zero entries in two groups
        of ten highly correlated columns. OWL recovers its structure, and the lasso cannot.""",
        hypotheses=(),
        evidence=toy,
        expected=Verdict.OBSERVED,
        remark="""The paper's text gives neither the correlation, the weights nor the program. The
        reading here is ten groups of ten columns, no noise, weights that fall linearly to 0, and
        program (4).""",
    ),
]
