"""How the claims of agreement measure, judge and draw the distance between two answers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, bound, relative_difference
from dirtyowl.verify.claims.owl_cases import FLOOR
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.solvers import ORACLE, Solver
from dirtyowl.verify.trials import column

ERRORS = ("coefficients", "objective")


def judged_solvers(context: Context) -> list[Solver]:
    """Every solver but the oracle, which is the judge."""
    return [solver for solver in context.solvers if solver != ORACLE]


def distance(found: Array, wanted: Array, whole: Array) -> float:
    """The largest difference, relative to the largest entry of `whole`."""
    return float(np.abs(found - wanted).max() / (np.abs(whole).max() or 1.0))


def compare(problem: Any, coef: Array, exact: Array) -> dict[str, Any]:
    """The `ERRORS` of an answer; an infeasible one has an infinite objective."""
    return {
        "coefficients": distance(coef, exact, exact),
        "objective": relative_difference(problem.objective(coef), problem.objective(exact)),
        "informative": exact.any(),
    }


def agreement(
    trials: Mapping[str, Sequence[dict[str, Any]]],
    caption: str,
    names: Sequence[str] = ERRORS,
    need: int = 10,
) -> Evidence:
    """A check for each of the errors `names` in each set of trials, and a panel for each set."""
    checks, panels = [], []
    for title, rows in trials.items():
        layers: list[Layer] = []
        cases = [row | {"trial": index} for index, row in enumerate(rows)]
        options: dict[str, Any] = {"informative": column(rows, "informative"), "cases": cases}
        for name in names:
            label, errors = f"{title}: relative error of the {name}", column(rows, name)
            checks.append(bound(label, errors, ACCURACY, need=need, reach=0, **options))
            layers.append(Points(name, np.arange(len(rows)), np.maximum(errors, FLOOR)))
        layers.append(Limit("tolerance", y=ACCURACY))
        panels.append(Panel("instance", "relative error (0 at 1e-16)", layers, title, yscale="log"))
    return Evidence(checks, [Figure(caption, panels)])
