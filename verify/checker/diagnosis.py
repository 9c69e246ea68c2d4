"""Name the mistake behind wrong answers, by finding the problem that they do solve."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dirtyowl.reference import CertificationError
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.case import Case
from dirtyowl.verify.checker.judge import TIERS, Judge
from dirtyowl.verify.checker.outcome import Diagnosis, Examiner, Outcome
from dirtyowl.verify.checker.program import Guess, Program
from dirtyowl.verify.checker.programs import program_of

SEARCHES = 5  # failures on which every guess is tried; the rest try those that have fitted
BETTER, NEAR = 300, 1e-3  # a guess must cut the error by this factor, and to below this
OF_COEFFICIENTS = {
    "objective",
    "feasibility",
    "stationarity",
    "coefficients",
    "support",
    "clusters",
}

TRANSPOSED = Diagnosis("transposed", "Your answer has the shape of the right one transposed.")
EARLY = Diagnosis(
    "stopped-early",
    "Your answer is part of the way to the optimum and solves no neighbouring problem: "
    "the solver probably stopped early.",
)
RESTATED = {
    "scale": Diagnosis(
        "units", "The same problem passes in ordinary units: a tolerance or a constant is absolute."
    ),
    "invariance": Diagnosis(
        "not-invariant", "The same problem passes as first stated: the solver is not invariant."
    ),
}


def diagnose(examiner: Examiner, outcomes: list[Outcome]) -> list[Outcome]:
    """The outcomes, each failure with the diagnoses that fit it."""
    wrong = [each for each in outcomes if OF_COEFFICIENTS.intersection(each.faults)]
    # Round numbers and nearly empty answers fit many guesses by coincidence.
    telling = [each for each in wrong if np.count_nonzero(_coef(each)) > 1]
    telling.sort(key=lambda each: (each.case.family == "closed form", each.case.family == "large"))
    found: dict[Case, Diagnosis] = {}
    for outcome in [*telling[:SEARCHES], *wrong]:
        known = {each.id for each in found.values()}
        if outcome.case not in found:
            diagnosis = _search(examiner.program, outcome, known)
            if diagnosis is None and outcome in telling[:SEARCHES]:
                diagnosis = _search(examiner.program, outcome, None)
            if diagnosis is not None:
                found[outcome.case] = diagnosis
    if not found:
        short = [each for each in wrong if _on_the_way(examiner.program, each)]
        found = {each.case: EARLY for each in short if 2 * len(short) > len(wrong)}
    return [
        replace(each, diagnoses=tuple(_diagnoses(examiner, each, found.get(each.case))))
        for each in outcomes
    ]


def _diagnoses(examiner: Examiner, outcome: Outcome, fit: Diagnosis | None) -> Iterator[Diagnosis]:
    case = outcome.case
    if outcome.attempt.kind == "transposed":
        yield TRANSPOSED
    if fit is not None:
        yield fit
    restated = outcome.status == "fail" and case.base is not None
    if restated and case.base and examiner.examine(case.base).status == "pass":
        yield RESTATED[case.family]


def _coef(outcome: Outcome) -> Array:
    assert outcome.attempt.answer is not None
    return outcome.attempt.answer.coef


def _search(program: Program, outcome: Outcome, among: set[str] | None) -> Diagnosis | None:
    """The first guess, of all or of some, that fits."""
    if among is not None and not among:
        return None
    case, coef = outcome.case, _coef(outcome)
    with np.errstate(all="ignore"):
        limit = min(_error(case, coef) / BETTER, NEAR)
        try:
            for guess in _guesses(program, case, coef):
                if among is None or guess.id in among:
                    same = guess.problem is case.problem
                    neighbour = case if same else Case(guess.id, case.family, guess.problem)
                    if _error(neighbour, guess.coef) < limit:
                        return Diagnosis(guess.id, guess.text)
        except ValueError:  # an answer so wild that it describes no valid problem
            return None
    return None


def _error(case: Case, coef: Array) -> float:
    """How far `coef` is from solving the case; infinite if nothing does."""
    program = program_of(case.problem)
    assert program is not None
    try:
        if program.smooth:
            return float(case.problem.gap(coef))
        return max(grade.error for grade in Judge(program, case, TIERS[1]).errors(coef))
    except (ValueError, CertificationError):
        return math.inf


def _guesses(program: Program, case: Case, coef: Array) -> Iterator[Guess]:
    problem = case.problem
    if case.convex:
        if how := _rounding(coef, case.optimum):
            text = f"Your answer is the right one rounded to {how}: return every digit."
            yield Guess("rounded", text, problem, case.optimum)
        if _fits_alike(problem, coef, case.optimum):
            text = "Your answer has the right fit, but shares it wrongly among dependent columns."
            yield Guess("copies-not-tied", text, problem, case.optimum)
    yield Guess("negated", "Your answer is the right one with its signs reversed.", problem, -coef)
    yield from program.guesses(problem, coef)
    if case.convex and np.count_nonzero(case.optimum) > 2:
        factor = np.vdot(coef, case.optimum) / np.vdot(case.optimum, case.optimum)
        text = f"Your answer is the right one times {factor:.6g}."
        yield Guess("answer-scaled", text, problem, coef / factor)


def _rounding(coef: Array, optimum: Array) -> str:
    """The rounding that turns the optimum into `coef`, give or take the solver's own error."""
    leading = 10.0 ** np.floor(np.log10(np.where(coef != 0, np.abs(coef), np.abs(coef).max())))
    grids: dict[str, Any] = {f"{k} decimals": 10.0**-k for k in range(1, 10)}
    grids |= {f"{k + 1} significant digits": leading * 10.0**-k for k in range(1, 10)}
    for words, step in grids.items():
        on_grid = np.isclose(coef / step, np.round(coef / step), rtol=1e-13, atol=0)
        if on_grid.all() and (np.abs(coef - optimum) <= 0.6 * step).all():
            return words
    single = (coef.astype(np.float32) == coef).all()
    near = np.abs(coef - optimum).max() <= 1e-6 * np.abs(optimum).max()
    return "single precision" if single and near else ""


def _fits_alike(problem: Any, coef: Array, optimum: Array) -> bool:
    if not hasattr(problem, "X"):
        return False
    error = coef - optimum
    return bool(np.abs(problem.X @ error).max() < 1e-5 * (abs(problem.X) @ np.abs(error)).max())


def _on_the_way(program: Program, outcome: Outcome) -> bool:
    """Whether the answer is better than the empty model, from which solvers start."""
    case, coef = outcome.case, _coef(outcome)
    with np.errstate(all="ignore"):
        empty = program.start(case.problem)
        value, start = (program.value(case.problem, each) for each in (coef, empty))
        if not case.convex or program.smooth:
            return value < start - 1e-12 * abs(start)
        return bool(np.linalg.norm(coef - case.optimum) < np.linalg.norm(case.optimum))
