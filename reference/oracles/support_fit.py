"""The unpenalised fit on a given support."""

import numpy as np

from dirtyowl.reference.dirty_base import DirtyModel
from dirtyowl.reference.dirty_graphical import DirtyGraph
from dirtyowl.reference.dirty_quadratic import QuadraticDirtyProblem
from dirtyowl.reference.dirty_regression import DirtyRegression
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.linalg import Span, is_semidefinite, length
from dirtyowl.reference.oracles.certify import require_size
from dirtyowl.reference.oracles.smooth import GraphSmooth
from dirtyowl.reference.solution import Array

MOST_EDGES = 3000
MOST_STEPS = 200


def fit(problem: DirtyModel, support: np.typing.NDArray[np.bool_]) -> Array:
    """The minimiser of the loss among coefficients that vanish off a boolean mask."""
    if isinstance(problem, DirtyRegression):
        return _fit_regression(problem, support)
    if isinstance(problem, QuadraticDirtyProblem):
        return _fit_quadratic(problem, support)
    if isinstance(problem, DirtyGraph):
        return _fit_graph(problem, support)
    raise TypeError(f"no oracle knows the loss of {type(problem).__name__}")


def _fit_regression(problem: DirtyRegression, support: np.typing.NDArray[np.bool_]) -> Array:
    columns = support.reshape(len(support), -1)
    coef = np.zeros(columns.shape)
    for k, task in enumerate(problem.tasks):
        A, b = task.least_squares(task.dense(columns[:, k]))
        coef[columns[:, k], k] = Span(A).solve(b)
    return coef.reshape(support.shape)


def _fit_quadratic(problem: QuadraticDirtyProblem, support: np.typing.NDArray[np.bool_]) -> Array:
    Q, b = problem.Q[np.ix_(support, support)], problem.b[support]
    span = Span(Q)
    if not is_semidefinite(Q) or length(span.reject(b)) > 1e-10 * length(b):
        raise UnboundedError("the loss is unbounded on this support: Q is not definite there")
    coef = np.zeros(support.size)
    coef[support] = span.solve(b)
    return coef


def _fit_graph(problem: DirtyGraph, support: np.typing.NDArray[np.bool_]) -> Array:
    if (support != support.mT).any():
        raise ValueError("support is not symmetric")
    smooth = GraphSmooth(problem)
    active = np.unique(smooth.variable_of[support | (problem.group_index < 0)])
    require_size("the number of free entries", active.size, MOST_EDGES)
    x = smooth.start.copy()
    for _ in range(MOST_STEPS):
        gradient, step = smooth.gradient(x)[active], np.zeros(x.size)
        step[active] = -np.linalg.solve(smooth.hessian(x, active), gradient)
        decrement = -float(gradient @ step[active])
        # The loss is self-concordant, so a short Newton step is safe and a long one is searched.
        while (
            decrement > 0.1
            and smooth.value(x + step) > smooth.value(x) + gradient @ step[active] / 4
        ):
            step /= 2
        x += step
        if decrement < 1e-14:
            return x[smooth.variable_of]
        if np.abs(x[smooth.cells] * smooth.scales).max() > 1e7:
            break
    raise UnboundedError("the loss is unbounded on this support: the covariance is singular there")
