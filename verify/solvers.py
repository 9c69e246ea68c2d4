"""The solvers whose answers the claims examine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dirtyowl import fast, reference
from dirtyowl.reference.solution import Array


@dataclass(frozen=True)
class Solver:
    """A named function from a problem to coefficients, or to an object with a ``coef``.

    A `slow` solver is given fewer instances.
    """

    name: str
    solve: Callable[[Any], Any]
    slow: bool = False

    def coef(self, problem: Any) -> Array:
        """The coefficients alone, which are all that a claim may assume of a solver."""
        answer = self.solve(problem)
        return np.asarray(getattr(answer, "coef", answer), dtype=float)


def _solve_exactly(problem: Any) -> Any:
    return reference.solve(problem)


def _solve_fast(problem: Any) -> Any:
    return fast.solve(problem)


ORACLE = Solver("oracle", _solve_exactly, slow=True)
FAST = Solver("fast", _solve_fast)
