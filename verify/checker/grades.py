"""A grade, and the grades that compare a model with the right one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from dirtyowl.reference.groups import Index
from dirtyowl.reference.solution import Array


@dataclass(frozen=True)
class Grade:
    """One measured error. It is `excused` if it is all that the case's conditioning can tell."""

    name: str
    error: float
    allowed: float
    detail: str = ""
    excused: bool = False

    @property
    def passed(self) -> bool:
        """False for an error that is NaN."""
        return self.excused or bool(self.error <= self.allowed)

    def __str__(self) -> str:
        detail = f" ({self.detail})" if self.detail else ""
        return f"{self.name}: error {self.error:.1e}, allowed {self.allowed:.1e}{detail}"


def clusters_of(coef: Array, resolution: float) -> list[Index]:
    """The members of each non-zero magnitude, joining neighbours within `resolution`."""
    sizes = np.abs(coef)
    support = np.flatnonzero(sizes > resolution)
    order = support[np.argsort(-sizes[support])]
    ends = np.flatnonzero(-np.diff(sizes[order]) > resolution) + 1
    return np.split(order, ends) if order.size else []


def model_grades(
    coef: Array, optimum: Array, unit: float, radius: float, resolution: float, clustered: bool
) -> Iterator[Grade]:
    """Errors relative to `unit`.

    Coefficients may be off by `radius`, and zeros and ties by `resolution`. A coefficient that the
    radius cannot tell from zero may be missing.
    """
    yield Grade("coefficients", float(np.abs(coef - optimum).max()) / unit, radius)
    sizes, right = np.abs(coef) / unit, np.abs(optimum) / unit
    missing = (sizes <= resolution) & (right > radius + resolution)
    error = max(sizes[right == 0].max(initial=0.0), right[missing].max(initial=0.0))
    counts = f"{np.sum(sizes > resolution)} non-zeros for {np.sum(right > resolution)}"
    yield Grade("support", float(error), resolution, counts)
    if clustered:
        yield _cluster_grade(sizes, right, radius, resolution)


def _cluster_grade(sizes: Array, right: Array, radius: float, resolution: float) -> Grade:
    """The widest spread of a true cluster, or of the true values in a false one."""
    found = clusters_of(sizes, resolution)
    broken = [np.ptp(sizes[members]) for members in clusters_of(right, 0.0)]
    merged = [np.ptp(right[members]) for members in clusters_of(sizes, 0.0)]
    error = max([0.0, *broken, *(spread for spread in merged if spread > 2 * radius)])
    counts = f"{len(found)} clusters for {len(clusters_of(right, resolution))}"
    return Grade("clusters", float(error), resolution, counts)


def split_cost(problem: Any, sparse: Array, group: Array) -> float:
    """The penalty of a dirty model at this split, which need not be the best."""
    regulariser, penalised = problem.regulariser, problem.group_index >= 0
    entries = np.abs(sparse[penalised])
    norms = regulariser.groups.norms(group[penalised], problem.a)
    cost = 0.0
    for sizes, lam in ((entries, problem.lam1), (norms, problem.lam2)):
        if sizes.any():
            cost += regulariser.rho.value(sizes, lam).sum() if np.isfinite(lam) else np.inf
    return float(cost)
