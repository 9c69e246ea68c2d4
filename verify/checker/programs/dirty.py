"""Dirty regression, program (3) of Yang and Lozano."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dirtyowl import reference
from dirtyowl.reference.groups import Index
from dirtyowl.reference.regression import Regression
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.case import Case, stream
from dirtyowl.verify.checker.designs import designs, plant
from dirtyowl.verify.checker.program import Guess
from dirtyowl.verify.checker.programs.dirty_penalty import (
    PLANTED_RATIO,
    DirtyProgram,
    planted_groups,
)
from dirtyowl.verify.checker.programs.regression import RegressionProgram, backwardness

LARGE = (60, 4400)
# One group z, with lam1, lam2 and a, whose prox can be worked out by hand.
BY_HAND = {
    "one-entry": ((3, 0), 1, 1.2, 2),
    "one-group": ((10, 10), 1, 1.2, 2),
    "both-parts": ((9, -3, 2.5), 1, 1.5, math.inf),
    "either-part": ((3, 0), 1, 1, 2),
    "many-digits": ((0.120049, -0.071234567), 0.02, 0.1, 2),
}


class DirtyRegression(DirtyProgram, RegressionProgram):
    """What one task and several share."""

    def regressions(self, problem: Any) -> list[Regression]:
        return list(problem.tasks)

    def dual_error(self, problem: Any, dual: Any) -> float:
        tasks, duals = problem.tasks, dual if isinstance(dual, list) else [dual]
        us = [task.balance(task.restrict(u)) for task, u in zip(tasks, duals, strict=True)]
        pull = np.column_stack([task.X.T @ u for task, u in zip(tasks, us, strict=True)])
        backward = backwardness(np.concatenate(us), np.concatenate([task.y for task in tasks]))
        return max(self.outside_ball(problem, pull.reshape(self.shape(problem))), backward)

    def guesses(self, problem: Any, coef: Array) -> Iterator[Guess]:
        yield from self.rescalings(problem, coef, problem.tasks[0].n)
        yield from self.preprocessings(problem, coef)
        yield from self.misreadings(problem, coef)


class Dirty(DirtyRegression):
    """Groups are runs of four columns, except where a case says otherwise."""

    name, kind = "dirty", reference.DirtyProblem
    ratios = (1.5, 2.5)

    def cases(self, seed: int) -> Iterator[Case]:
        for name, (z, lam1, lam2, a) in BY_HAND.items():
            root = np.sqrt(len(z))
            X, y = root * np.eye(len(z)), root * np.array(z)
            problem = self.kind(X, y, np.zeros(len(z), dtype=int), lam1, lam2, a)
            yield Case(name, "closed form", problem, lam1 != lam2)
        for name, family, X, Y, strength, generic in designs(seed):
            problem = self.kind(X, Y[:, 0], np.arange(X.shape[1]) // 4, 1.0, self.ratios[0])
            yield from self.in_both_norms(Case(name, family, problem, generic), strength)
            if name == "tall":
                yield from self.penalty_cases(problem)
                yield from self.extra_cases(self.tuned(problem, strength), seed)
                for label, groups in (
                    ("scattered-groups", [2, 0, 0, 2, 1, 0, 2, 0]),
                    ("single-group", [0] * 8),
                    ("singleton-groups", range(8)),
                ):
                    regrouped = replace(problem, groups=np.array(groups))
                    yield from self.in_both_norms(Case(label, "weights", regrouped), strength)
        yield self._large(seed)

    def _large(self, seed: int) -> Case:
        rng, (n, p) = stream(seed, "large"), LARGE
        coef, subgradient = (each.ravel() for each in planted_groups(rng, p // 4, 4, 3))
        r, lam = rng.normal(size=n), 0.4
        X, fit = plant(rng, n, coef, r / n, lam * subgradient)
        problem = self.kind(X, fit + r, np.arange(p) // 4, lam, PLANTED_RATIO * lam)
        return Case("large", "large", problem, planted=(coef, r / n))

    def column_fields(self, problem: Any, index: Index) -> dict[str, Any]:
        return {"groups": np.unique(problem.groups[index], return_inverse=True)[1]}
