"""Let Hypothesis look for the instance that comes closest to breaking an inequality."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings, target
from hypothesis.strategies import SearchStrategy

from dirtyowl.verify.checks import ROUNDING, Check, bound, equal, relative_difference
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points

SHARP = 0.99  # how close a search must come to the limit
Case = Mapping[str, Any]


class AtMost(NamedTuple):
    """The sides of ``left <= right``. `scale` is the size of any terms that cancelled in them."""

    left: float
    right: float
    scale: float = 0.0


class Equal(NamedTuple):
    """The sides of ``left == right``."""

    left: float
    right: float


Sides = Mapping[str, AtMost | Equal]


def search(
    context: Context, cases: SearchStrategy[Any], score: Callable[[Any], float], examples: int
) -> None:
    """Call `score` on up to `examples` cases, steering towards high scores.

    Build `cases` from integers of magnitude below 100. Into wider ranges and into floats Hypothesis
    mixes constants from whichever modules are loaded, and then the seed no longer fixes the run.
    """

    @seed(int(context.rng.integers(2**63)))
    @settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.target],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(cases)
    def explore(case: Any) -> None:
        target(float(np.nan_to_num(score(case))))

    explore()


def search_relations(
    context: Context,
    cases: SearchStrategy[Case],
    measure: Callable[[Case], Sides],
    *,
    sharp: Sequence[Case] = (),
    reach: float = SHARP,
) -> Evidence:
    """Check each relation that `measure` names, on searched cases and on known `sharp` ones.

    `measure` leaves out a relation whose hypotheses the case does not meet.
    """
    found: dict[str, list[tuple[Case, AtMost | Equal]]] = defaultdict(list)

    def score(case: Case) -> float:
        relations = measure(case)
        for label, sides in relations.items():
            found[label].append((case, sides))
        bounds = [sides for sides in relations.values() if isinstance(sides, AtMost)]
        return sum(sides.left / sides.right for sides in bounds if sides.right > 0)

    for case in sharp:
        score(case)
    search(context, cases, score, context.size(100, 3000))
    checks = [_check(label, rows, reach) for label, rows in found.items()]
    return Evidence(checks, [_figure({label: [s for _, s in found[label]] for label in found})])


def _check(label: str, rows: Sequence[tuple[Case, AtMost | Equal]], reach: float) -> Check:
    cases = [case for case, _ in rows]
    left, right, *scale = np.array([sides for _, sides in rows]).T
    options: dict[str, Any] = {"informative": (left != 0) | (right != 0), "cases": cases}
    if not scale:
        return equal(label, left, right, ROUNDING, **options)
    slack = ROUNDING * np.maximum(np.abs(right), scale[0])
    return bound(label, left, right, slack=slack, reach=reach, **options)


def _figure(found: Mapping[str, Sequence[AtMost | Equal]]) -> Figure:
    ratios: list[Layer] = []
    errors: list[Layer] = []
    for label, rows in found.items():
        left, right = np.array([sides[:2] for sides in rows]).T
        if isinstance(rows[0], Equal):
            error = np.maximum(relative_difference(left, right), 1e-17)
            errors.append(Points(label, *_ranked(error)))
        else:
            ratios.append(Points(label, *_ranked(left[right > 0] / right[right > 0])))
    xlabel = "share of the instances, in increasing order"
    panels = []
    if ratios:
        panels.append(Panel(xlabel, "left side / right side", [*ratios, Limit("limit", y=1)]))
    if errors:
        layers = [*errors, Limit("allowed for rounding", y=ROUNDING)]
        panels.append(Panel(xlabel, "relative difference (0 at 1e-17)", layers, yscale="log"))
    return Figure("Instances found by Hypothesis, steered towards the limit.", panels)


def _ranked(values: Any) -> tuple[Any, Any]:
    """At most 50 evenly spaced order statistics, the extremes among them."""
    shares = np.linspace(0, 1, min(values.size, 50))
    return shares, np.sort(values)[np.rint(shares * (values.size - 1)).astype(int)]
