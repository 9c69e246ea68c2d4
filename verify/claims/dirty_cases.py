"""Instances and measurements that the claims about dirty models share."""

import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dirtyowl import fast, reference
from dirtyowl.reference import DirtyModel, QuadraticDirtyProblem
from dirtyowl.reference.groups import Index
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, ROUNDING, Check, bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.context import Context
from dirtyowl.verify.solvers import Solver

INNER_NORMS = (2.0, math.inf)
FOLDED = ("scad", "mcp")


def denoising(v: ArrayLike, groups: Any, *levels: float, **options: Any) -> QuadraticDirtyProblem:
    """The loss ||theta - v||^2 / 2, up to a constant: kappa is 1 and tau is 0."""
    b = np.asarray(v, dtype=float)
    return QuadraticDirtyProblem(np.eye(b.size), b, groups, *levels, **options)


def equal_groups(count: int, size: int) -> Index:
    """Labels of `count` consecutive groups."""
    return np.repeat(np.arange(count), size)


def true_parts(
    rng: np.random.Generator, groups: Index, entries: int, whole: int
) -> tuple[Array, Array]:
    """alpha* with some entries and beta* with `whole` other groups, of magnitudes from 1 to 2."""
    values = rng.choice([-1.0, 1.0], groups.size) * rng.uniform(1, 2, groups.size)
    in_group = np.isin(groups, rng.choice(groups.max() + 1, whole, replace=False))
    single = np.isin(np.arange(groups.size), rng.choice(np.flatnonzero(~in_group), entries, False))
    return values * single, values * in_group


def toeplitz(p: int, correlation: float) -> Array:
    """The covariance whose entry (i, j) is correlation^|i - j|."""
    return np.asarray(correlation ** np.abs(np.subtract.outer(np.arange(p), np.arange(p))), float)


def gaussian_rows(rng: np.random.Generator, n: int, covariance: Array) -> Array:
    """n independent rows with mean zero."""
    return rng.multivariate_normal(np.zeros(len(covariance)), covariance, n, method="cholesky")


def least_eigenvalue(matrix: Array) -> float:
    """Of a symmetric matrix."""
    return float(np.linalg.eigvalsh(matrix)[0])


def concavity(penalty: str, gamma: float) -> float:
    """The paper's mu."""
    return 1 / (gamma - 1) if penalty == "scad" else 1 / gamma


def least_levels(gradient: Array, groups: Index, a: float) -> tuple[float, float]:
    """The smallest lam1 and lam2 that Theorem 1 allows."""
    entrywise = reference.dirty_dual_norm(gradient, groups, 1.0, math.inf, a)
    return 4 * entrywise, 4 * reference.dirty_dual_norm(gradient, groups, math.inf, 1.0, a)


def error_scales(problem: DirtyModel, truth: Array) -> tuple[float, float]:
    """max(lam1 sqrt(s), lam2 sqrt(s_G)) and sqrt(lam1^2 s + lam2^2 s_G), each at its best split.

    The best split with k groups gives beta* the k fullest, so this covers every split of the truth.
    """
    counts = np.sort(problem.regulariser.groups.sums(truth[problem.group_index >= 0] != 0))[::-1]
    sparse = problem.lam1 * np.sqrt(counts.sum() - np.append(0, np.cumsum(counts)))
    group = problem.lam2 * np.sqrt(np.arange(counts.size + 1))
    return float(np.maximum(sparse, group).min()), float(np.hypot(sparse, group).min())


def descend(problem: DirtyModel, start: Array, steps: int = 2000) -> Array:
    """Where the fast solver stops from `start`. The caller judges the point."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fast.ConvergenceWarning)
        return fast.solve(problem, start=start, max_iter=steps).coef


def stationary_points(problem: DirtyModel, points: Iterable[Array]) -> list[Array]:
    """The distinct ones among `points` that the reference certifies as stationary."""
    kept: list[Array] = []
    for point in points:
        known = any(np.abs(point - old).max() <= 1e-4 * np.abs(old).max() for old in kept)
        if not known and problem.stationarity(point) <= ACCURACY:
            kept.append(point)
    return kept


def answers(solver: Solver, problem: DirtyModel, starts: Iterable[Array]) -> list[Array]:
    """The solver's answer, taken on trust, and other stationary points reached from `starts`."""
    own = solver.coef(problem)
    reached = stationary_points(problem, [own, *(descend(problem, start) for start in starts)])
    return [own, *(point for point in reached if point is not own)]


def solvers_are_stationary(context: Context, problems: Iterable[DirtyModel]) -> Check:
    """The control of a counterexample: its problems are those that the solvers solve."""
    residuals = [each.stationarity(context.fastest.coef(each)) for each in problems]
    label = f"{context.fastest.name}: its own answer is stationary"
    return control(bound(label, residuals, ACCURACY, need=1, reach=0))


def at_least(label: str, observed: ArrayLike, least: ArrayLike, **options: Any) -> Check:
    """Check ``observed >= least > 0``, for an effect that must be present."""
    seen = np.atleast_1d(np.asarray(observed, dtype=float))
    check = bound(label, np.broadcast_to(least, seen.shape), seen, reach=0, **options)
    return replace(check, observed=check.allowed.removeprefix("≤ "), allowed=f"≥ {check.observed}")


def least_rise(objective: Callable[[Array], float], point: Array) -> float:
    """The least change of a function of two variables on a small circle, above rounding."""
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    steps = 1e-3 * np.abs(point).max() * np.column_stack([np.cos(angles), np.sin(angles)])
    value = objective(point)
    rise = min(objective(point + step) for step in steps) - value
    return rise if abs(rise) > ROUNDING * abs(value) else 0.0


def split_objective(problem: DirtyModel, sparse: Array, group: Array) -> float:
    """The objective of programs (2) and (8), in which the two parts are free."""
    term = problem.regulariser
    by_entry = term.rho.value(np.abs(sparse), term.lam1).sum()
    by_group = term.rho.value(term.groups.norms(group, term.a), term.lam2).sum()
    return float(problem.loss_value(sparse + group) + by_entry + by_group)


def as_corrected(claim: Claim) -> Claim:
    """Mark the source, so that the report does not credit the verdict to the printed statement."""
    return replace(claim, source=f"{claim.source}, corrected")


def tex(values: ArrayLike) -> str:
    """A vector as TeX. The braces keep a minus sign close to its number."""
    entries = np.round(np.asarray(values, dtype=float), 6) + 0.0
    return "({})".format(", ".join(map("{{{:g}}}".format, entries)))
