"""What every problem offers."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

FEASIBILITY = 1e-9  # a relative violation of a constraint up to this counts as none


@dataclass(frozen=True, eq=False)
class Problem(ABC):
    """An immutable, validated optimisation problem. `dataclasses.replace` makes a variant."""

    @abstractmethod
    def objective(self, coef: ArrayLike) -> float:
        """The objective of any candidate at its best intercept; infinity outside the domain."""

    @abstractmethod
    def gap(self, coef: ArrayLike, dual: Any = None) -> float:
        """The relative duality gap of `coef`, recomputed from the data alone.

        `dual` is first moved into the dual domain, so the gap bounds the excess over the optimum
        whatever is passed. Without it, the dual point is derived from `coef`.
        """

    def _store(self, **validated: Any) -> None:
        for name, value in validated.items():
            object.__setattr__(self, name, value)


def relative_gap(primal: float, dual: float) -> float:
    """(primal - dual) / |primal|, never negative, and 0 when the two meet at 0."""
    if primal <= dual:
        return 0.0
    return (primal - dual) / abs(primal) if 0 < abs(primal) < math.inf else math.inf
