"""What every solver returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Solution:
    """An answer with its certificate.

    Attributes
    ----------
    coef : ndarray
        The minimiser.
    intercept : float or ndarray
        The unpenalised intercept, one per task in multitask regression; 0 if none is fitted.
    objective : float
        The objective at `coef`.
    dual : ndarray or list of ndarray
        A dual point, from which ``problem.gap(coef, dual)`` recomputes `gap`.
    gap : float
        The relative duality gap of the full problem; for a non-convex problem, a relative
        stationarity residual.
    converged : bool
        Whether `gap` met the tolerance.
    n_iter : int
        The solver's count of iterations.
    """

    coef: Array
    intercept: Any
    objective: float
    dual: Any
    gap: float
    converged: bool
    n_iter: int


@dataclass(frozen=True, eq=False)
class DirtySolution(Solution):
    """A solution with its minimising, sign-consistent split ``coef = sparse + group``."""

    sparse: Array
    group: Array
