"""The entry points. Each kind of problem registers its solver here, from its own file."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import singledispatch
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dirtyowl.fast.blas import one_thread
from dirtyowl.reference import validation
from dirtyowl.reference.dirty_base import DirtyModel
from dirtyowl.reference.problem import Problem
from dirtyowl.reference.solution import Solution

TOL = 1e-9
MAX_ITER = 100_000


class Settings(NamedTuple):
    """The caller's options; `start` is not yet validated, as its shape depends on the problem."""

    tol: float
    max_iter: int
    start: ArrayLike | None


def solve(
    problem: Problem,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    start: Solution | ArrayLike | None = None,
) -> Solution:
    """Solve a problem to a relative duality gap of `tol`.

    Parameters
    ----------
    problem : Problem
        Any problem of `dirtyowl.reference`.
    tol : float
        At 1e-8 or less the answer is also solved exactly on its pattern of zeros and ties, since
        a small gap alone does not make coefficients accurate. Constrained problems always are.
    max_iter : int
        The most first-order and Newton steps, together.
    start : Solution or array, optional
        Coefficients to start from.

    Warns
    -----
    ConvergenceWarning
        If the answer does not meet `tol`.
    """
    with one_thread():
        return _checked(next(solutions(problem, None, _settings(tol, max_iter, start))), tol)


def path(
    problem: Problem,
    lams: ArrayLike,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    start: Solution | ArrayLike | None = None,
) -> list[Solution]:
    """One solution for each value in `lams`, each started from the one before.

    The values replace the problem's `lam`, or `eps` if it is constrained. For a dirty problem they
    replace `lam1` at a fixed ratio lam2 / lam1, or `lam2` if `lam1` is infinite. Largest first is
    fastest, and if the problem is convex the order changes nothing else.
    The other parameters are those of `solve`, and apply to each value.
    """
    values = validation.as_array(lams, "lams", 1).tolist()
    found = solutions(problem, values, _settings(tol, max_iter, start))
    with one_thread():
        return list(map(_checked, found, [tol] * len(values)))


def path_grid(
    problem: Problem,
    lams: ArrayLike,
    ratios: ArrayLike,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
) -> list[list[Solution]]:
    """For each ratio lam2 / lam1, the `path` of a dirty problem over the values of lam1.

    An infinite ratio switches the group part off.
    """
    if not isinstance(problem, DirtyModel):
        raise TypeError(f"only dirty problems have a ratio, got {type(problem).__name__}")
    if np.ndim(ratios) != 1 or not np.size(ratios):
        raise ValueError(f"ratios must be a non-empty sequence of numbers, got {ratios!r}")
    checked = [validation.as_positive(r, "ratio", infinite=True) for r in np.asarray(ratios)]
    levels: list[dict[str, Any]] = [{"lam1": 1.0, "lam2": ratio} for ratio in checked]
    return [path(replace(problem, **pair), lams, tol, max_iter) for pair in levels]


@singledispatch
def solutions(
    problem: Problem, lams: Sequence[float] | None, settings: Settings
) -> Iterator[Solution]:
    """Yield the solutions of a path one by one; for `lams=None`, that of the problem itself."""
    raise TypeError(f"expected a problem from dirtyowl.reference, got {type(problem).__name__}")


@singledispatch
def lam_max(problem: Problem) -> float:
    """The largest useful penalty: the least `lam` (if constrained, `eps`) that zero solves."""
    raise TypeError(f"expected a problem from dirtyowl.reference, got {type(problem).__name__}")


def _settings(tol: float, max_iter: int, start: Solution | ArrayLike | None) -> Settings:
    if not isinstance(max_iter, Integral) or max_iter < 1:
        raise ValueError(f"max_iter must be a positive integer, got {max_iter!r}")
    coef = start.coef if isinstance(start, Solution) else start
    return Settings(validation.as_positive(tol, "tol"), int(max_iter), coef)


def _checked(solution: Solution, tol: float) -> Solution:
    if not solution.converged:
        from sklearn.exceptions import ConvergenceWarning

        warnings.warn(
            f"stopped after {solution.n_iter} steps at a relative gap of {solution.gap:.1e}, "
            f"above tol={tol:g}; raise max_iter, or tol if it is at the level of rounding",
            ConvergenceWarning,
            stacklevel=3,
        )
    return solution
