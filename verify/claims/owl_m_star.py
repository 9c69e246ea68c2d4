"""Theorems 3.2 and 3.3 of Figueiredo and Nowak, on sets for which the supremum is known."""

import math
from functools import partial

import numpy as np

from dirtyowl import reference
from dirtyowl.reference.solution import Array
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import owl_cases as cases
from dirtyowl.verify.claims.owl_widths import expected_maximum
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel
from dirtyowl.verify.intervals import mean_curve, mean_interval, within
from dirtyowl.verify.sections import OWL

QUICK, FULL = ((400, 1600, 6400), 16), ((400, 1600, 6400, 25600, 102400), 100)
STAR_EPS, GAUGE_EPS = 0.4, 0.11  # small enough that each bound is below the trivial value, 1
COPIES = 3


def _m_star_bound(context: Context, width: float, n: Array, eps: float) -> Array:
    """The right side of (24)."""
    spread: Array = np.sqrt(8 * np.pi / n) * width
    return spread + eps * context.part("m_star_constant", math.sqrt(math.pi / 2))


def _star_trial(mixing: Array, tips: Array, context: Context, n: int) -> float:
    """T is the segments from 0 to each tip, and the constraint cuts each at a known point."""
    X = context.rng.normal(size=(n, len(mixing))) @ mixing
    shares = np.minimum(1, STAR_EPS / np.abs(X @ tips).mean(axis=0))
    return float(np.max(shares * np.linalg.norm(mixing @ tips, axis=0)))


def m_star(context: Context) -> Evidence:
    """C maps the tips to orthonormal vectors, so that the width is a Gaussian maximum."""
    sizes, trials = context.size(QUICK, FULL)
    mixing = context.rng.normal(size=(8, 12))
    checks, panels = [], []
    for name, count in (("one segment", 1), ("eight segments", 8)):
        tips = np.asarray(np.linalg.pinv(mixing)[:, :count], dtype=float)
        found = context.map(name, partial(_star_trial, mixing, tips), sizes * trials)
        suprema = np.reshape(found, (trials, -1))
        bounds = _m_star_bound(context, expected_maximum(count), np.array(sizes), STAR_EPS)
        checks += [
            within(
                f"{name}, n = {sizes[k]}", mean_interval(suprema[:, k]), high=bounds[k], trivial=1
            )
            for k in (0, -1)
        ]
        layers: list[Layer] = [
            mean_curve("left side", sizes, suprema),
            Limit("bound", sizes, bounds),
            Limit("without the constraint", y=1),
        ]
        panels.append(Panel("samples n", "mean supremum", layers, name, xscale="log"))
    caption = rf"""Stars of segments under a random $C$, at $\varepsilon = {STAR_EPS}$, with 95%
    bands. The two sides meet as $n$ grows, so the constant of $\varepsilon$ is sharp."""
    return Evidence(checks, [Figure(caption, panels)])


def _gauge_trial(weights: Array, context: Context, n: int) -> float:
    """The worst signal and noise: the error reaches the most that any feasible point can have."""
    X = np.repeat(context.rng.normal(size=(n, 1)), COPIES, axis=1)
    signal = np.full(COPIES, 1 / weights.sum())
    clean = X @ signal
    y = clean - GAUGE_EPS * clean / cases.residual_size(clean, "absolute")
    problem = reference.ConstrainedOWLProblem(X, y, weights, GAUGE_EPS, "absolute")
    return float(abs(np.sum(context.fastest.coef(problem) - signal)))


def gauge_bound(context: Context) -> Evidence:
    """K is an OWL ball on copies of one column, scaled so that C maps it to [-1, 1]."""
    sizes, trials = context.size(QUICK, FULL)
    weights, n = 2 * cases.linear_weights(COPIES), np.array(sizes)
    found = context.map("errors", partial(_gauge_trial, weights), sizes * trials)
    errors = np.reshape(found, (trials, -1))
    width = 2 * reference.owl_dual_norm(np.ones(COPIES), weights) * expected_maximum(1)
    bounds = {
        "bound (25)": math.sqrt(8 * math.pi) * (width / np.sqrt(n) + GAUGE_EPS),
        "with half its ε term": _m_star_bound(context, width, n, 2 * GAUGE_EPS),
    }
    checks = [
        within(f"{name}, n = {n[k]}", mean_interval(errors[:, k]), high=limit[k], trivial=1)
        for name, limit in bounds.items()
        for k in (0, -1)
    ]
    layers: list[Layer] = [
        mean_curve("program (5)", n, errors),
        *(Limit(name, n, limit) for name, limit in bounds.items()),
        Limit("zero estimator", y=1),
    ]
    panel = Panel("samples n", "mean worst-case error", layers, xscale="log")
    caption = rf"""{COPIES} copies of one column at $\varepsilon = {GAUGE_EPS}$, with the worst
    signal in an OWL ball and the worst noise. The band is 95%."""
    return Evidence(checks, [Figure(caption, [panel])])


GAUSSIAN = r"$A = BC$, with $B$ and $g$ standard Gaussian"
CLAIMS = [
    Claim(
        id="owl.m-star",
        section=OWL,
        order=140,
        title="The extended M* bound",
        source="Theorem 3.2",
        statement=r"""With $T_\varepsilon$ the points of $T$ at which
        $\|Au\|_1/n \le \varepsilon$, $$\mathbb{E} \sup_{u \in T_\varepsilon} \|Cu\|_2 \le
        \sqrt{8\pi/n} \; \mathbb{E} \sup_{u \in T} |\langle C^\top g, u \rangle|
        + \varepsilon \sqrt{\pi/2}.$$""",
        hypotheses=(r"$T$ is bounded", GAUSSIAN),
        evidence=m_star,
        remark=r"""These instances have $n > r$, which the theorem does not exclude. Padding $C$
        with zeros would restore $n \le r \le p$ and change neither side.""",
        catches=("m-star-lost-constant",),
        intervals=4,
    ),
    Claim(
        id="owl.gauge-bound",
        section=OWL,
        order=150,
        title="The error of the least gauge",
        source="Theorem 3.3",
        statement=r"""$$\mathbb{E} \sup_{x^\star \in K} \|C(\hat x - x^\star)\|_2 \le \sqrt{8\pi}
        \left(\frac{\mathbb{E} \sup_{u \in K - K} |\langle C^\top g, u \rangle|}{\sqrt n}
        + \varepsilon\right)$$""",
        hypotheses=(
            r"$\hat x$ minimises the gauge of $K$ subject to $\|Ax - y\|_1/n \le \varepsilon$",
            r"$\|\nu\|_1/n \le \varepsilon$",
            r"$K$ is closed and star-shaped, so that a gauge of at most 1 means membership",
            GAUSSIAN,
        ),
        evidence=gauge_bound,
        remark=r"""The proof quotes Theorem 3.2 with its two constants exchanged, which does the
        result no harm. Quoted as stated, it gives $\sqrt{2\pi}\,\varepsilon$ in place of
        $\sqrt{8\pi}\,\varepsilon$, and these instances approach that sharper bound.""",
        catches=("m-star-lost-constant", "design-over-n"),
        intervals=4,
    ),
]
FAULTS = [
    Fault(
        "m-star-lost-constant",
        "Bound (24) has ε/2 for ε√(π/2)",
        swaps={"m_star_constant": 0.5},
    ),
]
