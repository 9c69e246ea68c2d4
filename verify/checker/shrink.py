"""Cut a failing case down to a small one that fails in the same way."""

import time
from collections.abc import Iterator

import numpy as np

from dirtyowl import reference
from dirtyowl.reference.groups import Index
from dirtyowl.verify.checker.case import Case
from dirtyowl.verify.checker.outcome import Examiner, Outcome

MOST_CALLS = 80
MOST_SECONDS = 8.0
TOO_SLOW = ("hung", "died")  # each further try would cost a timeout or a new process


def shrink(examiner: Examiner, outcome: Outcome) -> Outcome:
    """Drop columns, rows and tasks, in ever smaller runs, while the first fault remains."""
    fault, calls = outcome.faults[0], 0
    deadline = time.monotonic() + MOST_SECONDS
    shrinking = fault not in TOO_SLOW
    while shrinking:
        shrinking = False
        for axis, index in _cuts(examiner.program.axes(outcome.case.problem)):
            calls += 1
            if calls > MOST_CALLS or time.monotonic() > deadline:
                return outcome
            smaller = _try(examiner, outcome.case, axis, index)
            if smaller is not None and fault in smaller.faults:
                outcome, shrinking = smaller, True
                break
    return outcome


def _cuts(sizes: dict[str, int]) -> Iterator[tuple[str, Index]]:
    """What is left when a half is dropped, then a quarter, and so on."""
    for level in range(1, max(sizes.values()).bit_length() + 1):
        for axis, size in sizes.items():
            if size > 2 ** (level - 1):
                everything = np.arange(size)
                for run in reversed(np.array_split(everything, min(2**level, size))):
                    yield axis, np.setdiff1d(everything, run)


def _try(examiner: Examiner, case: Case, axis: str, index: Index) -> Outcome | None:
    try:
        problem = examiner.program.take(case.problem, axis, index)
        # A solver is right to refuse a problem that the cut has left with no solution.
        if case.convex:
            reference.solve(problem)
        elif not examiner.program.suits_folded_penalty(problem):
            return None
    except (ValueError, reference.CertificationError):
        return None
    return examiner.examine(Case(case.id, case.family, problem, case.unique))
