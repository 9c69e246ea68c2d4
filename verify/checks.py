"""Comparisons of what was observed with what a statement allows, and the verdict of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

ROUNDING = 1e-12  # relative error allowed to plain arithmetic
ACCURACY = 1e-6  # relative error allowed to a solver


class Verdict(StrEnum):
    """What the evidence says about a statement."""

    HOLDS = "holds"
    REFUTED = "refuted"
    VACUOUS = "vacuous"
    INCONCLUSIVE = "inconclusive"
    OBSERVED = "observed"


@dataclass(frozen=True, kw_only=True)
class Check:
    """One conclusion, tried on many instances. `bound`, `equal` and `within` build it.

    Attributes
    ----------
    instances, met, informative : int
        How many were tried, met the hypotheses, and could also have broken the conclusion.
    need : int
        The fewest informative instances that count as evidence.
    violations : int
        How many met the hypotheses and broke the conclusion.
    observed, allowed : str
        The two sides on the worst instance, which is kept as `witness`.
    closeness, reach : float
        How near the limit an informative instance came (1 is at it), and how near one must.
    margin : float
        For a confidence interval, the distance from its estimate to the nearest limit, in units of
        its extent on that side. Below 1 it straddles the limit.
    straddles : bool
        Whether a confidence interval lies on both sides of the limit.
    trivial : bool
        Whether a trivial estimator would have passed too.
    is_control : bool
        Whether this tests the experiment and not the statement.
    """

    label: str
    instances: int
    met: int
    informative: int
    need: int
    violations: int
    observed: str
    allowed: str
    witness: Any = None
    closeness: float | None = None
    reach: float = 0.0
    margin: float | None = None
    straddles: bool = False
    trivial: bool = False
    is_control: bool = False

    def judge(self) -> tuple[Verdict, str]:
        """The verdict, and the reason for it."""
        if self.violations and self.margin is not None:
            return Verdict.REFUTED, "the whole interval is beyond the limit"
        if self.violations:
            return Verdict.REFUTED, f"{self.violations} of {self.met} broke the conclusion"
        if self.informative < self.need:
            return Verdict.INCONCLUSIVE, f"{self.informative} informative, {self.need} needed"
        if self.straddles:
            return Verdict.INCONCLUSIVE, "the interval straddles the limit"
        if self.trivial:
            return Verdict.VACUOUS, "a trivial estimator passes too"
        if self.reach and not (self.closeness or 0.0) >= self.reach:
            return Verdict.INCONCLUSIVE, f"nothing came within {self.reach:g} of the limit"
        return Verdict.HOLDS, "no violation"

    @property
    def verdict(self) -> Verdict:
        """The verdict alone."""
        return self.judge()[0]


def bound(
    label: str,
    observed: ArrayLike,
    allowed: ArrayLike,
    *,
    slack: ArrayLike = 0.0,
    met: ArrayLike = True,
    informative: ArrayLike = True,
    closeness: ArrayLike | None = None,
    trivial: ArrayLike | None = None,
    need: int = 10,
    reach: float = 0.5,
    cases: Sequence[Any] | None = None,
) -> Check:
    """Check ``observed <= allowed + slack`` on each instance that `met` the hypotheses.

    Arrays have one entry per instance and scalars stand for all. NaN is a violation. `closeness`
    is ``observed / allowed`` unless given; ``reach=0`` suits a tolerance, which nothing should
    approach. `trivial` is what a trivial estimator would observe. `cases` describes the instances.
    """
    seen = np.atleast_1d(np.asarray(observed, dtype=float))
    limit = np.broadcast_to(np.asarray(allowed, dtype=float), seen.shape)
    valid = np.broadcast_to(np.asarray(met, dtype=bool), seen.shape)
    telling = valid & np.asarray(informative, dtype=bool)
    ceiling = limit + np.asarray(slack, dtype=float)
    broken = valid & ~(seen <= ceiling)
    with np.errstate(all="ignore"):
        ratio = np.where(limit > 0, seen / limit, 0.0)
    near = ratio if closeness is None else np.asarray(closeness, dtype=float)
    pool = np.flatnonzero(broken if broken.any() else telling)
    severity = np.where(limit > 0, ratio, seen)
    worst = int(pool[np.argmax(severity[pool])]) if pool.size else None
    return Check(
        label=label,
        instances=seen.size,
        met=int(valid.sum()),
        informative=int(telling.sum()),
        need=need,
        violations=int(broken.sum()),
        observed="nothing" if worst is None else f"{seen[worst]:.6g}",
        allowed="" if worst is None else f"≤ {limit[worst]:.6g}",
        witness=None if cases is None or worst is None else cases[worst],
        closeness=float(near[telling].max()) if reach and telling.any() else None,
        reach=reach,
        trivial=trivial is not None and bool((np.asarray(trivial) <= ceiling)[valid].all()),
    )


def relative_difference(left: ArrayLike, right: ArrayLike) -> Any:
    """|left - right| over the larger magnitude; 0 where both are 0, NaN if one is not finite."""
    scale = np.maximum(np.abs(left), np.abs(right))
    with np.errstate(invalid="ignore"):
        return np.abs(np.subtract(left, right)) / np.where(scale == 0, 1.0, scale)


def equal(label: str, left: ArrayLike, right: ArrayLike, tolerance: float, **options: Any) -> Check:
    """Check that two sides agree to a relative `tolerance`; `options` are those of `bound`."""
    return bound(label, relative_difference(left, right), tolerance, reach=0, **options)


def control(check: Check) -> Check:
    """Mark a check of the experiment itself: unless it holds, the claim is inconclusive."""
    return replace(check, is_control=True)
