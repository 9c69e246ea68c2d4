"""The dirty graphical model, program (5) of Yang and Lozano, for one task and for several."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dirtyowl import reference
from dirtyowl.reference.groups import Index
from dirtyowl.reference.linalg import symmetrise
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.case import Case, stream
from dirtyowl.verify.checker.designs import TASKS, designs
from dirtyowl.verify.checker.program import Guess
from dirtyowl.verify.checker.programs.dirty_penalty import (
    PLANTED_RATIO,
    DirtyProgram,
    planted_groups,
)

# A covariance of two variables and lam1, whose precision can be worked out by hand.
BY_HAND = {
    "two-variables": ([[1, 0.6], [0.6, 1]], 0.1),
    "no-edge": ([[2, 0.3], [0.3, 0.5]], 0.4),
    "singular": ([[1, 1], [1, 1]], 0.01),
}
# Each data set is also tried without a group part, as that is all that most libraries solve.
LASSO_RATIO = 100.0
LEFT_OUT = ("zero-columns", "zero-response", "binary-columns", "square")


class Graph(DirtyProgram):
    """What one graph and several share. `field` names the covariance."""

    ordinary = ("tall-l2", "tall-lasso")
    field: str
    widest: int
    large: int

    @abstractmethod
    def build(self, stack: Array, lam1: float, lam2: float) -> Any:
        """A problem from one covariance per task."""

    @abstractmethod
    def planted_edges(self, seed: int, edges: int) -> tuple[Array, Array]:
        """Coefficients and a subgradient on the upper triangle, a task to a row."""

    def cases(self, seed: int) -> Iterator[Case]:
        for name, (S, lam) in BY_HAND.items():
            problem = self.build(np.array([S, S], float), lam, LASSO_RATIO * lam)
            yield (case := Case(name, "closed form", problem))
            if name == "two-variables":
                yield self.restated(case, "large-units", "scale", x=1e8)
                yield self.restated(case, "small-units", "scale", x=1e-8)
        for name, family, X, _, strength, _ in designs(seed):
            if name in LEFT_OUT:
                continue
            problem = self.build(self._covariances(X), 1.0, LASSO_RATIO)
            strength = strength if strength > 0.5 else 2 * max(strength, 0.02)
            yield Case(f"{name}-lasso", family, self.tuned(problem, strength))
            both = list(self.in_both_norms(Case(name, family, problem), strength))
            yield from both if family == "shape" else both[:1]
            if name == "tall":
                yield from self.penalty_cases(problem, strength)
        yield self._large(seed)

    def _covariances(self, X: Array) -> Array:
        """Second moments of overlapping parts of the rows, keeping p > n where X has it."""
        n, p = X.shape
        X = X[: n if n >= p else max(1, n * self.widest // p), : self.widest]
        parts = [
            np.roll(X, k * len(X) // TASKS, axis=0)[: -(-len(X) * 3 // 4)] for k in range(TASKS)
        ]
        return symmetrise(np.array([part.T @ part / len(part) for part in parts]))

    def _large(self, seed: int) -> Case:
        p, lam = self.large, 0.02
        i, j = np.triu_indices(p, 1)
        coef, subgradient = self.planted_edges(seed, i.size)
        precision, pull = np.zeros((2, len(coef), p, p))
        precision[:, i, j] = precision[:, j, i] = 0.15 * coef
        pull[:, i, j] = pull[:, j, i] = lam * subgradient
        precision += 2 * np.eye(p)
        W = symmetrise(_inverse(precision))
        problem = self.build(W - pull, lam, PLANTED_RATIO * lam)
        shape = self.shape(problem)
        return Case("large", "large", problem, planted=(precision.reshape(shape), W.reshape(shape)))

    def suits_folded_penalty(self, problem: Any) -> bool:
        # They level off, so a singular covariance would leave the objective unbounded.
        definite = bool(np.all(np.linalg.cond(problem.S) < 1e8))
        return definite and super().suits_folded_penalty(problem)

    def start(self, problem: Any) -> Array:
        return np.asarray(np.eye(problem.S.shape[-1]) / _variances(problem)[..., None])

    def value(self, problem: Any, coef: Array) -> float:
        return super().value(problem, symmetrise(coef))

    def violation(self, problem: Any, coef: Array) -> float:
        asymmetry = np.abs(coef - coef.mT).max() / (np.abs(coef).max() or 1.0)
        return max(float(asymmetry), super().violation(problem, coef) or 0.0)

    def scale(self, problem: Any, coef: Array) -> float:
        return float(coef.shape[-1])

    def unit(self, problem: Any, optimum: Array) -> float:
        return float(np.abs(optimum).max())

    def reach(self, problem: Any, optimum: Array) -> float:
        return math.sqrt(2 * optimum.shape[-1]) * float(np.linalg.eigvalsh(optimum).max())

    def dual_shapes(self, problem: Any) -> tuple[int, ...]:
        return self.shape(problem)

    def dual_error(self, problem: Any, dual: Any) -> float:
        drift = np.abs(np.diagonal(dual, axis1=-2, axis2=-1) / _variances(problem) - 1).max()
        return max(float(drift), self.outside_ball(problem, dual - problem.S))

    def axes(self, problem: Any) -> dict[str, int]:
        return {"columns": problem.S.shape[-1]}

    def pick(self, coef: Array, index: Index) -> Array:
        return np.ascontiguousarray(coef[..., index, :][..., index])

    def with_covariance(self, problem: Any, S: Array) -> Any:
        """The problem on other data of the same size."""
        return replace(problem, **{self.field: S})

    def restate(self, problem: Any, signs: Array, x: float, y: float) -> tuple[Any, Array]:
        factors = np.outer(signs, signs) * x * y
        restated = self.penalised(self.with_covariance(problem, problem.S * factors), x * y)
        return restated, 1 / factors

    def guesses(self, problem: Any, coef: Array) -> Iterator[Guess]:
        yield from self.rescalings(problem, coef)
        text = "Your answer is optimal with the diagonal penalised too: here it is free."
        for S in self._with_penalised_diagonal(problem, coef):
            yield Guess("penalised-diagonal", text, self.with_covariance(problem, S), coef)
        roots = np.sqrt(_variances(problem))
        sizes = roots[..., None] * roots[..., None, :]
        text = "Your answer is optimal for the correlations: the solver standardises."
        for candidate in (coef, coef * sizes):
            scaled = self.with_covariance(problem, problem.S / sizes)
            yield Guess("standardised", text, scaled, candidate)
        text = "Your answer is the inverse of the right one: return the precision."
        yield Guess("inverted", text, problem, _inverse(coef))
        yield from self.misreadings(problem, coef)

    def _with_penalised_diagonal(self, problem: Any, coef: Array) -> Iterator[Array]:
        """A positive diagonal's penalty is linear, so it is the same as larger variances."""
        eye, most = np.eye(coef.shape[-1]), min(problem.lam1, problem.lam2)
        extra = np.diagonal(_inverse(coef), axis1=-2, axis2=-1) - _variances(problem)
        if extra.min() > 0:
            yield problem.S + eye * np.minimum(extra, max(most, problem.lam1))[..., None]


