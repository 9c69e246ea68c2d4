"""Figure 3 of Yang and Lozano: nine cross-validated methods on simulated multitask data."""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import Verdict
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.multitask_cases import leading_entries, responses
from dirtyowl.verify.claims.multitask_methods import CLEAN, DIRTY_2, DIRTY_INF, NINE, Method, tuned
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Figure, Panel, Table
from dirtyowl.verify.intervals import mean_curve, mean_interval, within
from dirtyowl.verify.sections import DIRTY

SIGMA, CORRELATION = 4.0, 0.2
STRONG, SCALES = 10.0, (10.0, 4.0, 1.0)
OVERLAPS = {"less sharing": (0.2, 0.05), "more sharing": (0.1, 0.1)}  # s / p and s_G / p
LEAST_GAIN = 0.05  # in log error


class Plan(NamedTuple):
    """Sizes and grids. The counts are of instances at each n and overlap."""

    m: int
    p: int
    sizes: tuple[int, ...]
    alphas: int
    instances: int
    baselines: int  # the instances on which the clean methods are fitted too
    overlaps: tuple[str, ...] = tuple(OVERLAPS)


FULL = Plan(m=10, p=260, sizes=(70, 90, 120), alphas=14, instances=100, baselines=100)
FULL_STUDY = FULL._replace(instances=10, baselines=10)
# With few features the gain at n < p is below its spread, and would take hundreds of instances.
QUICK = Plan(m=10, p=20, sizes=(200, 400), alphas=9, instances=28, baselines=4)
QUICK_STUDY = Plan(5, 40, (25, 40), 9, instances=3, baselines=3, overlaps=("more sharing",))
Errors = dict[str, list[list[float]]]  # by method's name, n and instance


def instance(
    rng: np.random.Generator, plan: Plan, n: int, overlap: str, scale: float
) -> tuple[list[Array], list[Array], Array]:
    """The designs, the responses and the p x m truth. Single entries avoid the shared rows."""
    m, p = plan.m, plan.p
    entries, rows = (round(share * p) for share in OVERLAPS[overlap])
    support = leading_entries([m] * rows, p, m)
    support.flat[rng.choice(np.flatnonzero(support == 0), entries, replace=False)] = 1
    truth = scale * support * rng.normal(size=(p, m))
    own, common = rng.normal(size=(m, n, p)), rng.normal(size=(m, n, 1))
    Xs = math.sqrt(1 - CORRELATION) * own + math.sqrt(CORRELATION) * common
    return list(Xs), list(responses(rng, Xs, truth, SIGMA)), truth


def _trial(
    plan: Plan, n: int, overlap: str, scale: float, context: Context, methods: Sequence[Method]
) -> dict[str, float]:
    Xs, ys, truth = instance(context.rng, plan, n, overlap, scale)
    grid = {"alphas": plan.alphas, "alpha_min_ratio": 3e-3, "tol": 1e-2, "fit_intercept": False}
    fits = {method.name: tuned(context, method, 2, **grid).fit(Xs, ys) for method in methods}
    return {name: float(np.abs(fit.coef_.T - truth).max()) for name, fit in fits.items()}


def _errors(
    context: Context, plan: Plan, overlap: str, scale: float, dirty: list[Method]
) -> Errors:
    """Of the `dirty` methods on every instance, and of the clean ones on the first few."""
    fitted = [CLEAN * (index < plan.baselines) + dirty for index in range(plan.instances)]
    runs = [
        context.map(f"{overlap} {scale} {n}", partial(_trial, plan, n, overlap, scale), fitted)
        for n in plan.sizes
    ]
    names = [method.name for method in fitted[0]]
    return {name: [[row[name] for row in run if name in row] for run in runs] for name in names}


def _panel(title: str, plan: Plan, errors: Errors, methods: Sequence[Method]) -> Panel:
    curves = [mean_curve(m.name, plan.sizes, np.transpose(errors[m.name])) for m in methods]
    return Panel("samples n per task", "mean ℓ∞ error", curves, title, size=(4.4, 3.9))


