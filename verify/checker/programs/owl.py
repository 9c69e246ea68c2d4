"""Programs (2) to (5) of Figueiredo and Nowak."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dirtyowl import reference
from dirtyowl.reference.groups import Index
from dirtyowl.reference.losses import LOSSES
from dirtyowl.reference.regression import Regression
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.case import Case, stream
from dirtyowl.verify.checker.designs import designs, plant
from dirtyowl.verify.checker.grades import clusters_of
from dirtyowl.verify.checker.program import Guess
from dirtyowl.verify.checker.programs.owl_weights import BY_HAND, misreadings, sequences
from dirtyowl.verify.checker.programs.regression import RegressionProgram, backwardness

LARGE = (120, 1200)


class OWLRegression(RegressionProgram):
    """What the penalised and the constrained programs share."""

    clustered = True
    prefix: str

    def __init__(self, loss: str) -> None:
        self.loss, self.name = loss, f"{self.prefix}-{loss}"
        self.linear = loss == "absolute"

    def holds(self, problem: Any) -> bool:
        return super().holds(problem) and problem.loss == self.loss

    @abstractmethod
    def tuned(self, problem: Any, strength: float) -> Any:
        """The problem with this share of the largest useful lam or eps."""

    @abstractmethod
    def around(self, X: Array, fit: Array, r: Array, weights: Array, lam: float) -> Any:
        """The problem that has residual r if X^T slope(r) / lam is a subgradient."""

    def build(self, X: Any, y: Any, weights: Any, strength: float) -> Any:
        """A problem on this data."""
        return self.tuned(self.kind(X, y, weights, 1.0, self.loss), strength)

    def cases(self, seed: int) -> Iterator[Case]:
        yield from self._closed_forms()
        data = {design.id: design for design in designs(seed)}
        for name, family, X, Y, strength, generic in data.values():
            problem = self.build(X, Y[:, 0], reference.bh_weights(X.shape[1]), strength)
            # Strictly decreasing weights make copies of a column tie, which restores uniqueness.
            yield Case(name, family, problem, generic or name != "binary-columns")
            if name == "tall":
                for case in self.extra_cases(problem, seed):
                    yield replace(case, problem=self.tuned(case.problem, strength))
        for shape in ("tall", "wide"):
            X, y = data[shape].X, data[shape].Y[:, 1]
            for name, weights in sequences(X.shape[1]).items():
                yield Case(f"{name}-{shape}", "weights", self.build(X, y, weights, 0.15))
        X, y = data["duplicate-columns"].X, data["duplicate-columns"].Y[:, 1]
        yield Case("lasso-on-duplicates", "weights", self.build(X, y, np.ones(8), 0.1), False)
        yield self._large(seed)

    def _closed_forms(self) -> Iterator[Case]:
        """The prox in disguise; under the absolute loss, round numbers leave several minimisers."""
        unique, found = self.loss == "squared", {}
        data = {name: (np.eye(len(v)), v, weights) for name, (v, weights) in BY_HAND.items()}
        data["three-rows"] = (np.array([[1.0, 0], [0, 1], [1, 1]]), (1, 2, 4), (0.6, 0.3))
        for name, arguments in data.items():
            found[name] = Case(name, "closed form", self.by_hand(*arguments), unique)
        yield from found.values()
        yield self.restated(found["three-rows"], "large-units", "scale", x=1e8)
        yield self.restated(found["orthogonal"], "small-units", "scale", y=1e-6)

    def by_hand(self, X: Array, y: Any, weights: Any) -> Any:
        """A problem on data small enough to solve on paper."""
        return self.build(X, y, weights, 0.4)

    def _large(self, seed: int) -> Case:
        rng, (n, p) = stream(seed, "large"), LARGE
        sizes = np.repeat([3.0, 2.0, 1.0, 0.0], [4, 4, 4, p - 12])
        weights, signs = reference.bh_weights(p), rng.choice([-1.0, 1.0], p)
        shares = np.repeat(weights[:12].reshape(3, 4).mean(axis=1), 4)
        subgradient = signs * np.append(shares, rng.uniform(0, 0.9, p - 12) * weights[12:])
        order, r = rng.permutation(p), rng.normal(size=n)
        u = r.copy()
        if self.loss == "absolute":
            # The rows that are fitted exactly pin down the three magnitudes.
            u = np.append(rng.uniform(-0.5, 0.5, 10), np.sign(r[10:]))
            r[:10] = 0.0
        coef, lam = (signs * sizes)[order], float(np.linalg.norm(u))
        X, fit = plant(rng, n, coef, u, lam * subgradient[order])
        problem = self.around(X, fit, r, weights, lam)
        return Case("large", "large", problem, planted=(coef, u))

    def shape(self, problem: Any) -> tuple[int, ...]:
        return tuple(problem.weights.shape)

    def regressions(self, problem: Any) -> list[Regression]:
        return [problem.regression]

    def column_fields(self, problem: Any, index: Index) -> dict[str, Any]:
        return {"weights": problem.weights[: index.size]}

    def pattern(self, coef: Array) -> Array:
        clusters = clusters_of(coef, 0.0)
        basis = np.zeros((coef.size, len(clusters)))
        for k, members in enumerate(clusters):
            basis[members, k] = np.sign(coef[members]) / np.sqrt(members.size)
        return basis

    def dual_point(self, problem: Any, coef: Array) -> Any:
        data = problem.regression
        return data.expand(data.loss.slope(data.residual(coef), data.s))

    def dual_error(self, problem: Any, dual: Any) -> float:
        data = problem.regression
        u = data.restrict(dual)
        sizes = [self._pull(problem, u) / getattr(problem, "lam", 1.0)]
        if self.name == "owl-absolute":
            sizes.append(float(np.abs(u / data.s).max()))
        return max(max(sizes) - 1, backwardness(u, data.y))

    def _pull(self, problem: Any, u: Array) -> float:
        data = problem.regression
        return reference.owl_dual_norm(data.X.T @ data.balance(u), problem.weights)

    def guesses(self, problem: Any, coef: Array) -> Iterator[Guess]:
        yield from misreadings(problem, coef, self._weighted_lasso)
        yield from self.preprocessings(problem, coef)
        other = next(loss for loss in LOSSES if loss != self.loss)
        text = f"Your answer is optimal for the {other} loss, and this problem has the {self.loss}."
        yield Guess("other-loss", text, replace(problem, loss=other), coef)

    def _weighted_lasso(self, problem: Any, coef: Array, weights: Array) -> tuple[Any, Array]:
        tasks = [(X / weights, y) for X, y in self.tasks(problem)]
        return self.with_tasks(problem, tasks, weights=np.ones(coef.size)), coef * weights


class Penalised(OWLRegression):
    """Programs (2) and (3)."""

    prefix, kind = "owl", reference.OWLProblem

    def __init__(self, loss: str) -> None:
        super().__init__(loss)
        self.smooth = loss == "squared"

    def tuned(self, problem: Any, strength: float) -> Any:
        largest = self._answered_lam(problem, np.zeros(problem.weights.size))
        return replace(problem, lam=strength * largest or 1.0)

    def _answered_lam(self, problem: Any, coef: Array) -> float:
        return self._pull(problem, problem.regression.restrict(self.dual_point(problem, coef)))

    def by_hand(self, X: Array, y: Any, weights: Any) -> Any:
        return self.kind(X, y, weights) if self.smooth else self.build(X, y, weights, 0.7)

    def around(self, X: Array, fit: Array, r: Array, weights: Array, lam: float) -> Any:
        return self.kind(X, fit + r, weights, lam, self.loss)

    def unit_factor(self, x: float, y: float) -> float:
        return x * y if self.smooth else x

    def penalised(self, problem: Any, factor: float) -> Any:
        return replace(problem, lam=problem.lam * factor)

    def guesses(self, problem: Any, coef: Array) -> Iterator[Guess]:
        yield from self.rescalings(problem, coef, problem.regression.n)
        text = "Your answer is optimal for lam = 1: the penalty is lam times the weights."
        yield Guess("lam-ignored", text, replace(problem, lam=1.0), coef)
        yield from super().guesses(problem, coef)
        if self.smooth:
            factor = self._answered_lam(problem, coef) / problem.lam
            yield from self.fitted_rescaling(problem, coef, factor)


class Constrained(OWLRegression):
    """Programs (4) and (5)."""

    prefix, kind = "owl-constrained", reference.ConstrainedOWLProblem
    smooth = False

    def cases(self, seed: int) -> Iterator[Case]:
        for case in super().cases(seed):
            yield case
            if case.id == "wide":
                yield Case("exact-fit", "penalty", replace(case.problem, eps=0.0))

    def tuned(self, problem: Any, strength: float) -> Any:
        data = problem.regression
        least = data.loss.least_residual(data.dense(), data.y, data.s, data.fit_intercept)
        largest = self._answered_eps(problem, np.zeros(problem.weights.size))
        return replace(problem, eps=least + strength * (largest - least) or 1.0)

    def _answered_eps(self, problem: Any, coef: Array) -> float:
        data = problem.regression
        return float(data.loss.mean_size(data.residual(coef), data.s))

    def around(self, X: Array, fit: Array, r: Array, weights: Array, lam: float) -> Any:
        eps = LOSSES[self.loss].mean_size(r, np.ones(r.size))
        return self.kind(X, fit + r, weights, eps, self.loss)

    def value(self, problem: Any, coef: Array) -> float:
        return reference.owl_norm(coef, problem.weights)

    def violation(self, problem: Any, coef: Array) -> float:
        return float(problem.violation(coef))

    def unit_factor(self, x: float, y: float) -> float:
        return y

    def penalised(self, problem: Any, factor: float) -> Any:
        return replace(problem, eps=problem.eps * factor)

    def guesses(self, problem: Any, coef: Array) -> Iterator[Guess]:
        n = problem.regression.n
        root, divisor = ("sqrt(n)", np.sqrt(n)) if self.loss == "squared" else ("n", n)
        text = f"Your answer is optimal for eps over {root}: the constraint bounds a mean."
        yield Guess("eps-over-n", text, self.penalised(problem, 1 / divisor), coef)
        if problem.eps:
            eps = self._answered_eps(problem, coef)
            text = f"Your answer is optimal for eps times {eps / problem.eps:.6g}."
            yield Guess("eps-scaled", text, replace(problem, eps=eps), coef)
        yield from super().guesses(problem, coef)
