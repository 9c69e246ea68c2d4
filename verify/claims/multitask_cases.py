"""Instances and conditions that the claims about multitask regression share."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from dirtyowl.reference import MultiTaskDirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY
from dirtyowl.verify.claims.dirty_cases import concavity, least_eigenvalue

RowPrice = Callable[[Array, float], float]


def normalised(X: Array) -> Array:
    """Columns of length sqrt(n), in each design of a stack."""
    return np.asarray(X / np.sqrt(np.mean(X**2, axis=-2, keepdims=True)))


def responses(rng: np.random.Generator, Xs: Array, truth: Array, sigma: float) -> Array:
    """One row of noisy responses for each of the m x n x p designs."""
    return np.asarray(np.einsum("knp,pk->kn", Xs, truth) + sigma * rng.normal(size=Xs.shape[:2]))


def signs(coef: Array) -> Array:
    """The signed support, with zero read at a solver's accuracy."""
    return np.asarray(np.sign(coef) * (np.abs(coef) > ACCURACY * np.abs(coef).max()))


def leading_entries(counts: Sequence[int], p: int, m: int) -> Array:
    """A p x m support whose first rows hold these numbers of ones."""
    return np.asarray(np.arange(m) < np.pad(counts, (0, p - len(counts)))[:, None], dtype=float)


def entry_unit(n: int, p: int, m: int) -> float:
    """lam1 of Corollary 4 for c1 = sigma = 1."""
    return math.sqrt(math.log(p * m) / n)


def printed_row_unit(n: int, p: int, m: int) -> float:
    """lam2 of Corollary 4 for c2 = sigma = 1."""
    return math.sqrt((math.log(p) + m * math.log(2)) / n)


def row_unit(n: int, p: int, m: int) -> float:
    """The same with the missing factor restored."""
    return math.sqrt(m) * printed_row_unit(n, p, m)


def curvature(problem: MultiTaskDirtyProblem) -> float:
    """kappa_1 with no tolerance: the least eigenvalue of any task's X^T X / n."""
    return min(least_eigenvalue(X.T @ X / len(X)) for X in problem.Xs)


def mu(problem: MultiTaskDirtyProblem) -> float:
    """The concavity of the problem's SCAD or MCP penalty."""
    assert problem.gamma is not None
    return concavity(problem.penalty, problem.gamma)


def blocks(covariance: Array, support: Array) -> list[Array]:
    """The covariance of each task's active features, for the tasks that have any."""
    return [covariance[np.ix_(active, active)] for active in support.T != 0 if active.any()]


def max_norm_bound(covariance: Array, support: Array, n: int) -> float:
    """The bound of Corollary 4 for sigma = 1."""
    least = min(map(least_eigenvalue, blocks(covariance, support)))
    return 10 * entry_unit(n, *support.shape) / math.sqrt(least)


def signal_margin(
    covariance: Array, support: Array, levels: Sequence[float], gamma: float
) -> float:
    """By how much the least true entry must exceed `max_norm_bound`."""
    inverses = map(np.linalg.inv, blocks(covariance, support))
    gain = max(float(np.linalg.norm(inverse, np.inf)) for inverse in inverses)
    return min(levels) * gain + 2 * max(levels) * gamma


def row_price(z: Array, kappa: float) -> float:
    """The most that a row's zeros, with gradient z, can add to its l1 norm once it is free."""
    return math.sqrt(z.size) * float(np.linalg.norm(z)) / kappa


def least_lam2(
    support: Array, z: Array, lam1: float, cap: float, kappa: float, price: RowPrice = row_price
) -> float:
    """The lam2 above which every partly active row meets the row condition.

    `z` is the gradient at the fit on the support, and cap lam^2 the greatest value of the penalty.
    """
    squares = [
        active.sum() * lam1**2 + lam1 * price(row[~active], kappa) / cap
        for active, row in zip(support != 0, z, strict=True)
        if active.any() and not active.all()
    ]
    return math.sqrt(max(squares, default=0.0))


def flat_value(penalty: str, gamma: float) -> float:
    """The greatest value of SCAD or MCP at lam = 1."""
    return (gamma + (penalty == "scad")) / 2
