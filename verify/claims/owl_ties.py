"""Designs with two close columns, and the evidence on whether a solver ties them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dirtyowl.reference import OWLProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, Check, bound
from dirtyowl.verify.claims.owl_cases import (
    FLOOR,
    coefficient_unit,
    correlated_design,
    decreasing_weights,
    emptying_lam,
    noisy_response,
    smallest_gap,
)
from dirtyowl.verify.context import Context
from dirtyowl.verify.figures import Layer, Limit, Panel, Points
from dirtyowl.verify.solvers import Solver
from dirtyowl.verify.trials import column

NON_ZERO = 100 * ACCURACY  # a tie at zero is no evidence, so it must stand clear of the tolerance


class Pair(NamedTuple):
    """A problem in which column i is close to `sign` times column j."""

    problem: Any
    i: int = 0
    j: int = 1
    sign: float = 1.0


@dataclass(frozen=True)
class Condition:
    """One of the four sufficient conditions, as ``distance < threshold``."""

    loss: str
    by_correlation: bool

    def distance(self, first: Array, second: Array) -> float:
        """The left side, as the theorem or its corollary writes it."""
        if not self.by_correlation:
            return float(np.linalg.norm(first - second, 2 if self.loss == "squared" else 1))
        rows = 1 if self.loss == "squared" else first.size
        return float(np.sqrt(rows * max(2 - 2 * float(first @ second), 0.0)))

    def threshold(self, y: Array, weights: Array, lam: float) -> float:
        """The corrected right side; the printed one has lam = 1."""
        scale = float(np.linalg.norm(y)) if self.loss == "squared" else 1.0
        return lam * smallest_gap(weights) / scale

    def ratio(self, pair: Pair) -> float:
        """Distance over threshold, measured on the problem itself."""
        problem = pair.problem
        distance = self.distance(problem.X[:, pair.i], pair.sign * problem.X[:, pair.j])
        return distance / self.threshold(problem.y, problem.weights, problem.lam)

    def applies_to(self, X: Array) -> bool:
        """Whether the columns are centred and of unit length, if that is required."""
        errors = np.append(X.sum(axis=0), np.linalg.norm(X, axis=0) - 1)
        return not self.by_correlation or bool(np.abs(errors).max() < 1e-12)


Family = Callable[[np.random.Generator, Condition, float], Pair]


def random_pair(rng: np.random.Generator, condition: Condition, ratio: float) -> Pair:
    """A correlated, standardised design whose leading column is split in two."""
    n, p = int(rng.integers(5, 25)), int(rng.integers(3, 11))
    X = _standardise(correlated_design(rng, n, p))
    X[:, 1] = X[:, 0]
    y, weights = noisy_response(rng, X) * 10 ** rng.uniform(-1, 1), decreasing_weights(rng, p)
    lam = rng.uniform(0.1, 0.7) * emptying_lam(X, y, weights, condition.loss)
    away = _standardise(rng.normal(size=n))
    away = _standardise(away - (away @ X[:, 0]) * X[:, 0])
    distance = ratio * condition.threshold(y, weights, lam)
    apart = distance / condition.distance(*_split(X[:, 0], away, 1.0))
    X[:, 0], X[:, 1] = _split(X[:, 0], away, min(apart, 1.9))
    return _disguise(rng, X, y, weights, lam, condition.loss)


def sharp_pair(rng: np.random.Generator, condition: Condition, ratio: float) -> Pair:
    """Two standardised columns that tie away from zero below the threshold and part just above.

    They differ by a vector of equal magnitudes, for which the l1 and l2 distances agree up to
    sqrt(n), and the residual points nearly along it, which makes Cauchy-Schwarz nearly tight.
    """
    n = 4 * int(rng.integers(1, 5))
    signs = rng.permutation(np.tile([[1.0, 1], [1, -1], [-1, 1], [-1, -1]], (n // 4, 1)))
    middle, away = signs.T / np.sqrt(n)
    first, second = _split(middle, away, 0.004)
    y = (0.05 * middle + away if condition.loss == "squared" else first) * 10 ** rng.uniform(-1, 1)
    weights = np.array([rng.uniform(1.5, 4), 1.0])
    lam = condition.distance(first, second) / (ratio * condition.threshold(y, weights, 1.0))
    return _disguise(rng, np.column_stack([first, second]), y, weights, lam, condition.loss)


def measure_tie(solver: Solver, pair: Pair) -> dict[str, Any]:
    """How far apart the pair's coefficients are, and how far from zero."""
    coef = solver.coef(pair.problem)
    unit = coefficient_unit(pair.problem.X, pair.problem.y)
    first, second = coef[pair.i], pair.sign * coef[pair.j]
    return {
        "difference": abs(first - second) / unit,
        "size": max(abs(first), abs(second)) / unit,
        "coefficients": [coef[pair.i], coef[pair.j]],
        "shape": pair.problem.X.shape,
    }


def measure_family(
    context: Context, solver: Solver, condition: Condition, family: Family, ratios: Sequence[float]
) -> list[dict[str, Any]]:
    """Solve one member of the family at each multiple of the threshold."""
    trial = partial(_tie_trial, solver, condition, family)
    return context.map(f"{solver.name} {family.__name__} {condition}", trial, ratios)


def tie_check(label: str, rows: Sequence[dict[str, Any]], **options: Any) -> Check:
    """Check that the pairs are tied; only those away from zero are informative."""
    informative = column(rows, "size") > NON_ZERO
    differences = column(rows, "difference")
    return bound(label, differences, ACCURACY, informative=informative, cases=rows, **options)


def tie_points(label: str, x: Array, rows: Sequence[dict[str, Any]]) -> Points:
    """The differences of the pairs that are away from zero."""
    shown = column(rows, "size") > NON_ZERO
    return Points(label, x[shown], np.maximum(column(rows, "difference"), FLOOR)[shown])


def tie_panel(xlabel: str, layers: Sequence[Layer], title: str = "") -> Panel:
    """Differences on a logarithmic axis, against the tolerance."""
    layers = [*layers, Limit("tolerance", y=ACCURACY)]
    return Panel(xlabel, "relative difference (0 at 1e-16)", layers, title, yscale="log")


def _tie_trial(
    solver: Solver, condition: Condition, family: Family, context: Context, ratio: float
) -> dict[str, Any]:
    pair = family(context.rng, condition, ratio)
    ratio = condition.ratio(pair) / context.part("threshold_factor", 1.0)
    return {"ratio": ratio, "applies": condition.applies_to(pair.problem.X)} | measure_tie(
        solver, pair
    )


def _standardise(X: Array) -> Array:
    centred = X - X.mean(axis=0)
    unit: Array = centred / np.linalg.norm(centred, axis=0)
    return unit


def _split(middle: Array, away: Array, apart: float) -> tuple[Array, Array]:
    """Two unit vectors `apart` from each other, on either side of `middle`."""
    shared = np.sqrt(1 - apart**2 / 4) * middle
    return shared + apart / 2 * away, shared - apart / 2 * away


def _disguise(
    rng: np.random.Generator, X: Array, y: Array, weights: Array, lam: float, loss: str
) -> Pair:
    """Flip and shuffle the columns, which covers parts (a) and (b) of each statement."""
    signs, order = rng.choice([-1.0, 1.0], X.shape[1]), rng.permutation(X.shape[1])
    i, j = np.argsort(order)[:2]
    problem = OWLProblem((X * signs)[:, order], y, weights, lam, loss)
    return Pair(problem, int(i), int(j), signs[0] * signs[1])
