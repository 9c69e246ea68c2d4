"""The prox of the OWL norm."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dirtyowl import reference
from dirtyowl.reference.groups import Index
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.case import Case, stream
from dirtyowl.verify.checker.designs import designs
from dirtyowl.verify.checker.program import Guess, Program
from dirtyowl.verify.checker.programs.owl_weights import BY_HAND, misreadings, sequences
from dirtyowl.verify.checker.programs.regression import backwardness

LARGE = 20_000


class Prox(Program):
    """Its points are the correlations X^T y of the regression cases, with their ties and zeros."""

    name, kind = "owl-prox", reference.OWLProxProblem
    clustered = True

    def cases(self, seed: int) -> Iterator[Case]:
        for name, (v, weights) in BY_HAND.items():
            yield Case(name, "closed form", self.kind(np.array(v), np.array(weights)))
        for name, family, X, Y, strength, _ in designs(seed):
            point = np.sum(X * Y[:, :1], axis=0)
            yield Case(name, family, _tuned(point, reference.bh_weights(point.size), strength))
        point = stream(seed, "weights").normal(size=20)
        for name, sequence in sequences(20).items():
            yield Case(name, "weights", _tuned(point, sequence, 0.6))
        # Each entry is a little above the last after shrinking, so pooling must go all the way.
        steep = np.linspace(2, 1, 50)
        yield Case("one-long-pool", "weights", self.kind(np.linspace(3, 2.5, 50), steep))
        point = stream(seed, "large").normal(size=LARGE)
        yield Case("large", "large", _tuned(point, reference.bh_weights(LARGE), 0.5))

    def shape(self, problem: Any) -> tuple[int, ...]:
        return tuple(problem.v.shape)

    def unit(self, problem: Any, optimum: Array) -> float:
        return float(np.abs(problem.v).max()) or 1.0

    def reach(self, problem: Any, optimum: Array) -> float:
        return float(np.linalg.norm(problem.v))

    def dual_shapes(self, problem: Any) -> tuple[int, ...]:
        return self.shape(problem)

    def dual_point(self, problem: Any, coef: Array) -> Any:
        return problem.v - coef

    def dual_error(self, problem: Any, dual: Any) -> float:
        return max(
            reference.owl_dual_norm(dual, problem.weights) - 1, backwardness(dual, problem.v)
        )

    def axes(self, problem: Any) -> dict[str, int]:
        return {"columns": problem.v.size}

    def take(self, problem: Any, axis: str, index: Index) -> Any:
        return self.kind(problem.v[index], problem.weights[: index.size])

    def restate(self, problem: Any, signs: Array, x: float, y: float) -> tuple[Any, Array]:
        factors = signs * y / x
        return self.kind(problem.v * factors, problem.weights * y / x), factors

    def penalised(self, problem: Any, factor: float) -> Any:
        return replace(problem, weights=problem.weights * factor)

    def guesses(self, problem: Any, coef: Array) -> Iterator[Guess]:
        yield from self.rescalings(problem, coef, coef.size)
        if coef.size < LARGE:
            yield from misreadings(problem, coef, _weighted_lasso)
        order = np.argsort(-np.abs(problem.v), kind="stable")
        text = "Your answer has the right magnitudes in the wrong places: check how it is unsorted."
        # Left sorted, or with the permutation applied again in place of its inverse.
        for sizes in (np.abs(coef), np.abs(coef)[np.argsort(order)]):
            yield Guess(
                "sort-not-undone", text, problem, np.sign(problem.v) * sizes[order.argsort()]
            )
        factor = reference.owl_dual_norm(problem.v - coef, problem.weights)
        yield from self.fitted_rescaling(problem, coef, factor)


def _tuned(v: Array, weights: Array, strength: float) -> reference.OWLProxProblem:
    lam = strength * reference.owl_dual_norm(v, weights) or 1.0
    return reference.OWLProxProblem(v, lam * weights)


def _weighted_lasso(problem: Any, coef: Array, weights: Array) -> tuple[Any, Array]:
    return reference.OWLProblem(np.diag(1 / weights), problem.v, np.ones(coef.size)), coef * weights
