"""The compiled penalty of a dirty problem."""

from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.dirty import DirtyNorm, uniform_norm
from dirtyowl.fast.kernels.folded import Folded
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.fast.kernels.radius import Bounded
from dirtyowl.reference.dirty_base import DirtyModel

DirtyPenalty = DirtyNorm | Folded | Bounded
_KNEES = {"scad": 1.0, "mcp": 0.0}


class Terms(NamedTuple):
    """A penalty apart from its groups. `gamma` is None for l1, and `eta` is set with `radius`."""

    lam1: float
    lam2: float
    a: float
    knee: float
    gamma: float | None
    radius: float | None
    eta: tuple[float, float]

    def on(self, starts: Indices) -> DirtyPenalty:
        """The penalty on contiguous groups with these starts, followed by the end of the last."""
        if self.radius is None:
            return self.unbounded(starts)
        side = uniform_norm(starts, *self.eta, self.a)
        return Bounded(self.unbounded(starts), side, self.radius, np.zeros(starts[-1]))

    def unbounded(self, starts: Indices) -> DirtyNorm | Folded:
        """The same without the radius."""
        if self.gamma is None:
            return uniform_norm(starts, self.lam1, self.lam2, self.a)
        return Folded(starts, self.lam1, self.lam2, self.a, self.knee, self.gamma)


def terms_of(problem: DirtyModel, lam1: float, lam2: float) -> Terms:
    """The problem's penalty at other levels, which a default eta follows."""
    knee = 0.0 if problem.gamma is None else _KNEES[problem.penalty]
    eta = problem.eta or (lam1, lam2)
    return Terms(lam1, lam2, problem.a, knee, problem.gamma, problem.radius, eta)


def levels_at(problem: DirtyModel, lam: float) -> tuple[float, float]:
    """lam1 and lam2 at the problem's ratio, where lam is lam1, or lam2 if lam1 is infinite."""
    if np.isinf(problem.lam1):
        return np.inf, lam
    return lam, np.inf if np.isinf(problem.lam2) else lam * (problem.lam2 / problem.lam1)
