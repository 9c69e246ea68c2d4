"""Section 6 of Yang and Lozano: SCAD and MCP recover the support without incoherence."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dirtyowl import fast
from dirtyowl.reference import MultiTaskDirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import multitask_cases as cases
from dirtyowl.verify.claims.dirty_cases import FOLDED
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Curve, Figure, HeatMap, Panel
from dirtyowl.verify.intervals import BAND, Interval, proportion_interval, within
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.trials import column

TASKS, SHARED, SIGMA = 4, 8, 0.5
COHERENT, INCOHERENT = 0.2, 0.05
RATIOS = {2.0: 1.5, math.inf: 2.5}  # lam2 / lam1, by a
CONVEX = "convex, best λ"
METHODS = (*map(str.upper, FOLDED), CONVEX)


def _instance(
    rng: np.random.Generator, n: int, p: int, correlation: float, a: float
) -> tuple[MultiTaskDirtyProblem, Array]:
    """Shared rows, then one entry for each task. The last feature leans on the shared ones."""
    support = np.vstack([np.ones((SHARED, TASKS)), np.eye(p - SHARED, TASKS)])
    truth, Xs = support * rng.uniform(1, 2, support.shape), rng.normal(size=(TASKS, n, p))
    Xs[..., -1] *= math.sqrt(1 - SHARED * correlation**2)
    Xs[..., -1] += correlation * Xs[..., :SHARED].sum(axis=2)
    ys = cases.responses(rng, Xs, truth, SIGMA)
    lam1 = 1.5 * SIGMA * math.sqrt(2) * cases.entry_unit(n, p, TASKS)
    return MultiTaskDirtyProblem(list(Xs), list(ys), lam1, RATIOS[a] * lam1, a), truth


def _is_coherent(problem: MultiTaskDirtyProblem, truth: Array) -> bool:
    """Whether the irrepresentable condition fails in every task, on the sample itself."""
    tasks = zip(problem.Xs, truth.T != 0, strict=True)
    return all(np.linalg.lstsq(X[:, active], X[:, -1])[0].sum() > 1 for X, active in tasks)


def _recovers(coef: Array, truth: Array) -> bool:
    return bool((cases.signs(coef) == np.sign(truth)).all())


def _any_convex_fit(context: Context, problem: MultiTaskDirtyProblem, truth: Array) -> bool:
    """Over ratios from near the group lasso to the lasso, and lam1 from the signal to the noise."""
    ratios, count = context.size(((0.5, 1.0), 6), ((0.3, 0.5, 0.75, 1.0), 20))
    lams = np.geomspace(1, problem.lam1 / 2, count)
    widest = TASKS ** (1 - 1 / problem.a)
    problems = (replace(problem, lam2=problem.lam1 * widest**share) for share in ratios)
    return any(_recovers(fit.coef, truth) for each in problems for fit in fast.path(each, lams))


def _trial(n: int, correlation: float, context: Context, index: int) -> dict[str, Any]:
    a = list(RATIOS)[index % 2]
    problem, truth = _instance(context.rng, n, context.size(24, 64), correlation, a)
    fits = {name: context.fastest.coef(replace(problem, penalty=name)) for name in FOLDED}
    return {name.upper(): _recovers(coef, truth) for name, coef in fits.items()} | {
        CONVEX: _any_convex_fit(context, problem, truth),
        "coherent": _is_coherent(problem, truth),
    }


def _rate(rows: list[dict[str, Any]], name: str, **options: float) -> Interval:
    return proportion_interval(int(column(rows, name).sum()), len(rows), **options)


def _panel(title: str, sizes: tuple[int, ...], runs: list[list[dict[str, Any]]]) -> Panel:
    curves = []
    for name in METHODS:
        rate, low, high, _ = np.array([_rate(rows, name, alpha=BAND) for rows in runs]).T
        curves.append(Curve(name, sizes, rate, low, high))
    return Panel("samples n per task", "share with the exact signed support", curves, title, "log")


def _no_incoherence(context: Context) -> Evidence:
    sizes = context.size((20, 40, 100, 800), (20, 30, 40, 50, 100, 200, 400, 800, 1600))
    counts = [context.size(6, 50)] * (len(sizes) - 1) + [context.size(50, 100)]
    runs = {
        correlation: [
            context.map(f"{correlation} {n}", partial(_trial, n, correlation), range(count))
            for n, count in zip(sizes, counts, strict=True)
        ]
        for correlation in (COHERENT, INCOHERENT)
    }
    met = [row for row in runs[COHERENT][-1] if row["coherent"]]
    check, at = partial(within, tried=counts[-1]), f"recovery at n = {sizes[-1]}"
    checks = [check(f"{name}: {at}", _rate(met, name), low=0.5) for name in METHODS[:2]]
    checks += [
        check(f"{CONVEX}: {at}", _rate(met, CONVEX), high=0.5),
        control(check(f"incoherent, {CONVEX}: {at}", _rate(runs[INCOHERENT][-1], CONVEX), 0.5)),
    ]
    panels = [
        _panel(f"irrepresentable constant {SHARED * correlation:g}", sizes, each)
        for correlation, each in runs.items()
    ]
    caption = rf"""{TASKS} tasks with {SHARED} shared features and one more each, $a = 2$ and
    $\infty$ in turn. A null feature has correlation {COHERENT} with each shared one, or
    {INCOHERENT} in the control. SCAD and MCP get one fixed $\lambda$; the convex model succeeds if
    any fit on a grid of both penalties does. Bands are 95%."""
    return Evidence(checks, [Figure(caption, panels)])


def _parts(context: Context, _: int) -> dict[str, Any]:
    problem, truth = _instance(context.rng, 100, 24, INCOHERENT, 2.0)
    problem = replace(problem, penalty="mcp")
    sparse, group = problem.split(context.fastest.coef(problem))
    shared = truth * truth.all(axis=1, keepdims=True)
    right = _recovers(group, shared) and _recovers(sparse, truth - shared)
    return {"right": right, "truth": truth, "group part": group, "sparse part": sparse}


def _picture(context: Context) -> Evidence:
    rows = context.map("parts", _parts, range(context.size(50, 500)))
    tasks, panels = [str(k + 1) for k in range(TASKS)], []
    for name in ("truth", "group part", "sparse part"):
        values = np.transpose(rows[0][name])
        heat = HeatMap("coefficient", np.arange(values.shape[1]) + 1, tasks, values, (-2.2, 2.2))
        panels.append(Panel("feature", "task", [heat], name, size=(4.4, 1.8)))
    caption = "The first instance, and the two parts of its MCP fit from 100 samples a task."
    check = within("both parts have the right signed support", _rate(rows, "right"), low=0.5)
    return Evidence([check], [Figure(caption, panels)])


CLAIMS = [
    Claim(
        id="dirty.no-incoherence",
        section=DIRTY,
        order=190,
        title="Non-convex penalties need no incoherence",
        source="§6, Remark",
        statement="""Where the irrepresentable condition fails, dirty SCAD and MCP still recover the
        signed support in most instances, and the convex dirty model does not at any penalty on a
        grid.""",
        hypotheses=(
            r"""in every task a null feature $j$ has
            $\hat\Sigma_{jU} \hat\Sigma_{UU}^{-1} \mathrm{sign}\,\theta^*_U > 1$""",
            r"$\mu < \lambda_{\min}(\Sigma)$, and the signal is strong",
        ),
        evidence=_no_incoherence,
        catches=("dirty-soft-thresholding",),
        intervals=4,
    ),
    Claim(
        id="dirty.shared-and-specific",
        section=DIRTY,
        order=195,
        title="The parts are the shared and the task-specific features",
        source="ours",
        statement="""In most instances the group part of an MCP fit holds exactly the features that
        all tasks share, and the sparse part exactly those of one task.""",
        hypotheses=(
            r"$1 < (\lambda_2/\lambda_1)^2 < m$, so that each kind is cheaper in its own part",
            r"the signal is strong, and $a = 2$",
        ),
        evidence=_picture,
        remark="The paper's guarantees concern only the sum of the parts.",
        catches=("dirty-levels-swapped",),
        intervals=1,
    ),
]
