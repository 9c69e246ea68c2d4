"""Corollary 1 of Yang and Lozano: the error of dirty regression, and how it scales."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dirtyowl.reference import DirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.dirty_cases import (
    equal_groups,
    least_eigenvalue,
    least_levels,
    true_parts,
)
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence, combine
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.intervals import mean_curve, mean_interval, within
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.trials import column

SIGMA = 0.002
VARIANCE = 0.5  # of a feature: low enough that the groups come out normalised without rescaling
SCALE = 0.3  # of the least true entry


class Setting(NamedTuple):
    """Sizes. If `hidden`, the s entries lie in active groups. `tuned_for` replaces n in lam."""

    n: int
    p: int
    size: int = 8
    s: int = 0
    whole: int = 0
    hidden: bool = False
    tuned_for: int | None = None

    @property
    def levels(self) -> tuple[float, float]:
        """The corollary's lam1 and lam2."""
        unit = 8 * SIGMA / math.sqrt(self.tuned_for or self.n)
        by_group = math.sqrt(self.size) + math.sqrt(math.log(self.p / self.size))
        return unit * math.sqrt(math.log(self.p)), unit * by_group

    @property
    def rate(self) -> float:
        """The corollary's bound, times kappa_1 / 3."""
        lam1, lam2 = self.levels
        return max(lam1 * math.sqrt(self.s), lam2 * math.sqrt(self.whole))


class Sweep(NamedTuple):
    """Settings along which the rate changes, and `controls` along which the error must not."""

    label: str
    values: Sequence[int]
    settings: Sequence[Setting]
    control: str
    controls: Sequence[Setting]


