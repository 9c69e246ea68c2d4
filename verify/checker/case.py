"""One problem that a solver is given, with its certified optimum."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dirtyowl import reference
from dirtyowl.reference.solution import Array

# Easiest first.
FAMILIES = (
    "closed form",
    "shape",
    "columns",
    "weights",
    "penalty",
    "extra",
    "invariance",
    "scale",
    "real data",
    "large",
)
PLANTED_GAP = 1e-12


@dataclass(frozen=True, eq=False)
class Case:
    """A problem under a stable id.

    Attributes
    ----------
    unique : bool
        Whether the minimiser, and a dirty model's split, is the only one.
    planted : pair of coefficients and dual point, optional
        The solution around which a problem too large for the oracle was built.
    base, restore : Case and callable, optional
        The case that this one restates, and the map from this one's answer to that one's.
    """

    id: str
    family: str
    problem: Any
    unique: bool = True
    planted: tuple[Array, Any] | None = None
    base: "Case | None" = None
    restore: Callable[[Array], Array] = np.asarray

    @property
    def convex(self) -> bool:
        """Whether there is an optimum to compare with."""
        return bool(getattr(self.problem, "convex", True))

    @cached_property
    def optimum(self) -> Array:
        """A certified minimiser, found on first use."""
        if self.planted is None:
            return np.asarray(reference.solve(self.problem).coef)
        if (gap := self.problem.gap(*self.planted)) > PLANTED_GAP:
            raise reference.CertificationError(f"the planted solution has a gap of {gap:.1e}")
        return self.planted[0]


def stream(seed: int, name: str) -> np.random.Generator:
    """A generator for one case, so that adding a case changes no other."""
    return np.random.default_rng([int.from_bytes(hashlib.sha256(name.encode()).digest()), seed])
