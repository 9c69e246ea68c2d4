"""Grade an answer with the checker's own arithmetic."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.answer import Answer
from dirtyowl.verify.checker.case import Case
from dirtyowl.verify.checker.grades import Grade, model_grades, split_cost
from dirtyowl.verify.checker.program import Program

TIERS = (1e-3, 1e-6, 1e-9)
# The model must be as good as this share of the tier guarantees. At the tier itself the model's
# grades could never fail where the objective's passed.
MODEL_SHARE = 0.01
# Zeros and ties cost in proportion to their error, not its square, which tells at the loosest tier.
LEAST_RESOLUTION = 100  # times the tier
DUST = 1e-11  # read as zero where zero is right, in any units


def resolution(tier: float) -> float:
    """The relative error allowed in zeros, ties and perfectly conditioned coefficients."""
    return max(math.sqrt(MODEL_SHARE * tier), LEAST_RESOLUTION * tier)


@dataclass(frozen=True)
class Judge:
    """The grades of one case at one tier."""

    program: Program
    case: Case
    tier: float

    def grade(self, answer: Answer) -> list[Grade]:
        """Every grade that applies, those of the objective first."""
        with np.errstate(all="ignore"):
            grades = self._optimality if self.case.convex else self._stationarity
            return list(grades(answer))

    def errors(self, coef: Array) -> list[Grade]:
        """The excess over the optimum, and the infeasibility if there can be any."""
        program, problem, optimum = self.program, self.case.problem, self.case.optimum
        value, least = program.value(problem, coef), program.value(problem, optimum)
        excess = max(value - least, 0.0) / program.scale(problem, optimum)
        detail = f"{value:.10g} for {least:.10g}" if value < math.inf else "not positive definite"
        return [Grade("objective", excess, self.tier, detail), *self._feasibility(coef)]

    def invariance(self, coef: Array, base: Case, base_coef: Array) -> Grade:
        """Compare the answers to two statements of one problem, with no oracle."""
        program, problem = self.program, base.problem
        with np.errstate(all="ignore"):
            answers = (base_coef, self.case.restore(self._swept(coef)))
            first, second = (program.value(problem, each) for each in answers)
            error = abs(first - second) / program.scale(problem, base_coef)
        # An answer that is infeasible within the tier may lie below the optimum by more than it.
        return Grade("invariance", error, 10 * self.tier, f"against the answer to {base.id}")

    def _feasibility(self, coef: Array) -> Iterator[Grade]:
        if (violation := self.program.violation(self.case.problem, coef)) is not None:
            yield Grade("feasibility", violation, self.tier)

    def _swept(self, coef: Array) -> Array:
        return np.where((np.abs(coef) <= DUST) & (self.case.optimum == 0), 0.0, coef)

    def _optimality(self, answer: Answer) -> Iterator[Grade]:
        program, problem, optimum = self.program, self.case.problem, self.case.optimum
        coef = self._swept(answer.coef)
        errors = self.errors(coef)
        yield from errors
        unit = program.unit(problem, optimum)
        reach = program.reach(problem, optimum) if self.case.unique else math.inf
        finest = resolution(self.tier)
        radius = max(math.sqrt(MODEL_SHARE * self.tier) * reach / unit, finest)
        if radius < math.inf:
            for grade in model_grades(coef, optimum, unit, radius, finest, program.clustered):
                excused = not grade.passed and self._excuses(grade, coef, errors)
                yield replace(grade, excused=excused)
        yield from self._split(answer, unit, radius, program.scale(problem, optimum))
        if answer.dual is not None:
            yield self._dual(answer.dual, coef, math.isfinite(errors[0].error))

    def _excuses(self, failed: Grade, coef: Array, errors: list[Grade]) -> bool:
        """Whether the answer is within the model's share, or certifies its values at the tier."""
        # A linear program's excess hides no error unless the solution is all but not unique.
        share = 1.0 if self.program.linear else MODEL_SHARE
        if all(grade.error <= share * self.tier for grade in errors):
            return True
        # A gap at the tier is an honest place to stop, but it can hide a false zero or tie.
        return failed.name == "coefficients" and bool(self.case.problem.gap(coef) <= self.tier)

    def _stationarity(self, answer: Answer) -> Iterator[Grade]:
        program, problem, coef = self.program, self.case.problem, answer.coef
        unit = program.unit(problem, coef) or 1.0
        # The penalty's slope jumps at zero, so the residual is also taken without the dust.
        levels = (0.0, DUST, self.tier * unit)
        swept = [np.where(np.abs(coef) <= level, 0.0, coef) for level in levels]
        yield Grade("stationarity", min(map(problem.stationarity, swept)), self.tier)
        yield from self._feasibility(coef)
        yield from self._split(answer, unit, math.inf, program.scale(problem, coef))

    def _split(self, answer: Answer, unit: float, radius: float, scale: float) -> Iterator[Grade]:
        """The parts must add up, cost no more than the best split and, if it is unique, be it."""
        if answer.sparse is None or answer.group is None:
            return
        problem = self.case.problem
        slack = np.abs(answer.sparse + answer.group - answer.coef).max()
        yield Grade("sum of parts", max(float(slack) - 3 * DUST, 0.0) / unit, self.tier)
        parts = (answer.sparse, answer.group)
        sparse, group = (np.where(np.abs(part) <= DUST, 0.0, part) for part in parts)
        best = problem.split(sparse + group)
        excess = max(split_cost(problem, sparse, group) - split_cost(problem, *best), 0.0) / scale
        yield Grade("split cost", excess, self.tier, "over the best split of the same sum")
        if radius < math.inf:
            error = np.abs(group - best[1])[problem.group_index >= 0].max(initial=0.0) / unit
            excused = error > radius and excess <= MODEL_SHARE * self.tier
            yield Grade("split", float(error), radius, excused=bool(excused))

    def _dual(self, dual: Any, coef: Array, in_domain: bool) -> Grade:
        """A dual point must be feasible. A loose bound is told, and never held against it."""
        program, problem = self.program, self.case.problem
        allowed = 10 * math.sqrt(self.tier)
        if program.smooth and in_domain:
            implied = program.dual_error(problem, program.dual_point(problem, coef))
            allowed = max(allowed, 2 * implied)
        error = max(program.dual_error(problem, dual), 0.0)
        detail = f"its bound is {problem.gap(self.case.optimum, dual):.1e} below the optimum"
        return Grade("dual", error, allowed, "wrong sign" if math.isinf(error) else detail)