class Graphical(Graph):
    """A group is two edges, and so four entries."""

    name, kind, field = "dirty-graphical", reference.GraphicalDirtyProblem, "covariance"
    ratios, widest, large = (1.7, 2.9), 10, 120

    def build(self, stack: Array, lam1: float, lam2: float) -> Any:
        groups = np.zeros(stack[0].shape, dtype=int)
        i, j = np.triu_indices(len(groups), 1)
        groups[i, j] = groups[j, i] = np.arange(i.size) // 2
        return self.kind(stack[0], groups, lam1, lam2)

    def planted_edges(self, seed: int, edges: int) -> tuple[Array, Array]:
        coef, subgradient = planted_groups(stream(seed, "large"), edges // 2, 2, 30)
        return coef.reshape(1, -1), subgradient.reshape(1, -1)

    def take(self, problem: Any, axis: str, index: Index) -> Any:
        S, groups = self.pick(problem.S, index), self.pick(problem.groups, index)
        return replace(problem, covariance=S, groups=groups)


class MultiTaskGraphical(Graph):
    """Three tasks, except where a case says otherwise."""

    name, field = "dirty-multitask-graphical", "covariances"
    kind = reference.MultiTaskGraphicalDirtyProblem
    ratios, widest, large = (1.35, 2.3), 8, 80

    def build(self, stack: Array, lam1: float, lam2: float) -> Any:
        return self.kind(stack, lam1, lam2)

    def planted_edges(self, seed: int, edges: int) -> tuple[Array, Array]:
        coef, subgradient = planted_groups(stream(seed, "large"), edges, 4, 30)
        return coef.T, subgradient.T

    def axes(self, problem: Any) -> dict[str, int]:
        return super().axes(problem) | {"tasks": len(problem.S)}

    def take(self, problem: Any, axis: str, index: Index) -> Any:
        S = problem.S[index] if axis == "tasks" else self.pick(problem.S, index)
        return self.with_covariance(problem, S)


def _inverse(matrices: Array) -> Array:
    """Defined for any answer, however singular."""
    return np.asarray(np.linalg.pinv(matrices), dtype=np.float64)


def _variances(problem: Any) -> Array:
    return np.asarray(np.diagonal(problem.S, axis1=-2, axis2=-1))
