"""The data of the cross-checker's page: the cases, error against tier, and time beside `fast`."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

from dirtyowl import fast
from dirtyowl.reports.environment import describe_environment
from dirtyowl.verify.checker.judge import MODEL_SHARE, resolution
from dirtyowl.verify.checker.outcome import Outcome
from dirtyowl.verify.checker.result import CrosscheckResult
from dirtyowl.verify.checker.selection import Selection
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.plain import to_plain

BOUNDED_BY_TIER = ("objective", "feasibility", "stationarity")
FLOOR, CEILING = 1e-16, 1e4  # where a logarithmic axis draws zero and infinity


def crosscheck_record(result: CrosscheckResult, selection: Selection) -> dict[str, Any]:
    """The content of results.json."""
    record = result.record()
    for entry, outcome in zip(record["cases"], result.outcomes, strict=True):
        errors = [each.error for each in outcome.grades if each.name in BOUNDED_BY_TIER]
        entry["error"] = max(errors, default=None)
        entry["fast_seconds"] = _time_fast(outcome)
    panels = [_errors(record["cases"], result.tier), _times(record["cases"])]
    caption = (
        "Error: the larger of infeasibility and excess over the optimum (if not convex, the "
        "stationarity residual); a case under the line can still fail on its model. Time: one "
        "call each, with fast at its defaults and after compiling. Yours includes any compiling."
    )
    page = {
        "page": "crosscheck",
        "seed": selection.seed,
        "penalty": selection.penalty,
        "extras": selection.extras,
        "figure": Figure(caption, [panel for panel in panels if len(panel.layers) > 1]),
        "tolerances": {
            "infeasibility and excess over the optimum": result.tier,
            "excess at which any model passes": MODEL_SHARE * result.tier,
            "zeros, ties and well-conditioned coefficients": resolution(result.tier),
        },
        "environment": describe_environment(),
    }
    return dict(to_plain(page | record, strict=True))


def _time_fast(outcome: Outcome) -> float | None:
    if outcome.attempt.seconds is None:
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        fast.solve(outcome.case.problem)  # loads or compiles whichever kernels the case needs
        started = time.perf_counter()
        fast.solve(outcome.case.problem)
    return time.perf_counter() - started


def _errors(cases: list[dict[str, Any]], tier: float) -> Panel:
    points = [
        (case["status"], number, max(FLOOR, min(CEILING, case["error"])))
        for number, case in enumerate(cases, 1)
        if case["error"] is not None
    ]
    layers = [*_by_status(points), Limit("tier", y=tier)]
    return Panel("case number", "relative error", layers, "Error against the tier", yscale="log")


def _times(cases: list[dict[str, Any]]) -> Panel:
    points = [
        (case["status"], 1e3 * case["fast_seconds"], 1e3 * case["seconds"])
        for case in cases
        if case["seconds"]
    ]
    ends = [pick((x for _, x, _ in points), default=1.0) for pick in (min, max)]
    layers = [*_by_status(points), Limit("equal time", ends, ends)]
    return Panel("fast, ms", "your solver, ms", layers, "Time beside fast", "log", "log")


def _by_status(points: Sequence[tuple[str, float, float]]) -> list[Layer]:
    """Both series or neither, so that each keeps its colour when the other is empty."""
    return [
        Points(status, *([point[k] for point in points if point[0] == status] for k in (1, 2)))
        for status in (("pass", "fail") if points else ())
    ]
