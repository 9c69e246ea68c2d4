"""Multitask dirty regression, program (4) of Yang and Lozano."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl import reference
from dirtyowl.reference.groups import Index
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.case import Case, stream
from dirtyowl.verify.checker.designs import designs, plant, responses
from dirtyowl.verify.checker.program import Guess
from dirtyowl.verify.checker.programs.dirty import BY_HAND, DirtyRegression
from dirtyowl.verify.checker.programs.dirty_penalty import PLANTED_RATIO, planted_groups
from dirtyowl.verify.checker.programs.regression import Task, dense

LARGE = (40, 1100)


class MultiTask(DirtyRegression):
    """Three tasks on one design, except where a case says otherwise."""

    name, kind = "dirty-multitask", reference.MultiTaskDirtyProblem
    ratios = (1.35, 2.3)

    def cases(self, seed: int) -> Iterator[Case]:
        for name, (z, lam1, lam2, a) in BY_HAND.items():
            # A second, empty row keeps the case within reach of solvers that refuse n = 1.
            Y = np.sqrt(2) * np.array([z, np.zeros(len(z))])
            problem = self.kind(np.sqrt(2) * np.eye(2), Y, lam1, lam2, a)
            yield Case(name, "closed form", problem, lam1 != lam2)
        for name, family, X, Y, strength, generic in designs(seed):
            problem = self.kind(X, Y, 1.0, self.ratios[1])
            # Tasks that share a wide design are not in general position together.
            unique = generic and X.shape[0] >= X.shape[1]
            yield from self.in_both_norms(Case(name, family, problem, unique), strength)
            if name == "tall":
                yield from self.penalty_cases(problem)
                yield from self.extra_cases(self.tuned(problem, strength), seed)
        for name, rows, p in (
            ("own-designs", [12, 12, 12], 16),
            ("unequal-tasks", [25, 9, 16], 6),
            ("one-task", [15], 6),
            ("as-many-tasks-as-columns", [10] * 5, 5),
        ):
            rng = stream(seed, name)
            Xs = [rng.normal(size=(n, p)) for n in rows]
            problem = self.kind(Xs, [responses(rng, X, 1)[:, 0] for X in Xs], 1.0, 1.0)
            yield from self.in_both_norms(Case(name, "shape", problem), 0.15)
        yield self._large(seed)

    def _large(self, seed: int) -> Case:
        rng, (n, p) = stream(seed, "large"), LARGE
        coef, subgradient = planted_groups(rng, p, 4, 4)
        rs, lam = rng.normal(size=(4, n)), 0.5
        tasks = [plant(rng, n, coef[:, k], rs[k] / n, lam * subgradient[:, k]) for k in range(4)]
        ys = [fit + r for (_, fit), r in zip(tasks, rs, strict=True)]
        problem = self.kind([X for X, _ in tasks], ys, lam, PLANTED_RATIO * lam, 2)
        return Case("large", "large", problem, planted=(coef, list(rs / n)))

    def tasks(self, problem: Any) -> list[Task]:
        return [(dense(X), y) for X, y in zip(problem.Xs, problem.ys, strict=True)]

    def with_tasks(self, problem: Any, tasks: list[Task], **changes: Any) -> Any:
        store = sparse.csc_array if sparse.issparse(problem.Xs[0]) else np.ascontiguousarray
        Xs, ys = [store(X) for X, _ in tasks], [y for _, y in tasks]
        return replace(problem, Xs=Xs, ys=ys, **changes)

    def column_fields(self, problem: Any, index: Index) -> dict[str, Any]:
        return {}

    def dual_shapes(self, problem: Any) -> list[tuple[int, ...]]:
        return [y.shape for y in problem.ys]

    def axes(self, problem: Any) -> dict[str, int]:
        return super().axes(problem) | {"tasks": len(problem.ys)}

    def take(self, problem: Any, axis: str, index: Index) -> Any:
        if axis != "tasks":
            return super().take(problem, axis, index)
        tasks, weights = self.tasks(problem), problem.sample_weight
        kept = weights and [weights[k] for k in index]
        return self.with_tasks(problem, [tasks[k] for k in index], sample_weight=kept)

    def guesses(self, problem: Any, coef: Array) -> Iterator[Guess]:
        p, m = coef.shape
        text = "Your answer is right once transposed: coefficients are p x m, a task to a column."
        yield Guess("transposed", text, problem, coef.reshape(m, p).T)
        text = "Your answer is optimal for the mean of the tasks' losses: the program sums them."
        yield Guess("mean-over-tasks", text, self.penalised(problem, m), coef)
        yield from super().guesses(problem, coef)
