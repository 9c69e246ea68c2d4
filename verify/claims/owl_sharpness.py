"""The corrected clustering thresholds cannot be raised."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from dirtyowl.reference import OWLProblem
from dirtyowl.verify.checks import ACCURACY, bound
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import owl_ties as ties
from dirtyowl.verify.claims.owl_cases import FLOOR, LOSSES, coefficient_unit, smallest_gap
from dirtyowl.verify.claims.owl_ties import Condition, Pair
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence, combine
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.sections import OWL
from dirtyowl.verify.solvers import Solver
from dirtyowl.verify.trials import column

SHORTFALL = 100 * ACCURACY  # lam Delta is a small difference of gradients, which magnifies errors


def one_row_pair(rng: np.random.Generator, condition: Condition, ratio: float) -> Pair:
    """A = lam [1 + ratio, 1], y = 1, w = (2, 1), which parts exactly at the threshold."""
    lam = 10 ** rng.uniform(-1, 1)
    X = lam * np.array([[1 + ratio, 1.0]])
    return Pair(OWLProblem(X, np.ones(1), np.array([2.0, 1.0]), lam, condition.loss))


def parting(context: Context) -> Evidence:
    """For each of the four conditions, instances just past the threshold are not tied."""
    checks, panels = [], []
    for solver in context.solvers:
        points, rows = [], []
        for by_correlation, loss in product((False, True), LOSSES):
            family, least = (ties.sharp_pair, 1e-2) if by_correlation else (one_row_pair, 1e-4)
            ratios = 1 + np.geomspace(least, 0.05, context.count(solver, 12, 80))
            found = ties.measure_family(
                context, solver, Condition(loss, by_correlation), family, list(ratios)
            )
            name = f"{'corollary' if by_correlation else 'theorem'}, {loss}"
            differences = np.maximum(column(found, "difference"), FLOOR)
            points.append(Points(name, column(found, "ratio"), differences))
            rows += found
        ratios = column(rows, "ratio")
        tied = ~(column(rows, "difference") > ACCURACY)
        label = f"{solver.name}: ties just past the threshold"
        checks.append(
            bound(label, tied, 0, met=ratios > 1, closeness=1 / ratios, reach=0.999, cases=rows)
        )
        panels.append(
            ties.tie_panel("distance / threshold", [*points, Limit("threshold", x=1)], solver.name)
        )
    caption = "Just past each threshold the coefficients already differ by more than the tolerance."
    return Evidence(checks, [Figure(caption, panels)])


def _separation_trial(
    solver: Solver, family: ties.Family, context: Context, ratio: float
) -> dict[str, Any]:
    """The least (a_i - a_j)' r / (lam Delta) over the pairs with x_i > x_j."""
    condition = Condition("squared", by_correlation=False)
    pair = family(context.rng, condition, ratio)
    problem, coef = pair.problem, solver.coef(pair.problem)
    pull = problem.X.T @ (problem.y - problem.X @ coef)
    ordered = np.subtract.outer(coef, coef) > ties.NON_ZERO * coefficient_unit(problem.X, problem.y)
    promised = context.part("separation_factor", 1.0) * problem.lam * smallest_gap(problem.weights)
    least = np.subtract.outer(pull, pull)[ordered].min(initial=np.inf)
    return {
        "ratio": condition.ratio(pair),
        "separation": least / promised,
        "shape": problem.X.shape,
    }


def separation(context: Context) -> Evidence:
    """The inequality behind Theorem 2.1, before Cauchy-Schwarz loosens it."""
    checks = []
    layers: list[Layer] = []
    for solver in context.solvers:
        rows = []
        for family, low, high in ((ties.random_pair, 3, 30), (one_row_pair, 1.01, 3)):
            ratios = np.geomspace(low, high, context.count(solver, 40, 800))
            trial = partial(_separation_trial, solver, family)
            rows += context.map(f"{solver.name} separation {family.__name__}", trial, ratios)
        least = column(rows, "separation")
        met, near = least != np.inf, 1 / np.maximum(least, ACCURACY)
        label = f"{solver.name}: relative shortfall of the separation"
        checks.append(
            bound(label, 1 - least, SHORTFALL, met=met, closeness=near, reach=0.99, cases=rows)
        )
        layers.append(Points(solver.name, column(rows, "ratio")[met], least[met]))
    layers.append(Limit("limit", y=1))
    panel = Panel(
        "distance / threshold", "least separation / λΔ", layers, xscale="log", yscale="log"
    )
    caption = r"""The least $(a_i - a_j)^\top (y - A \hat x)$ over the pairs with
    $\hat x_i > \hat x_j$, on one-row designs up to 3 times the threshold and random ones beyond."""
    return Evidence(checks, [Figure(caption, [panel])])


def sharpness(context: Context) -> Evidence:
    """Both halves of the claim."""
    return combine(parting(context), separation(context))


CLAIMS = [
    Claim(
        id="owl.clustering-sharp",
        section=OWL,
        order=120,
        title="The corrected thresholds are sharp",
        source="not in the paper",
        statement=r"""The corrected thresholds cannot be raised: there are untied pairs 0.01% past
        those of the theorems, and 1% past those of the corollaries. Moreover, in program (2),
        $$\hat x_i > \hat x_j \quad\Rightarrow\quad
        (a_i - a_j)^\top (y - A \hat x) \ge \lambda\Delta.$$""",
        hypotheses=(r"$\hat x$ solves program (2) or (3)",),
        evidence=sharpness,
        remark=r"""For the theorems take $A = \lambda\,(1 + c, 1)$, $y = 1$ and $w = (2, 1)$, which
        sits at $c$ times the threshold and is untied for every $c > 1$.""",
        catches=("penalty-doubled", "separation-generous"),
    ),
]
FAULTS = [
    Fault(
        "separation-generous",
        "Untied coefficients are promised 10% more separation than λΔ",
        swaps={"separation_factor": 1.1},
    ),
]