def _protocol(plan: Plan) -> str:
    return rf"""$m = {plan.m}$ and $p = {plan.p}$. Each method is tuned by 5-fold cross-validation
    over up to {plan.alphas} penalties, and a dirty one over 2 ratios of them. Bars are 95%
    intervals, and are staggered to keep them apart."""


def _main(context: Context) -> Evidence:
    plan = context.size(QUICK, FULL)
    errors = {overlap: _errors(context, plan, overlap, STRONG, DIRTY_2) for overlap in OVERLAPS}
    pools = context.size({"both settings": list(OVERLAPS)}, {name: [name] for name in OVERLAPS})
    convex, *folded = (method.name for method in DIRTY_2)
    checks = []
    for name, (pool, overlaps) in itertools.product(folded, pools.items()):
        gains = [np.log(errors[each][name]) - np.log(errors[each][convex]) for each in overlaps]
        label = f"{name}, {pool}: log of its error over the convex one"
        checks.append(within(label, mean_interval(np.ravel(gains)), high=-LEAST_GAIN))
    panels = [_panel(overlap, plan, errors[overlap], NINE) for overlap in OVERLAPS]
    caption = f"""Entries of standard deviation {STRONG:g}, with {plan.instances} instances a point
    for the dirty methods and {plan.baselines} for the others. {_protocol(plan)}"""
    return Evidence(checks, [Figure(caption, panels), _means(plan, errors)])


def _means(plan: Plan, errors: dict[str, Errors]) -> Table:
    columns = [f"{overlap.split()[0]}, $n = {n}$" for overlap in errors for n in plan.sizes]
    rows = [
        [method.name, *(np.mean(run) for each in errors.values() for run in each[method.name])]
        for method in NINE
    ]
    return Table(
        r"Mean $\ell_\infty$ error, with less or more sharing.", ["method", *columns], rows
    )


def _variants(context: Context) -> Evidence:
    plan = context.size(QUICK_STUDY, FULL_STUDY)
    weaker, inner = [], []
    for scale, overlap in itertools.product(SCALES, plan.overlaps):
        own = plan._replace(baselines=0) if scale == STRONG else plan
        errors = _errors(context, own, overlap, scale, DIRTY_2 + DIRTY_INF)
        title = f"{overlap}, signal sd {scale:g}"
        inner.append(_panel(title, plan, errors, DIRTY_2 + DIRTY_INF))
        if scale != STRONG:
            weaker.append(_panel(title, plan, errors, NINE))
    count = f"{plan.instances} instances a point"
    return Evidence(
        figures=[
            Figure(f"Weaker signals, with {count}. {_protocol(plan)}", weaker),
            Figure(rf"The dirty methods with $a = 2$ and with $a = \infty$, with {count}.", inner),
        ]
    )


CLAIMS = [
    Claim(
        id="dirty.simulation",
        section=DIRTY,
        order=200,
        title="Non-convex dirty models have the smaller ℓ∞ error",
        source="Figure 3",
        statement=r"""With both penalties cross-validated, dirty SCAD and dirty MCP have a smaller
        $\ell_\infty$ error than the convex dirty model: by at least 5%, in geometric mean over
        instances and sample sizes.""",
        hypotheses=(
            r"Gaussian features with correlation 0.2, and noise with $\sigma = 4$",
            r"$(s, s_G) = (p/5, p/20)$ for less sharing and $(p/10, p/10)$ for more",
            r"the true entries are Gaussian with standard deviation 10, and $a = 2$",
        ),
        evidence=_main,
        remark="""The paper's text gives neither the scale of the signal nor the sample sizes, so
        both are our choice. The full level has the paper's $m$, $p$ and 100 instances, with
        $n < p$. The quick level has few features and $n > p$, and pools the two settings.""",
        catches=("cv-drops-penalty",),
        intervals=4,
    ),
    Claim(
        id="dirty.simulation-variants",
        section=DIRTY,
        order=205,
        title="The simulation with weaker signals, and with a = ∞",
        source="Figure 3",
        statement=r"""The experiment of Figure 3 with true entries of standard deviation 10, 4 and
        1, and with either norm within rows. The group baselines keep $a = 2$.""",
        hypotheses=(),
        evidence=_variants,
        expected=Verdict.OBSERVED,
    ),
]
