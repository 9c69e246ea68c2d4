"""What every dirty program shares: its two penalty levels, its radius and their mistakes."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.case import Case
from dirtyowl.verify.checker.program import Guess, Program

NORMS = {"l2": 2.0, "linf": math.inf}
PLANTED_RATIO = 1.5


class DirtyProgram(Program):
    """`ratios` holds, for each group norm, a lam2 / lam1 at which both parts are in use."""

    ordinary: tuple[str, ...] = ("tall-l2", "tall-linf")
    ratios: tuple[float, float]

    def tuned(self, problem: Any, strength: float) -> Any:
        """The problem with this share of the largest useful penalty, at the same ratio."""
        return self.penalised(problem, strength * self._pull(problem, self.start(problem)) or 1.0)

    def _pull(self, problem: Any, coef: Array) -> float:
        gradient = problem.loss_gradient(coef)[problem.group_index >= 0]
        return float(problem.regulariser.dual_norm(gradient))

    def in_both_norms(self, case: Case, strength: float) -> Iterator[Case]:
        """The case with a = 2 and with a = infinity; real data gets the first alone."""
        for (name, a), ratio in zip(NORMS.items(), self.ratios, strict=True):
            problem = self.tuned(replace(case.problem, lam1=1.0, lam2=ratio, a=a), strength)
            yield replace(case, id=f"{case.id}-{name}", problem=problem)
            if case.family == "real data":
                break

    def penalty_cases(self, problem: Any, strength: float = 0.15) -> Iterator[Case]:
        """An ordinary problem at the ends of the ratio of its levels, and with rarer options."""

        def variant(lam1: float, lam2: float, a: float) -> Any:
            return self.tuned(replace(problem, lam1=lam1, lam2=lam2, a=a), strength)

        for name, a in NORMS.items():
            yield Case(f"sparse-part-only-{name}", "weights", variant(1, 100, a))
            yield Case(f"group-part-only-{name}", "weights", variant(1, 0.5, a))
            yield Case(f"equal-levels-{name}", "weights", variant(1, 1, a), unique=False)
        yield Case("whole-ratio-linf", "weights", variant(1, 2, math.inf), unique=False)
        yield Case("lam1-infinite", "extra", variant(math.inf, 1, 2))
        yield Case("lam2-infinite", "extra", variant(1, math.inf, 2))
        yield Case("a-is-3", "extra", variant(1, sum(self.ratios) / 2, 3))
        loose = variant(1, self.ratios[0], 2)
        # Room for a few coefficients of modest size, which the free solution exceeds.
        radius = loose.lam1 * self.unit(loose, self.start(loose)) / 2
        yield Case("radius", "extra", replace(loose, radius=radius))

    def suits_folded_penalty(self, problem: Any) -> bool:
        # They bend at coefficients of the size of lam, which a change in the units of X moves away.
        ratio = self.unit(problem, self.start(problem)) / min(problem.lam1, problem.lam2)
        return bool(problem.a in NORMS.values() and 1e-7 < ratio < 1e7)

    def shape(self, problem: Any) -> tuple[int, ...]:
        return tuple(problem.group_index.shape)

    def value(self, problem: Any, coef: Array) -> float:
        penalty = problem.regulariser.value(coef[problem.group_index >= 0])
        return float(problem.loss_value(coef) + penalty)

    def violation(self, problem: Any, coef: Array) -> float | None:
        if problem.radius is None:
            return None
        size = problem.side_norm.value(coef[problem.group_index >= 0])
        return float(max(size / problem.radius - 1, 0.0))

    def dual_point(self, problem: Any, coef: Array) -> Any:
        return problem.dual_point(coef)

    def outside_ball(self, problem: Any, subgradient: Array) -> float:
        """By how much a vector's dual norm exceeds 1, which under a radius it may."""
        norm = problem.regulariser.dual_norm(subgradient[problem.group_index >= 0])
        return 0.0 if problem.radius else float(norm - 1)

    def penalised(self, problem: Any, factor: float) -> Any:
        return replace(problem, lam1=problem.lam1 * factor, lam2=problem.lam2 * factor)

    def misreadings(self, problem: Any, coef: Array) -> Iterator[Guess]:
        """Mistakes in the penalty's parameters. The last has a free constant, so it fits most."""
        a = 2.0 if math.isinf(problem.a) else math.inf
        changes: dict[str, tuple[str, dict[str, Any]]] = {
            "levels-swapped": (
                "with lam1 and lam2 swapped",
                {"lam1": problem.lam2, "lam2": problem.lam1},
            ),
            "other-norm": (f"with the group norm a = {a:g}", {"a": a}),
            "radius-ignored": ("without the radius", {"radius": None, "eta": None}),
            "convex-penalty": ("with the l1 penalty", {"penalty": "l1", "gamma": None}),
        }
        if math.isfinite(problem.lam1 + problem.lam2):
            changes["no-group-part"] = ("without the group part", {"lam2": math.inf})
            changes["no-sparse-part"] = ("without the sparse part", {"lam1": math.inf})
        for key, (words, fields) in changes.items():
            text = f"Your answer solves the problem {words}."
            yield Guess(key, text, replace(problem, **fields), coef)
        if math.isfinite(problem.loss_value(coef)):
            yield from self.fitted_rescaling(problem, coef, self._pull(problem, coef))


def planted_groups(rng: Generator, count: int, size: int, active: int) -> tuple[Array, Array]:
    """Coefficients, a group to a row, and a subgradient there for lam = (1, PLANTED_RATIO), a = 2.

    The groups must have four entries, mirror images included. `active` of them are full, and as
    many hold one entry.
    """
    coef, subgradient = np.zeros((count, size)), rng.uniform(-0.2, 0.2, (count, size))
    full, single = rng.choice(count, (2, active), replace=False)
    coef[full] = rng.uniform(1, 2, (active, 1)) * rng.choice([-1, 1], (active, size))
    coef[single, 0] = rng.uniform(1, 2, active) * rng.choice([-1, 1], active)
    subgradient[full] = PLANTED_RATIO / 2 * np.sign(coef[full])
    subgradient[single, 0] = np.sign(coef[single, 0])
    return coef, subgradient
