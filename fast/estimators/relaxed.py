"""Refit without the penalty, keeping the pattern that the penalty selected."""

from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl.fast.estimators.data import Task
from dirtyowl.fast.operators import clusters
from dirtyowl.reference.solution import Array
from dirtyowl.reference.validation import Matrix


def support_pattern(coef: Array) -> Matrix:
    """A p x k matrix whose columns span the vectors with the zeros of `coef`."""
    return sparse.eye_array(coef.size, format="csc")[:, np.flatnonzero(coef)]


def cluster_pattern(coef: Array) -> Matrix:
    """A p x k matrix whose columns span the vectors with the zeros and ties of `coef`."""
    pattern = sparse.lil_array((len(found := clusters(coef)), coef.size))
    for k, cluster in enumerate(found):
        pattern[k, cluster.members] = cluster.signs
    return pattern.T.tocsc()


def refit(
    task: Task, coef: Array, intercept: float, pattern: Matrix, loss: str, fit_intercept: bool
) -> tuple[Array, float]:
    """The change in (coef, intercept), within the pattern, that minimises the loss alone."""
    if not pattern.shape[1]:
        return np.zeros(coef.size), 0.0
    residual, shares = task.y - task.X @ coef - intercept, task.repeats / task.n
    used = np.unique(pattern.indices)
    columns = task.X[:, used] @ pattern[used]
    means = shares @ columns if fit_intercept else np.zeros(pattern.shape[1])
    left = means  # what remains to be taken out of the columns: centring would fill sparse ones
    if not sparse.issparse(columns):
        columns, left = columns - means, np.zeros(means.size)
    lengths = np.sqrt(np.maximum(shares @ (columns * columns) - left**2, 0.0))
    lengths[lengths == 0] = 1.0
    unit = float(shares @ np.abs(residual)) or 1.0
    columns = columns @ sparse.diags_array(1 / lengths)
    step, shift = _SOLVERS[loss](columns, left / lengths, residual / unit, shares, fit_intercept)
    step = step * unit / lengths
    return pattern @ step, shift * unit - float(means @ step)


def _least_squares(
    columns: Matrix, means: Array, residual: Array, shares: Array, fit_intercept: bool
) -> tuple[Array, float]:
    """The shortest best step. Centred columns and residual leave the intercept nothing to do."""
    from scipy.sparse.linalg import LinearOperator, lsmr

    root = np.sqrt(shares)
    if not sparse.issparse(columns):
        return np.linalg.lstsq(root[:, None] * columns, root * residual, rcond=1e-12)[0], 0.0
    centred = LinearOperator(
        columns.shape,
        lambda x: root * (columns @ x - means @ x),
        lambda u: (root * u) @ columns - (root @ u) * means,
        dtype=float,
    )
    limits: dict[str, Any] = {"atol": 1e-13, "btol": 1e-13, "conlim": 1e12}
    return lsmr(centred, root * residual, maxiter=1000 + 50 * means.size, **limits)[0], 0.0


def _least_absolute(
    columns: Matrix, means: Array, residual: Array, shares: Array, fit_intercept: bool
) -> tuple[Array, float]:
    """The multipliers of the dual linear program, which has only a row for each column."""
    from scipy.optimize import linprog

    rows = sparse.vstack(
        [sparse.csr_array(columns.T), np.full((1, shares.size), float(fit_intercept))]
    )
    bounds = np.outer(shares / shares.max(), [-1.0, 1.0])
    result = linprog(-residual, A_eq=rows, b_eq=np.zeros(rows.shape[0]), bounds=bounds)
    if not result.success:
        raise RuntimeError(f"the relaxed refit failed: {result.message}")
    step = -result.eqlin.marginals
    return step[:-1], float(step[-1] * fit_intercept + means @ step[:-1])


_SOLVERS = {"squared": _least_squares, "absolute": _least_absolute}
