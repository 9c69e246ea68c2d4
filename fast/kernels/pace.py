"""When first-order steps should hand over to Newton steps."""

import math
from typing import NamedTuple

from dirtyowl.fast.kernels.face import Face, count_terms
from dirtyowl.fast.kernels.interfaces import Block
from dirtyowl.fast.kernels.jit import kernel


class Goal(NamedTuple):
    """When a run of first-order steps ends."""

    tol: float
    most: int  # steps
    rival: float  # the Newton steps that would do instead
    spent: int  # the first-order steps that were taken before this run
    free: int = 0  # steps that cost less than another round, and so may go on towards `final`
    final: float = 0.0


@kernel
def newton_is_cheaper(
    goal: Goal, block: Block, face: Face, steps: int, first_error: float, error: float
) -> bool:
    """Whether, at the pace of the last `steps`, the rest would cost more than Newton steps.

    Those are few only near the right pattern, so first-order steps first get a like budget.
    """
    terms, entries = count_terms(face)
    cost = goal.rival * block.solve_cost(terms + entries)
    pace = math.log(first_error / error) / steps
    return goal.spent + steps > cost and math.log(error / goal.tol) >= pace * cost
