"""Section 3.1 of Figueiredo and Nowak: the samples that exact recovery needs."""

from functools import partial
from typing import Any

import numpy as np

from dirtyowl import fast
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.owl_cases import sparse_signal
from dirtyowl.verify.claims.owl_recovery import descent_dimension, rows_needed
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence, combine
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, HeatMap, Layer, Limit, Panel
from dirtyowl.verify.intervals import mean_curve, mean_interval, within
from dirtyowl.verify.sections import OWL
from dirtyowl.verify.trials import column

# For each p: the sparsities, and the trials at each.
QUICK = {64: (range(4, 33, 4), 26)}
FULL = {
    128: (range(4, 65, 4), 80),
    512: (range(16, 129, 16), 32),
    2048: (range(8, 65, 8), 50),
}
GROWTH_SPARSITY = 4


def _transition_trial(p: int, draws: int, context: Context, s: int) -> dict[str, Any]:
    signal = sparse_signal(context.rng, p, s)
    predicted = descent_dimension(context, signal, draws) + 0.5
    design = context.rng.normal(size=(min(p, 8 * s + p // 8), p))
    return {"needed": rows_needed(context, design, signal, predicted), "predicted": predicted}


def _transition(context: Context, p: int, sparsities: range, trials: int) -> Evidence:
    """The phase diagram at one p. Each trial has its own estimate of the prediction."""
    trial = partial(_transition_trial, p, context.size(4, 12))
    rows = context.map(f"transition {p}", trial, [*sparsities] * trials)
    needed, predicted = (column(rows, name).reshape(trials, -1) for name in ("needed", "predicted"))
    # The sparsities are fixed, so only the trials at one sparsity differ by chance.
    ratios = 1 + (needed - predicted).ravel() / predicted.mean()
    tolerance = context.size(0.15, 0.06)
    label = f"p = {p}: samples needed / (δ + ½)"
    check = within(label, mean_interval(ratios), 1 - tolerance, 1 + tolerance)
    s = np.array(sparsities)
    n = np.unique(np.linspace(1, min(p, 1.15 * needed.max()), 64).round())
    shares = (needed <= n[:, None, None]).mean(axis=1)
    diagram: list[Layer] = [
        HeatMap("share recovered exactly", s, n, shares, (0, 1)),
        Limit("δ + ½, predicted without a solver", s, predicted.mean(axis=0)),
    ]
    scale = s * np.log(p / s)
    law: list[Layer] = [
        mean_curve("measured", s, needed / scale),
        Limit("δ + ½", s, predicted.mean(axis=0) / scale),
        Limit("s log p", s, s * np.log(p) / scale),
    ]
    panels = [
        Panel("non-zero coefficients s", "samples n", diagram, f"p = {p}"),
        Panel("non-zero coefficients s", "samples needed / s log(p/s)", law, f"p = {p}"),
    ]
    caption = f"The phase transition, from {trials} trials at each $s$. The band is 95%."
    return Evidence([check], [Figure(caption, panels)])


def _growth_trial(sizes: Array, context: Context, _: int) -> dict[str, Any]:
    """Columns are added to one design; in the control they are zero, and hide nothing."""
    s, first = GROWTH_SPARSITY, int(sizes[0])
    signal = np.pad(sparse_signal(context.rng, first, s), (0, sizes[-1] - first))
    design = context.rng.normal(size=(20 * s, sizes[-1]))
    padded = design * (np.arange(sizes[-1]) < first)
    needed = [
        rows_needed(context, design[:, :p], signal[:p], 1.5 * s * np.log(p / s)) for p in sizes
    ]
    idle = [rows_needed(context, padded[:, :p], signal[:p], needed[0]) for p in sizes[1:]]
    return {"needed": needed, "control": [needed[0], *idle]}


def _growth(context: Context) -> Evidence:
    """At fixed s, the slope against s log p, which is 0 for a law in s alone."""
    s, sizes = GROWTH_SPARSITY, np.array(context.size((32, 128, 512), (32, 128, 512, 2048, 8192)))
    rows = context.map("growth", partial(_growth_trial, sizes), range(context.size(90, 400)))
    needed, idle = column(rows, "needed"), column(rows, "control")
    slope, idle_slope = (np.polyfit(s * np.log(sizes), n.T, 1)[0] for n in (needed, idle))
    against_paper = needed[:, -1] / (s * np.log(sizes[-1]))
    checks = [
        within("extra samples per unit of s log p", mean_interval(slope), 0.5, 2),
        within(f"p = {sizes[-1]}: samples needed / s log p", mean_interval(against_paper), high=2),
        control(within("the same slope with zero columns", mean_interval(idle_slope), -0.5, 0.5)),
    ]
    layers: list[Layer] = [
        mean_curve("Gaussian columns", sizes, needed),
        mean_curve("control: zero columns", sizes, idle),
        Limit("2 s log(p/s)", sizes, 2 * s * np.log(sizes / s)),
        Limit("s log(p/s)", sizes, s * np.log(sizes / s)),
    ]
    panel = Panel("columns p", "samples needed", layers, xscale="log")
    caption = f"Columns are added at $s = {s}$, in {len(rows)} trials. Bands are 95%."
    return Evidence(checks, [Figure(caption, [panel])])


def sample_complexity(context: Context) -> Evidence:
    """The exact prediction over s, and the logarithmic growth in p."""
    grids = context.size(QUICK, FULL)
    return combine(*(_transition(context, p, *grids[p]) for p in grids), _growth(context))


def _prox_by_smallest_weight(v: Array, weights: Array) -> Array:
    return fast.prox(v, np.append(weights[0], np.full(weights.size - 1, weights[-1])))


CLAIMS = [
    Claim(
        id="owl.sample-complexity",
        section=OWL,
        order=200,
        title="The samples needed grow as s log(p/s)",
        source="§3.1",
        statement=r"""Let $N$ be the fewest noiseless Gaussian measurements from which program (4)
        recovers $x^\star$ exactly. Its mean grows as $s \log(p/s)$, within the paper's
        $s \log p$. More precisely, $$\mathbb{E} N = \delta + 1/2,$$ where $\delta$ is the
        statistical dimension of the descent cone of $\Omega$ at $x^\star$.""",
        hypotheses=(
            r"$x^\star$ has $s$ non-zero entries",
            r"$C = I$ and $\varepsilon = 0$",
            "the weights fall linearly from 1 to 0",
        ),
        evidence=sample_complexity,
        remark=r"""The identity follows from the conic Crofton formula. Here $\delta$ is estimated
        through the prox, and $N$ by adding rows until the solver succeeds, so the two sides share
        no solver. Unlike bound (22), this can fail in either direction.""",
        catches=("prox-first-weight-only",),
        intervals=len(FULL) + 3,
    ),
]
FAULTS = [
    Fault(
        "prox-first-weight-only",
        "The prox gives every entry but the largest the smallest weight",
        swaps={"prox": _prox_by_smallest_weight},
    ),
]