def _instance(rng: np.random.Generator, X: Array, setting: Setting) -> tuple[DirtyProblem, Array]:
    groups = equal_groups(setting.p // setting.size, setting.size)
    alpha, beta = true_parts(rng, groups, 0 if setting.hidden else setting.s, setting.whole)
    if setting.hidden:
        chosen = rng.choice(np.flatnonzero(beta), setting.s, replace=False)
        alpha[chosen] = np.sign(beta[chosen])
    X, truth = X[: setting.n, : setting.p], SCALE * (alpha + beta)
    y = X @ truth + SIGMA * rng.normal(size=setting.n)
    return DirtyProblem(X, y, groups, *setting.levels), truth


def _design(rng: np.random.Generator, settings: Sequence[Setting]) -> Array:
    shape = max(each.n for each in settings), max(each.p for each in settings)
    return rng.normal(scale=math.sqrt(VARIANCE), size=shape)


def _bound_trial(context: Context, setting: Setting) -> dict[str, Any]:
    X = _design(context.rng, [setting])
    problem, truth = _instance(context.rng, X, setting)
    gram, groups = X.T @ X / setting.n, problem.group_index
    kappa = least_eigenvalue(gram)
    blocks = np.array([gram[np.ix_(groups == g, groups == g)] for g in np.unique(groups)])
    least = least_levels(problem.loss_gradient(truth), groups, 2)
    problems = {"with the radius": replace(problem, radius=kappa / 5), "without": problem}
    met = np.linalg.eigvalsh(blocks).max() <= 1 and np.less_equal(least, setting.levels).all()
    return {
        **{name: np.linalg.norm(context.fastest.coef(p) - truth) for name, p in problems.items()},
        "bound": 3 * setting.rate / kappa,
        "met": met and problem.regulariser.value(truth) <= kappa / 5,
        "zero": np.linalg.norm(truth),
        "n": setting.n,
    }


def _bound(context: Context) -> Evidence:
    sizes = np.geomspace(400, 4000, context.size(16, 300)).astype(int)
    settings = [Setting(int(n), 64, 4, 4, 2) for n in sizes]
    rows = context.map("bound", _bound_trial, settings)
    limit, checks, layers = column(rows, "bound"), [], list[Layer]()
    options: dict[str, Any] = {"met": column(rows, "met"), "trivial": column(rows, "zero")}
    for name in ("with the radius", "without"):
        errors = column(rows, name)
        checks.append(bound(f"ℓ2 error, {name}", errors, limit, reach=0.25, cases=rows, **options))
        layers.append(Points(name, sizes, errors / limit))
    panel = Panel("samples n", "error / bound", [*layers, Limit("limit", y=1)], xscale="log")
    caption = r"""The bound for 16 groups of 4, $s = 4$ and $s_G = 2$, with $\kappa_1$ the least
    eigenvalue of $X^\top X / n$. The radius is $\kappa_1 / 5$, the most that Theorem 1 allows."""
    return Evidence(checks, [Figure(caption, [panel])])


def _sweeps(n: int, p: int) -> list[Sweep]:
    base, mixed = Setting(n, p), Setting(n, p, s=3, whole=1)
    ns, counts, sizes = (n // 4, n // 2, n), (1, 2, 4), (4, 8, 32)
    return [
        Sweep(
            "samples n",
            ns,
            [mixed._replace(n=each) for each in ns],
            "λ held fixed",
            [mixed._replace(n=each, tuned_for=ns[0]) for each in ns],
        ),
        Sweep(
            "single entries s",
            [2 * k for k in counts],
            [base._replace(s=2 * k) for k in counts],
            "entries inside an active group",
            [base._replace(s=2 * k, whole=1, hidden=True) for k in counts],
        ),
        Sweep(
            "groups",
            counts,
            [base._replace(whole=k) for k in counts],
            "null groups added instead",
            [base._replace(whole=1, p=p - base.size * (counts[-1] - k)) for k in counts],
        ),
        Sweep(
            "group size m",
            sizes,
            [base._replace(size=size, whole=1) for size in sizes],
            "no active group",
            [base._replace(size=size, s=2) for size in sizes],
        ),
    ]


def _errors(sweeps: Sequence[Sweep], context: Context, _: int) -> list[list[list[float]]]:
    """By sweep, by experiment or control, and by setting; all on parts of one design."""
    X = _design(context.rng, [setting for sweep in sweeps for setting in sweep.settings])

    def error(setting: Setting) -> float:
        problem, truth = _instance(context.rng, X, setting)
        return float(np.linalg.norm(context.fastest.coef(problem) - truth))

    return [[list(map(error, arm)) for arm in (each.settings, each.controls)] for each in sweeps]


def _scaling(context: Context) -> Evidence:
    n, p, trials = context.size((1600, 96, 44), (2000, 1024, 60))
    sweeps = _sweeps(n, p)
    errors = np.array(context.map("scaling", partial(_errors, sweeps), range(trials)))
    checks, panels = [], []
    for sweep, (moving, still) in zip(sweeps, errors.transpose(1, 2, 0, 3), strict=True):
        rates = np.array([setting.rate for setting in sweep.settings])
        slope, drift = (np.polyfit(np.log(rates), np.log(arm).T, 1)[0] for arm in (moving, still))
        checks += [
            within(f"{sweep.label}: slope against the rate", mean_interval(slope), 0.7, 1.3),
            control(within(f"{sweep.control}: slope", mean_interval(drift), -0.3, 0.3)),
        ]
        layers: list[Layer] = [
            mean_curve("error", sweep.values, moving),
            mean_curve("control", sweep.values, still),
            Limit("bound × κ₁ / 3Σⱼⱼ", sweep.values, rates / VARIANCE),
        ]
        title = f"control: {sweep.control}"
        panels.append(Panel(sweep.label, "mean ℓ2 error", layers, title, "log", "log"))
    caption = f"""One size varies at a time, from $n = {n}$, $p = {p}$ and groups of 8, in {trials}
    trials. A slope of 1 means that log error follows the log of the bound. Bands are 95%."""
    return Evidence(checks, [Figure(caption, panels)])


def _evidence(context: Context) -> Evidence:
    return combine(_bound(context), _scaling(context))


CLAIMS = [
    Claim(
        id="dirty.linear-rate",
        section=DIRTY,
        order=110,
        title="The error of dirty regression, and its rate",
        source="Corollary 1",
        statement=r"""For $q$ groups of size $m$,
        $$\|\tilde\theta - \theta^*\|_2 \le \frac{24\sigma}{\kappa_1} \max\left\{
        \sqrt{\frac{s \log p}{n}}, \sqrt{\frac{s_G m}{n}} + \sqrt{\frac{s_G \log q}{n}}\right\},$$
        and the error follows this rate in each of $n$, $s$, $s_G$ and $m$.""",
        hypotheses=(
            r"the rows of $X$ are Gaussian, and $\|X_g\|_2 \le \sqrt n$ for every group",
            r"""$a = 2$, $\lambda_1 = 8\sigma\sqrt{\log p / n}$ and
            $\lambda_2 = 8\sigma(\sqrt{m/n} + \sqrt{\log q / n})$""",
            r"these dominate the gradient as in Theorem 1, which is the likely event",
            r"$\theta^*$ lies within the radius",
        ),
        evidence=_evidence,
        remark=r"""The corollary is an upper bound. The error follows it here because the signal is
        strong, so that the penalty's bias is nearly all of the error. The radius
        needs $\|\theta^*\|_\lambda \le \kappa_1 / 5$, which these sizes meet only with very little
        noise; the scaling experiments have no radius.""",
        catches=("dirty-group-part-dropped",),
        intervals=8,
    ),
]
