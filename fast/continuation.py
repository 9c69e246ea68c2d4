"""The penalties of a dirty path, and the walk that leads a non-convex problem down to each."""

import math
from collections.abc import Callable, Sequence

from dirtyowl.fast.dirty_penalty import Terms, levels_at, terms_of
from dirtyowl.reference import validation
from dirtyowl.reference.dirty_base import DirtyModel

_STRIDE = 0.75  # the most by which a non-convex problem's penalty falls from one solve to the next
_PASSING_TOL, _PASSING_STEPS = 1e-2, 500  # for the solves on the way


def path_terms(problem: DirtyModel, lams: Sequence[float] | None) -> list[Terms]:
    """The penalty at each value of a path; for None, the problem's own."""
    if lams is None:
        return [terms_of(problem, problem.lam1, problem.lam2)]
    checked = [validation.as_positive(lam, "lam") for lam in lams]
    return [terms_of(problem, *levels_at(problem, lam)) for lam in checked]


def walk(solve: Callable[[Terms, float, int], int], goal: Terms, factor: float, most: int) -> int:
    """Solve roughly at levels from `factor` times the goal's down towards it; count the steps.

    `solve(terms, tol, max_iter)` moves the caller's point and returns the steps that it took.
    """
    stops, steps = math.ceil(math.log(max(factor, 1.0)) / -math.log(_STRIDE)), 0
    for stop in range(stops - 1, 0, -1):
        if steps >= most:
            break
        excess = factor ** (stop / stops)
        passing = goal._replace(lam1=excess * goal.lam1, lam2=excess * goal.lam2)
        steps += solve(passing, _PASSING_TOL, min(_PASSING_STEPS, most - steps))
    return steps
