"""What the regression programs share, written over a list of tasks."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl.reference.groups import Index
from dirtyowl.reference.regression import Regression
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.case import Case, stream
from dirtyowl.verify.checker.program import Guess, Program

Task = tuple[Array, Array]


class RegressionProgram(Program):
    """The defaults are those of a problem with one `X` and one `y`."""

    def tasks(self, problem: Any) -> list[Task]:
        """Each task's dense design and response, as the caller gave them."""
        return [(dense(problem.X), problem.y)]

    def with_tasks(self, problem: Any, tasks: list[Task], **changes: Any) -> Any:
        """The problem on other data."""
        ((X, y),) = tasks
        X = sparse.csc_array(X) if sparse.issparse(problem.X) else np.ascontiguousarray(X)
        return replace(problem, X=X, y=y, **changes)

    @abstractmethod
    def regressions(self, problem: Any) -> list[Regression]:
        """The tasks as certificates use them."""

    @abstractmethod
    def column_fields(self, problem: Any, index: Index) -> dict[str, Any]:
        """The fields that must shrink with the columns."""

    def unit_factor(self, x: float, y: float) -> float:
        """By how much the penalty must grow to keep up with these units."""
        return x * y

    def pattern(self, coef: Array) -> Array:
        """A basis of the vectors that have one task's pattern."""
        basis = np.zeros((coef.size, np.count_nonzero(coef)))
        basis[np.flatnonzero(coef), np.arange(basis.shape[1])] = 1.0
        return basis

    def unit(self, problem: Any, optimum: Array) -> float:
        systems = [task.least_squares(task.dense()) for task in self.regressions(problem)]
        longest = max(np.linalg.norm(A, axis=0).max() for A, _ in systems) or 1.0
        explains_all = max(np.linalg.norm(b) for _, b in systems) / longest
        return float(max(np.abs(optimum).max(), explains_all)) or 1.0

    def reach(self, problem: Any, optimum: Array) -> float:
        least, energy = math.inf, 0.0
        columns = optimum.reshape(len(optimum), -1).T
        for task, coef in zip(self.regressions(problem), columns, strict=True):
            A, b = task.least_squares(task.dense())
            face = A @ self.pattern(coef)
            if face.shape[1] > face.shape[0]:
                return math.inf
            least = min([least, *np.linalg.svd(face, compute_uv=False)])
            energy += float(b @ b)
        return math.sqrt(energy) / least if least else math.inf

    def dual_shapes(self, problem: Any) -> tuple[int, ...] | list[tuple[int, ...]]:
        return tuple(problem.y.shape)

    def axes(self, problem: Any) -> dict[str, int]:
        tasks = self.tasks(problem)
        return {"columns": tasks[0][0].shape[1], "rows": max(y.size for _, y in tasks)}

    def take(self, problem: Any, axis: str, index: Index) -> Any:
        tasks, weights = self.tasks(problem), problem.sample_weight
        if axis == "columns":
            narrow = [(X[:, index], y) for X, y in tasks]
            return self.with_tasks(problem, narrow, **self.column_fields(problem, index))
        rows = [index[index < y.size] for _, y in tasks]
        if isinstance(weights, tuple):
            weights = [s[kept] for s, kept in zip(weights, rows, strict=True)]
        elif weights is not None:
            weights = weights[index]
        short = [(X[kept], y[kept]) for (X, y), kept in zip(tasks, rows, strict=True)]
        return self.with_tasks(problem, short, sample_weight=weights)

    def restate(self, problem: Any, signs: Array, x: float, y: float) -> tuple[Any, Array]:
        tasks = [(X * (signs * x), response * y) for X, response in self.tasks(problem)]
        restated = self.penalised(self.with_tasks(problem, tasks), self.unit_factor(x, y))
        return restated, (signs * y / x).reshape(-1, *[1] * (len(self.shape(problem)) - 1))

    def extra_cases(self, problem: Any, seed: int) -> Iterator[Case]:
        """An ordinary problem with each option that all regression problems take."""
        rng, tasks = stream(seed, "extras"), self.tasks(problem)
        shifted = [(X + rng.uniform(5, 10, X.shape[1]), y + 7) for X, y in tasks]
        weights = rng.choice([0.0, 0.5, 1.0, 3.0], tasks[0][1].size, p=[0.1, 0.3, 0.3, 0.3])
        yield Case("intercept", "extra", self.with_tasks(problem, shifted, fit_intercept=True))
        yield Case("sample-weight", "extra", replace(problem, sample_weight=weights))
        thinned = [sparse.csc_array(X * (np.abs(X) > 0.3)) for X, _ in tasks]
        fields = {"X": thinned[0]} if hasattr(problem, "X") else {"Xs": thinned}
        yield Case("sparse-design", "extra", replace(problem, **fields))

    def preprocessings(self, problem: Any, coef: Array) -> Iterator[Guess]:
        """What libraries do to the data unasked, or leave undone."""
        toggled = replace(problem, fit_intercept=not problem.fit_intercept)
        if problem.fit_intercept:
            text = "Your answer is optimal without the intercept that this problem has."
            yield Guess("intercept-ignored", text, toggled, coef)
        else:
            text = "Your answer is optimal with an intercept: the solver fits one or centres data."
            yield Guess("hidden-intercept", text, toggled, coef)
        if problem.sample_weight is not None:
            text = "Your answer is optimal without the sample weights."
            yield Guess("sample-weight-ignored", text, replace(problem, sample_weight=None), coef)
        for words, power in (("n", 1.0), ("sqrt(n)", 0.5)):
            shrunk = [(X / y.size**power, y) for X, y in self.tasks(problem)]
            text = f"Your answer is optimal for X over {words} with the same y."
            yield Guess("design-scaled", text, self.with_tasks(problem, shrunk), coef)
        for variant in (problem, toggled):
            yield from self._standardisations(variant, coef)

    def _standardisations(self, problem: Any, coef: Array) -> Iterator[Guess]:
        tasks = self.tasks(problem)
        text = "Your answer is optimal for standardised columns: the solver rescales X."
        spreads = np.column_stack([X.std(axis=0) for X, _ in tasks])
        n = np.array([y.size for _, y in tasks])
        lengths = np.column_stack([np.linalg.norm(X, axis=0) for X, _ in tasks])
        unbiased = spreads * np.sqrt(n / np.maximum(n - 1, 1))
        for sizes in (spreads, unbiased, spreads * np.sqrt(n), lengths):
            sizes = np.where(sizes > 0, sizes, 1.0)
            scaled = [(X / size, y) for (X, y), size in zip(tasks, sizes.T, strict=True)]
            neighbour = self.with_tasks(problem, scaled)
            yield Guess("standardised", text, neighbour, coef * sizes.reshape(coef.shape))
            yield Guess("standardised", text, neighbour, coef)


def dense(X: Any) -> Array:
    """A design as an array."""
    return np.asarray(X.toarray() if sparse.issparse(X) else X)


def backwardness(u: Array, y: Array) -> float:
    """Infinity for a dual point of the wrong sign, which bounds less than zero does."""
    return math.inf if u @ y < -1e-3 * (np.abs(u) @ np.abs(y)) else 0.0
