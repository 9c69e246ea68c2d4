"""The lam2 of Yang and Lozano's Corollary 4, which must dominate the l1 norm of a row of noise."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dirtyowl.reference import MultiTaskDirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import multitask_cases as cases
from dirtyowl.verify.claims.dirty_cases import as_corrected
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel
from dirtyowl.verify.intervals import mean_curve, mean_interval, within
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.trials import column

Unit = Callable[[int, int, int], float]
N, P, TASKS = 50, 260, (2, 10, 40, 160)
C1, C2, GENEROUS_C2 = 4.0, 2.5, 8.0
FLAT = 0.15  # the steepest slope against log m that counts as none


def _noise(rng: np.random.Generator, m: int) -> tuple[Array, Array]:
    """The tasks share a design, which leaves the entries of a row of the gradient independent."""
    return cases.normalised(rng.normal(size=(N, P))), rng.normal(size=(N, m))


def _largest_rows(context: Context, _: int) -> list[float]:
    """For each m, the least lam2 at which zero is stationary if it is the truth."""
    X, noise = _noise(context.rng, TASKS[-1])
    return [float(np.abs(X.T @ noise[:, :m]).sum(axis=1).max()) / N for m in TASKS]


def _needed(context: Context, *units: Unit) -> list[Array]:
    """The least c2 in each of the units, by trial and m."""
    rows = np.array(context.map("noise", _largest_rows, range(context.size(40, 1000))))
    return [rows / [unit(N, P, m) for m in TASKS] for unit in units]


def _growth(needed: Array) -> Any:
    return mean_interval(np.polyfit(np.log(TASKS), np.log(needed).T, 1)[0])


def _fit(unit: Unit, context: Context, m: int) -> dict[str, Any]:
    X, noise = _noise(context.rng, m)
    levels = C1 * cases.entry_unit(N, P, m), C2 * unit(N, P, m)
    Y = noise + 10 * max(levels) * X[:, :1]
    coef = context.fastest.coef(MultiTaskDirtyProblem(X, Y, *levels, penalty="mcp"))
    active = np.asarray(cases.signs(coef).any(axis=1))
    return {"null rows": active[1:].sum(), "found": active[0], "m": m}


def _figure(curves: dict[str, Array], level: float) -> Figure:
    layers: list[Layer] = [mean_curve(name, TASKS, needed) for name, needed in curves.items()]
    layers.append(Limit(f"c₂ = {level:g}", y=level))
    panel = Panel("tasks m", "least c₂ that keeps null rows zero", layers, "", "log", "log")
    return Figure(f"Pure noise, with $p = {P}$ and $n = {N}$. Bands are 95%.", [panel])


def _corrected(context: Context) -> Evidence:
    unit = context.part("row_unit", cases.row_unit)
    needed, printed = _needed(context, unit, cases.printed_row_unit)
    rows = context.map("fits", partial(_fit, unit), TASKS[:2] * context.size(8, 200))
    options: dict[str, Any] = {"informative": column(rows, "found"), "cases": rows}
    checks = [
        bound("the least c₂", needed.ravel(), C2, reach=0.45),
        within("its slope against m", _growth(needed), -FLAT, FLAT),
        bound(
            "null rows fitted beside a true one", column(rows, "null rows"), 0, reach=0, **options
        ),
        control(within("the slope without √m", _growth(printed), low=FLAT)),
    ]
    return Evidence(checks, [_figure({"with √m": needed, "as printed": printed}, C2)])


def _printed(context: Context) -> Evidence:
    (needed,) = _needed(context, context.part("printed_row_unit", cases.printed_row_unit))
    checks = [
        bound(f"the least c₂ at m = {TASKS[-1]}", needed[:, -1], GENEROUS_C2, reach=0),
        within("the slope of the least c₂ against m", _growth(needed), -FLAT, FLAT),
    ]
    return Evidence(checks, [_figure({"as printed": needed}, GENEROUS_C2)])


LAMBDA = Claim(
    id="dirty.multitask-lambda",
    section=DIRTY,
    order=180,
    title="The group penalty that keeps null rows zero",
    source="Corollary 4",
    statement=r"""With high probability the null rows stay zero for
    $$\lambda_2 = c_2 \sigma \sqrt{m (\log p + m \log 2) / n},$$
    where $c_2$ does not depend on $m$.""",
    hypotheses=(
        r"the columns are normalised, the noise is Gaussian, and $a = \infty$",
        r"$\lambda_1$ dominates every entry of the gradient",
    ),
    evidence=_corrected,
    remark=r"""A row's $\ell_1$ norm is the largest of $2^m$ signed sums, each of variance
    $m\sigma^2/n$. So the chance that any row exceeds $\lambda_2$ is at most
    $(2^m p)^{1 - c_2^2/2}$, and any $c_2 > \sqrt 2$ serves. The checks take $c_2 = 2.5$.""",
    catches=("row-level-as-printed",),
    intervals=2,
)
CLAIMS = [
    as_corrected(LAMBDA),
    LAMBDA.as_printed(
        statement=r"""With high probability the null rows stay zero for
        $$\lambda_2 = c_2 \sigma \sqrt{(\log p + m \log 2) / n},$$
        where $c_2$ does not depend on $m$.""",
        evidence=_printed,
        remark=r"""Take $\Theta^* = 0$. Unless $\lambda_2$ reaches the $\ell_1$ norm of every row of
        the gradient, zero is not stationary, and so every local optimum has a false positive. That
        norm grows as $m$, and the printed $\lambda_2$ as $\sqrt m$: no constant serves for all $m$.
        For a fixed number of tasks the printed rate is right.""",
        catches=("row-level-restored",),
        intervals=1,
    ),
]
FAULTS = [
    Fault(
        "row-level-as-printed",
        "Leaves √m out of λ₂",
        swaps={"row_unit": cases.printed_row_unit},
        kind="statement",
    ),
    Fault(
        "row-level-restored",
        "Misquotes the printed λ₂, with √m in it",
        swaps={"printed_row_unit": cases.row_unit},
        kind="statement",
    ),
]
