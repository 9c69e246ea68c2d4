"""What replicated columns cost in samples, with groups of equal and of unequal size."""

from functools import partial
from typing import Any

import numpy as np

from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import Verdict, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.owl_cases import sparse_signal
from dirtyowl.verify.claims.owl_recovery import rows_needed
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Curve, Figure, Layer, Limit, Panel
from dirtyowl.verify.intervals import (
    BAND,
    Interval,
    mean_curve,
    mean_interval,
    proportion_interval,
    within,
)
from dirtyowl.verify.sections import OWL
from dirtyowl.verify.trials import column

GROUPS, ACTIVE = 50, 4
TYPICAL = 16  # samples needed without copies: where the search starts


def _needed_with_copies(context: Context, base: Array, effects: Array, sizes: Any) -> int:
    """The target is the paper's x-bar, which is constant on each group."""
    design, signal = np.repeat(base, sizes, axis=1), np.repeat(effects, sizes)
    return rows_needed(context, design, signal, TYPICAL)


def _equal_trial(copies: tuple[int, ...], context: Context, _: int) -> list[int]:
    base = context.rng.normal(size=(GROUPS, GROUPS))
    effects = sparse_signal(context.rng, GROUPS, ACTIVE)
    return [_needed_with_copies(context, base, effects, count) for count in copies]


def _independent_trial(copies: tuple[int, ...], context: Context, _: int) -> list[int]:
    """The same signals, on columns that are all independent."""
    effects, needed = sparse_signal(context.rng, GROUPS, ACTIVE), []
    for count in copies:
        design = context.rng.normal(size=(GROUPS * count, GROUPS * count))
        needed.append(rows_needed(context, design, np.repeat(effects, count), TYPICAL * count))
    return needed


def no_price(context: Context) -> Evidence:
    """Each trial replicates the columns of one design more and more."""
    copies = context.size((1, 4, 16), (1, 2, 4, 8, 16, 32, 64))
    fewer = context.size((1, 2, 4), (1, 2, 4, 8))
    trials, repeats = context.size((100, 36), (600, 100))
    needed = np.array(context.map("copies", partial(_equal_trial, copies), range(trials)))
    apart = np.array(context.map("apart", partial(_independent_trial, fewer), range(repeats)))
    most = f"{copies[-1]} copies"
    checks = [
        within(f"{most}: chance of needing any more samples", _dearer(needed), high=0.25),
        within(f"{most}: samples needed / groups", mean_interval(needed[:, -1] / GROUPS), high=0.5),
        control(within(f"{fewer[-1]} independent columns: the same chance", _dearer(apart), 0.4)),
    ]
    means: list[Layer] = [
        mean_curve("copies", copies, needed),
        mean_curve("control: independent columns", fewer, apart),
        Limit("no price", y=float(needed[:, 0].mean())),
    ]
    curves = [
        _recovery_curve("no copies", needed[:, 0]),
        _recovery_curve(most, needed[:, -1]),
        _recovery_curve(f"{fewer[-1]} independent columns", apart[:, -1]),
    ]
    panels = [
        Panel("columns in each group", "samples needed", means, xscale="log"),
        Panel("samples n", "share recovered exactly", curves),
    ]
    caption = f"{GROUPS} groups, of which {ACTIVE} are active. Bands are 95%."
    return Evidence(checks, [Figure(caption, panels)])


def _dearer(needed: Array) -> Interval:
    """A proportion, since the differences are nearly all zero and so defeat Student's interval."""
    return proportion_interval(int(np.sum(needed[:, -1] > needed[:, 0])), len(needed))


def _recovery_curve(label: str, needed: Array) -> Curve:
    n = np.unique(np.linspace(needed.min() - 1, needed.max(), 12).round())
    intervals = [proportion_interval(int(np.sum(needed <= m)), needed.size, BAND) for m in n]
    share, low, high, _ = np.array(intervals).T
    return Curve(label, n, share, low, high)


def _unequal_trial(sizes: tuple[int, ...], context: Context, _: int) -> dict[str, list[int]]:
    base = context.rng.normal(size=(GROUPS, GROUPS))
    effects = sparse_signal(context.rng, GROUPS, ACTIVE)
    idle = np.isin(np.arange(GROUPS), np.flatnonzero(effects == 0)[:ACTIVE])
    return {
        name: [_needed_with_copies(context, base, effects, np.where(large, n, 1)) for n in sizes]
        for name, large in (("the active groups", effects != 0), ("four idle groups", idle))
    }


def unequal_groups(context: Context) -> Evidence:
    """A few groups grow, and the rest stay single columns."""
    sizes = context.size((1, 4, 16, 64), (1, 2, 4, 8, 16, 32, 64, 128))
    rows = context.map("sizes", partial(_unequal_trial, sizes), range(context.size(10, 200)))
    layers: list[Layer] = [
        mean_curve(f"{name} grow", sizes, column(rows, name)) for name in rows[0]
    ]
    layers.append(Limit("number of groups", y=GROUPS))
    panel = Panel("copies in each large group", "samples needed", layers, xscale="log")
    caption = f"{ACTIVE} of {GROUPS} groups are active, in {len(rows)} trials. Bands are 95%."
    return Evidence([], [Figure(caption, [panel])])


SETTING = (
    "columns are identical within a group and independent between groups",
    r"$\varepsilon = 0$",
    "the weights fall linearly from 1 to 0",
)
CLAIMS = [
    Claim(
        id="owl.no-price",
        section=OWL,
        order=220,
        title="Copies cost no samples when groups are of equal size",
        source="§1.2, §3.1",
        statement=r"""The samples that program (4) needs to recover $\bar x^\star$, the signal
        that is constant on each group, do not grow with the number of copies of each column.""",
        hypotheses=("the groups are of equal size", *SETTING),
        evidence=no_price,
        catches=("one-copy-kept",),
        intervals=3,
    ),
    Claim(
        id="owl.unequal-groups",
        section=OWL,
        order=230,
        title="Large active groups among single columns do cost samples",
        source="abstract",
        statement="""The abstract promises recovery “regardless of the number of coefficients
        within the clusters”. This study lets some groups grow while the rest stay single.""",
        hypotheses=SETTING,
        evidence=unequal_groups,
        expected=Verdict.OBSERVED,
        remark=r"""Large active groups use up the large weights, and leave only small ones to keep
        the idle columns at zero. This does not contradict bound (7), whose constant is far larger
        than these counts: “no price” is true of the order $s \log p$.""",
    ),
]
