"""Theorem 1 of Yang and Lozano for strongly convex losses, and its sharp form."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from dirtyowl.reference import QuadraticDirtyProblem
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.claims import dirty_error as theorem
from dirtyowl.verify.claims.dirty_error import Instance, Row
from dirtyowl.verify.claims.owl_cases import integers
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.search import Case, search
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.solvers import Solver
from dirtyowl.verify.trials import column

SEARCHED = st.fixed_dictionaries(
    {
        "truth": st.lists(st.sampled_from([0, 0, 1, 9, 99]), min_size=6, max_size=6).filter(any),
        "gradient": integers(6).filter(any),
        "stiff direction": integers(6),
        "groups": st.lists(st.integers(0, 2), min_size=6, max_size=6),
        "a": st.sampled_from([2.0, 3.0, np.inf]),
    }
)
KNOWN_WORST = {
    "truth": [9, 0, 0, 0, 0, 0],
    "gradient": [50, 0, 0, 0, 0, 0],
    "stiff direction": [0] * 6,
    "groups": [0] * 6,
    "a": 2.0,
}


def _quiet(rng: np.random.Generator, a: float) -> Instance:
    return theorem.regression(rng, a, rng.uniform(0, 0.3), rng.uniform(0.0005, 0.003)).with_radius()


def _noisy(rng: np.random.Generator, a: float) -> Instance:
    return theorem.regression(rng, a, rng.uniform(0, 0.1), rng.uniform(0.02, 0.04))


def _aligned(rng: np.random.Generator, a: float) -> Instance:
    return theorem.aligned(rng, a).with_radius()


def _trial(solver: Solver, build: Callable[..., Instance], context: Context, a: float) -> Row:
    instance = build(context.rng, a)
    return instance.measure([solver.coef(instance.problem)])


def _family(
    context: Context, solver: Solver, build: Callable[..., Instance], quick: int, full: int
) -> list[Row]:
    exponents = np.resize(cases.INNER_NORMS, context.count(solver, quick, full))
    return context.map(f"{solver.name}{build.__name__}", partial(_trial, solver, build), exponents)


def printed_constant(context: Context) -> Evidence:
    """Gaussian designs with and without the radius conditions, and the worst case."""
    checks, panels = [], []
    for solver in context.solvers:
        quiet, noisy = (_family(context, solver, build, 8, 400) for build in (_quiet, _noisy))
        worst = _family(context, solver, _aligned, 12, 200)
        rows = quiet + worst
        allowed, met = theorem.printed_bound(context, rows), theorem.hypotheses_met(rows)
        checks += [
            theorem.within_bound(f"{solver.name}: (15)", rows, allowed, met=met, need=4),
            theorem.within_bound(
                f"{solver.name}: (15) with no radius",
                noisy,
                theorem.printed_bound(context, noisy),
                met=column(noisy, "levels") == 1,
                need=1,
                reach=0.05,
            ),
        ]
        families = {"Gaussian": quiet, "Gaussian, no radius": noisy, "aligned noise": worst}
        panels.append(_panel(solver.name, families, partial(theorem.printed_bound, context)))
    caption = r"""The error against the bound at the best split of $\theta^*$. Left of 1 on the
    horizontal axis the zero estimator would break it."""
    return Evidence(checks, [Figure(caption, panels)])


def _panel(title: str, families: dict[str, list[Row]], allowed: Callable[..., Any]) -> Panel:
    layers: list[Layer] = [
        Points(name, allowed(rows) / column(rows, "size"), column(rows, "error") / allowed(rows))
        for name, rows in families.items()
    ]
    layers.append(Limit("bound", y=1))
    return Panel("bound / ‖θ*‖₂", "error / bound", layers, title, xscale="log")


def sharp_constant(context: Context) -> Evidence:
    """Hypothesis chooses the truth, the noise, the groups and the curvature."""

    def allowed(rows: list[Row]) -> Any:
        return context.part("sharp_error_constant", 1.25) * column(rows, "root")

    searched: list[Row] = []

    def score(case: Case) -> float:
        instance = _searched_instance(case)
        searched.append(instance.measure([context.fastest.coef(instance.problem)]) | dict(case))
        return float(searched[-1]["error"] / searched[-1]["root"])

    score(KNOWN_WORST)
    search(context, SEARCHED, score, context.size(150, 10_000))
    families = {"searched": searched}
    for solver in context.solvers:
        families[f"aligned noise, {solver.name}"] = _family(context, solver, _aligned, 12, 200)
    checks = [
        theorem.within_bound(
            name,
            rows,
            allowed(rows),
            met=column(rows, "levels") == 1,
            need=3,
            reach=0.999,
        )
        for name, rows in families.items()
    ]
    worst_first = sorted(searched, key=lambda row: -row["error"] / row["root"])
    families["searched"] = worst_first[:: 1 + len(searched) // 200]
    caption = "Aligned noise attains the bound, and the search finds nothing beyond it."
    return Evidence(checks, [Figure(caption, [_panel("", families, allowed)])])


def _searched_instance(case: Case) -> Instance:
    truth, gradient = np.array(case["truth"], dtype=float), np.array(case["gradient"]) / 200
    stiff, groups = np.array(case["stiff direction"]) / 50, np.array(case["groups"])
    Q = np.eye(6) + np.outer(stiff, stiff)
    levels = cases.least_levels(gradient, groups, case["a"])
    problem = QuadraticDirtyProblem(Q, Q @ truth - gradient, groups, *levels, case["a"])
    return Instance(problem, truth, 1.0)


CLAIMS = [
    Claim(
        id="dirty.l2-bound",
        section=DIRTY,
        order=80,
        title="The ℓ2 error bound, without incoherence",
        source="Theorem 1",
        statement=r"""For every split of $\theta^*$ into $s$ entries and $s_G$ groups,
        $$\|\tilde\theta - \theta^*\|_2 \le \frac{3}{\kappa_1}
        \max(\lambda_1 \sqrt{s}, \lambda_2 \sqrt{s_G}).$$""",
        hypotheses=(
            r"RSC holds with $\tau = 0$ and $\kappa$ the least eigenvalue of the Hessian",
            theorem.CONDITIONS,
            theorem.RADIUS,
        ),
        evidence=printed_constant,
        remark=r"""The radius conditions need $\|\theta^*\|_\lambda \le \kappa/5$, so very little
        noise. At $\tau = 0$ a quadratic loss does not need them, and the bound is checked without
        them too. No instance can then exceed $5\sqrt{2}/12 = 0.589$ of it.""",
        catches=("error-constant-halved", "dirty-penalty-doubled", "dirty-extra-1-over-n"),
    ),
    Claim(
        id="dirty.l2-bound-sharp",
        section=DIRTY,
        order=90,
        title="The sharp form of the ℓ2 bound",
        source="ours, after Theorem 1",
        statement=r"""$$\|\tilde\theta - \theta^*\|_2 \le \frac{5}{4\kappa_1}
        \sqrt{\lambda_1^2 s + \lambda_2^2 s_G},$$ and this is attained.""",
        hypotheses=(r"the loss is $\kappa_1$-strongly convex", theorem.CONDITIONS),
        evidence=sharp_constant,
        remark=r"""Subgradients are monotone, so $\kappa_1$ times the error is at most the distance
        from $-\nabla L(\theta^*)$ to the subdifferential of the norm at $\theta^*$. The errata
        bound that distance group by group.""",
        catches=("sharp-constant-generous",),
    ),
]
FAULTS = [
    Fault("error-constant-halved", "Theorem 1 has 1.5 for 3", swaps={"error_constant": 1.5}),
    Fault(
        "sharp-constant-generous",
        "The sharp ℓ2 bound is 1% too small",
        swaps={"sharp_error_constant": 0.99 * 1.25},
    ),
]
