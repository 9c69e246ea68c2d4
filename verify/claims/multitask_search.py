"""A search for a stationary point that breaks the corrected Corollary 4 of Yang and Lozano.

Each case is built backwards from the gradient, with lam1 = 1 and lam2 barely large enough.
"""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from dirtyowl import reference
from dirtyowl.reference import MultiTaskDirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, bound, control
from dirtyowl.verify.claims import multitask_cases as cases
from dirtyowl.verify.claims.dirty_cases import (
    FOLDED,
    answers,
    at_least,
    least_eigenvalue,
    stationary_points,
)
from dirtyowl.verify.claims.owl_cases import integers
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.search import Case, search
from dirtyowl.verify.trials import column

ROWS = 3
BARELY = 1.0001
GAMMAS = {"scad": 3.7, "mcp": 3.0}
ORTHOGONAL: Case = {
    "m": 2,
    "counts": [1, 2, 0],
    "z": [0, 50, 0, 0, 0, 0],
    "size": 20,
    "correlation": 0,
    "penalty": "mcp",
}
CORRELATED: Case = {**ORTHOGONAL, "correlation": 60}


def _cases(m: int) -> st.SearchStrategy[Case]:
    """Percentages and counts. The first row is partly active."""
    counts = st.tuples(st.integers(1, m - 1), st.integers(0, m), st.integers(0, m))
    fields: dict[str, st.SearchStrategy[Any]] = {
        "m": st.just(m),
        "counts": counts,
        "z": integers(ROWS * m),
        "size": st.integers(1, 99),
        "correlation": st.integers(-31, 62),  # where the least eigenvalue exceeds both mu
        "penalty": st.sampled_from(FOLDED),
    }
    return st.fixed_dictionaries(fields)


def _flat_design_price(z: Array, _: float) -> float:
    """What `row_price` could be if the design were orthogonal."""
    return float(np.abs(z).sum())


def _build(case: Case, price: cases.RowPrice) -> tuple[MultiTaskDirtyProblem, Array]:
    support, penalty = cases.leading_entries(case["counts"], ROWS, case["m"]), case["penalty"]
    z = np.reshape(case["z"], support.shape) * case["size"] / 1e4 * (1 - support)
    gram = np.eye(ROWS) + case["correlation"] / 100 * (1 - np.eye(ROWS))
    cap = cases.flat_value(penalty, GAMMAS[penalty])
    by_rows = cases.least_lam2(support, z, 1.0, cap, least_eigenvalue(gram), price)
    lam2 = BARELY * max(by_rows, np.abs(z).sum(axis=1).max())
    fit = support * cases.signal_margin(gram, support, (1.0, lam2), GAMMAS[penalty])
    X = np.linalg.cholesky(ROWS * gram).T
    Y = X @ (fit + np.linalg.solve(gram, z))
    return MultiTaskDirtyProblem(X, Y, 1.0, lam2, penalty=penalty), support


def _measure(context: Context, case: Case, price: cases.RowPrice) -> dict[str, Any]:
    """Start from the fits that free one row, every active row, and everything."""
    problem, support = _build(case, price)
    active, first = support != 0, np.arange(ROWS) == 0
    freed = (first, active.any(axis=1), np.ones(ROWS, bool))
    starts = [reference.fit_on_support(problem, active | rows[:, None]) for rows in freed]
    points = answers(context.fastest, problem, starts) + stationary_points(problem, starts)
    rho, flat = problem.regulariser.rho, cases.flat_value(case["penalty"], GAMMAS[case["penalty"]])
    spent = rho.value(np.abs(starts[0][0, ~active[0]]), 1.0).sum()
    return {
        "stray": max(np.abs(point[~active]).max() for point in points),
        "share": spent / (flat * (problem.lam2**2 - active[0].sum())),
        "case": case,
    }


def _explore(context: Context, examples: int) -> list[dict[str, Any]]:
    price = context.part("row_price", cases.row_price)
    rows = [_measure(context, case, price) for case in (ORTHOGONAL, CORRELATED)]

    def score(case: Case) -> float:
        rows.append(_measure(context, case, price))
        return float(rows[-1]["share"] + rows[-1]["stray"])

    search(context, st.integers(2, 5).flatmap(_cases), score, examples)
    return rows


def worst_cases(context: Context) -> Evidence:
    """The search, and a control in which the row condition forgets the design."""
    runs = context.map("search", _explore, context.size([50], [500] * 6))
    rows = [row for run in runs for row in run]
    strays, shares = column(rows, "stray"), column(rows, "share")
    options: dict[str, Any] = {"closeness": shares, "informative": shares > 0, "cases": rows}
    lax = _measure(context, CORRELATED, _flat_design_price)["stray"]
    checks = [
        bound("search: largest entry off the support", strays, ACCURACY, reach=0.95, **options),
        control(at_least("without κ₁: the largest false positive", lax, 0.1, need=1)),
    ]
    correlations = [row["case"]["correlation"] / 100 for row in rows]
    shown = slice(None, None, 1 + len(rows) // 400)
    layers: list[Layer] = [
        Points("case", correlations[shown], shares[shown]),
        Limit("row is freed", y=1),
    ]
    panel = Panel("correlation of the features", "share of the room used", layers)
    caption = r"""Cases from Hypothesis, with $\lambda_2$ barely large enough. The room is what a
    partly active row saves by staying in the sparse part. Its zeros, once fitted, use some of it,
    and past all of it the group part takes the row and leaves it unpenalised."""
    return Evidence(checks, [Figure(caption, [panel])])


FAULTS = [
    Fault(
        "row-condition-without-curvature",
        "States the row condition as if the design were orthogonal",
        swaps={"row_price": _flat_design_price},
        kind="statement",
    ),
]
